// What a simulated compiler gives to the simulated driver. "Machine code" is a shared library of
// the kernels, and "PTX" is the same in hexadecimal. Each follows a line that says what it is.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <string_view>

namespace simulator {

/// Whether it is PTX, the compiler's version, the architecture, and the size of the library.
constexpr const char* image_header = "simulated %d %d %d %zu\n";

/// A file in memory, which child processes can open by its path. It is never closed, since the
/// dynamic loader would take another with the same path for the same library.
struct MemoryFile {
  int descriptor = memfd_create("kernels", 0);

  explicit MemoryFile(std::string_view contents) {
    if (write(descriptor, contents.data(), contents.size()) < 0) {
      std::abort();
    }
  }
  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor); }
  std::string contents() const {
    std::string bytes(lseek(descriptor, 0, SEEK_END), '\0');
    if (pread(descriptor, bytes.data(), bytes.size(), 0) < 0) {
      std::abort();
    }
    return bytes;
  }
};

/// A number from the environment.
inline int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : otherwise;
}

/// Sets a function's result, and gives the status of success.
template <class T>
int give(T* place, std::type_identity_t<T> value) {
  *place = value;
  return 0;
}

}  // namespace simulator
