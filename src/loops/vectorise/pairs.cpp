#include "loops/vectorise/pairs.h"

#include <algorithm>

#include "support/temporarily.h"

namespace raido::loops {
namespace {

class Pair {
 public:
  Pair(Builder& builder, Gang& first, Gang& second) : builder_(builder), gangs_{&first, &second} {}

  void emit(const Body& body) {
    for (const Statement& statement : body) {
      const Temporarily located(builder_.location, statement.location);
      const auto* loop = statement.as<For>();
      const auto* branch = statement.as<If>();
      if (loop != nullptr && !gangs_[0]->varies(loop->end)) {
        emit_counted(statement, *loop);
      } else if (is_loop(statement)) {
        emit_until_both_end(statement);
      } else if (branch != nullptr && !gangs_[0]->varies(branch->condition)) {
        builder_.branch(
            uniform(branch->condition), [&] { emit(branch->then_body); },
            [&] { emit(branch->else_body); });
      } else {
        std::ranges::for_each(gangs_, [&](Gang* gang) { gang->emit(statement); });
      }
    }
  }

 private:
  /// What is the same in every lane is the same in both gangs.
  Expression uniform(Expression expression) { return gangs_[0]->values.uniform(expression); }

  void emit_counted(const Statement& statement, const For& loop) {
    std::ranges::for_each(gangs_, [&](Gang* gang) { gang->note_repetition(statement); });
    const auto trip = [&](Expression index) {
      std::ranges::for_each(gangs_, [&](Gang* gang) { gang->values.bind(loop.index, {index}); });
      emit(loop.body);
    };
    builder_.stride(uniform(loop.begin), uniform(loop.end), uniform(loop.step), trip,
                    loop.unrolling, loop.index->text);
  }

  /// Each gang makes a `While` of the loop. They take a trip each in turn, for as long as they
  /// last.
  void emit_until_both_end(const Statement& statement) {
    Body trips;
    Expression either_goes_on = false;
    for (Gang* gang : gangs_) {
      Body own = builder_.body([&] { gang->emit(statement); });
      if (own.empty() || !own.back().is<While>()) {
        builder_.splice(std::move(own));
        continue;
      }
      While loop = std::move(*own.back().as<While>());
      own.pop_back();
      builder_.splice(std::move(own));
      const Expression goes_on = builder_.declare("goes_on", true);
      either_goes_on = either(either_goes_on, goes_on);
      const auto trip = [&] {
        builder_.splice(std::move(loop.head));
        builder_.assign(goes_on, loop.condition);
        builder_.branch(goes_on, [&] { builder_.splice(std::move(loop.body)); });
      };
      std::ranges::move(builder_.body([&] { builder_.branch(goes_on, trip); }),
                        std::back_inserter(trips));
    }
    builder_.repeat([&] { return either_goes_on; }, [&] { builder_.splice(std::move(trips)); });
  }

  Builder& builder_;
  std::array<Gang*, 2> gangs_;
};

}  // namespace

bool suits_pairs(const Independent& loop) {
  const ExpressionSet assigned = assigned_variables(loop.body);
  return std::ranges::none_of(free_variables(loop.body), [&](Expression outer) {
    return assigned.contains(outer) || outer->type.is_interleaved;
  });
}

void emit_pair(Builder& builder, Gang& first, Gang& second, const Body& body) {
  Pair(builder, first, second).emit(body);
}

}  // namespace raido::loops
