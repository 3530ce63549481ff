#pragma once

#include "schedule/accesses.h"
#include "target/target.h"

namespace raido::schedule::cpu {

/// Rows of an outer array, one to a lane, that a SOAC's body walks through.
struct StagedRows {
  Operand array;
  Operands leading;  ///< The indices before the SOAC's own.
};

/// What happens when neighbouring iterations of a SOAC run together, one in each vector lane.
struct Lanes {
  Operand index = nullptr;
  Accesses accesses;
  std::string_view obstacle;  ///< Why they cannot, if they cannot.
  std::vector<StagedRows> staged;
  /// Inner SOACs that only combine into shared accumulators. Lanes could collide there, so each
  /// runs such a SOAC in turn.
  std::unordered_set<const Statement*> taken_in_turn;

  /// Where in `staged` the rows are that this access reads, or -1.
  int stage_of(const ir::Index& access) const;
};

/// `known` has the operands that some variables are taken to equal.
Lanes analyse_lanes(const Statement& soac, const Flow& flow, const target::Processor& processor,
                    const ir::OperandMap<Operand>& known = {});

/// Whether the output reduces arrays in such a way that each lane can have its own total.
bool folds_rows_in_lanes(const ir::Output& output);

}  // namespace raido::schedule::cpu
