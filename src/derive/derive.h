#pragma once

// Makes an *operator* of an entry point, for a framework such as JAX or PyTorch. An operator takes
// and gives only leaves, and the shapes of its results are known before it runs. Steps transform
// it, in any order and any number of times:
//
//     f(xs, ys)    =>    Reverse {xs}:  f'(xs, ys, adjoint) = vjp (\xs -> f xs ys) xs adjoint
//                  =>    Batched {ys}:  f''(xs, yss, adjoint) = map (\ys -> f' xs ys adjoint) yss

#include "optimise/passes.h"

namespace raido::derive {

/// The flags choose among the arguments and the results of the operator before this step.
struct Step {
  enum class Kind : std::uint8_t {
    Forward,  ///< Also takes tangents of the chosen arguments, and gives those of the chosen
              ///< results.
    Reverse,  ///< Also takes adjoints of the chosen results, and gives those of the chosen
              ///< arguments.
    Batched,  ///< The chosen arguments, and all results, have one more outer dimension.
  };

  Kind kind;
  std::vector<bool> arguments;
  std::vector<bool> results;
};

/// A program with one entry point: the operator. It first takes the *sizes*, which are the integers
/// on which shapes depend, and which no step touches. If integers `are_narrow`, it takes and gives
/// those of 64 bits in 32. `program` must have one entry point.
ir::Program make_operator(const ir::Program& program, optimise::Workspace& workspace,
                          const std::vector<Step>& steps, bool are_narrow);

/// How to find the shapes of the results of the operator that has no steps. The *inputs* are its
/// sizes, and then the dimensions of its other arguments, all as `i64`.
struct ShapeRule {
  std::vector<bool> is_size;  ///< For each leaf that the entry point takes.
  /// Takes the inputs, checks them, and gives a zero and then the dimensions of all the results.
  ir::Program program;
  /// For each of those dimensions: the position of the input that it equals, or else -1.
  std::vector<int> equal_inputs;
  /// For each of them: the constant that it is, or else -1.
  std::vector<std::int64_t> constants;
};

ShapeRule make_shape_rule(const ir::Program& program, optimise::Workspace& workspace);

}  // namespace raido::derive
