// The simplifier's rule for a loop that reads what its last iteration wrote. The value would take
// several cycles to go through memory, and the next iteration can do nothing meanwhile.
//
//     loop a for i < n do                    loop (a, last) = (a, a[0]) for i < n do
//       a with [i + 1] = f a[i]        =>      let x = f last in (a with [i + 1] = x, x)

#include <algorithm>

#include "optimise/simplifier.h"

namespace raido::optimise {
namespace {

using ir::Loop;

class Recurrence {
 public:
  Recurrence(const Statement& statement, std::size_t position)
      : statement_(statement), loop_(*statement.as<Loop>()), position_(position) {}

  /// Looks for a read of the parameter at the place that the iteration before updated.
  bool find() {
    const Operand array = loop_.parameters[position_];
    write_ = ir::defined_by<ir::Update>(loop_.body.results[position_]);
    if (write_ == nullptr || write_->array != array || write_->value->is_array() ||
        array->element() == Scalar::Unit || array->type != loop_.initial[position_]->type) {
      return false;
    }
    const Operands free = ir::free_variables(statement_);
    outside_.insert(free.begin(), free.end());
    ir::for_each_statement(loop_.body, [&](const Statement& each) {
      const auto* read = each.as<ir::Index>();
      if (read != nullptr && read->array == array &&
          std::ranges::equal(read->indices, write_->subscripts,
                             [&](Operand index, const ir::Subscript& written) {
                               return trails(index, written.start);
                             })) {
        read_ = &each;
      }
    });
    return read_ != nullptr;
  }

  /// Emits the loop with one more parameter, which replaces the read.
  Operands emit(Simplifier& simplifier) const {
    ir::Context& context = simplifier.context;
    ir::Builder plain(context);
    const ir::Body replacement = plain.body([&] {
      const ir::Under under(plain, simplifier.provenance);
      const Operand last = context.variable(read_->result()->type, Name("last"));
      Loop loop = loop_;
      loop.parameters.push_back(last);
      loop.initial.push_back(first_value(plain));
      loop.body = plain.body([&] {
        const Operands next = plain.splice(without_read(context, loop_.body, last));
        // The array may now be dead, but the write's checks must stay.
        const ir::Under checked(plain, next[position_]->definition->certificates);
        return ir::joined(next, Operands{plain.alias(write_->value, last->type)});
      });
      Operands results = context.variables_like(loop.parameters);
      plain.bind(std::move(loop), results);
      results.pop_back();
      return results;
    });
    simplifier.ownership.analyse(replacement);
    return Walk(simplifier).inline_body(replacement);
  }

 private:
  /// Whether `read` is in each iteration what `written` was in the one before.
  bool trails(Operand read, Operand written) const {
    const Linear form = Linear::of(read);
    Linear::Number step = 0;
    for (const Linear::Term& term : form.terms) {
      if (term.atom == loop_.index) {
        step = term.coefficient;
      } else if (!outside_.contains(term.atom)) {
        return false;
      }
    }
    const Linear gap = Linear::of(written).plus(form, -1);
    return gap.terms.empty() && gap.constant == step;
  }

  /// What the first iteration would read. The loop may be empty or the read under a condition, so
  /// the place may be out of range.
  Operand first_value(ir::Builder& builder) const {
    const Operand array = loop_.initial[position_];
    Operands indices;
    Operand exists = builder.context.boolean(true);
    for (const Operand index : read_->as<ir::Index>()->indices) {
      const Linear form = Linear::of(index);
      Operand sum = builder.i64(static_cast<std::int64_t>(form.constant));
      for (const auto& [atom, coefficient] : form.terms) {
        const Operand factor = builder.i64(static_cast<std::int64_t>(coefficient));
        sum = atom == loop_.index ? sum : builder.plus(builder.times(atom, factor), sum);
      }
      exists = builder.both(exists, builder.in_range(sum, array->type.shape[indices.size()]));
      indices.push_back(sum);
    }
    return builder.branch(
        exists, [&] { return Operands{builder.index(array, indices)}; },
        [&] { return Operands{builder.zeros(read_->result()->type)}; })[0];
  }

  ir::Body without_read(ir::Context& context, ir::Body body, Operand last) const {
    for (const Statement*& each : body.statements) {
      each = each == read_ ? context.statement(ir::Alias{last}, each->results, *each)
                           : ir::with_bodies(context, *each, [&](const ir::Body& inner) {
                               return without_read(context, inner, last);
                             });
    }
    return body;
  }

  const Statement& statement_;
  const Loop& loop_;
  std::size_t position_;
  ir::OperandSet outside_;
  const ir::Update* write_ = nullptr;
  const Statement* read_ = nullptr;
};

Replacement carry_last_write(Simplifier& simplifier, const Statement& statement,
                             const Loop& operation) {
  if (operation.index == nullptr || operation.index->element() != Scalar::I64) {
    return std::nullopt;
  }
  for (std::size_t position = 0; position < operation.parameters.size(); ++position) {
    if (Recurrence recurrence(statement, position); recurrence.find()) {
      return recurrence.emit(simplifier);
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Rule> recurrence_rules() {
  return {rule<carry_last_write>("carry-last-write", RuleBook::Full)};
}

}  // namespace raido::optimise
