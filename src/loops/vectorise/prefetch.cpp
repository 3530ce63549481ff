#include "loops/vectorise/prefetch.h"

#include <algorithm>

namespace raido::loops {
namespace {

/// Beyond this many, the prefetches would crowd out the loads.
constexpr std::size_t most_streams = 24;

class StreamFinder {
 public:
  explicit StreamFinder(Expression next) : moving_{{next, next}} {}

  /// The first load of each stream.
  ExpressionSet leaders;

  /// Loads in inner loops are left out, since they move with those loops too.
  void search(const Body& body) {
    for (const Statement& statement : body) {
      if (const auto* branch = statement.as<If>()) {
        search(branch->then_body);
        search(branch->else_body);
      } else if (const auto* bind = statement.as<Bind>(); bind != nullptr && bind->value) {
        note(*bind);
      }
    }
  }

 private:
  bool moves(Expression expression) const {
    return moving_.contains(expression) ||
           std::ranges::any_of(expression->operands, [&](Expression each) { return moves(each); });
  }

  /// The index without its small constant terms, so that neighbours have the same one.
  Expression roughly(Expression index) const {
    constexpr std::int64_t near = 32;
    return replace_nodes(index, [&](Expression node) {
      const bool shifts = node->form == Form::Primitive &&
                          (node->op == Op::Add || node->op == Op::Sub) &&
                          node->operands[1]->integer_or(INT64_MAX) <= near &&
                          node->operands[1]->integer_or(0) >= -near;
      if (shifts) {
        return node->operands[0];
      }
      return moving_.contains(node) ? moving_.at(node) : node;
    });
  }

  void note(const Bind& bind) {
    const Expression value = bind.value;
    if (value->access == Access::Consecutive) {
      const Expression buffer = value->operands[0];
      const Expression index = value->operands[1];
      if (!buffer->type.is_interleaved && moves(index) &&
          streams_.insert(element(buffer, roughly(index))).second) {
        leaders.insert(bind.variable);
      }
    } else if (value->type.is_number() && !bind.variable->is_mutable && moves(value)) {
      // Other variables stand for themselves, which keeps the expressions small.
      const Expression rough = roughly(value);
      moving_[bind.variable] = rough->is_variable() ? rough : bind.variable;
    }
  }

  /// Each variable that depends on `next`, with the oldest one that it is near.
  ExpressionMap<Expression> moving_;
  ExpressionSet streams_;
};

}  // namespace

void add_prefetches(Body& gang, Expression next, std::size_t least_streams) {
  StreamFinder finder(next);
  finder.search(gang);
  if (finder.leaders.size() < least_streams || finder.leaders.size() > most_streams) {
    return;
  }
  rewrite_statements(gang, [&](Builder& builder, Statement& statement) {
    const auto* load = statement.as<Bind>();
    if (load == nullptr || !finder.leaders.contains(load->variable)) {
      return false;
    }
    builder.run(intrinsics::prefetch, {window(load->value->operands[0], load->value->operands[1])});
    builder.add(*load);
    return true;
  });
}

}  // namespace raido::loops
