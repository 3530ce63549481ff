#include "driver/portable.h"

#include <fmt/format.h>

#include "print/runtime.h"

namespace raido::driver {

void build_portable(const api::Generated& generated, const std::string& source,
                    const std::string& output, COptions options) {
  options.level = Level::Baseline;
  const CCompiler baseline(CCompiler::Output::Executable, options);
  const std::vector<Level> levels = CCompiler::levels(options.extra_flags);
  if (levels.size() == 1) {
    baseline.build(generated, source, output);
    return;
  }
  // Symbols can be hidden only in machine code, not in the form that -flto gives an object.
  options.extra_flags.emplace_back("-fno-lto");
  const ScratchFolder scratch(output);
  Words objects;
  for (const Level level : levels) {
    options.level = level;
    objects.push_back(scratch.path(fmt::format("{}.o", name_of(level))));
    CCompiler(CCompiler::Output::Executable, options)
        .build_object(generated, source, fmt::format("rd_main_{}", name_of(level)), objects.back());
  }
  baseline.link(objects, print::RuntimePaster().paste("hosts/portable.c"), output);
}

}  // namespace raido::driver
