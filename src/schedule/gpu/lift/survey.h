#pragma once

// Finds the parallelism that the threads of a kernel would run sequentially.

#include "schedule/gpu/nests.h"

namespace raido::schedule::gpu::lift {

class Survey {
 public:
  explicit Survey(const ir::Program& program) : functions(program.function_table()) {}

  const ir::FunctionTable functions;

  /// Whether the statement is a SOAC that is worth sharing among threads, or holds or calls one.
  bool is_parallel(const Statement& statement) const;
  bool has_parallelism(const ir::Body& body) const;
  /// Whether all the parallelism is in filling arrays with one value.
  bool only_fills(const ir::Body& body) const;
  /// Whether lifting the body would make a loop on the host.
  bool has_parallel_loop(const ir::Body& body) const;
  /// The widths of the parallel SOACs in the body, at any depth.
  Operands widths_in(const ir::Body& body) const;
  /// Rows can share a kernel only if their histograms have the same operator, on scalars.
  bool can_lift(const Statement& soac) const;
  /// The body's statements with every call expanded, as lifting does, but no more than `most`.
  std::int64_t expanded_size(const ir::Body& body, std::int64_t most) const;

 private:
  /// As `ir::contains`, through calls too.
  bool reaches(const ir::Body& body, const std::function<bool(const Statement&)>& test) const;
};

}  // namespace raido::schedule::gpu::lift
