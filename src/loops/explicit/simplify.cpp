// `simplify`, which thread_code.h describes.

#include <algorithm>

#include "loops/explicit/ranges.h"
#include "loops/explicit/thread_code.h"

namespace raido::loops::kernels {
namespace {

/// What holds from some statement to the end of its body.
template <class T>
class Facts {
 public:
  const T* find(Expression subject) const {
    const auto found = facts_.find(subject);
    return found == facts_.end() || found->second.empty() ? nullptr : &found->second.back();
  }
  void add(Expression subject, T fact) {
    facts_[subject].push_back(fact);
    order_.push_back(subject);
  }
  std::size_t mark() const { return order_.size(); }
  void forget_since(std::size_t mark) {
    for (; order_.size() > mark; order_.pop_back()) {
      facts_[order_.back()].pop_back();
    }
  }

 private:
  ExpressionMap<std::vector<T>> facts_;
  Expressions order_;
};

/// Whether it has the same value wherever it is in scope.
bool is_timeless(Expression value) {
  bool is_fixed = true;
  for_each_node(value, [&](Expression node) {
    is_fixed &= !node->is_mutable && node->form != Form::Element && node->intrinsic == nullptr;
  });
  return is_fixed;
}

class Simplifier {
 public:
  explicit Simplifier(const ThreadCode& code) : stops_at_failures_(!code.is_on_gpu) {
    const Position& position = code.position;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      ranges_.add(position.thread[axis], {0, position.block_size[axis]->integer_or(0) - 1});
      ranges_.add(position.block[axis], {0, INT32_MAX});
      ranges_.add(position.grid_size[axis], {1, INT32_MAX});
    }
  }

  /// `learn` adds what holds at the start of the body.
  Body simplified(Body body, const Builder::Emit& learn = nullptr) {
    return scoped([&] {
      if (learn) {
        learn();
      }
      emit(body);
    });
  }

 private:
  Body scoped(const Builder::Emit& contents) {
    const std::size_t equal_mark = equals_.mark();
    const std::size_t range_mark = ranges_.mark();
    Body body = builder_.body(contents);
    equals_.forget_since(equal_mark);
    ranges_.forget_since(range_mark);
    return body;
  }

  Range range(Expression integer) const {
    return range_of(integer, [&](Expression variable) {
      const Range* known = ranges_.find(variable);
      return known != nullptr ? *known : range_of_type(variable->element());
    });
  }

  /// For an operation on two integers.
  Expression by_ranges(Expression node) const {
    const Range x = range(node->operands[0]);
    const Range y = range(node->operands[1]);
    const bool are_apart = x.most < y.least || y.most < x.least;
    const auto decided = [&](bool always, bool never) {
      return always || never ? Expression(always) : node;
    };
    switch (node->op) {
      case Op::Lt: return decided(x.most < y.least, x.least >= y.most);
      case Op::Le: return decided(x.most <= y.least, x.least > y.most);
      case Op::Eq: return decided(false, are_apart);
      case Op::Ne: return decided(are_apart, false);
      default: break;
    }
    // For numbers that are not negative, both ways to round are the same, and one is a shift.
    const bool truncates = node->op == Op::Quot || node->op == Op::Rem;
    if (truncates && x.is_natural() && y.least == y.most &&
        std::has_single_bit(static_cast<std::uint64_t>(y.least))) {
      return primitive(node->op == Op::Quot ? Op::Div : Op::Mod, node->operands);
    }
    return node;
  }

  Expression rewrite(Expression node) const {
    if (node->form == Form::Primitive && node->operands.size() == 2 &&
        has_ranges(node->operands[0]->element())) {
      node = by_ranges(node);
    }
    while (const Expression* equal = equals_.find(node)) {
      node = *equal;
    }
    return node;
  }

  Expression rewritten(Expression expression) const {
    return replace_nodes(expression, [&](Expression node) { return rewrite(node); });
  }

  /// Notes that `low + gap <= high`.
  void order(Expression low, Expression high, std::int64_t gap) {
    const Range x = range(low);
    const Range y = range(high);
    if (x.least < INT64_MAX && y.most > INT64_MIN && low->is_variable()) {
      ranges_.add(low, {x.least, std::max(x.least, std::min(x.most, y.most - gap))});
    }
    if (x.least < INT64_MAX && y.most > INT64_MIN && high->is_variable()) {
      ranges_.add(high, {std::min(y.most, std::max(y.least, x.least + gap)), y.most});
    }
  }

  void assume(Expression condition, bool holds) {
    if (condition->is_constant() || !is_timeless(condition)) {
      return;
    }
    equals_.add(condition, holds);
    const auto defined = definitions_.find(condition);
    const Expression test = defined != definitions_.end() ? defined->second : condition;
    if (test->form != Form::Primitive) {
      return;
    }
    const Expressions& operands = test->operands;
    if (test->op == Op::Not || test->op == (holds ? Op::And : Op::Or)) {
      for (const Expression operand : operands) {
        assume(operand, holds != (test->op == Op::Not));
      }
    } else if ((test->op == Op::Lt || test->op == Op::Le) && has_ranges(operands[0]->element())) {
      order(operands[holds ? 0 : 1], operands[holds ? 1 : 0],
            holds == (test->op == Op::Lt) ? 1 : 0);
    }
  }

  void emit_bind(const Bind& bind) {
    const Expression variable = bind.variable;
    const bool is_fixed = !variable->is_mutable && is_timeless(bind.value);
    if (is_fixed && bind.value->operands.empty()) {
      equals_.add(variable, bind.value);
      return;
    }
    if (is_fixed) {
      equals_.add(bind.value, variable);
      definitions_[variable] = bind.value;
    }
    if (!variable->is_mutable && has_ranges(variable->element())) {
      ranges_.add(variable, range(bind.value));
    }
    builder_.add(bind);
  }

  void emit_branch(If& branch) {
    const Expression condition = branch.condition;
    const bool fails = !branch.then_body.empty() && branch.then_body.back().is<Fail>();
    if (condition->is_constant()) {
      emit(condition->is(1) ? branch.then_body : branch.else_body);
      return;
    }
    const Span location = builder_.location;
    If made{condition, simplified(std::move(branch.then_body), [&] { assume(condition, true); }),
            simplified(std::move(branch.else_body), [&] { assume(condition, false); })};
    builder_.location = location;
    builder_.add(std::move(made));
    if (fails && stops_at_failures_) {
      assume(condition, false);
    }
  }

  void emit(Body& body) {
    for (Statement& statement : body) {
      builder_.location = statement.location;
      for (Expression* use : parts_of(statement).uses) {
        *use = rewritten(*use);
      }
      if (const auto* bind = statement.as<Bind>()) {
        emit_bind(*bind);
        continue;
      }
      if (auto* branch = statement.as<If>()) {
        emit_branch(*branch);
        continue;
      }
      if (auto* loop = statement.as<For>()) {
        simplify_loop(*loop);
      } else if (auto* repeated = statement.as<While>()) {
        simplify_loop(*repeated);
      }
      builder_.location = statement.location;
      builder_.add(std::move(statement.operation));
    }
  }

  void simplify_loop(For& loop) {
    loop.body = simplified(std::move(loop.body), [&] {
      if (has_ranges(loop.index->element())) {
        const std::int64_t least = range(loop.begin).least;
        ranges_.add(loop.index, {least, std::max(range(loop.end).most, least + 1) - 1});
      }
      if (is_timeless(loop.end)) {
        equals_.add(less(loop.index, loop.end), true);
      }
    });
  }

  void simplify_loop(While& loop) {
    loop.head = scoped([&] {
      emit(loop.head);
      loop.condition = rewritten(loop.condition);
      loop.body = simplified(std::move(loop.body), [&] { assume(loop.condition, true); });
    });
  }

  bool stops_at_failures_;
  Builder builder_;
  Facts<Expression> equals_;  ///< A variable or a constant with the same value.
  Facts<Range> ranges_;
  ExpressionMap<Expression> definitions_;
};

}  // namespace

void simplify(ThreadCode& code) {
  code.body = Simplifier(code).simplified(std::move(code.body));
  remove_unused(code);
}

}  // namespace raido::loops::kernels
