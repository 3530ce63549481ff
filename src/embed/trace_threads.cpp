// Traces the steps of an explicit kernel's thread.

#include "embed/tracer.h"
#include "raido/detail/threads.hpp"

namespace raido::detail {
namespace {

using namespace embed;
using ir::Action;

Tracer& thread_at(Location where) {
  Tracer& tracer = Tracer::at(where);
  if (!tracer.is_for_kernel) {
    tracer.refuse("Only the thread of a raido::kernel has variables and mutable arrays.");
  }
  return tracer;
}

/// `values` come ahead of the cell.
Operand on_cell(Tracer& tracer, ir::ThreadStep step, Node leaf, const Nodes& indices,
                Scalar result) {
  step.operands.push_back(tracer.operand(leaf));
  ir::append(step.operands, tracer.operands(indices));
  return tracer.emit(std::move(step), {result});
}

}  // namespace

Node coordinate(Coordinate which, int axis) {
  constexpr std::array actions = {Action::ThreadIndex, Action::BlockIndex, Action::BlockSize,
                                  Action::GridSize};
  Tracer& tracer = thread_at({nullptr, 0});
  const ir::ThreadStep step{actions.at(static_cast<int>(which)), {tracer.i64(axis)}};
  return tracer.node(tracer.emit(step, {Scalar::I64}));
}

Nodes mutable_array(bool is_shared, const Nodes& model, const Nodes& shape, Location where) {
  Tracer& tracer = thread_at(where);
  const Operands sizes = tracer.integers(shape);
  Operands arrays;
  for (const Node leaf : model) {
    arrays.push_back(tracer.emit(ir::ThreadStep{is_shared ? Action::Shared : Action::Local},
                                 {leaf.element, sizes}));
  }
  return tracer.nodes(arrays);
}

Nodes declare(const Nodes& initial, Location where) {
  Tracer& tracer = thread_at(where);
  Operands variables = tracer.operands(initial);
  for (Operand& variable : variables) {
    variable = tracer.emit(ir::ThreadStep{Action::Declare, {variable}}, variable->type);
  }
  return tracer.nodes(variables);
}

Nodes check_indices(Node array, const Nodes& indices, Location where) {
  Tracer& tracer = thread_at(where);
  const Operands& shape = tracer.operand(array)->type.shape;
  const Operands given = tracer.integers(indices);
  Operand valid = tracer.context.boolean(true);
  ir::Message message;
  for (std::size_t axis = 0; axis < given.size(); ++axis) {
    valid = tracer.both(valid, tracer.in_range(given[axis], shape[axis]));
    message << (axis == 0 ? "Index [" : ", ") << given[axis];
  }
  message << "] out of bounds for array of shape " << shape << ".";
  return tracer.nodes(tracer.certified(tracer.require(valid, std::move(message)), given));
}

Nodes load(const Nodes& leaves, const Nodes& indices, Location where) {
  Tracer& tracer = thread_at(where);
  Operands values;
  for (const Node leaf : leaves) {
    values.push_back(on_cell(tracer, {Action::Load}, leaf, indices, leaf.element));
  }
  return tracer.nodes(values);
}

void store(const Nodes& leaves, const Nodes& indices, const Nodes& values, Location where) {
  Tracer& tracer = thread_at(where);
  for (std::size_t position = 0; position < leaves.size(); ++position) {
    on_cell(tracer, {Action::Store, {tracer.operand(values[position])}}, leaves[position], indices,
            Scalar::Unit);
  }
}

Node update_atomically(const char* name, Node array, const Nodes& indices, const Nodes& values,
                       Location where) {
  Tracer& tracer = thread_at(where);
  ir::ThreadStep step{values.size() == 2 ? Action::CompareExchange : Action::Exchange,
                      tracer.operands(values)};
  if (const std::optional<Op> op = ir::op_named(name)) {
    step.action = Action::Atomic;
    step.op = *op;
  }
  return tracer.node(on_cell(tracer, step, array, indices, array.element));
}

void barrier(Location where) {
  thread_at(where).emit(ir::ThreadStep{Action::Barrier}, {});
}

Nodes shuffle(const Nodes& values, Node lane, Location where) {
  Tracer& tracer = thread_at(where);
  Operands shuffled = tracer.operands(values);
  for (Operand& value : shuffled) {
    if (value->is_array()) {
      tracer.refuse("Threads can shuffle numbers and structs, but not arrays.");
    }
    value =
        tracer.emit(ir::ThreadStep{Action::Shuffle, {value, tracer.integer(lane)}}, value->type);
  }
  return tracer.nodes(shuffled);
}

Node vote(Node condition, Location where) {
  Tracer& tracer = thread_at(where);
  return tracer.node(
      tracer.emit(ir::ThreadStep{Action::Vote, {tracer.operand(condition)}}, {Scalar::U32}));
}

}  // namespace raido::detail
