#pragma once

#include "ir/traverse.h"

namespace raido::codegen::gpu {

/// Decides which of the host's statements run on the device instead, so that the host need not
/// wait for it. Those are sequential work on arrays, and the reads of scalars and the code after
/// them that only kernels have a use for. Neighbours share a *GPU body*: a kernel of one thread.
class Residence {
 public:
  explicit Residence(const ir::Program& program);

  /// One statement of the host's, or a GPU body.
  struct Step {
    std::vector<const ir::Statement*> statements;
    bool is_gpu_body = false;
  };

  std::vector<Step> steps_of(const ir::Body& body) const;
  /// Whether the host itself needs this scalar's value.
  bool is_needed(ir::Operand scalar) const { return needed_.contains(scalar); }

 private:
  void find_needs(const ir::Body& body);
  void find_moves(const ir::Body& body);
  bool gives_needed(const ir::Statement& statement) const;

  ir::OperandSet needed_;
  ir::OperandSet resident_;  ///< Scalars that only the device holds.
  std::unordered_set<const ir::Statement*> moved_;
};

}  // namespace raido::codegen::gpu
