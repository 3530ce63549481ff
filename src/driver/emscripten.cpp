#include "driver/emscripten.h"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "driver/c_flags.h"
#include "support/embedded.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"

namespace raido::driver {
namespace {

/// After the first, each line is a command to the shell and a comment to Node. Without the flag,
/// the engine would first compile quickly and badly, and it cannot replace a loop that is running.
constexpr std::string_view start_of_executable = R"(#!/bin/sh
":" //; command -v node > /dev/null && exec node --no-liftoff -- "$0" "$@"
":" //; echo "Error: This program needs Node; install nodejs, or see https://nodejs.org." >&2; exit 1
)";

std::string_view script(const std::string& name) {
  return find_embedded_file("runtime/javascript/" + name).value();
}

std::string emscripten_version() {
  try {
    return ask_compiler({"emcc", "-dumpversion"});
  } catch (const UserError& error) {
    throw UserError(fmt::format(
        "{}; WebAssembly needs Emscripten, which `apt install emscripten` installs on Debian and "
        "Ubuntu, and https://emscripten.org describes for other systems",
        error.what()));
  }
}

/// One program's build. Emscripten writes its files into a scratch folder.
class Emscripten {
 public:
  Emscripten(const api::Generated& generated, const std::string& output, const COptions& options)
      : generated_(generated),
        parts_(*generated.javascript),
        options_(options),
        version_(emscripten_version()),
        scratch_(output) {}

  Words compiler() const {
    return Words{"emcc", "-msimd128", "-mnontrapping-fptoint", "-msign-ext"} + common_flags() +
           emscripten_c_flags(options_.extra_flags) +
           // EMCFLAGS may hold settings for the linker.
           Words{"-Wno-unused-command-line-argument"};
  }

  const std::string& version() const { return version_; }
  std::string path(std::string_view name) const { return scratch_.path(name); }

  void run(const Words& command) const {
    if (options_.verbose) {
      fmt::print(stderr, "{}\n", fmt::join(command, " "));
    }
    // Debian's Emscripten has its JavaScript tools where only Debian's own Node looks for them.
    const char* modules = std::getenv("NODE_PATH");
    const std::string setting =
        fmt::format("NODE_PATH={}:/usr/share/nodejs", modules != nullptr ? modules : "");
    if (!Process(Words{"env", setting} + command).succeeds()) {
      throw UserError(fmt::format("Emscripten failed: {}", fmt::join(command, " ")));
    }
  }

  /// Optimising again when linking would take seconds, and leave the code no faster.
  void link(const Words& objects, const Words& settings) const {
    write_file(path("inside.js"), script("inside.js"));
    const Words always = {"emcc",
                          "-O1",
                          "-sMODULARIZE",
                          "-sEXPORT_NAME=createModule",
                          "-sWASM_BIGINT",
                          "-sALLOW_MEMORY_GROWTH",
                          "-sNODEJS_CATCH_EXIT=0",
                          "-sNODEJS_CATCH_REJECTION=0",
                          "-Wno-pthreads-mem-growth",
                          "--pre-js",
                          path("inside.js")};
    run(always + common_flags() + memory_settings() + settings +
        emscripten_link_flags(options_.extra_flags) + objects + Words{"-o", path("linked.js")});
  }

  /// Emscripten's scripts as functions, `program`, and the code that loads them. See loader.js.
  std::string loader(nlohmann::json program) const {
    program["hasThreads"] = parts_.has_threads;
    program["isRecursive"] = parts_.is_recursive;
    // Later releases of Emscripten have no script of their own for threads.
    const std::string thread = path("linked.worker.js");
    return fmt::format(
        "{}\nfunction emscripten(require, __filename, __dirname, Worker, global, module, exports, "
        "define) {{\n{}\nreturn createModule;\n}}\n\n"
        "function emscriptenThread(require, __filename, createModule, importScripts) {{\n{}\n}}\n\n"
        "const program = JSON.parse({});\n\n{}\n",
        api::generated_mark, read_file(path("linked.js")),
        std::filesystem::exists(thread) ? read_file(thread) : "",
        // In an object literal, a name such as `__proto__` would have a meaning.
        nlohmann::json(program.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace))
            .dump(),
        script("loader.js"));
  }

 private:
  Words common_flags() const {
    return (parts_.has_threads ? Words{"-pthread"} : Words()) +
           (options_.is_debugged ? Words{"-g"} : Words());
  }

  /// The first memory must hold the stack and the constants, which take at most four bytes for each
  /// character of their C.
  Words memory_settings() const {
    const std::size_t stack = parts_.is_recursive ? 32 : 8;
    const std::size_t constants = 1 + (generated_.source.size() >> 18);
    return {fmt::format("-sTOTAL_STACK={}MB", stack),
            fmt::format("-sINITIAL_MEMORY={}MB", stack + constants + 8)};
  }

  const api::Generated& generated_;
  const api::JavaScriptParts& parts_;
  const COptions& options_;
  std::string version_;
  ScratchFolder scratch_;
};

}  // namespace

void build_node_executable(const api::Generated& generated, const std::string& output,
                           const COptions& options) {
  const Emscripten emscripten(generated, output, options);
  Words settings = {"-sSINGLE_FILE", "-sNODERAWFS", "-sEXIT_RUNTIME"};
  if (generated.javascript->has_threads) {
    // A new thread needs the event loop of the first, so `main` runs on another.
    settings.emplace_back("-sPROXY_TO_PTHREAD");
  }
  CCompiler(emscripten.compiler(), emscripten.version(), options.verbose)
      .with_objects(generated, output + ".c",
                    [&](const Words& objects) { emscripten.link(objects, settings); });
  const std::string draft = emscripten.path("executable");
  write_file(draft,
             fmt::format("{}{}{}", start_of_executable, emscripten.loader(nlohmann::json::object()),
                         script("executable.js")));
  // Those who may read it may run it.
  namespace fs = std::filesystem;
  const auto mode = static_cast<unsigned>(fs::status(draft).permissions());
  fs::permissions(draft, static_cast<fs::perms>(mode | (mode & 0444) >> 2));
  if (std::rename(draft.c_str(), output.c_str()) != 0) {
    throw UserError(fmt::format("cannot write {}: {}", output, std::strerror(errno)));
  }
}

void build_javascript_module(const api::Generated& generated, const std::string& prefix,
                             const std::string& output, const COptions& options) {
  const Emscripten emscripten(generated, output, options);
  nlohmann::json exports = {"_malloc", "_free"};
  for (const char* name : {"free", "config_free", "sync", "get_error", "report", "clear_caches",
                           "pause_profiling", "unpause_profiling", "new"}) {
    exports.push_back(fmt::format("_{}_context_{}", prefix, name));
  }
  for (const std::string& name : generated.javascript->exports) {
    exports.push_back("_" + name);
  }
  write_file(emscripten.path("exports"), exports.dump());
  Words settings = {"-sEXPORTED_FUNCTIONS=@" + emscripten.path("exports")};
  if (generated.javascript->has_threads) {
    // The caller may never return to its event loop, which starting a thread would need. Older
    // releases of Emscripten wait for ever if there is none to start.
    settings.emplace_back("-sPTHREAD_POOL_SIZE=Math.max(1,Module.threads-1)");
  }
  const std::string object = emscripten.path("library.o");
  emscripten.run(emscripten.compiler() + Words{"-c", as_argument(output + ".c"), "-o", object});
  emscripten.link({object}, settings);
  const nlohmann::json program = {
      {"prefix", prefix},
      {"binary", std::filesystem::path(output).filename().string() + ".wasm"},
      {"manifest", nlohmann::json::parse(generated.manifest)}};
  write_file(output + ".wasm", read_file(emscripten.path("linked.wasm")));
  write_file(output + ".mjs", fmt::format("{}{}\n{}", emscripten.loader(program),
                                          script("values.js"), script("library.js")));
  write_file(output + ".d.mts",
             fmt::format("{}\n{}", api::generated_mark, generated.javascript->declarations));
}

}  // namespace raido::driver
