#pragma once

// The one analysis of how values and memory accesses change with a SOAC's index. It serves the
// choice of vector lanes, the costs, the recognition of contractions and the layouts on a GPU.

#include "schedule/flow.h"

namespace raido::schedule {

/// How a scalar, or the address of an array, differs between neighbouring iterations. Only
/// `Uniform` is a promise; the others are what to expect.
enum class Spread : std::uint8_t {
  Uniform,
  Consecutive,
  Spaced,  ///< A small constant apart.
  Strided,
  Scattered,
};

/// The spread of each variable and access, at any depth in one SOAC. For a nest, analyse each
/// level.
///
///     for i < n:  for k < m:  xs[k, i]   is Consecutive in i, and Strided in k
///
/// An array that the body makes counts as `Consecutive`, since iterations that run together keep
/// theirs interleaved.
class Accesses {
 public:
  Accesses() = default;
  /// `known` has the operands that some variables are taken to equal. Constant strides up to
  /// `widest_spacing` count as `Spaced`.
  Accesses(const Statement& soac, const Flow& flow, int widest_spacing,
           const ir::OperandMap<Operand>& known = {});

  Spread spread(Operand operand) const;
  bool varies(Operand operand) const { return spread(operand) != Spread::Uniform; }
  bool any_varies(OperandSpan operands) const;
  /// The spread of the address that an `Index`, `Slice`, `Update` or `Accumulate` picks.
  Spread address(const Statement& access) const { return addresses_.at(&access); }
  /// Whether neighbouring iterations may leave the loop at different times.
  bool diverges(const ir::Loop& loop) const;

 private:
  class Analysis;

  ir::OperandMap<Spread> spreads_;
  std::unordered_map<const Statement*, Spread> addresses_;
};

/// The dimension along which the array's elements are neighbours in memory, or -1.
int contiguous_dimension(Operand array, const Flow& flow);

/// Whether the product of the factors is a constant from 1 to `limit`.
bool is_small_product(OperandSpan factors, int limit, const Flow& flow);

/// The index, and the results of those statements that depend on it, if only through a check.
ir::OperandSet dependents(const Statements& statements, Operand index);

}  // namespace raido::schedule
