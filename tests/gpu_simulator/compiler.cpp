#include "compiler.h"

#include <spawn.h>
#include <sys/wait.h>

#include <cstdio>

namespace simulator {
namespace {

/// Gives each kernel a section for its shared variables, and a description for the driver.
std::string as_cpp(std::string source) {
  const std::string pool = "extern __shared__ uint64_t pool[];";
  const std::string marker = "\nRD_KERNEL ";
  if (const std::size_t at = source.find(pool); at != std::string::npos) {
    source.replace(at, pool.size(), "#define pool (simulated_machine->dynamic_shared)");
  }
  std::string text;
  std::string descriptions = "\nconst simulator::Machine* simulated_machine;\n";
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = source.find(marker, at)) != std::string::npos;) {
    text += source.substr(copied, at - copied);
    copied = at;
    at += marker.size();
    const std::string name = source.substr(at, source.find('(', at) - at);
    text += "\n#undef SIMULATED_OWNER\n#define SIMULATED_OWNER " + name;
    descriptions += "SIMULATED_KERNEL(" + name + ")\n";
  }
  return text + source.substr(copied) + descriptions;
}

}  // namespace

std::string compile_kernels(const std::string& source, const std::vector<const char*>& options) {
  const MemoryFile text(as_cpp(source));
  const MemoryFile library("");
  const std::string input = text.path();
  const std::string output = library.path();
  const char* const device_header = SIMULATOR_FOLDER "/device.h";
  const char* const instruments_header = SIMULATOR_FOLDER "/instruments.h";
  // Tests spend more time compiling kernels than running them, so these options are the cheapest.
  // clang-format off
  std::vector<const char*> command = {
      SIMULATOR_COMPILER, "-std=c++17", "-w", "-pipe", "-Og", "-fno-strict-aliasing",
      "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error", "-fcf-protection=none",
      "-fno-exceptions", "-fno-asynchronous-unwind-tables", "-fvisibility=hidden", "-shared",
      "-fPIC", "-nostdlib", "-include", device_header, "-x", "c++", input.c_str(),
      "-o", output.c_str(), "-lm", "-lgcc"};
  if (std::getenv("SIMULATED_COUNTS") != nullptr) {
    command.insert(command.end(), {"-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0",
                                   "-include", instruments_header});
  }
  // clang-format on
  std::ranges::copy_if(options, std::back_inserter(command),
                       [](std::string_view option) { return option.starts_with("-D"); });
  command.push_back(nullptr);
  pid_t child = 0;
  int status = 1;
  if (posix_spawn(&child, command[0], nullptr, nullptr, const_cast<char**>(command.data()),
                  environ) == 0) {
    waitpid(child, &status, 0);
  }
  const std::string made = library.contents();
  close(text.descriptor);
  close(library.descriptor);
  return status == 0 ? made : "";
}

std::string header_for(bool is_text, int version, int architecture, const std::string& library) {
  char line[80];
  std::snprintf(line, sizeof line, image_header, is_text ? 1 : 0, version, architecture,
                library.size());
  return line;
}

}  // namespace simulator
