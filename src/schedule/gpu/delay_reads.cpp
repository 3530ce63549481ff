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
    bool holds_large_array = false;
    const auto catch_up = [&] {
      reordered.statements.insert(reordered.statements.end(), delayed.begin(), delayed.end());
      delayed.clear();
      unread.clear();
      holds_large_array = false;
    };
    for (const Statement* statement : body.statements) {
      const bool needs_read = std::ranges::any_of(
          ir::free_variables(*statement), [&](Operand used) { return unread.contains(used); });
      const Operand array = array_read_by(*statement);
      const bool is_scalar_code = statement->is<ir::Primitive>() ||
                                  (statement->is<ir::Alias>() && !statement->result()->is_array());
      if (array != nullptr || (needs_read && is_scalar_code)) {
        delayed.push_back(statement);
        unread.insert(statement->result());
        holds_large_array |=
            array != nullptr && !std::ranges::all_of(array->type.shape, &ir::Value::is_constant);
        continue;
      }
      // A large array should be freed before more of them are made.
      if (needs_read || (holds_large_array && !is_light(*statement))) {
        catch_up();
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
