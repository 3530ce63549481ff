#include "loops/explicit/phases.h"

#include <algorithm>

#include "loops/explicit/warps.h"
#include "loops/vectorise/uniformity.h"

namespace raido::loops::kernels {
namespace {

using Substitution = ExpressionMap<Expression>;

/// Calls `on_phase` for each run of statements without a barrier, and `on_control` for each branch
/// or loop that holds one.
void for_each_part(const Body& body, const std::function<void(const Body&)>& on_phase,
                   const std::function<void(const Statement&)>& on_control) {
  split_at(body, has_barrier, on_phase, [&](const Statement& statement) {
    if (!is_barrier(statement)) {
      on_control(statement);
    }
  });
}

class PhaseEmitter {
 public:
  PhaseEmitter(Builder& builder, const ThreadCode& code, const NewArray& new_array)
      : builder_(builder), position_(code.position), new_array_(new_array) {
    uniformity_.analyse(code.body, sources_of_variety(code));
    survey(code.body);
  }

  void emit(const Body& body) {
    for_each_part(
        body, [&](const Body& phase) { emit_phase(phase); },
        [&](const Statement& control) { emit_control(control); });
  }

 private:
  // ---- What passes between phases

  /// Arithmetic on indices, which is cheap and gives the same each time.
  bool may_repeat(const Bind& bind) {
    constexpr int most_operations = 16;
    if (bind.variable->is_mutable) {
      return false;
    }
    int cost = 0;
    for_each_node(bind.value, [&](Expression node) {
      const bool is_cheap =
          node->form == Form::Primitive && !is_float(node->element()) && !ir::is_division(node->op);
      const bool is_leaf = node->operands.empty() && !node->is_mutable;
      cost += is_cheap  ? 1
              : is_leaf ? (costs_.contains(node) ? costs_.at(node) : 0)
                        : most_operations + 1;
    });
    if (cost <= most_operations) {
      costs_[bind.variable] = cost;
    }
    return cost <= most_operations;
  }

  void need(Expression variable) {
    if (const auto repeated = definitions_.find(variable); repeated != definitions_.end()) {
      std::ranges::for_each(free_variables(repeated->second), [&](Expression each) { need(each); });
    } else if (bound_.contains(variable) && !homes_.contains(variable)) {
      homes_[variable] = new_array_(variable->text, variable->element(),
                                    uniformity_.varies(variable) ? position_.threads() : 1);
    }
  }

  void survey(const Body& body) {
    const auto on_phase = [&](const Body& phase) {
      std::ranges::for_each(free_variables(phase), [&](Expression each) { need(each); });
      for (const Statement& statement : phase) {
        if (const auto* bind = statement.as<Bind>()) {
          bound_.insert(bind->variable);
          if (may_repeat(*bind)) {
            definitions_[bind->variable] = bind->value;
          }
        }
      }
    };
    for_each_part(body, on_phase, [&](const Statement& control) {
      for (const Body* inner : parts_of(control).bodies) {
        survey(*inner);
      }
      for_each_node(control, [&](Expression node) { need(node); });
    });
  }

  Expression home_of(Expression variable, const Substitution& known) const {
    return element(homes_.at(variable),
                   uniformity_.varies(variable) ? substitute(position_.number(), known) : 0);
  }

  /// Makes known a variable of an earlier phase.
  void fetch(Expression variable, Substitution& known) {
    if (known.contains(variable)) {
      return;
    }
    if (homes_.contains(variable)) {
      const Expression saved = home_of(variable, known);
      known[variable] = variable->is_mutable ? builder_.declare(variable->text, saved)
                                             : builder_.let(variable->text, saved);
    } else if (definitions_.contains(variable)) {
      const Expression value = value_of(definitions_.at(variable), known);
      known[variable] = builder_.let(variable->text, value);
    }
  }

  Expression value_of(Expression expression, Substitution& known) {
    for (const Expression variable : free_variables(expression)) {
      fetch(variable, known);
    }
    return substitute(expression, known);
  }

  // ---- Emitting

  /// Binds a thread's indices.
  Substitution at(const Coordinates& indices) {
    Substitution known;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (position_.thread[axis]->is_variable()) {
        known[position_.thread[axis]] = builder_.let("thread", indices[axis]);
      }
    }
    return known;
  }

  Coordinates indices_of(Expression number) const {
    const Coordinates& size = position_.block_size;
    const Expression row = binary(Op::Div, number, size[0]);
    return {binary(Op::Mod, number, size[0]), binary(Op::Mod, row, size[1]),
            binary(Op::Div, row, size[1])};
  }

  void in_lanes(Expression count, const Builder::EmitFor& contents) {
    Independent loop{new_variable(intrinsics::i64, "thread"), new_variable(intrinsics::i64, "lane"),
                     0, count};
    loop.body = builder_.body([&] { contents(loop.index); });
    builder_.add(std::move(loop));
  }

  void along_axis(std::size_t axis, const Builder::EmitFor& contents) {
    if (position_.block_size[axis]->is(1)) {
      contents(0);
    } else {
      builder_.count(0, position_.block_size[axis], contents);
    }
  }

  /// The loop along x takes the lanes, unless it is so short that it should be one with the others.
  void for_each_thread(const std::function<void(Substitution)>& contents) {
    constexpr std::int64_t fewest_lanes = 8;
    if (position_.block_size[0]->integer_or(0) < fewest_lanes) {
      in_lanes(position_.threads(), [&](Expression number) { contents(at(indices_of(number))); });
      return;
    }
    along_axis(2, [&](Expression z) {
      along_axis(1, [&](Expression y) {
        in_lanes(position_.block_size[0], [&](Expression x) { contents(at({x, y, z})); });
      });
    });
  }

  void for_each_warp(const std::function<void(Substitution)>& contents) {
    const bool is_in_one_row = position_.block_size[0]->integer_or(0) % warp_threads == 0;
    builder_.count(0, position_.threads() / warp_threads, [&](Expression warp) {
      const Coordinates first = indices_of(warp * warp_threads);
      const Coordinates start = {builder_.let("x", first[0]), builder_.let("y", first[1]),
                                 builder_.let("z", first[2])};
      ThreadCode code{.position = Position::in_grid({warp_threads, 1, 1}, {1, 1, 1})};
      const Expression lane = code.position.thread[0];
      code.body = builder_.body([&] {
        contents(at(is_in_one_row ? Coordinates{start[0] + lane, start[1], start[2]}
                                  : indices_of(warp * warp_threads + lane)));
      });
      BlockTeam team(code);
      converge(code, team);
      place_shared_arrays(code, new_array_);
      emit_phases(builder_, code, new_array_);
    });
  }

  bool is_alike_in_all_threads(const Body& phase) const {
    return !contains(phase, [&](const Statement& statement) {
      bool differs = statement.is<InTurn>();
      for_each_node(statement, [&](Expression node) { differs |= uniformity_.varies(node); });
      for (const Expression* variable : parts_of(statement).binds) {
        differs |= uniformity_.varies(*variable);
      }
      return differs;
    });
  }

  /// A variable that is the same in all threads has only one home, which the first thread changes.
  /// So each thread starts from a copy that is made beforehand.
  void emit_phase(const Body& phase) {
    const Expressions inputs = free_variables(phase);
    const ExpressionSet assigned = assigned_variables(phase);
    std::vector<std::pair<Expression, Expression>> before;
    Expressions outputs;
    for (const Expression input : inputs) {
      if (assigned.contains(input) && !uniformity_.varies(input)) {
        before.emplace_back(input, builder_.let(input->text, home_of(input, {})));
      }
      if (assigned.contains(input)) {
        outputs.push_back(input);
      }
    }
    for (const Statement& statement : phase) {
      if (const auto* bind = statement.as<Bind>(); bind && homes_.contains(bind->variable)) {
        outputs.push_back(bind->variable);
      }
    }
    const auto run = [&](Substitution known) {
      for (const auto& [variable, value] : before) {
        known[variable] = builder_.declare(variable->text, value);
      }
      std::ranges::for_each(inputs, [&](Expression each) { fetch(each, known); });
      builder_.splice(clone(phase, known));
      for (const Expression output : outputs) {
        builder_.assign(home_of(output, known), known.at(output));
      }
    };
    builder_.location = phase[0].location;
    if (contains(phase, is_warp_operation)) {
      for_each_warp(run);
    } else if (is_alike_in_all_threads(phase)) {
      run({});
    } else {
      for_each_thread(run);
    }
  }

  void emit_control(const Statement& control) {
    builder_.location = control.location;
    const auto value = [&](Expression expression) {
      Substitution known;
      return value_of(expression, known);
    };
    if (const auto* branch = control.as<If>()) {
      builder_.branch(
          value(branch->condition), [&] { emit(branch->then_body); },
          [&] { emit(branch->else_body); });
    } else if (const auto* loop = control.as<For>()) {
      builder_.add(For{loop->index, value(loop->begin), value(loop->end), loop->step,
                       Unrolling::Free, builder_.body([&] { emit(loop->body); })});
    } else {
      const While& repeated = *control.as<While>();
      const auto head = [&] {
        emit(repeated.head);
        return value(repeated.condition);
      };
      builder_.repeat(head, [&] { emit(repeated.body); });
    }
  }

  Builder& builder_;
  const Position& position_;
  const NewArray& new_array_;
  Uniformity uniformity_;
  ExpressionSet bound_;       ///< Directly in some phase.
  Substitution definitions_;  ///< Of the variables that are computed again.
  ExpressionMap<int> costs_;  ///< Of doing so.
  Substitution homes_;        ///< The arrays that keep the others between phases.
};

}  // namespace

void place_shared_arrays(ThreadCode& code, const NewArray& new_array) {
  Substitution placed;
  for (const Statement& statement : std::exchange(code.shared, {})) {
    const Array& array = *statement.as<Array>();
    placed[array.variable] =
        new_array(array.variable->text, array.variable->element(), array.count);
  }
  replace_nodes(code.body,
                [&](Expression node) { return placed.contains(node) ? placed.at(node) : node; });
}

void emit_phases(Builder& builder, const ThreadCode& code, const NewArray& new_array) {
  PhaseEmitter(builder, code, new_array).emit(code.body);
}

}  // namespace raido::loops::kernels
