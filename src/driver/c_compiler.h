#pragma once

#include "api/product.h"
#include "driver/cache.h"
#include "driver/level.h"
#include "support/scratch.h"
#include "support/text.h"

namespace raido::driver {

struct COptions {
  /// Makes code for every processor of this level. Without it the flags decide, and by default the
  /// code is for this processor.
  std::optional<Level> level;
  Words extra_flags;         ///< They follow those of the environment.
  bool is_debugged = false;  ///< The output has debugging information.
  bool verbose = false;
};

/// Runs the C compiler that c_flags.h describes. Each output appears whole or not at all.
class CCompiler {
 public:
  enum class Output : std::uint8_t { Executable, SharedObject };

  /// `options.level`, if there is one, must be among `levels()`.
  explicit CCompiler(Output output, const COptions& options = {});

  /// A cross compiler with all its flags, for `with_objects`. `version` keeps the objects of its
  /// releases apart in the cache.
  CCompiler(const Words& command, std::string version, bool verbose);

  /// The levels that the C compiler's architecture has, lowest first. It may be a cross compiler.
  static std::vector<Level> levels(const Words& extra_flags = {});

  /// All that decides the machine code, besides the source.
  std::string identity() const;

  /// Compiles `source`, a file that holds `generated.source`, and links it with the run-time
  /// system, which is compiled once and cached.
  void build(const api::Generated& generated, const std::string& source,
             const std::string& output) const;

  /// Like `build`, but leaves the linking to `link`, which gets the paths of the object files.
  void with_objects(const api::Generated& generated, const std::string& source,
                    const std::function<void(const Words&)>& link) const;

  /// Like `build`, but makes an object file whose only global symbol is `main`, under the new name
  /// `entry`. So several builds of one program can be linked together.
  void build_object(const api::Generated& generated, const std::string& source,
                    const std::string& entry, const std::string& output) const;

  /// Links object files with `runtime`, the text of a C file that is compiled once and cached.
  void link(const Words& objects, const std::string& runtime, const std::string& output) const;

 private:
  /// The arguments of a command, and what keeps the files that they name from being removed.
  struct Inputs {
    Words options;
    Words objects;
    bool lacks_program = false;  ///< The source file must be compiled too.
    std::vector<CacheEntry> entries;
    std::optional<ScratchFolder> scratch;
  };

  std::string hold_object(Inputs& inputs, const CacheEntry& entry, const std::string& path) const;
  void add_runtime(Inputs& inputs, const std::string& text) const;
  void add_interface(Inputs& inputs, const std::string& text) const;
  void add_program(Inputs& inputs, const api::Generated& generated,
                   const std::string& output) const;
  void run(const Words& command, const std::string& output) const;
  void run_linker(const Words& arguments, const std::string& output) const;

  Output output_;
  bool verbose_;
  Words command_;
  std::optional<std::string> cross_version_;
};

/// What a compiler prints in answer to an option such as `-dumpmachine`.
std::string ask_compiler(const Words& command);

/// Keeps a path from being taken for an option, or for a file of options.
std::string as_argument(const std::string& path);

}  // namespace raido::driver
