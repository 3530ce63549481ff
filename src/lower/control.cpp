// Evaluates branches, matches and loops, and equality, which is made of those. A size that is known
// only after a branch or a loop becomes an extra result, ahead of the arrays:
//
//     if c then xs else ys      =>      let (k, zs: [k]t) = if c then (n, xs) else (m, ys)

#include <algorithm>

#include "lower/combinators.h"
#include "lower/evaluator.h"

namespace raido::lower {

bool Evaluator::is_bound_before(Operand size, Operand marker) const {
  return size->id < marker->id || globals_.contains(size);
}

Value Evaluator::branch(Operand condition, const std::function<Value()>& if_true,
                        const std::function<Value()>& if_false) {
  Value tree;
  const auto arm = [&](const std::function<Value()>& evaluate_arm) {
    const Temporarily scope(frame, new_frame(frame));
    return builder().body([&] { return (tree = evaluate_arm()).leaves(); });
  };
  ir::If branch{condition, arm(if_true), arm(if_false)};

  std::map<std::pair<Operand, Operand>, Operand> sizes;
  Operands size_results;
  Operands then_sizes;
  Operands else_sizes;
  Operands results;
  for (std::size_t position = 0; position < branch.then_body.results.size(); ++position) {
    ir::Type type = branch.then_body.results[position]->type;
    for (int dimension = 0; dimension < type.rank(); ++dimension) {
      const Operand other = branch.else_body.results[position]->size(dimension);
      if (type.shape[dimension] != other) {
        Operand& size = sizes[{type.shape[dimension], other}];
        if (size == nullptr) {
          size = size_results.emplace_back(context.variable({Scalar::I64}));
          then_sizes.push_back(type.shape[dimension]);
          else_sizes.push_back(other);
        }
        type.shape[dimension] = size;
      }
    }
    results.push_back(context.variable(std::move(type)));
  }
  branch.then_body.results = ir::joined(then_sizes, branch.then_body.results);
  branch.else_body.results = ir::joined(else_sizes, branch.else_body.results);
  builder().bind(std::move(branch), ir::joined(size_results, results));
  return tree.with_leaves(results);
}

Value Evaluator::evaluate_cases(const check::Match& match, const Value& scrutinee,
                                std::size_t first) {
  const check::Match::Case& chosen = match.cases[first];
  const auto take = [&] {
    bind(*chosen.pattern, scrutinee);
    return evaluate(*chosen.body);
  };
  if (first + 1 == match.cases.size()) {
    return take();
  }
  return branch(matches(*chosen.pattern, scrutinee), take,
                [&] { return evaluate_cases(match, scrutinee, first + 1); });
}

Value Evaluator::loop_state(const check::Loop& loop, const Value& initial, ir::Loop& result) {
  // In the model, a size is `fixed` if it stays the same, a new variable if the checker found that
  // it varies, and null if it is not known here. The last two kinds become parameters of the loop.
  const Operand fixed = context.i64(0);
  std::map<const check::Symbol*, Operand> named;
  const Value model = types.model_of({loop.pattern->type, frame}, [&](ScopedSize size) -> Operand {
    const auto* variable = size.node->try_as<check::Variable>();
    const Symbols& variant = loop.variant_sizes;
    if (variable != nullptr && std::count(variant.begin(), variant.end(), variable->symbol) != 0) {
      return named.try_emplace(variable->symbol, context.variable({Scalar::I64})).first->second;
    }
    return types.is_known(size) ? fixed : nullptr;
  });
  const auto is_named = [&](Operand size) {
    return std::any_of(named.begin(), named.end(), [&](auto each) { return each.second == size; });
  };

  const Operands models = model.leaves();
  std::size_t next = 0;
  Value state = initial.map([&](Operand leaf) {
    ir::Type type = leaf->type;
    const Operands& shape = models[next++]->type.shape;
    for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
      if (shape[dimension] != nullptr && !is_named(shape[dimension])) {
        continue;
      }
      const Operand size = shape[dimension] ? shape[dimension] : context.variable({Scalar::I64});
      if (ir::position_of(size, result.parameters) < 0) {
        result.parameters.push_back(size);
        result.initial.push_back(type.shape[dimension]);
      }
      type.shape[dimension] = size;
    }
    return context.variable(std::move(type));
  });
  ir::append(result.parameters, state.leaves());
  ir::append(result.initial, initial.leaves());
  return state;
}

namespace {

/// The loop's results for one iteration: its changing sizes, read off `next`, then the leaves.
Operands next_state(Evaluator& evaluator, const ir::Loop& loop, const Value& next) {
  const Operands leaves = next.leaves();
  const std::size_t size_count = loop.parameters.size() - leaves.size();
  const ir::OperandSpan sizes = ir::OperandSpan(loop.parameters).first(size_count);
  Operands results(size_count);
  for (const Operand leaf : leaves) {
    Operands shape = loop.parameters[results.size()]->type.shape;
    for (int dimension = 0; dimension < leaf->rank(); ++dimension) {
      if (const int changing = ir::position_of(shape[dimension], sizes); changing >= 0) {
        results[changing] = results[changing] ? results[changing] : leaf->size(dimension);
        shape[dimension] = results[changing];
      }
    }
    results.push_back(evaluator.coerce(leaf, shape, "A loop's state changes its shape"));
  }
  return results;
}

}  // namespace

Value Evaluator::evaluate(const check::Loop& loop) {
  const Value initial = evaluate(*loop.initial);
  ir::Loop result;
  Value control;
  if (loop.form != check::LoopForm::While) {
    control = evaluate(*loop.control);
    result.bound = loop.form == check::LoopForm::ForIn ? control.size() : control.leaf;
    result.index = context.variable(result.bound->type);
  }
  const Value state = loop_state(loop, initial, result);
  const auto with_state = [&](const std::function<Operands()>& build) {
    const Temporarily scope(frame, new_frame(frame));
    types.match({loop.pattern->type, frame}, state, loop.variant_sizes, *frame);
    bind(*loop.pattern, state);
    return builder().body(build);
  };
  if (loop.form == check::LoopForm::While) {
    result.condition = with_state([&] { return evaluate(*loop.control).leaves(); });
  }
  result.body = with_state([&] {
    if (loop.form != check::LoopForm::While) {
      bind(*loop.element, loop.form == check::LoopForm::ForIn ? row_of(*this, control, result.index)
                                                              : result.index);
    }
    return next_state(*this, result, evaluate(*loop.body));
  });
  const Operands results = context.variables_like(result.parameters);
  builder().bind(std::move(result), results);
  return state.with_leaves(ir::OperandSpan(results).last(state.leaves().size()));
}

Operand Evaluator::equal(const Value& first, const Value& second) {
  const auto never = [&] { return Value(context.boolean(false)); };
  if (first.leaf != nullptr && first.leaf->is_array()) {
    Operand same_shape = context.boolean(true);
    for (int dimension = 0; dimension < first.leaf->rank(); ++dimension) {
      same_shape = builder().both(same_shape,
                                  builder().equal(first.size(dimension), second.size(dimension)));
    }
    const auto all_rows = [&] {
      ir::Soac soac{first.size(), context.variable({Scalar::I64})};
      soac.body = builder().body([&] {
        const Value left = row_of(*this, first, soac.index);
        return Operands{equal(left, row_of(*this, second, soac.index))};
      });
      ir::Combiner all{
          builder().binary_lambda(ir::Op::And, Scalar::Bool), {context.boolean(true)}, true};
      soac.outputs = {{ir::OutputKind::Reduce, 1, std::move(all)}};
      return Value(builder().soac(std::move(soac))[0]);
    };
    return branch(same_shape, all_rows, never).leaf;
  }
  const bool compares_leaf = first.leaf != nullptr && first.leaf->element() != Scalar::Unit;
  Operand same = compares_leaf ? builder().equal(first.leaf, second.leaf) : context.boolean(true);
  for (int position = 0; position < std::ssize(first.parts); ++position) {
    Operand part = equal(first.parts[position], second.parts[position]);
    if (first.kind == Value::Kind::Sum) {
      // A payload counts only if its constructor is the active one.
      const Operand tag = context.constant(first.leaf->element(), position);
      part = builder().either(builder().op(ir::Op::Ne, {first.leaf, tag}), part);
    }
    same = builder().both(same, part);
  }
  return same;
}

}  // namespace raido::lower
