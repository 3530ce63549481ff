#pragma once

#include "api/product.h"

namespace raido::driver {

/// Runs the C compiler. `CC` and `CFLAGS` override the program and its flags.
class CCompiler {
 public:
  enum class Output : std::uint8_t { Executable, SharedObject };

  /// If it `is_debugged`, the output has debugging information.
  explicit CCompiler(Output output, bool verbose = false, bool is_debugged = false);

  /// All that decides the machine code, besides the source.
  std::string identity() const;

  /// Compiles `source`, a file that holds `generated.source`, and links it with the run-time
  /// system, which is compiled once and cached. `output` appears whole or not at all.
  void build(const api::Generated& generated, const std::string& source,
             const std::string& output) const;

 private:
  using Words = std::vector<std::string>;

  void run(const Words& arguments, const std::string& output) const;
  std::string runtime_object(const std::string& text) const;
  Words interface_options(const std::string& text) const;

  Output output_;
  bool verbose_;
  Words command_;
};

}  // namespace raido::driver
