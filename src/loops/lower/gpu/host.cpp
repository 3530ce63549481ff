#include "loops/lower/gpu/host.h"

#include "loops/layout.h"
#include "loops/lower/gpu/nest.h"
#include "loops/lower/gpu/thread.h"
#include "loops/lower/gpu/transposes.h"
#include "loops/lower/memory.h"
#include "loops/lower/operations.h"

namespace raido::loops::gpu {
namespace {

Value view_of(Expression block, Scalar element, Expression offset, const Expressions& shape) {
  Value view = Value::dense(contents(block, Type::buffer(element, Space::Global)), offset, shape);
  view.block = block;
  return view;
}

Expression byte_offset(const Value& view) {
  return view.element == Scalar::Unit ? 0 : view.offset * size_in_bytes(view.element);
}

Expression byte_count(const Value& view) {
  return view.element == Scalar::Unit ? 0 : element_count(view.shape) * size_in_bytes(view.element);
}

}  // namespace

Expression new_block_if(Lowering& lowering, Expression condition, const Expressions& shape,
                        const Value& array) {
  Builder& builder = lowering.builder;
  const Expression block = builder.declare("chosen", Type{Sort::Block});
  const auto hold = [&](const Value& held) {
    builder.assign(block, call(intrinsics::hold, {memory_of(held)}));
  };
  builder.branch(
      condition,
      [&] {
        lowering.in_scope([&] { hold(lowering.site->allocate(array.element, shape, "", true)); });
      },
      [&] { hold(array); });
  lowering.scope->own(block);
  return block;
}

Expressions register_failure(Lowering& lowering, const ir::Assert& check) {
  constexpr std::size_t most_values = 30;  // RD_FAILURE_VALUES
  Expressions numbers = {lowering.program.failures.size() + 1};
  lowering.program.failures.push_back(failure_format(check, [&](Operand operand) {
    if (numbers.size() > most_values) {
      return "_";
    }
    numbers.push_back(convert(lowering.scalar(operand), Scalar::I64));
    return is_unsigned(operand->element()) ? "%u" : "%d";
  }));
  return numbers;
}

void Host::launch(const LaunchShape& shape, const std::function<void(Kernel&)>& contents) {
  Kernel kernel(lowering_, shape.threads->is(0));
  Thread thread(lowering_, kernel);
  Body body = builder_.body([&] {
    const Temporarily on_device(lowering_.site, &thread);
    lowering_.in_scope([&] { contents(kernel); });
  });
  kernel.emit({shape.purpose,
               {.blocks = shape.blocks, .threads = shape.threads, .iterations = shape.iterations},
               updated,
               shape.updates_inputs},
              std::move(body));
}

void Host::launch_over(std::string_view purpose, const Expressions& space,
                       const std::function<void(const Expressions&)>& contents) {
  const Expression count = builder_.let("count", element_count(space));
  launch(
      {.purpose = purpose, .blocks = call(intrinsics::blocks_for, {count, 1}), .iterations = count},
      [&](Kernel& kernel) {
        kernel.for_each_in_grid(count,
                                [&](Expression flat) { contents(kernel.unflatten(flat, space)); });
      });
}

bool Host::take(const ir::Statement& statement) {
  if (statement.is<ir::Soac>()) {
    lower_nest(lowering_, *this, statement);
  } else if (const auto* gpu = statement.as<ir::GpuBody>()) {
    lower_gpu_body(statement, gpu->body);
  } else if (statement.is<ir::Loop>()) {
    const Temporarily inside(is_in_loop_, true);
    lowering_.lower_plainly(statement);
  } else if (const auto* relayout = statement.as<ir::Relayout>()) {
    const Value array = lowering_.value(relayout->array);
    const Expression condition = lowering_.scalar(relayout->condition);
    const Columns columns(lowering_, array, relayout->dimension, condition);
    builder_.branch(condition, [&] { loops::copy(lowering_, columns.moved, array); });
    lowering_.bind(statement.result(), columns.chosen);
  } else {
    return false;
  }
  return true;
}

/// The heap lasts only as long as its launch, so the host allocates a *home* for each fresh array
/// that the body's own statements give. The thread builds the array there, or else copies it there.
void Host::lower_gpu_body(const ir::Statement& statement, const ir::Body& body) {
  const Temporarily restoring(updated, {});
  ir::OperandMap<Value> homes;
  for (const ir::Statement* each : body.statements) {
    for (const Operand result : each->results) {
      if (result->is_array() && lowering_.flow.is_in_place(result)) {
        updated.push_back(memory_of(lowering_.value(lowering_.flow.origin(result))));
      } else if (result->is_array()) {
        homes[result] =
            allocate(result->element(), lowering_.shape_of(result), result->hint.text(), true);
        lowering_.bind(result, homes[result]);
      }
    }
  }
  const auto run = [&](const ir::Statement& each) {
    for (const Operand result : each.results) {
      if (homes.contains(result)) {
        lowering_.placements[result] = homes[result];
      }
    }
    lowering_.lower(each);
    for (const Operand result : each.results) {
      if (homes.contains(result)) {
        loops::copy(lowering_, homes[result], lowering_.value(result));
        lowering_.bind(result, homes[result]);
      }
    }
  };
  launch({.purpose = "body", .threads = 1, .updates_inputs = true}, [&](Kernel& kernel) {
    kernel.for_each_in_grid(1, [&](Expression /*only*/) {
      for (const ir::Statement* each : body.statements) {
        run(*each);
      }
    });
  });
  for (std::size_t position = 0; position < body.results.size(); ++position) {
    lowering_.bind(statement.results[position],
                   lowering_.value(lowering_.flow.origin(body.results[position])));
  }
}

void Host::fail(const ir::Assert& check) {
  const Expressions numbers = register_failure(lowering_, check);
  const Expressions values(numbers.begin() + 1, numbers.end());
  const Type type = Type::buffer(Scalar::I64);
  builder_.run(
      intrinsics::gpu_fail,
      {numbers[0],
       values.empty() ? null(type) : builder_.array("values", type, values.size(), values)});
}

Value Host::allocate(Scalar element, const Expressions& shape, std::string_view name,
                     bool /*escapes*/) {
  const Expression count = element == Scalar::Unit ? 0 : element_count(shape);
  const Expression block =
      builder_.let(name.empty() ? "block" : name,
                   call(intrinsics::device_allocate, {count, size_in_bytes(element)}));
  lowering_.scope->own(block);
  return view_of(block, element, 0, shape);
}

void Host::release(Expression block) {
  builder_.run(intrinsics::drop, {block});
}

Expression Host::table(std::string_view name, const std::vector<ir::Constant>& elements) {
  return lowering_.table(name, Space::Host, elements);
}

/// A `unit` may stand for checks in a kernel, so the host waits for those.
Expression Host::load(const Value& place) {
  if (place.element == Scalar::Unit) {
    builder_.run(intrinsics::finish);
    return {};
  }
  return element(readable(place), 0);
}

Expression Host::readable(const Value& array) {
  return call(intrinsics::fetch, {memory_of(array), byte_offset(array), byte_count(array)},
              Type::buffer(array.element));
}

void Host::store(const Value& place, Expression scalar) {
  in_one_thread([&] { lowering_.site->store(place, scalar); });
}

void Host::in_one_thread(const Builder::Emit& contents) {
  launch({.purpose = "write", .threads = 1}, [&](Kernel& kernel) {
    kernel.for_each_in_grid(1, [&](Expression /*only*/) { contents(); });
  });
}

void Host::copy(const Value& to, const Value& from) {
  if (from.buffer->type.space == Space::Host) {
    const Value dense = to.is_dense() ? to : allocate(to.element, to.shape, "sent", false);
    builder_.run(intrinsics::send,
                 {memory_of(dense), byte_offset(dense), from.start(), byte_count(from)});
    loops::copy(lowering_, to, dense);
  } else if (to.is_dense() && from.is_dense()) {
    copy_dense(to, from);
  } else {
    copy_strided(lowering_, *this, to, from);
  }
}

/// A graph of a loop's launches can hold a kernel, but ends at a copy by the driver.
void Host::copy_dense(const Value& to, const Value& from) {
  constexpr std::int64_t few_elements = 1 << 18;
  const Expression count = element_count(from.shape);
  const bool may_join_graph =
      is_in_loop_ && lowering_.target.gpu->has_graphs && to.element != Scalar::Unit;
  const auto by_kernel = [&] {
    launch_over("copy", {count}, [&](const Expressions& at) {
      builder_.assign(element(to.buffer, to.offset + at[0]),
                      element(from.buffer, from.offset + at[0]));
    });
  };
  builder_.branch(both(may_join_graph, at_most(count, few_elements)), by_kernel, [&] {
    builder_.run(intrinsics::device_copy, {memory_of(to), byte_offset(to), memory_of(from),
                                           byte_offset(from), byte_count(from)});
  });
}

Carrier Host::new_carrier(Scalar element, const Expressions& shape, std::string_view name,
                          bool is_mutable) const {
  const Expression block = new_variable({Sort::Block}, name.empty() ? "block" : name, is_mutable);
  const Expression offset = new_variable(intrinsics::i64, "offset", is_mutable);
  return {view_of(block, element, offset, shape), {block, offset}};
}

Expressions Host::carried_parts(const Value& array, bool is_kept) const {
  return {is_kept ? call(intrinsics::hold, {memory_of(array)}) : memory_of(array), array.offset};
}

Value Host::argument(Expression leaf, Scalar element, const Expressions& shape,
                     std::string_view name) {
  const Expression block =
      builder_.let(name.empty() ? "block" : name, call(intrinsics::leaf_block, {leaf}));
  const Expression offset =
      builder_.let("offset", call(intrinsics::leaf_offset, {leaf}) / size_in_bytes(element));
  return view_of(block, element, offset, shape);
}

void Host::finish_call() {
  builder_.run(intrinsics::finish_call);
}

void Host::give(Expression leaf, const Value& array) {
  builder_.run(intrinsics::hand_over, {leaf, carried_parts(array, true)[0], byte_offset(array)});
}

}  // namespace raido::loops::gpu
