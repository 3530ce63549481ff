#pragma once

// The staged evaluator, which the files of this folder implement and share.

#include <map>
#include <set>

#include "ir/traverse.h"
#include "lower/lower.h"
#include "lower/types.h"

namespace raido::lower {

/// Walks the checked program as an interpreter would, but emits IR for the work that must wait for
/// run time (see lower.h). Each group of methods is defined in the file that it names.
class Evaluator {
 public:
  Evaluator(const check::Program& source, ir::Context& context, const Options& options);

  ir::Context& context;
  ir::Program program;
  Frame* frame;  ///< The bindings of the code being evaluated.
  TypeEvaluator types{*this, context};
  std::vector<Frame*> module_frames;  ///< What `load` gave for the program.

  /// Where statements go at present: into the function or constant that is being lowered.
  ir::Builder& builder() { return *builder_; }
  Frame* new_frame(Frame* parent) { return arena_.make<Frame>(parent); }

  // lower.cpp
  /// Makes a program's definitions known, and gives the frames of `evaluate_modules`.
  std::vector<Frame*> load(const check::Program& source);
  /// What `build` emits and returns, as a body that belongs to no function.
  ir::Body separate_body(const std::function<Operands()>& build);

  // expressions.cpp
  /// Emits the code of an expression, and binds the unknown sizes that it reveals.
  Value evaluate(const check::Expression& expression);
  /// Binds the pattern's names in the current frame. It does not test whether the pattern matches.
  void bind(const check::Pattern& pattern, const Value& value);
  /// Emits `==` for two values of one type, which may hold arrays, records and sums.
  Operand equal(const Value& first, const Value& second);

  // control.cpp
  /// Emits an `If`, with each arm evaluated in a frame of its own. Sizes on which the arms do not
  /// agree become extra results.
  Value branch(Operand condition, const std::function<Value()>& if_true,
               const std::function<Value()>& if_false);
  /// Whether `size` is in scope wherever the variable `marker` is, because it is older or a global.
  /// Callers pass a variable made just before a body, to learn whether a size comes from outside
  /// it.
  bool is_bound_before(Operand size, Operand marker) const;

  // checks.cpp
  /// Asserts the condition, and gives the certificate. It emits nothing under `#[unsafe]`, or if
  /// the condition is the constant `true`.
  Operand require(Operand condition, ir::Message message);
  /// Gives the value the sizes that the model knows, with a run-time check where they may differ.
  /// `subject` starts the error message. The checks' certificates are added to `certificates`.
  Value coerce(const Value& value, const Value& model, std::string_view subject,
               Operands* certificates = nullptr);
  Operand coerce(Operand leaf, const Operands& shape, std::string_view subject,
                 Operands* certificates = nullptr);
  /// The same value, made to depend on the certificates, so that their checks live as long as it
  /// does.
  Value certify(Value value, Operands certificates);

  // calls.cpp
  /// Applies a function to any number of arguments; too few give another closure. `is_only_call`
  /// says that the function value is not used again.
  Value apply(const Value& function, std::vector<Value> arguments, bool is_only_call = false);
  /// Evaluates the function's body in place. The closure must have all of its arguments.
  Value expand(const Closure& closure);
  const Closure* make_closure(Closure closure) { return arena_.make<Closure>(std::move(closure)); }

  // entry_points.cpp
  void add_entry_point(const check::EntryPoint& entry);

 private:
  /// A top-level constant that has been evaluated. Its frame binds its existential sizes.
  struct Constant {
    Value value;
    Frame* frame;
  };
  /// One specialisation of a source function, as an IR function. `result` arranges the signature's
  /// results, apart from the leading sizes, as a tree.
  struct Instance {
    ir::Function signature;
    Value result;
  };
  Value evaluate_node(const check::Expression& expression);
  Value evaluate(const check::Variable& variable);
  Value evaluate(const check::Record& record);
  Value evaluate(const check::Array& array);
  Value evaluate(const check::Construct& construct);
  Value evaluate(const check::Apply& application);
  Value evaluate(const check::Attributed& attributed);
  Value evaluate(const check::Ascription& ascription);
  Value evaluate(const check::Assert& assertion);
  Value evaluate(const check::Loop& loop);
  /// Emits a chain of branches for the cases from `first` on. The last case needs no test, since
  /// the cases are exhaustive.
  Value evaluate_cases(const check::Match& match, const Value& scrutinee, std::size_t first);
  /// Emits a check that always fails, and gives a blank value of the type.
  Value fill_hole(ScopedType type);
  Value trace(std::string_view label, const Value& value);
  /// Emits the test of whether the value matches the pattern.
  Operand matches(const check::Pattern& pattern, const Value& value);
  /// Gives `result` its parameters and their initial values: first the sizes that may change, then
  /// the leaves of the state. Returns the state as a tree of those parameters.
  Value loop_state(const check::Loop& loop, const Value& initial, ir::Loop& result);

  /// Zeros for the payload of a constructor that was not chosen. Its sizes are raised to at least
  /// 0, since one such as `n - 1` may be negative when the payload does not exist.
  Value inactive(const Value& model);
  /// The value of a name that refers to a definition: a closure, or the value of a constant.
  Value use_definition(Scoped<check::Function> function, const check::Variable& use);
  /// Evaluates a top-level constant into the program's globals, the first time that it is used.
  const Constant& constant(Scoped<check::Function> function);
  /// Copies those of the first `count` arguments that the function consumes. A partial application
  /// such as `f (iota n)` may be called many times, and each call needs an array of its own.
  void copy_consumed(Closure& closure, std::size_t count);
  /// Runs a closure that has all its arguments, by expanding it in place or by emitting a call.
  Value invoke(const Closure& closure);
  /// Makes the callee's frame, with its type and size parameters bound.
  Frame* bind_scheme(const Closure& closure);
  Value evaluate_body(const Closure& closure, Frame* callee);
  /// Emits a call of the `Instance` that suits these arguments, and defines it if it is new.
  Value call(const Closure& closure, const Frame& callee);
  /// Lowers the instance's body, and completes its signature. The body may use operands that its
  /// closures have captured, which `lift_captures` later turns into parameters.
  void define(Instance& instance, const Closure& closure, Frame* callee);
  bool is_built_in(Span span) const { return built_in_.contains(span.file); }

  Options options_;
  Arena arena_;
  Frame* top_ = nullptr;  ///< The frame of the program's top level.
  std::set<const SourceFile*> built_in_;
  ir::Builder* builder_ = nullptr;
  bool unsafe_ = false;  ///< Whether the code being evaluated is under `#[unsafe]`.
  /// The calls of the user's functions that are being expanded in place, outermost first, for
  /// backtraces.
  std::vector<Span> call_sites_;
  /// Keyed by frame too, since each application of a functor has constants of its own.
  std::map<std::pair<const check::Function*, const Frame*>, Constant> constants_;
  ir::OperandSet globals_;                               ///< All that `program.constants` binds.
  std::unordered_map<std::string, Instance> instances_;  ///< By `Abstraction::key`.
};

}  // namespace raido::lower
