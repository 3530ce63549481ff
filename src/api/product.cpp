#include "api/product.h"

#include <fmt/format.h>

#include "api/library.h"
#include "api/manifest.h"
#include "api/tables.h"
#include "api/typescript.h"
#include "ir/traverse.h"
#include "print/runtime.h"

namespace raido::api {
namespace {

using print::RuntimePaster;

std::string host_file(Product product) {
  switch (product) {
    case Product::Library: return "hosts/library.c";
    case Product::Server: return "hosts/server.c";
    case Product::Embedded: return "hosts/embedded.c";
    default: return "hosts/executable.c";
  }
}

class Assembler {
 public:
  Assembler(const ir::Program& program, const loops::Program& lowered, const Options& options)
      : program_(program),
        lowered_(lowered),
        target_(*lowered.target),
        options_(options),
        types_(program, options.product == Product::Library ? options.prefix : Options().prefix),
        runtime_(types_.prefix) {}

  Generated assemble() {
    const print::PrintedProgram printed = print::print_program(lowered_, options_.is_debugged);
    assemble_code(printed);
    made_.settings = options_.times_lines ? "#define RD_TIME_LINES\n" : "";
    made_.source = std::string(generated_mark) + made_.settings;
    made_.remarks = lowered_.remarks;
    if (target_.is_webassembly) {
      made_.javascript = {.has_threads = target_.has_threads,
                          .is_recursive = lowered_.is_recursive};
    }
    const std::string interface = printed.uses_vectors ? "simd/maths.h" : "core/core.h";
    if (options_.product == Product::Library) {
      assemble_library(target_.gpu ? "gpu/gpu.h" : interface);
    } else {
      assemble_linkable(target_.gpu ? "gpu/gpu.h" : interface);
    }
    return std::move(made_);
  }

 private:
  void assemble_code(const print::PrintedProgram& printed) {
    made_.prologue = RuntimePaster().paste("core/functions.h") + printed.globals;
    made_.definitions = printed.definitions;
    made_.data = printed.device_program + program_tables(program_, types_, lowered_, printed);
    made_.code = made_.prologue;
    for (const print::Definition& each : made_.definitions) {
      made_.code += each.declaration;
    }
    made_.code += "\n" + made_.data + "\n";
    for (const print::Definition& each : made_.definitions) {
      made_.code += each.body;
    }
  }

  std::string preamble(RuntimePaster& runtime) const {
    // In the order of the dialects.
    constexpr std::array drivers = {"", "#define RD_CUDA\n", "#define RD_HIP\n",
                                    "#define RD_SPIRV\n"};
    std::string text = runtime.paste("core/preamble.h");
    if (target_.gpu) {
      text += fmt::format("#define RD_GPU\n{}", drivers.at(static_cast<int>(target_.gpu->dialect)));
    }
    return text;
  }

  std::string definitions(RuntimePaster& runtime) const {
    if (!target_.gpu) {
      return runtime.paste(host_file(options_.product));
    }
    std::string text;
    if (options_.product == Product::Embedded) {
      text = runtime.paste("gpu/gpu.h");
    } else if (options_.product != Product::Library) {
      text = runtime.paste("hosts/gpu_options.c");
    }
    text += runtime.paste(host_file(options_.product));
    return text + runtime.paste(fmt::format("gpu/{}.c", target_.name));
  }

  /// The part of the run-time system that only programs which sort carry.
  std::string sorting(RuntimePaster& runtime) const {
    bool sorts = false;
    ir::for_each_statement(program_,
                           [&](const ir::Statement& each) { sorts |= each.is<ir::Sort>(); });
    return sorts ? runtime.paste("threads/sort.c") : "";
  }

  /// The program's code comes last, since its `#line` directives hold to the end of the file.
  void assemble_library(const std::string& interface) {
    made_.source += preamble(runtime_);
    const LibraryFunctions library =
        library_functions(program_, types_, target_.name, options_.spreads_tuples);
    std::string backend(target_.name);
    std::ranges::replace(backend, '-', '_');
    const std::string declarations = fmt::format(
        "#define FUTHARK_BACKEND_{}\n\n{}{}\n", backend,
        runtime_.paste(target_.gpu ? fmt::format("gpu/{}_api.h", target_.name) : "core/api.h"),
        library.declarations);
    made_.header = fmt::format(
        "{}#pragma once\n\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{}#ifdef "
        "__cplusplus\n}}\n#endif\n",
        generated_mark, declarations);
    made_.manifest =
        manifest(program_, types_, lowered_.tuning_names, backend, options_.spreads_tuples);
    made_.source += declarations + runtime_.paste(interface);
    made_.source += definitions(runtime_);
    if (made_.javascript) {
      made_.source += runtime_.paste("hosts/javascript.c");
      made_.javascript->exports = library.names;
      made_.javascript->declarations = typescript_declarations(program_, types_);
    }
    made_.source += sorting(runtime_) + library.definitions + "\n" + made_.code;
  }

  void assemble_linkable(const std::string& interface) {
    made_.interface = preamble(runtime_);
    made_.interface += runtime_.paste(interface);
    std::string rest = definitions(runtime_);
    rest += sorting(runtime_);
    made_.source += fmt::format("#ifdef RD_LINKED\n#include RD_INTERFACE\n#else\n{}{}#endif\n\n{}",
                                made_.interface, rest, made_.code);
    RuntimePaster alone;
    made_.runtime = preamble(alone);
    made_.runtime += definitions(alone);
    RuntimePaster apart;
    made_.sorting = sorting(apart);
    if (!made_.sorting.empty()) {
      made_.sorting.insert(0, preamble(apart));
    }
  }

  const ir::Program& program_;
  const loops::Program& lowered_;
  const target::Target& target_;
  const Options& options_;
  ApiTypes types_;
  RuntimePaster runtime_;
  Generated made_;
};

}  // namespace

Generated assemble(const ir::Program& program, const loops::Program& lowered,
                   const Options& options) {
  return Assembler(program, lowered, options).assemble();
}

}  // namespace raido::api
