#include "loops/lower/gpu/kernel.h"

#include <algorithm>

#include "loops/layout.h"
#include "loops/traverse.h"

namespace raido::loops::gpu {
namespace {

/// Each element on the heap has a slot of 8 bytes, and the threads' slots are interleaved. So
/// neighbouring threads access neighbouring memory, whatever each has allocated.
int elements_per_slot(Scalar element) {
  return 8 / size_in_bytes(element);
}

}  // namespace

Kernel::Kernel(Lowering& lowering, bool has_usual_size)
    : lowering(lowering),
      builder(lowering.builder),
      gpu(*lowering.target.gpu),
      threads(call(has_usual_size ? intrinsics::usual_threads : intrinsics::launched_threads)),
      lane(call(intrinsics::thread_in_block)),
      warp(gpu.narrowest_warp == gpu.warp ? Expression(Scalar::I32, gpu.warp)
                                          : call(intrinsics::warp_size)),
      thread(call(intrinsics::block_number) * threads + lane),
      all_threads(call(intrinsics::blocks) * threads),
      running(new_variable(intrinsics::boolean, "running", true)),
      top(new_variable(intrinsics::i64, "top", true)),
      first_own_(running->serial) {}

/// Null if some size depends on the thread.
Expression Kernel::bound_on_heap() const {
  Expression slots = 0;
  for (const Expression count : heap_counts_) {
    bool is_known = true;
    for_each_node(count, [&](Expression node) {
      is_known = is_known && node->serial < first_own_ && node->form != Form::Element;
    });
    if (!is_known) {
      return {};
    }
    slots = call(intrinsics::more_slots, {slots, count});
  }
  return slots;
}

void Kernel::emit(Launch launch, Body body) {
  builder.splice(std::move(on_host_));
  launch.grid.pool = pool_sizes_.empty() ? 0 : 8;
  for (const Expression bytes : pool_sizes_) {
    launch.grid.pool = launch.grid.pool + bytes;
  }
  launch.grid.slots = bound_on_heap();
  launch.grid.mailboxes = mailboxes_.size();
  // The heap has a share for each thread, so a launch that needs one may get smaller blocks.
  if (heap_counts_.empty()) {
    launch.grid.iterations = 0;
  } else if (!launch.grid.iterations->is(0)) {
    replace_nodes(body, [](Expression node) {
      return node->calls(intrinsics::usual_threads) ? call(intrinsics::launched_threads) : node;
    });
  }
  launch.body = builder.body([&] {
    builder.splice(std::move(prologue_));
    // After a failure, the kernels that are already queued do nothing.
    builder.add(Bind{running, call(intrinsics::nothing_failed)});
    builder.add(Bind{top, 0});
    builder.splice(std::move(body));
  });
  builder.add(std::move(launch));
  for (const Expression block : sent_blocks_) {
    builder.run(intrinsics::drop, {block});
  }
}

Expression Kernel::from_host(Expression value) {
  const Expression variable = new_variable(value->type, "given");
  on_host_.push_back({Bind{variable, value}, builder.location});
  return variable;
}

Expression Kernel::sent_from_host(Expression table, std::int64_t count) {
  const int size = size_in_bytes(table->element());
  const Expression block = from_host(call(intrinsics::device_allocate, {count, size}));
  on_host_.push_back(
      {Do{call(intrinsics::send, {block, 0, table, count * size})}, builder.location});
  sent_blocks_.push_back(block);
  return contents(block, Type::buffer(table->element(), Space::Global));
}

void Kernel::give_up() {
  builder.assign(running, false);
  builder.add(Leave{});
  ++exits_;
}

void Kernel::guarded(const Builder::Emit& contents) {
  const int exits = exits_;
  Body body = builder.body(contents);
  if (exits_ == exits) {
    builder.branch(running, [&] { builder.splice(std::move(body)); });
  } else {
    builder.add(Attempt{running, std::move(body)});
  }
}

void Kernel::for_share(Expression first, Expression end, Expression step,
                       const Builder::EmitFor& contents, Unrolling unrolling) {
  builder.stride(convert(first, Scalar::I64), convert(end, Scalar::I64), step, contents, unrolling);
}

void Kernel::for_items(Expression count, bool is_unrolled, const Builder::EmitFor& contents) {
  builder.stride({Scalar::I32, 0}, convert(count, Scalar::I32), 1, contents,
                 is_unrolled ? Unrolling::Fully : Unrolling::Free, "item");
}

void Kernel::for_each_in_grid(Expression count, const Builder::EmitFor& contents) {
  guarded([&] { for_share(thread, count, all_threads, contents); });
}

void Kernel::for_each_in_block(const Expressions& shape, const EmitAt& contents) {
  guarded([&] {
    for_share(lane, product(shape), threads,
              [&](Expression flat) { contents(unflatten(flat, shape)); });
  });
}

void Kernel::for_each_block(Expression count, const Builder::EmitFor& contents) {
  for_share(call(intrinsics::block_number), count, call(intrinsics::blocks), contents);
}

Expressions Kernel::unflatten(Expression flat, const Expressions& shape) {
  Expressions indices(shape.size());
  for (std::size_t dimension = shape.size(); dimension-- > 1;) {
    const Expression rest =
        builder.let("rest", call(intrinsics::divide_index, {flat, shape[dimension]}));
    indices[dimension] = builder.let("i", flat - rest * shape[dimension]);
    flat = rest;
  }
  if (!shape.empty()) {
    indices[0] = flat;
  }
  return indices;
}

Value Kernel::heap_view(Scalar element, Expression offset, const Expressions& shape) const {
  return Value::dense(contents(call(intrinsics::heap), Type::buffer(element, Space::Global)),
                      offset, shape, all_threads * elements_per_slot(element));
}

Value Kernel::allocate_on_heap(Scalar element, const Expressions& shape) {
  const Expression count = element == Scalar::Unit ? 0 : element_count(shape);
  const Expression offset =
      builder.let("offset", (top * all_threads + thread) * elements_per_slot(element));
  if (!count->is(0)) {
    heap_counts_.push_back(count);
    builder.assign(top, top + count);
    builder.branch(less(call(intrinsics::heap_slots), top), [&] {
      builder.run(intrinsics::ask_for_slots, {top});
      give_up();
    });
  }
  return heap_view(element, offset, shape);
}

Value Kernel::allocate_in_pool(Scalar element, const Expressions& shape) {
  const Expression bytes =
      call(intrinsics::pool_bytes, {element_count(shape), size_in_bytes(element)});
  const Expression start = std::exchange(pool_end_, new_variable(intrinsics::i32, "pool_end"));
  prologue_.push_back({Bind{pool_end_, start + convert(bytes, Scalar::I32)}, builder.location});
  pool_sizes_.push_back(bytes);
  return Value::dense(contents(call(intrinsics::pool), Type::buffer(element, Space::Shared)),
                      convert(start / size_in_bytes(element), Scalar::I64), shape);
}

Expression Kernel::shared_array(std::string_view name, Scalar element, Expression count) {
  const Expression variable = new_variable(Type::buffer(element, Space::Shared), name);
  prologue_.push_back({Array{variable, count}, builder.location});
  return variable;
}

Expression Kernel::private_array(std::string_view name, Scalar element, Expression count) {
  return builder.array(name, Type::buffer(element, Space::Private), count);
}

Value Kernel::exchange_place(const Exchange& exchange, Expression count, Expression index,
                             int most_bytes) {
  const int size = gpu.shared_size(exchange.element);
  if (!exchanges_.contains(exchange) && exchanged_bytes_[exchange.purpose] + size <= most_bytes) {
    exchanged_bytes_[exchange.purpose] += size;
    exchanges_[exchange] = shared_array(exchange.purpose, exchange.element, count);
  }
  if (exchanges_.contains(exchange)) {
    return Value::dense(exchanges_.at(exchange), index, {});
  }
  const Expression slot = call(intrinsics::heap_slots) +
                          mailboxes_.try_emplace(exchange, mailboxes_.size()).first->second;
  const Expression owner = call(intrinsics::block_number) * threads + index;
  return heap_view(exchange.element,
                   (slot * all_threads + owner) * elements_per_slot(exchange.element), {});
}

}  // namespace raido::loops::gpu
