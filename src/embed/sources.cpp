// Loads `.fut` programs. Their imports and signatures are cached too, so that a program that has
// been loaded before is not even checked.

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "check/check.h"
#include "driver/cache.h"
#include "driver/generate.h"
#include "embed/archive.h"
#include "embed/errors.h"
#include "embed/module.h"
#include "lower/lower.h"
#include "support/file.h"
#include "support/stack.h"

namespace raido::detail {
namespace {

/// What loading a program needs to know before it is compiled. This is what the cache keeps.
struct Description {
  std::vector<std::pair<std::string, std::string>> imports;  ///< Each file's path and text.
  std::vector<EntryPoint> entry_points;
};

Description describe_source(const Source& source) {
  Description description;
  run_on_large_stack([&] {
    const check::Program checked = embed::check_source(source);
    for (const check::File& file : std::span(checked.files).first(checked.files.size() - 1)) {
      if (!file.is_built_in) {
        description.imports.emplace_back(file.source->path(), file.source->text());
      }
    }
    ir::Context context;
    description.entry_points = embed::describe_entry_points(lower::lower(checked, context, {}));
  });
  return description;
}

/// Whether each file that the program imported still has the text that it had.
bool has_same_imports(const Description& description, const Source& source) {
  return std::ranges::all_of(description.imports, [&](const auto& file) {
    const auto& [path, text] = file;
    if (const auto given = source.imports.find(path); given != source.imports.end()) {
      return SourceFile(path, given->second).text() == text;
    }
    return access(path.c_str(), R_OK) == 0 && SourceFile(path, read_file(path)).text() == text;
  });
}

/// Takes the description from the cache if its imports are unchanged, or else makes and stores it.
Description find_description(const std::string& key, const Source& source) {
  Description description;
  driver::CacheEntry("signatures", "bin", embed::compiler_identity() + key)
      .fetch(
          [&](const std::string& path) {
            description = describe_source(source);
            write_file(path, store(description.imports, description.entry_points));
          },
          [&](std::string_view stored) {
            Archive{stored}(description.imports, description.entry_points);
            return has_same_imports(description, source);
          });
  return description;
}

}  // namespace

std::string read_source(const std::string& path, Location where) {
  return embed::guarded(where, [&] { return read_file(path); });
}

std::shared_ptr<Module> load_module(const Device& device, Source& source, Location where) {
  const std::string key = store(source.path, source.text, source.extra_entry_points);
  Description description = embed::guarded(where, [&] { return find_description(key, source); });
  source.imports = {description.imports.begin(), description.imports.end()};
  return embed::find_module(device, {driver::fingerprint(key + store(description.imports)),
                                     std::move(description.entry_points),
                                     [source](const driver::PipelineOptions& options) {
                                       return driver::compile(embed::check_source(source), options);
                                     }});
}

std::string explain(const Device& device, const Source& source, const std::string& entry,
                    Location where) {
  const driver::PipelineOptions options{.target = embed::target_of(device.backend()),
                                        .explains = true};
  if (options.target == nullptr) {
    throw Error(Error::Kind::Usage,
                "The interpreter optimises nothing, so it has nothing to explain.", where);
  }
  std::string text;
  embed::guarded(where, [&] {
    run_on_large_stack([&] {
      const auto compilation = driver::compile(embed::check_entry_point(source, entry), options);
      text = driver::explanation(compilation, driver::generate(compilation, options, {}));
    });
  });
  return text;
}

}  // namespace raido::detail

namespace raido::embed {

check::Program check_source(const detail::Source& source) {
  check::Options options{source.extra_entry_points};
  options.imports = source.imports;
  return check::check_source(source.path, source.text, options);
}

check::Program check_entry_point(const detail::Source& source, const std::string& entry) {
  check::Program program = check_source(source);
  std::erase_if(program.entry_points, [&](const auto& each) { return each.name.text() != entry; });
  if (program.entry_points.empty()) {
    throw UserError(fmt::format("{} has no entry point `{}`", source.path, entry));
  }
  return program;
}

}  // namespace raido::embed
