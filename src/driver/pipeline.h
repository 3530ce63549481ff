#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "check/tree/program.h"
#include "ir/program.h"
#include "support/remark.h"
#include "target/target.h"

namespace raido::loops {
struct Program;
}

namespace raido::driver {

/// What a pass did.
struct PassReport {
  std::string_view name;
  double milliseconds;
  const ir::Program& program;
  const std::map<std::string_view, int>& rules_fired;  ///< By this pass and those before it.
};

struct PipelineOptions {
  const target::Target* target = nullptr;  ///< Null for the interpreter.
  bool safe = false;
  bool traps_nans = false;                  ///< Fail where an operation makes a NaN.
  bool is_strict = false;                   ///< See `check::Options`.
  bool explains = false;                    ///< Also remark on why arrays were not fused.
  bool is_operator = false;                 ///< Its callers provide the memory of its results.
  std::optional<target::BlockShape> block;  ///< Only for an explicit kernel.
  bool warnings_are_errors = false;
  bool verbose = false;
  /// Run the verifier after each pass. Also set by the environment variable `RAIDO_VERIFY`.
  bool verify = false;
  /// After each pass, print the IR, read it back, check that it is the same, and go on from that.
  bool round_trip = false;
  std::vector<std::string> extra_entry_points;
  /// Run these passes in place of the whole pipeline. Each must be one of the `pass_names`.
  std::optional<std::vector<std::string>> passes;
  std::function<void(const PassReport&)> after_pass;
  std::function<void(std::string_view name, double milliseconds, const loops::Program&)>
      after_loop_pass;

  bool verifies() const;
};

struct Compilation {
  std::unique_ptr<ir::Context> context;
  ir::Program program;
  std::vector<Diagnostic> warnings;
  std::vector<Remark> remarks;
};

/// Checks, lowers and optimises a program, and plans it for a target.
Compilation compile(const std::string& path, const PipelineOptions& options);
Compilation compile(const check::Program& source, const PipelineOptions& options);

/// Optimises whatever a front end builds in the context.
Compilation compile(std::unique_ptr<ir::Context> context,
                    const std::function<ir::Program(ir::Context&)>& front_end,
                    std::vector<Diagnostic> warnings, const PipelineOptions& options);

/// Reads core IR from its text, and runs passes on it.
Compilation resume(const SourceFile& text, const PipelineOptions& options);

/// The names of the passes that follow the front end, in order: those over core IR, and then those
/// over the loop IR.
std::vector<std::string> pass_names(const target::Target& target);

}  // namespace raido::driver
