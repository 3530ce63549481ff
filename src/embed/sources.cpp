// Loads `.fut` programs. Their imports and signatures are cached too, so that a program that has
// been loaded before is not even checked.

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "check/check.h"
#include "driver/cache.h"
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

  std::optional<std::string_view> unread_;  ///< What is left to read; nothing when writing.
};

template <class... Values>
std::string store(Values&... values) {
  Archive archive;
  archive(values...);
  return std::move(archive.written);
}

check::Program check_source(const Source& source) {
  check::Options options{source.extra_entry_points};
  options.imports = source.imports;
  return check::check_source(source.path, source.text, options);
}

Description describe_source(const Source& source) {
  Description description;
  run_on_large_stack([&] {
    const check::Program checked = check_source(source);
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
                                       return driver::compile(check_source(source), options);
                                     }});
}

}  // namespace raido::detail
