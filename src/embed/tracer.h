#pragma once

// Tracing turns a C++ function into IR by calling it once, on values that stand for IR operands.
// Each operation on those values calls into the trace_*.cpp files, which emit statements:
//
//     raido::map([](auto x) { return x * 2; }, xs)   =>   map i < n: xs[i] * 2
//
// So C++'s own loops and branches run while tracing, and only what they emit reaches the IR.

#include <map>

#include "ir/traverse.h"
#include "raido/detail/trace.hpp"

namespace raido::embed {

using detail::Callback;
using detail::Node;
using detail::Nodes;
using ir::Op;
using ir::Operand;
using ir::Operands;
using ir::OperandSpan;

/// A call into the standard library, lowered. See trace_library.cpp.
struct LibraryProgram {
  std::string prefix;  ///< What the names of its functions begin with in the traced program.
  std::size_t leaf_count = 0;  ///< The entry point's results are sizes, and then this many leaves.
  ir::Function entry;
};

/// The builder of the function that this thread is tracing. The user's code holds a `Node` in place
/// of each operand, and the tracer refuses a node that is used outside the function that made it.
class Tracer : public ir::Builder {
 public:
  /// Becomes this thread's tracer until it is destroyed.
  Tracer(ir::Context& context, bool is_for_gpu, Location where);
  Tracer(const Tracer&) = delete;
  ~Tracer() override;

  const bool is_for_gpu;
  bool is_for_kernel = false;  ///< It traces the thread of an explicit kernel.
  std::map<std::string, LibraryProgram> library_programs;  ///< By their source.
  ir::Program support;  ///< The constants and functions that those need.

  /// Gives this thread's tracer, or throws if there is none. What it emits next is located at
  /// `where`, unless that has no file, in which case the last location stays.
  static Tracer& at(Location where);

  /// Gives `where` if it has a file, and otherwise the last location of this thread's tracer, if
  /// any.
  static Location place(Location where);

  /// Throws an `Error` about the user's code, at the current location.
  [[noreturn]] void refuse(const std::string& message) const;

  Operand operand(Node node);
  Operands operands(const Nodes& nodes);

  /// Converts an integer of any type to `i64`.
  Operand integer(Node node) { return convert(operand(node), Scalar::I64); }
  Operands integers(const Nodes& nodes);
  Node node(Operand operand);
  Nodes nodes(OperandSpan operands);

  /// Traces a user's function into the open body.
  Operands invoke(const Callback& function, OperandSpan arguments);
  /// Traces a user's function into a lambda, whose parameters have the types of the models.
  ir::Lambda lambda(const Callback& function, OperandSpan models);

  /// Emits a check, and gives its certificate.
  Operand require(Operand condition, ir::Message message);
  /// Checks that a size is not negative.
  Operand require_size(Operand size);
  /// Checks that the array has this shape, and gives it with that shape as its type. A null size is
  /// left as it is. `subject` starts the error message.
  Operand coerce(Operand array, const Operands& shape, std::string_view subject);
  /// Gives aliases of the values that depend on the certificate, so that using one keeps the check.
  Operands certified(Operand certificate, Operands values);

  /// As `branch`, for arrays whose shapes may differ.
  Operands branch_any(Operand condition, const std::function<Operands()>& if_true,
                      const std::function<Operands()>& if_false);
  /// Gives the results of `body` shapes that are bound outside it, as the rows of a map need. Each
  /// size is computed once ahead of the body, with `sample` for its `parameters`, and the body
  /// checks its results against it. Where `has_sample` is false and that computation could fail,
  /// the size is 0.
  void fix_shapes(ir::Body& body, const Operands& parameters, const Operands& sample,
                  Operand has_sample);
  /// Emits a nest of maps over `shape`, whose innermost body is `row` of the indices. `row` may
  /// compute the shapes of its arrays, but they must be the same each time, which is checked.
  Operands tabulate(OperandSpan shape, const std::function<Operands(const Operands&)>& row);
  /// Maps over the outer `depth` axes of the arrays.
  Operands map_rows(const Operands& arrays, int depth,
                    const std::function<Operands(const Operands& rows)>& function);
  /// What each array has at the indices, which are not checked.
  Operands read(const Operands& arrays, const Operands& indices);

 private:
  /// What a node stands for, and the scope that made it.
  struct Known {
    Operand operand;
    std::uint32_t scope;
  };

  void move_to(Location where);
  /// Emits, outside the body, the statements of it that compute `size`; see `fix_shapes`.
  Operand hoist_size(Operand size, const ir::Body& body, const Operands& parameters,
                     const Operands& sample, Operand has_sample);

  Tracer* outer_;         ///< The thread's tracer before this one, or null.
  std::uint32_t number_;  ///< Tells this tracer's nodes from those of others.
  Location where_;
  std::vector<Known> known_;  ///< Indexed by a node's number.
  /// Each call of a user's function is a scope. This says for each whether that call is still
  /// running.
  std::vector<bool> is_open_ = {true};
  std::uint32_t scope_ = 0;
};

/// Prints a shape, as in `[2][3]`.
ir::Message& operator<<(ir::Message& message, const Operands& shape);

}  // namespace raido::embed
