#pragma once

#include <map>
#include <vector>

#include "ir/entry.h"
#include "ir/statement.h"
#include "support/arena.h"

namespace raido::ir {

struct Function {
  Name name;
  /// A size is a parameter, ahead of the arrays whose types use it.
  Operands parameters;
  /// Variables that are bound nowhere else and stand for the results. Their types may use the
  /// parameters, the globals and the results before them.
  Operands results;
  Body body;
  /// For each parameter, whether a call consumes it.
  std::vector<bool> consumes;
  /// For each result, whether it shares memory with no other result, no global, and no argument
  /// that the call does not consume.
  std::vector<bool> fresh;
  /// For each result, the lent parameters and the earlier results whose memory it may share, by
  /// their places among the parameters followed by the results.
  std::vector<std::vector<std::size_t>> shares;
  Attributes attributes;
  Span location;
};

/// How far through the pipeline a program is, which decides what it may hold.
enum class Stage : std::uint8_t {
  /// As a front end gives it. No SOAC has a schedule, and no `Tuning` asks about a device.
  Lowered,
  /// The same, without `Differentiate`. The optimiser works here.
  Differentiated,
  /// For a GPU, split into kernels. From here on, SOACs may have schedules.
  Distributed,
  /// All that will run in parallel is marked so.
  Scheduled,
  /// Every SOAC has a schedule, and no pass adds or removes parallelism any more.
  Settled,
  /// SOACs have plans, and may stand in several versions. Only this stage has `Interior`,
  /// `Relayout` and `GpuBody`. It is lowered to loops.
  Planned,
};

struct Program {
  /// Runs once, when a context is created. Its results are the globals: variables that it binds,
  /// that every function may use and that none consumes. They include the sizes in their types.
  /// A global can be used as soon as its statement has run, since this body may call functions.
  Body constants;
  /// Callees come before their callers, except within a recursive group.
  std::vector<Function> functions;
  std::vector<EntryPoint> entry_points;
  Stage stage = Stage::Lowered;  ///< The pipeline sets this after each pass, so no pass need.

  /// The functions by name; valid until `functions` changes.
  std::map<Name, const Function*> function_table() const;
};

/// Owns the nodes of all versions of a program.
class Context {
 public:
  /// Whether something will look for the operations that make NaNs. If so, no such operation is
  /// folded away, or run where the program would not have run it.
  bool watches_nans = false;
  /// Whether a `successor` has the id of its original, and so shares its slot in the interpreter.
  /// The debugger sets this for the passes that end lowering, which copy no statement twice.
  bool keeps_ids = false;

  Operand constant(Constant value);
  Operand constant(Scalar type, std::int64_t number) {
    return constant(Constant::of(type, number));
  }
  Operand i64(std::int64_t number) { return constant(Scalar::I64, number); }
  Operand boolean(bool truth) { return constant(Scalar::Bool, truth ? 1 : 0); }
  Operand unit() { return constant(Constant{}); }

  /// A new variable, to be bound by a statement or as a parameter.
  Operand variable(Type type, Name hint = {});
  /// A new variable with the type and hint of `model`.
  Operand variable_like(Operand model) { return variable(model->type, model->hint); }
  /// New variables like `models`; a type that uses one of the models uses its new variable.
  Operands variables_like(OperandSpan models);
  /// A new variable, which a rewritten statement or function binds in place of `original`.
  Operand successor(Operand original, Type type);
  /// The id of the newest variable.
  std::uint32_t last_id() const { return last_id_; }
  /// Gives a variable a hint, unless it has one.
  static void suggest_name(Operand variable, Name hint);

  /// A new statement that binds `results`, which no other statement of the program binds.
  template <class T>
  const Statement* statement(T operation, Operands results, Provenance provenance) {
    return adopt(arena_.make<StatementOf<T>>(
        Statement{std::move(provenance), T::kind, std::move(results)}, std::move(operation)));
  }

 private:
  static const Statement* adopt(const Statement* statement);

  Arena arena_;
  std::map<std::pair<Scalar, std::uint64_t>, Operand> constants_;
  std::uint32_t last_id_ = 0;
};

/// Declares the results of an entry point's function: the sizes of all the leaves, and then the
/// leaves. Gives the operands that its body must end with.
Operands declare_entry_results(Context& context, OperandSpan leaves, Function& function);

}  // namespace raido::ir
