// The `delay-reads` pass, which passes.h describes.

#include <algorithm>

#include "schedule/gpu/host.h"
#include "schedule/gpu/passes.h"

namespace raido::schedule::gpu {
namespace {

class ReadDelayer {
 public:
  ReadDelayer(const ir::Program& program, ir::Context& context)
      : ownership_(program), context_(context) {}

  ir::Body reorder(const ir::Body& body) const {
    ir::Body reordered{{}, body.results};
    Statements delayed;
    ir::OperandSet unread;
    const auto catch_up = [&] {
      reordered.statements.insert(reordered.statements.end(), delayed.begin(), delayed.end());
      delayed.clear();
      unread.clear();
    };
    const auto needs_read = [&](const Statement& statement) {
      return std::ranges::any_of(ir::free_variables(statement),
                                 [&](Operand used) { return unread.contains(used); });
    };
    for (const Statement* statement : body.statements) {
      const bool is_scalar_code = statement->is<ir::Primitive>() ||
                                  (statement->is<ir::Alias>() && !statement->result()->is_array());
      if (array_read_by(*statement) != nullptr || (needs_read(*statement) && is_scalar_code)) {
        delayed.push_back(statement);
        unread.insert(statement->result());
        continue;
      }
      // A large array should be freed before more of them are made, so its element moves to a box.
      const auto holds_memory = [&](const Statement* each) {
        return !is_light(*statement) && reads_large_array(*each);
      };
      const auto cannot_move = [&](const Statement* each) {
        return holds_memory(each) && needs_read(*each);
      };
      if (needs_read(*statement) || std::ranges::any_of(delayed, cannot_move)) {
        catch_up();
      }
      for (const Statement*& each : delayed) {
        each = holds_memory(each) ? through_box(*each, reordered) : each;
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

  static bool reads_large_array(const Statement& statement) {
    const auto* read = statement.as<ir::Index>();
    return read != nullptr &&
           !std::ranges::all_of(read->array->type.shape, &ir::Value::is_constant);
  }

  /// Adds a GPU body that copies the element, and gives the read of that copy.
  const Statement* through_box(const Statement& read, ir::Body& body) const {
    ir::Builder builder(context_);
    const ir::Type type = read.result()->type.array_of(builder.i64(1));
    const ir::Body copy = builder.body([&] {
      const Operands element = ir::Rewriter(builder).inline_body({{&read}, read.results});
      return Operands{builder.emit(ir::ArrayLiteral{element}, type)};
    });
    const Operand box = context_.variable(type);
    body.statements.push_back(context_.statement(ir::GpuBody{copy}, {box}, read));
    return context_.statement(ir::Index{box, {builder.i64(0)}}, read.results, read);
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
  for (ir::Function& function : delayed.functions) {
    function.body = delayer.reorder(function.body);
  }
  return delayed;
}

}  // namespace raido::schedule::gpu
