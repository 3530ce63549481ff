#include "loops/lower/cpu/sinks.h"

#include "loops/layout.h"
#include "loops/lower/memory.h"
#include "loops/lower/soacs.h"

namespace raido::loops::cpu {
namespace {

/// A result that cannot stay in the cache is written around it. Inner results never get so large.
void consider_streaming(Lowering& lowering, Value& array) {
  const Expression bytes = bytes_of(array.element, array.shape);
  if (lowering.soac_depth == 0 && size_in_bytes(array.element) >= 4 &&
      bytes->integer_or(INT64_MAX) > lowering.target.processor.cached_bytes) {
    array.streams = lowering.builder.let("streams", call(intrinsics::exceeds_cache, {bytes}));
  }
}

/// The view of a filter's or a concatenation's array that has this many rows in `block`.
Value rows_in(Lowering& lowering, Expression block, Operand result, Expression count) {
  Expressions shape = lowering.scalars(result->type.row().shape);
  shape.insert(shape.begin(), count);
  const Expression buffer = contents(block, Type::buffer(result->element()));
  return Value::dense(lowering.builder.let(result->hint.text(), buffer), 0, shape);
}

void append_filtered(Lowering& lowering, const Sink& filter, const Values& given) {
  const Expression keeps = given[0].scalar;
  Append append{filter.count, keeps};
  for (std::size_t array = 0; array < filter.targets.size(); ++array) {
    const Value& row = given[array + 1];
    if (row.is_array()) {
      lowering.builder.branch(
          keeps, [&] { copy(lowering, filter.targets[array].row(filter.count), row); });
    } else if (row.scalar) {
      append.buffers.push_back(filter.targets[array].buffer);
      append.values.push_back(row.scalar);
    }
  }
  lowering.builder.add(std::move(append));
}

void append_to_piles(Lowering& lowering, const Sink& sink, const Values& parts) {
  for (std::size_t array = 0; array < parts.size(); ++array) {
    const Value& part = parts[array];
    const Expression end =
        call(intrinsics::extend_pile,
             {sink.slots, sink.first_slot + array, bytes_of(part.element, part.shape)},
             Type::buffer(part.element));
    copy(lowering, Value::dense(lowering.builder.let("end", end), 0, part.shape), part);
  }
  lowering.builder.assign(sink.count, sink.count + parts[0].shape[0]);
}

}  // namespace

Sink open_sink(Lowering& lowering, const ir::BoundOutput& output, Expression width) {
  Builder& builder = lowering.builder;
  Sink sink{output};
  if (!sink.filters() && !sink.concatenates()) {
    sink.targets = open_output(lowering, output);
    if (output->kind == ir::OutputKind::Collect) {
      consider_streaming(lowering, sink.targets[0]);
    }
    return sink;
  }
  sink.count = builder.declare("count", 0);
  for (int array = 0; sink.filters() && array < output->count; ++array) {
    const Expression most = bytes_of_rows(lowering, sink, array, width);
    sink.rooms.push_back(builder.declare("room", call(intrinsics::open_room, {most})));
  }
  if (sink.concatenates()) {
    sink.slots = builder.array("piles", {Sort::Slots}, output->count);
  }
  return sink;
}

void close_sink(Lowering& lowering, const Sink& sink) {
  if (!sink.count) {
    lowering.bind(sink.output.results, sink.targets);
    return;
  }
  lowering.bind(sink.output.results[0], Value::of(sink.count));
  for (int array = 0; array < sink.output->count; ++array) {
    const Expression closed =
        sink.filters() ? call(intrinsics::close_room,
                              {sink.rooms[array], bytes_of_rows(lowering, sink, array, sink.count)})
                       : call(intrinsics::join_piles,
                              {sink.slots, sink.first_slot + array, sink.piles, sink.slot_stride});
    const Expression block = lowering.builder.let("block", closed);
    lowering.scope->own(block);
    const Operand result = sink.output.results[array + 1];
    Value view = rows_in(lowering, block, result, sink.count);
    view.block = block;
    lowering.bind(result, view);
  }
}

Expression bytes_of_rows(Lowering& lowering, const Sink& filter, std::size_t array,
                         Expression count) {
  const Operand result = filter.output.results[array + 1];
  Expressions shape = lowering.scalars(result->type.row().shape);
  shape.push_back(count);
  return bytes_of(result->element(), shape);
}

void make_room(Lowering& lowering, Sink& filter, Expression rows) {
  const Expression most = lowering.builder.let("most", filter.count + rows);
  for (std::size_t array = 0; array < filter.rooms.size(); ++array) {
    const Expression room = filter.rooms[array];
    lowering.builder.assign(room, call(intrinsics::ensure_room,
                                       {room, bytes_of_rows(lowering, filter, array, filter.count),
                                        bytes_of_rows(lowering, filter, array, most)}));
    filter.targets.push_back(rows_in(lowering, room, filter.output.results[array + 1], most));
  }
}

void append_rows(Lowering& lowering, const Sink& sink) {
  const Values given = lowering.values(sink.output.values);
  if (sink.filters()) {
    append_filtered(lowering, sink, given);
  } else {
    append_to_piles(lowering, sink, given);
  }
}

}  // namespace raido::loops::cpu
