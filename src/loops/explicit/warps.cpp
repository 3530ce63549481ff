#include "loops/explicit/warps.h"

#include <algorithm>

#include "loops/vectorise/uniformity.h"

namespace raido::loops::kernels {
namespace {

bool has_warp_operation(const Statement& statement) {
  const auto holds_one = [](const Body* body) { return contains(*body, is_warp_operation); };
  return is_warp_operation(statement) || std::ranges::any_of(parts_of(statement).bodies, holds_one);
}

class Converger {
 public:
  Converger(const ThreadCode& code, Team& team) : team_(team) {
    uniformity_.analyse(code.body, sources_of_variety(code));
  }

  Body converged(const Body& body) {
    return builder_.body([&] { emit(body, true); });
  }

 private:
  Expression renamed(Expression expression) const { return substitute(expression, twins_); }

  /// What a thread binds while it is active may have to outlast the branch that says so. Each such
  /// variable gets a mutable *twin*, ahead of the body. `later` has what is used after the body.
  void declare_twins(const Body& body, const Expressions& later) {
    ExpressionSet lasting(later.begin(), later.end());
    const auto note_inputs = [&](const Body& part) {
      const Expressions inputs = free_variables(part);
      lasting.insert(inputs.begin(), inputs.end());
    };
    split_at(body, has_warp_operation, note_inputs,
             [&](const Statement& each) { note_inputs({each}); });
    for (const Statement& statement : body) {
      const auto* bind = statement.as<Bind>();
      if (bind != nullptr && (lasting.contains(bind->variable) || is_warp_operation(statement))) {
        twins_[bind->variable] =
            builder_.declare(bind->variable->text, blank(bind->variable->type));
      } else if (statement.is<Array>()) {
        builder_.add(statement.operation);
      }
    }
  }

  /// `active` says whether the thread would have come here.
  void emit(const Body& body, Expression active, const Expressions& later = {}) {
    const bool is_guarded = !active->is(1);
    if (is_guarded) {
      declare_twins(body, later);
    }
    const auto on_run = [&](const Body& run) {
      builder_.branch(active, [&] {
        std::ranges::for_each(run, [&](const Statement& each) { emit_plain(each, is_guarded); });
      });
    };
    split_at(body, has_warp_operation, on_run, [&](const Statement& each) {
      builder_.location = each.location;
      emit_together(each, active);
    });
  }

  void emit_plain(const Statement& statement, bool is_guarded) {
    builder_.location = statement.location;
    if (const auto* bind = statement.as<Bind>();
        bind != nullptr && twins_.contains(bind->variable)) {
      if (bind->value) {
        builder_.assign(twins_.at(bind->variable), renamed(bind->value));
      }
    } else if (!statement.is<Array>() || !is_guarded) {
      Body copy = {statement};
      replace_nodes(
          copy, [&](Expression node) { return twins_.contains(node) ? twins_.at(node) : node; });
      builder_.splice(std::move(copy));
    }
  }

  void emit_together(const Statement& statement, Expression active) {
    const bool keeps_form = active->is(1) && !uniformity_.diverges(statement);
    if (const auto* bind = statement.as<Bind>()) {
      emit_operation(*bind, active);
    } else if (const auto* branch = statement.as<If>()) {
      emit_branch(*branch, active, keeps_form);
    } else if (const auto* loop = statement.as<For>()) {
      emit_loop(*loop, active, keeps_form);
    } else {
      emit_loop(*statement.as<While>(), active, keeps_form);
    }
  }

  void emit_operation(const Bind& bind, Expression active) {
    const Expression call = renamed(bind.value);
    const Expression own = call->operands[0];
    const Expression offered = builder_.let("offered", select(active, own, blank(own->type)));
    const Expression result = call->calls(intrinsics::vote)
                                  ? team_.vote(builder_, offered)
                                  : team_.shuffle(builder_, offered, call->operands[1]);
    if (active->is(1)) {
      builder_.add(Bind{bind.variable, result});
    } else {
      builder_.assign(twins_.at(bind.variable), result);
    }
  }

  void emit_branch(const If& branch, Expression active, bool keeps_form) {
    const Expression holds = builder_.let("holds", renamed(branch.condition));
    if (keeps_form) {
      builder_.branch(
          holds, [&] { emit(branch.then_body, true); }, [&] { emit(branch.else_body, true); });
      return;
    }
    for (const Body* side : {&branch.then_body, &branch.else_body}) {
      const Expression takes =
          builder_.let("active", both(active, side == &branch.then_body ? holds : negated(holds)));
      const bool asks = team_.skips_branches() && contains(*side, is_warp_operation);
      builder_.branch(asks ? team_.any(builder_, takes) : true, [&] { emit(*side, takes); });
    }
  }

  void emit_loop(const For& loop, Expression active, bool keeps_form) {
    if (keeps_form) {
      builder_.add(For{loop.index, loop.begin, loop.end, loop.step, loop.unrolling,
                       builder_.body([&] { emit(loop.body, true); })});
      return;
    }
    const Expression end = builder_.let("end", renamed(loop.end));
    const Expression index = twins_[loop.index] = builder_.declare("i", renamed(loop.begin));
    Expression goes_on;
    const auto head = [&] {
      goes_on = builder_.let("active", both(active, less(index, end)));
      return team_.any(builder_, goes_on);
    };
    builder_.repeat(head, [&] {
      emit(loop.body, goes_on);
      builder_.assign(index, index + loop.step);
    });
  }

  void emit_loop(const While& loop, Expression active, bool keeps_form) {
    const Expression goes_on = keeps_form ? active : builder_.declare("active", active);
    const auto head = [&] {
      Expressions later = free_variables(loop.body);
      std::ranges::copy(free_variables(loop.condition), std::back_inserter(later));
      emit(loop.head, goes_on, later);
      if (keeps_form) {
        return loop.condition;
      }
      builder_.assign(goes_on, both(goes_on, renamed(loop.condition)));
      return team_.any(builder_, goes_on);
    };
    builder_.repeat(head, [&] { emit(loop.body, goes_on); });
  }

  Team& team_;
  Uniformity uniformity_;
  Builder builder_;
  ExpressionMap<Expression> twins_;
};

}  // namespace

Expression BlockTeam::offer(Builder& builder, Expression value) {
  Expression& offers = offers_[value->element()];
  if (!offers) {
    offers = code_.shared_array("offers", value->element(), code_.position.threads());
  }
  builder.assign(element(offers, code_.position.number()), value);
  builder.run(intrinsics::barrier);
  return offers;
}

Expression BlockTeam::shuffle(Builder& builder, Expression value, Expression lane) {
  const Expression first = binary(Op::And, code_.position.number(), -warp_threads);
  const Expression found = builder.let("shuffled", element(offer(builder, value), first + lane));
  builder.run(intrinsics::barrier);
  return found;
}

/// The first threads of the block gather the votes of one warp each.
Expression BlockTeam::vote(Builder& builder, Expression condition) {
  const Expression number = code_.position.number();
  const Expression warps = code_.position.threads() / warp_threads;
  if (!votes_) {
    votes_ = code_.shared_array("votes", Scalar::U32, warps);
  }
  const Expression offers = offer(builder, convert(condition, Scalar::U32));
  builder.branch(less(number, warps), [&] {
    const Expression bits = builder.declare("bits", Expression(Scalar::U32, 0));
    builder.count(0, warp_threads, [&](Expression lane) {
      const Expression bit = element(offers, number * warp_threads + lane);
      builder.assign(bits, binary(Op::Or, bits, binary(Op::Shl, bit, convert(lane, Scalar::U32))));
    });
    builder.assign(element(votes_, number), bits);
  });
  builder.run(intrinsics::barrier);
  return builder.let("votes",
                     convert(element(votes_, binary(Op::Div, number, warp_threads)), Scalar::U64));
}

Expression BlockTeam::any(Builder& builder, Expression condition) {
  if (!flag_) {
    flag_ = element(code_.shared_array("flag", Scalar::U32, 1), 0);
  }
  builder.run(intrinsics::barrier);
  builder.branch(code_.is_on_gpu ? equal(code_.position.number(), 0) : true,
                 [&] { builder.assign(flag_, 0); });
  builder.run(intrinsics::barrier);
  builder.branch(condition, [&] {
    if (code_.is_on_gpu) {
      builder.add(Atomic{Op::Or, flag_, {Scalar::U32, 1}, builder.declare("old", flag_->type)});
    } else {
      builder.assign(flag_, 1);
    }
  });
  builder.run(intrinsics::barrier);
  return builder.let("any", binary(Op::Ne, flag_, 0));
}

void converge(ThreadCode& code, Team& team) {
  if (contains(code.body, is_warp_operation)) {
    code.body = Converger(code, team).converged(code.body);
  }
}

}  // namespace raido::loops::kernels
