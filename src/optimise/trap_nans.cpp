// The pass behind `--trap-nan`. It checks each operation that can make a NaN:
//
//                                  let r = sqrt x
//     let y = sqrt x       =>      let c = assert (!isnan r || isnan x)
//                                  let y = r, under c
//
// These are ordinary checks, so every back end can report them, inlining adds their callers, and
// one dies with the last use of its result. The pass comes ahead of the optimiser, which would move
// and merge the operations, and `ir::Context::watches_nans` restrains what comes before the pass.

#include "ir/traverse.h"
#include "optimise/passes.h"
#include "support/temporarily.h"

namespace raido::optimise {
namespace {

class NanTrapper : public ir::Rewriter {
 public:
  NanTrapper(ir::Builder& builder, bool shows_operands)
      : Rewriter(builder), shows_operands_(shows_operands) {}
  using Rewriter::rewrite;

  ir::Function rewrite(const ir::Function& function) override {
    const Temporarily inside(place_, function.location);
    return Rewriter::rewrite(function);
  }

  void rewrite(const ir::Statement& statement) override {
    const Temporarily inside(place_,
                             statement.location.file != nullptr ? statement.location : place_);
    const auto* operation = statement.as<ir::Primitive>();
    if (operation == nullptr || !ir::may_make_nan(operation->op, statement.result()->element())) {
      Rewriter::rewrite(statement);
      return;
    }
    const ir::Statement* copy = rebuild(statement);
    builder.add(copy);
    const ir::Under under(builder, ir::Operands{check(*copy->as<ir::Primitive>(), copy->result())});
    substitute(statement.result(), builder.alias(copy->result(), copy->result()->type));
  }

 private:
  ir::Operand check(const ir::Primitive& operation, ir::Operand result) {
    ir::Operand is_allowed = builder.op(ir::Op::Not, {builder.op(ir::Op::Isnan, {result})});
    for (const ir::Operand operand : operation.operands) {
      is_allowed = builder.either(is_allowed, builder.op(ir::Op::Isnan, {operand}));
    }
    return builder.emit(
        ir::Assert{is_allowed, ir::describe_nan(operation, shows_operands_), {place_}}, {});
  }

  bool shows_operands_;
  /// The location of the nearest statement or function that has one. Differentiation makes some
  /// statements without.
  Span place_;
};

}  // namespace

ir::Program trap_nans(const ir::Program& program, Workspace& workspace) {
  ir::Builder builder(workspace.context);
  // A kernel can report only integers.
  const bool is_for_gpu = workspace.target != nullptr && workspace.target->gpu;
  return NanTrapper(builder, !is_for_gpu).rewrite(program);
}

}  // namespace raido::optimise
