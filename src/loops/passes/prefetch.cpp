// The `prefetch-streams` pass, which passes.h describes.

#include <algorithm>

#include "loops/passes/passes.h"
#include "loops/traverse.h"

namespace raido::loops {
namespace {

/// Beyond this many, the prefetches would crowd out the loads.
constexpr std::size_t most_streams = 24;
/// A loop that is known to be narrower than this has too little to read.
constexpr std::int64_t short_loop = 128;

bool mentions(Expression expression, const auto& variables) {
  return variables.contains(expression) ||
         std::ranges::any_of(expression->operands,
                             [&](Expression each) { return mentions(each, variables); });
}

/// The variables whose values come from the elements of arrays.
ExpressionSet loaded_variables(const Body& body) {
  ExpressionSet loaded;
  for_each_statement(body, [&](const Statement& statement) {
    const auto* bind = statement.as<Bind>();
    if (bind != nullptr && bind->value && bind->variable->type.is_number()) {
      const Expression value = bind->value;
      const bool loads = value->form == Form::Element && value->operands[0]->is_variable();
      if (loads || mentions(value, loaded)) {
        loaded.insert(bind->variable);
      }
    }
  });
  return loaded;
}

/// The counter of a loop over gangs, unless that loop is known to be short.
Expression counter_of(const Statement& statement) {
  const Expression counter = gang_counter(statement);
  const bool is_long = counter && statement.as<While>()->condition->operands[1]->integer_or(
                                      short_loop) >= short_loop;
  return is_long ? counter : Expression();
}

/// Whether an inner loop does so little besides loading that it may wait for memory.
bool is_light(const Body& body) {
  constexpr int few_statements = 16;
  return size_of(body) <= few_statements && !contains(body, is_loop);
}

class StreamFinder {
 public:
  StreamFinder(Expression counter, const ExpressionSet& loaded)
      : loaded_(loaded), moving_{{counter, counter}} {}

  ExpressionSet leaders;  ///< The variables that the first load of each stream binds.
  bool has_masks = false;

  void search(const Body& body) {
    for (const Statement& statement : body) {
      if (const auto* branch = statement.as<If>()) {
        search(branch->then_body);
        search(branch->else_body);
      } else if (const auto* loop = statement.as<For>(); loop != nullptr && is_light(loop->body)) {
        search(loop->body);
      } else if (const auto* bind = statement.as<Bind>(); bind != nullptr && bind->value) {
        note(*bind);
      }
    }
  }

 private:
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
      // What follows a row that the data picked is not likely to be read next.
      if (!buffer->type.is_interleaved && mentions(index, moving_) && !mentions(index, loaded_) &&
          streams_.insert(element(buffer, roughly(index))).second) {
        leaders.insert(bind.variable);
        has_masks |= !value->operands[3]->is(1);
      }
    } else if (value->type.is_number() && !bind.variable->is_mutable && mentions(value, moving_)) {
      // Other variables stand for themselves, which keeps the expressions small.
      const Expression rough = roughly(value);
      moving_[bind.variable] = rough->is_variable() ? rough : bind.variable;
    }
  }

  const ExpressionSet& loaded_;
  /// Each variable that depends on the counter, with the oldest one that it is near.
  ExpressionMap<Expression> moving_;
  ExpressionSet streams_;
};

class Prefetcher {
 public:
  Prefetcher(const target::Processor& processor, const Body& function)
      : processor_(processor), loaded_(loaded_variables(function)) {}

  void visit(Body& body) {
    Expression before;
    for (Statement& statement : body) {
      // A second loop with the same counter only takes the last few iterations.
      const Expression counter = counter_of(statement);
      if (counter && counter != before) {
        add_prefetches(statement.as<While>()->body, counter);
      }
      before = counter;
      for (Body* inner : parts_of(statement).bodies) {
        visit(*inner);
      }
    }
  }

 private:
  void add_prefetches(Body& gang, Expression counter) {
    StreamFinder finder(counter, loaded_);
    finder.search(gang);
    // Some processors follow no stream that is loaded under a mask.
    const std::size_t followed = finder.has_masks ? 0 : processor_.followed_streams;
    if (finder.leaders.size() <= followed || finder.leaders.size() > most_streams) {
      return;
    }
    rewrite_statements(gang, [&](Builder& builder, Statement& statement) {
      const auto* load = statement.as<Bind>();
      if (load == nullptr || !finder.leaders.contains(load->variable)) {
        return false;
      }
      const Expression start = window(load->value->operands[0], load->value->operands[1]);
      builder.run(intrinsics::prefetch, {start, processor_.prefetch_bytes});
      if (processor_.registers_for(start->element()) > 1) {
        builder.run(intrinsics::prefetch,
                    {start, processor_.prefetch_bytes + processor_.lane_bytes * lane_count()});
      }
      builder.add(*load);
      return true;
    });
  }

  const target::Processor& processor_;
  ExpressionSet loaded_;
};

}  // namespace

void prefetch_streams(Program& program) {
  if (program.target->gpu) {
    return;
  }
  for (Function& function : program.functions) {
    Prefetcher(program.target->processor, function.body).visit(function.body);
  }
}

}  // namespace raido::loops
