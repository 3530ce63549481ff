// The part of XLA's foreign function interface that the handlers use. It has the layouts of
// xla/ffi/api/c_api.h at version 0.3, so that building Raido needs no JAX.
#pragma once

#include <cstddef>
#include <cstdint>

namespace raido::python::xla {

constexpr int major_version = 0;
constexpr int minor_version = 3;

enum Code : std::int32_t { InvalidArgument = 3, ResourceExhausted = 8, Internal = 13 };  // NOLINT
constexpr int metadata_extension = 1;

struct Error;
struct Context;
struct Metadata;

struct Extension {
  std::size_t size;
  int kind;
  Extension* next;
  Metadata* metadata;  ///< Only if that is its kind.
};

/// What nearly every struct starts with. Its size tells which later fields it has.
struct Header {
  std::size_t size;
  Extension* extensions = nullptr;
};

struct Version {
  Header header;
  int major;
  int minor;
};

struct Metadata {
  std::size_t size;
  Version version;
  std::uint32_t traits;
};

struct Buffer {
  Header header;
  int element;
  void* data;
  std::int64_t rank;
  std::int64_t* dimensions;
};

struct Buffers {
  Header header;
  std::int64_t count;
  int* kinds;
  Buffer** items;
};

struct Scalar {
  int element;
  void* value;
};

struct Attributes {
  Header header;
  std::int64_t count;
  int* kinds;
  void** names;
  Scalar** items;
};

struct NewError {
  Header header;
  const char* message;
  Code code;
};

/// Asks for something that belongs to the running call.
template <class Answer>
struct Question {
  Header header;
  Context* context;
  Answer answer;
};

struct Api {
  Header header;
  Version version;
  const void* internal;
  Error* (*create_error)(NewError*);
  void* unused_after_error[3];
  Error* (*get_stream)(Question<void*>*);
  void* unused_after_stream[12];
  Error* (*get_device_ordinal)(Question<std::int32_t>*);
};

struct CallFrame {
  Header header;
  const Api* api;
  Context* context;
  int stage;
  Buffers arguments;
  Buffers results;
  Attributes attributes;
};

}  // namespace raido::python::xla
