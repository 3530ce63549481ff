// The `delay-reads` pass, which passes.h describes.

#include <algorithm>

#include "schedule/gpu/host.h"
#include "schedule/gpu/passes.h"

namespace raido::schedule::gpu {
namespace {

/// The reads that have been put off, and the scalar code that uses them.
struct Delayed {
  Statements statements;
  ir::OperandSet results;
  /// The positions of the reads of large arrays.
  std::vector<std::size_t> large_reads;
  /// Whether one of those reads needs the result of a delayed statement.
  bool has_dependent_large_read = false;

  bool is_needed_by(const Statement& statement) const {
    return std::ranges::any_of(ir::free_variables(statement),
                               [&](Operand used) { return results.contains(used); });
  }

  void add(const Statement* statement) {
    const auto* read = statement->as<ir::Index>();
    if (read != nullptr && !std::ranges::all_of(read->array->type.shape, &ir::Value::is_constant)) {
      large_reads.push_back(statements.size());
      has_dependent_large_read |= is_needed_by(*statement);
    }
    statements.push_back(statement);
    results.insert(statement->result());
  }
};

class ReadDelayer {
 public:
  ReadDelayer(const ir::Program& program, ir::Context& context)
      : ownership_(program), context_(context) {}

  /// A body that `binds_globals` gives them to the functions that it calls, without naming them.
  ir::Body reorder(const ir::Body& body, bool binds_globals = false) const {
    ir::Body reordered{{}, body.results};
    Delayed delayed;
    const auto catch_up = [&] {
      std::ranges::copy(std::exchange(delayed, {}).statements,
                        std::back_inserter(reordered.statements));
    };
    for (const Statement* statement : body.statements) {
      const bool is_scalar_code = statement->is<ir::Primitive>() ||
                                  (statement->is<ir::Alias>() && !statement->result()->is_array());
      const bool needs_read =
          delayed.is_needed_by(*statement) ||
          (binds_globals && ir::contains({{statement}}, &Statement::is<ir::Call>));
      if (array_read_by(*statement) != nullptr || (needs_read && is_scalar_code)) {
        delayed.add(statement);
        continue;
      }
      // A large array should be freed before more of them are made, so its element moves to a box.
      const bool may_allocate = !is_light(*statement);
      if (needs_read || (may_allocate && delayed.has_dependent_large_read)) {
        catch_up();
      } else if (may_allocate && !delayed.large_reads.empty()) {
        reordered.statements.push_back(box_large_reads(delayed));
      }
      reordered.statements.push_back(with_inner_reads_delayed(*statement));
    }
    catch_up();
    return reordered;
  }

 private:
  /// The array of which the statement reads an element, if nothing ever changes it.
  Operand array_read_by(const Statement& statement) const {
    const auto* read = statement.as<ir::Index>();
    const bool is_lasting =
        read != nullptr && !statement.result()->is_array() && !ownership_.is_consumed(read->array);
    return is_lasting ? read->array : nullptr;
  }

  /// Gives a GPU body that copies the elements, and makes the delayed reads take those copies.
  const Statement* box_large_reads(Delayed& delayed) const {
    const Statement& first = *delayed.statements[delayed.large_reads[0]];
    ir::Builder builder(context_);
    Operands boxes;
    const ir::Body copies = builder.body([&] {
      Operands filled;
      for (const std::size_t position : std::exchange(delayed.large_reads, {})) {
        const Statement& read = *delayed.statements[position];
        const ir::Type type = read.result()->type.array_of(builder.i64(1));
        const Operands element = ir::Rewriter(builder).inline_body({{&read}, read.results});
        filled.push_back(builder.emit(ir::ArrayLiteral{element}, type));
        boxes.push_back(context_.variable(type));
        delayed.statements[position] =
            context_.statement(ir::Index{boxes.back(), {builder.i64(0)}}, read.results, read);
      }
      return filled;
    });
    return context_.statement(ir::GpuBody{copies}, boxes, {.location = first.location});
  }

  static bool is_light(const Statement& statement) {
    return is_repeatable(statement) || statement.is<ir::GpuBody>();
  }

  const Statement* with_inner_reads_delayed(const Statement& statement) const {
    if (!statement.is<ir::If>() && !statement.is<ir::Loop>()) {
      return &statement;
    }
    return ir::with_bodies(context_, statement,
                           [&](const ir::Body& inner) { return reorder(inner); });
  }

  ir::Ownership ownership_;
  ir::Context& context_;
};

}  // namespace

ir::Program delay_reads(const ir::Program& program, ir::Context& context) {
  const ReadDelayer delayer(program, context);
  ir::Program delayed = program;
  delayed.constants = delayer.reorder(delayed.constants, true);
  for (ir::Function& function : delayed.functions) {
    function.body = delayer.reorder(function.body);
  }
  return delayed;
}

}  // namespace raido::schedule::gpu
