// Stands in for libFuzzer: runs a target once on each file named.

#include <fstream>
#include <iterator>
#include <string>

#include "support/stack.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size);

int main(int argc, char** argv) {
  for (int index = 1; index < argc; ++index) {
    std::ifstream file(argv[index], std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    raido::run_on_large_stack([&] { LLVMFuzzerTestOneInput(bytes.data(), bytes.size()); });
  }
  return argc > 1 ? 0 : 1;
}
