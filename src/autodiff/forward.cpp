// Forward mode. The *tangent* of a variable is its derivative in the direction that the caller
// gave. Each operation that depends on the arguments is followed by one that computes its tangent:
//
//     let y = sin x        let y = sin x   let y' = x' * cos x
//     let z = x * y   =>   let z = x * y   let z' = x' * y + y' * x
//
// Branches, loops and SOACs carry a tangent beside every value, and leave it to the optimiser to
// drop those that are not needed.

#include <algorithm>

#include "autodiff/functions.h"
#include "autodiff/scalar.h"
#include "ir/soacs.h"

namespace raido::autodiff {
namespace {

/// Copies code, adding tangents. An *old* variable belongs to the code being copied. The *dual* of
/// a list of values is those values followed by their tangents, and the dual of a body or an
/// operator works on such lists.
class Forward : public ir::Rewriter {
 public:
  Forward(ir::Builder& builder, Functions& functions, ir::OperandSet active)
      : Rewriter(builder), functions_(functions), active_(std::move(active)) {}
  using Rewriter::rewrite;

  /// Gives old variables their values and tangents, from the two halves of `both`.
  void set(OperandSpan old, OperandSpan both) {
    substitute(old, both);
    for (std::size_t position = 0; position < old.size(); ++position) {
      tangents_[old[position]] = both[old.size() + position];
    }
  }

  /// The new operands for old ones, and then their tangents.
  Operands dual(OperandSpan old) {
    Operands both = lookup(old);
    for (const Operand operand : old) {
      both.push_back(tangent(operand));
    }
    return both;
  }

  /// Emits the body with its tangents, and gives its results followed by their tangents.
  Operands inline_dual(const ir::Body& body) {
    inline_body(body);
    return dual(body.results);
  }

  void rewrite(const Statement& statement) override {
    const Operands free = ir::free_variables(statement);
    if (std::ranges::none_of(free, [&](Operand operand) { return tangents_.contains(operand); })) {
      Rewriter::rewrite(statement);
    } else {
      ir::visit(statement, [&](const auto& operation) { derive(operation, statement); });
    }
  }

 private:
  /// Whether the variable's tangent can be other than 0.
  bool is_active(Operand old) const { return active_.contains(old) && tangents_.contains(old); }

  Operand tangent(Operand old) {
    const auto known = tangents_.find(old);
    return known != tangents_.end() ? known->second : builder.zeros(lookup(old->type));
  }

  /// New variables for old ones, and then variables for their tangents.
  Operands rebind_dual(OperandSpan old) {
    Operands both = rebind(old);
    for (std::size_t position = 0; position < old.size(); ++position) {
      both.push_back(context.variable_like(both[position]));
    }
    set(old, both);
    return both;
  }

  ir::Body dual(const ir::Body& body) {
    return builder.body([&] { return inline_dual(body); });
  }

  /// The left operands and their tangents come first, and then the right operands and theirs, as a
  /// `Combiner` requires.
  ir::Lambda dual_operator(const ir::Lambda& combine) {
    if (combine.parameters.empty()) {
      return {};
    }
    const OperandSpan parameters = combine.parameters;
    const Operands left = rebind_dual(parameters.first(parameters.size() / 2));
    const Operands right = rebind_dual(parameters.last(parameters.size() / 2));
    return {ir::joined(left, right), dual(combine.body)};
  }

  ir::Combiner dual(const ir::Combiner& combiner) {
    return {dual_operator(combiner.lambda), dual(combiner.neutral), combiner.commutative};
  }

  void derive(const ir::Primitive& primitive, const Statement& statement) {
    Rewriter::rewrite(statement);
    const Operand result = lookup(statement.result());
    const ir::Primitive current{primitive.op, lookup(primitive.operands)};
    Operand sum = nullptr;
    for (std::size_t position = 0; position < primitive.operands.size(); ++position) {
      const Operand operand = primitive.operands[position];
      if (!is_active(operand) || !has_partial(primitive, result->element(), position)) {
        continue;
      }
      const Operand term =
          scale_by_partial(builder, current, result, position, tangent(operand), result->element());
      sum = sum == nullptr ? term : builder.op(addition_of(result->element()), {sum, term});
    }
    if (sum != nullptr) {
      tangents_[statement.result()] = sum;
    }
  }

  /// Emits an operation that is linear in some operands twice: on their values and on their
  /// tangents. `linear` gives pointers to those operands within an operation.
  template <class T, class Linear>
  void derive_linear(const T& operation, const Statement& statement, Linear linear) {
    const Statement* primal = rebuild(statement);
    T again = *primal->as<T>();
    const std::vector<Operand*> targets = linear(again);
    T old = operation;
    const std::vector<Operand*> sources = linear(old);
    for (std::size_t position = 0; position < targets.size(); ++position) {
      *targets[position] = tangent(*sources[position]);
    }
    builder.add(primal);
    tangents_[statement.result()] = builder.emit(std::move(again), primal->result()->type);
  }

  static std::vector<Operand*> addresses(Operands& operands) {
    std::vector<Operand*> all;
    for (Operand& operand : operands) {
      all.push_back(&operand);
    }
    return all;
  }

  /// Covers the operations that only move elements about, which are all linear. An operation that
  /// has no array or value to pass on, such as `Assert`, is copied as it is.
  template <class T>
  void derive(const T& operation, const Statement& statement) {
    if constexpr (std::is_same_v<T, ir::Update>) {
      derive_linear(operation, statement,
                    [](T& operation) { return std::vector{&operation.array, &operation.value}; });
    } else if constexpr (std::is_same_v<T, ir::ArrayLiteral>) {
      derive_linear(operation, statement, [](T& operation) { return addresses(operation.rows); });
    } else if constexpr (std::is_same_v<T, ir::Concat>) {
      derive_linear(operation, statement, [](T& operation) { return addresses(operation.arrays); });
    } else if constexpr (requires { operation.value; }) {
      derive_view(operation, statement, &T::value);
    } else if constexpr (requires { operation.array; }) {
      derive_view(operation, statement, &T::array);
    } else {
      Rewriter::rewrite(statement);
    }
  }

  /// Derives an operation that is linear in its one operand `source`.
  template <class T>
  void derive_view(const T& operation, const Statement& statement, Operand T::* source) {
    if (tangents_.contains(operation.*source)) {
      derive_linear(operation, statement,
                    [&](T& operation) { return std::vector{&(operation.*source)}; });
    } else {
      Rewriter::rewrite(statement);
    }
  }

  /// The tangents move as their numbers do.
  void derive(const ir::Sort& sort, const Statement& statement) {
    Rewriter::rewrite(statement);
    if (sort.gives_order || !tangents_.contains(sort.numbers)) {
      return;
    }
    const Operand order = ir::order_of(builder, lookup(sort.numbers));
    tangents_[statement.result()] = builder.map(order->size(), [&](Operand place) {
      return Operands{builder.index(tangent(sort.numbers), {builder.index(order, {place})})};
    })[0];
  }

  void derive(const ir::Accumulate& operation, const Statement& statement) {
    ir::Accumulate both{dual(operation.arrays), lookup(operation.indices), dual(operation.values),
                        dual_operator(operation.combine), operation.in_range};
    builder.bind(std::move(both), rebind_dual(statement.results));
  }

  void derive(const ir::If& operation, const Statement& statement) {
    ir::If both{lookup(operation.condition), dual(operation.then_body), dual(operation.else_body)};
    builder.bind(std::move(both), rebind_dual(statement.results));
  }

  void derive(const ir::Loop& operation, const Statement& statement) {
    ir::Loop loop{.initial = dual(operation.initial)};
    loop.parameters = rebind_dual(operation.parameters);
    if (operation.index != nullptr) {
      loop.bound = lookup(operation.bound);
      loop.index = rebind(operation.index);
    } else {
      loop.condition = Rewriter::rewrite_body(operation.condition, nullptr);
    }
    loop.body = dual(operation.body);
    builder.bind(std::move(loop), rebind_dual(statement.results));
  }

  void derive(const ir::Call& operation, const Statement& statement) {
    std::vector<bool> active;
    for (const Operand argument : operation.arguments) {
      active.push_back(is_active(argument));
    }
    set(statement.results,
        builder.call(functions_.forward(operation.function, active), dual(operation.arguments)));
  }

  void derive(const ir::Prefix& operation, const Statement& statement) {
    const ir::Combiner& combiner = operation.combiner;
    ir::Prefix both{
        lookup(operation.index),
        dual(operation.values),
        {dual_operator(combiner.lambda), prefix_neutrals_.at(&statement), combiner.commutative}};
    builder.bind(std::move(both), rebind_dual(statement.results));
  }

  /// Forward mode ignores a custom rule, and differentiates the function that the rule wraps.
  void derive(const ir::Differentiate& custom, const Statement& statement) {
    set(custom.function.parameters, dual(custom.arguments));
    Operands both = inline_dual(custom.function.body);
    for (Operand& value : both) {
      value = builder.copy(value);
    }
    set(statement.results, both);
  }

  void derive(const ir::Soac& operation, const Statement& statement) {
    const std::vector<ir::BoundOutput> outputs = ir::outputs_of(statement);
    ir::Soac soac{lookup(operation.width), rebind(operation.index)};
    for (const ir::BoundOutput& output : outputs) {
      // A `Collect` output holds one value, so the tangent needs an output of its own.
      if (output->kind == ir::OutputKind::Collect) {
        soac.outputs.resize(soac.outputs.size() + 2);
      } else {
        soac.outputs.push_back({output->kind, 2 * output->count, dual(output->combiner),
                                rebind_dual(output->parameters), dual(output->initial),
                                output->depth});
      }
    }
    for (const Statement* each : operation.body.statements) {
      if (const auto* prefix = each->as<ir::Prefix>()) {
        prefix_neutrals_[each] = dual(prefix->combiner.neutral);
      }
    }
    soac.body = builder.body([&] {
      inline_body(operation.body);
      Operands values;
      for (const ir::BoundOutput& output : outputs) {
        // A filter's condition and, below, a result that is a size have no tangent.
        ir::append(values, lookup(output.values.first(output.values.size() - output->count)));
        ir::append(values, dual(output.values.last(output->count)));
      }
      return values;
    });
    Operands results;
    for (const ir::BoundOutput& output : outputs) {
      ir::append(results, rebind(output.results.first(output.results.size() - output->count)));
      ir::append(results, rebind_dual(output.results.last(output->count)));
    }
    builder.bind(std::move(soac), std::move(results));
  }

  Functions& functions_;
  ir::OperandSet active_;             ///< The old variables whose tangents can be other than 0.
  ir::OperandMap<Operand> tangents_;  ///< By old variable. Absent where the tangent is 0.
  /// The neutral elements of each `Prefix`, followed by their tangents. They are emitted outside
  /// the SOAC, since the scan starts from them.
  std::unordered_map<const Statement*, Operands> prefix_neutrals_;
};

}  // namespace

Operands emit_forward(ir::Builder& builder, Functions& functions, const ir::Lambda& function,
                      OperandSpan arguments, OperandSpan tangents, OperandSpan active) {
  const Dependences dependences = functions.dependences(function.body, ir::Derivative::Forward);
  Forward forward(builder, functions, dependences.downstream(ir::to_vector(active)));
  forward.set(function.parameters, ir::joined(arguments, tangents));
  return forward.inline_dual(function.body);
}

}  // namespace raido::autodiff
