#pragma once

// The form in which the cache keeps what is known about a program.

#include "raido/detail/module.hpp"

namespace raido::detail {

/// Writes values to bytes, or reads them back, so that each type lists its fields once. Only the
/// build of the library that wrote the bytes reads them.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string_view stored) : unread_(stored) {}

  std::string written;

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

 private:
  void transfer_bytes(void* data, std::size_t size) {
    if (unread_) {
      unread_->remove_prefix(unread_->copy(static_cast<char*>(data), size));
    } else {
      written.append(static_cast<const char*>(data), size);
    }
  }

  template <class Sequence>
  void transfer_size(Sequence& sequence) {
    std::size_t size = sequence.size();
    transfer(size);
    sequence.resize(size);
  }

  template <class T>
    requires std::is_scalar_v<T>
  void transfer(T& value) {
    transfer_bytes(&value, sizeof value);
  }

  void transfer(std::string& text) {
    transfer_size(text);
    transfer_bytes(text.data(), text.size());
  }

  template <class T>
  void transfer(std::vector<T>& items) {
    transfer_size(items);
    for (T& item : items) {
      transfer(item);
    }
  }

  void transfer(std::pair<std::string, std::string>& file) { (*this)(file.first, file.second); }
  void transfer(Type::Leaf& leaf) { (*this)(leaf.element, leaf.rank); }
  void transfer(Type& type) {
    (*this)(type.kind, type.name, type.label, type.rank, type.members, type.leaves);
  }
  void transfer(Parameter& value) {
    (*this)(value.name, value.written, value.type, value.is_consumed);
  }
  void transfer(EntryPoint& entry) {
    (*this)(entry.name, entry.documentation, entry.parameters, entry.result);
  }
  void transfer(Warning& warning) { (*this)(warning.file, warning.line, warning.message); }

  std::optional<std::string_view> unread_;  ///< What is left to read; nothing when writing.
};

template <class... Values>
std::string store(Values&... values) {
  Archive archive;
  archive(values...);
  return std::move(archive.written);
}

}  // namespace raido::detail
