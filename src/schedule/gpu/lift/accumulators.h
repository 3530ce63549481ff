#pragma once

#include "schedule/gpu/nests.h"

namespace raido::schedule::gpu::lift {

/// The accumulators of the SOAC that is being lifted. All rows share them, so they have no columns:
/// the host hands them from kernel to kernel.
class Accumulators {
 public:
  explicit Accumulators(const ir::Soac& soac);

  /// The host's latest array for each.
  Operands arrays;

  /// Finds the versions of the accumulators that the body makes.
  void trace(const ir::Body& body);
  bool is_version(Operand variable) const { return roots_.contains(variable); }
  /// The host's latest array for the accumulator of which this is a version.
  Operand array_of(Operand version) const { return arrays[place_of(version)]; }

 private:
  friend class Loan;

  std::size_t place_of(Operand version) const;

  std::vector<ir::Output> outputs_;
  Operands parameters_;
  ir::OperandMap<Operand> roots_;
};

/// Some accumulators, while one kernel has them.
class Loan {
 public:
  /// Adds an output to the kernel for each accumulator that has a version among the operands.
  Loan(ir::Builder& builder, Accumulators& all, OperandSpan used, ir::Soac& kernel);

  /// The kernel's latest version of the accumulator of which this is a version in the old code.
  Operand& version_for(Operand old) { return versions_.at(all_.place_of(old)); }
  /// What the kernel's body gives to those outputs.
  Operands results() const;
  /// Takes the accumulators back from the kernel's results, and gives the results after them.
  Operands end(OperandSpan results);

 private:
  Accumulators& all_;
  std::map<std::size_t, Operand> versions_;  ///< By their places among all the accumulators.
};

}  // namespace raido::schedule::gpu::lift
