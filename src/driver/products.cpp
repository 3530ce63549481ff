#include "driver/products.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "driver/c_compiler.h"
#include "support/error.h"
#include "support/file.h"

namespace raido::driver {
namespace {

namespace fs = std::filesystem;

void refuse_to_replace(const std::string& path) {
  std::error_code ignored;
  std::string first_line;
  std::getline(std::ifstream(path), first_line);
  if (fs::exists(path, ignored) && first_line + '\n' != codegen::generated_mark) {
    throw UserError(fmt::format(
        "{} is in the way, and Raido did not write it; move it, or choose another name with -o",
        path));
  }
}

}  // namespace

void write_product(const codegen::Generated& generated, codegen::Product product,
                   const std::string& output, bool verbose) {
  refuse_to_replace(output + ".c");
  if (product == codegen::Product::Library) {
    refuse_to_replace(output + ".h");
    write_file(output + ".c", generated.source);
    write_file(output + ".h", generated.header);
    write_file(output + ".json", generated.manifest);
    return;
  }
  write_file(output + ".c", generated.source);
  CCompiler(CCompiler::Output::Executable, verbose).build(generated, output + ".c", output);
}

bool is_same_file(const std::string& first, const std::string& second) {
  std::error_code missing;
  return fs::equivalent(first, second, missing);
}

}  // namespace raido::driver
