// Lowers the operations on scalars, and those that check and print.

#include <fmt/format.h>

#include <algorithm>

#include "loops/lower/memory.h"
#include "loops/lower/operations.h"
#include "support/error.h"

namespace raido::loops {
namespace {

std::string without_formats(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    escaped.append(character == '%' ? 2 : 1, character);
  }
  return escaped;
}

void bind_scalar(Lowering& lowering, const ir::Statement& statement, Expression value) {
  const Operand result = statement.result();
  lowering.bind(result, Value::of(lowering.builder.let(result->hint.text(), value)));
}

/// For `0 <= index && index < size`, gives one comparison without signs; otherwise null. A GPU's
/// own compiler does the same.
Expression merged_bounds(Lowering& lowering, const ir::Primitive& operation) {
  if (operation.op != Op::And || lowering.target.gpu) {
    return {};
  }
  const auto* low = ir::defined_by(Op::Le, operation.operands[0]);
  const auto* high = ir::defined_by(Op::Lt, operation.operands[1]);
  // What a global was computed from is not at hand here.
  const auto is_known = [&](Operand side) {
    return lowering.scalar(side)->is_constant() || lowering.flow.is_global(side);
  };
  if (low == nullptr || high == nullptr || !low->operands[0]->is(0) ||
      low->operands[1] != high->operands[0] || low->operands[1]->element() != Scalar::I64 ||
      std::ranges::any_of(operation.operands, is_known)) {
    return {};
  }
  return in_range(lowering.scalar(high->operands[0]),
                  maximum(lowering.scalar(high->operands[1]), 0));
}

void trace_part(Lowering& lowering, const ir::Message::Part& part) {
  Builder& builder = lowering.builder;
  const Value shown = part.value != nullptr ? lowering.value(part.value) : Value();
  Expression shape = null(Type::buffer(Scalar::I64));
  Expression data = null(Type::buffer(shown.element));
  if (shown.is_array()) {
    shape = builder.array("shape", shape->type, shown.shape.size(), shown.shape);
    data = lowering.host->readable(carriable(lowering, shown));
  } else if (part.value != nullptr) {
    data = builder.array("shown", data->type, 1, {shown.scalar ? shown.scalar : constant({})});
  }
  builder.run(intrinsics::trace,
              {text(part.text), static_cast<int>(shown.element), shown.shape.size(), shape, data});
}

}  // namespace

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Primitive& operation) {
  const Scalar type = statement.result()->element();
  if (type == Scalar::Unit) {
    return;
  }
  if (const Expression merged = merged_bounds(lowering, operation)) {
    bind_scalar(lowering, statement, merged);
    return;
  }
  Expressions operands = lowering.scalars(operation.operands);
  std::ranges::replace(operands, Expression(), constant({}));
  if (operation.op == Op::Convert) {
    bind_scalar(lowering, statement, convert(operands[0], type));
  } else if (operation.op == Op::Reinterpret) {
    bind_scalar(lowering, statement, reinterpret(operands[0], type));
  } else {
    bind_scalar(lowering, statement, primitive(operation.op, operands));
  }
}

void lower_operation(Lowering& lowering, const ir::Statement& /*statement*/,
                     const ir::Assert& operation) {
  lowering.builder.branch(negated(lowering.scalar(operation.condition)),
                          [&] { lowering.site->fail(operation); });
}

/// A view keeps the sizes that its strides are made of, which equal the new ones.
void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Alias& operation) {
  lowering.bind(statement.result(), lowering.value(operation.value));
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Opaque& operation) {
  lowering.bind(statement.result(), lowering.value(operation.value));
}

void lower_operation(Lowering& lowering, const ir::Statement& /*statement*/,
                     const ir::Trace& operation) {
  for (const ir::Message::Part& part : operation.message.parts) {
    trace_part(lowering, part);
  }
  trace_part(lowering, {"\n"});
}

Expression raw_size(Lowering& lowering, const ir::Tuning& tuning) {
  using Source = ir::Tuning::Source;
  switch (tuning.source) {
    case Source::SharedMemory: return call(intrinsics::pool_limit);
    case Source::Blocks: return call(intrinsics::resident_blocks);
    case Source::BlockSize: return call(intrinsics::block_size);
    case Source::Processors: return call(intrinsics::processors);
    case Source::Lanes: return lane_count();
    case Source::Threads: return call(intrinsics::free_threads);
    case Source::Gpu: return lowering.target.gpu ? 1 : 0;
    case Source::Parameter: break;
  }
  const std::vector<Name>& names = lowering.program.tuning_names;
  return call(intrinsics::tuning, {std::ranges::find(names, tuning.name) - names.begin()});
}

Expression chosen_size(Lowering& lowering, const ir::Tuning& tuning, Expression raw) {
  return tuning.source == ir::Tuning::Source::Parameter
             ? select(at_most(0, raw), raw, lowering.scalar(tuning.otherwise))
             : raw;
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Tuning& operation) {
  const Expression raw = lowering.builder.let("tuning", raw_size(lowering, operation));
  Expression result = chosen_size(lowering, operation, raw);
  if (operation.compared != nullptr) {
    result = call(intrinsics::reaches,
                  {text(operation.name.text()), result, lowering.scalar(operation.compared)});
  }
  bind_scalar(lowering, statement, result);
}

/// Where the loop has not been split, the test is made in each iteration.
void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Interior& operation) {
  const Expression index = lowering.scalar(operation.index);
  bind_scalar(lowering, statement,
              both(at_most(lowering.scalar(operation.begin), index),
                   less(index, lowering.scalar(operation.end))));
}

void lower_operation(Lowering& /*lowering*/, const ir::Statement& /*statement*/,
                     const ir::Differentiate& /*operation*/) {
  throw InternalError("differentiation reached the back end");
}

void lower_operation(Lowering& /*lowering*/, const ir::Statement& /*statement*/,
                     const ir::ThreadStep& /*operation*/) {
  throw InternalError("a thread's step stands outside an explicit kernel");
}

std::string failure_format(const ir::Assert& check,
                           const std::function<std::string(Operand)>& placeholder) {
  std::string format;
  for (const ir::Message::Part& part : check.message.parts) {
    format += without_formats(part.text);
    if (part.value != nullptr) {
      format += part.value->element() == Scalar::Unit ? "()" : placeholder(part.value);
    }
  }
  format += "\n\nBacktrace:\n";
  int depth = 0;
  for (const Span& place : check.backtrace) {
    if (place.file != nullptr) {
      format += fmt::format("{} #{}  {}\n", depth == 0 ? "->" : "  ", depth,
                            without_formats(place.describe()));
      ++depth;
    }
  }
  return format;
}

}  // namespace raido::loops
