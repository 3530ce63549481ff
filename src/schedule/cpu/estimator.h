#pragma once

#include "schedule/cpu/planner.h"

namespace raido::schedule::cpu {

/// Estimates the cycles of code for one iteration of a SOAC, or given `lanes`, for one in each
/// lane.
class Estimator {
 public:
  explicit Estimator(Planner& planner, const Lanes* lanes = nullptr,
                     const InteriorFacts* interior = nullptr)
      : planner_(planner), processor_(planner.processor), lanes_(lanes), interior_(interior) {}

  /// These add up what has been estimated so far.
  Cost largest_parallel_part;
  Cost footprint;

  Cost of(const ir::Body& body);
  /// Moving a value from or to memory, with addresses spread like this.
  Cost moving(const ir::Type& type, Spread address, bool stores) const;
  Cost allocating(const ir::Type& type);
  /// One step of a fold that runs in order.
  Cost folding(const ir::Lambda& combine);
  /// One step of a scan across the lanes.
  Cost scanning(const ir::Lambda& combine);

 private:
  Spread spread(Operand operand) const;
  bool varies(Operand operand) const { return spread(operand) != Spread::Uniform; }
  Spread address(const Statement& statement) const;
  double scalar_cycles(const ir::Primitive& primitive) const;
  double vector_cycles(const ir::Primitive& primitive, Scalar result) const;
  double access_cycles(Spread address, Scalar element, bool stores) const;
  double latency(const ir::Body& body, OperandSpan carried) const;
  Cost merging(OperandSpan results, OperandSpan sources);
  Cost of_fresh_array(const Statement& statement);

  Cost of(const Statement& statement, const auto& /*operation*/) {
    return of_fresh_array(statement);
  }
  Cost of(const Statement& statement, const ir::Primitive& primitive);
  Cost of(const Statement& statement, const ir::Assert& check);
  Cost of(const Statement& statement, const ir::Sort& sort);
  Cost of(const Statement& statement, const ir::Index& index);
  Cost of(const Statement& statement, const ir::Update& update);
  Cost of(const Statement& statement, const ir::Accumulate& accumulate);
  Cost of(const Statement& statement, const ir::If& branch);
  Cost of(const Statement& statement, const ir::Loop& loop);
  Cost of(const Statement& statement, const ir::Call& call);
  Cost of(const Statement& statement, const ir::Soac& soac);
  Cost of(const Statement& statement, const ir::Prefix& prefix);

  Planner& planner_;
  const target::Processor& processor_;
  const Lanes* lanes_;
  const InteriorFacts* interior_;
};

}  // namespace raido::schedule::cpu
