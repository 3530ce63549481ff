// Traces the parallel operations that take no combining operator: `generate`, `map`, `filter`,
// `scatter`, `expand`, and a stencil's reads of its neighbours.

#include "embed/segments.h"
#include "ir/soacs.h"

namespace raido::detail {
namespace {

using namespace embed;

/// After how many positions the reflections of an axis repeat.
Operand mirror_period(Tracer& tracer, Operand size) {
  const Operand last = tracer.minus(size, tracer.i64(1));
  return tracer.op(Op::Max, {tracer.plus(last, last), tracer.i64(1)});
}

/// Brings an index into range by reflecting it about the first and last positions, as often as it
/// takes. For a size of 3, the indices -2 to 4 become 2 1 0 1 2 1 0.
Operand mirrored(Tracer& tracer, Operand index, Operand size) {
  const Operand period = mirror_period(tracer, size);
  const Operand phase = tracer.op(Op::Mod, {index, period});
  return tracer.op(Op::Min, {phase, tracer.minus(period, phase)});
}

/// Whether an index that was in range still is after `offset` was added. This and `bounded` test
/// only the edge that the offset points to, in forms that the vectoriser can drop for an array's
/// interior.
Operand is_inside(Tracer& tracer, Operand index, std::int64_t offset, Operand size) {
  return offset < 0   ? tracer.at_most(tracer.i64(0), index)
         : offset > 0 ? tracer.less(index, size)
                      : tracer.context.boolean(true);
}

/// Brings such an index back into range, as the boundary directs.
Operand bounded(Tracer& tracer, Boundary boundary, Operand index, std::int64_t offset,
                Operand size) {
  switch (boundary) {
    case Boundary::Clamp:
      return offset < 0 ? tracer.op(Op::Max, {index, tracer.i64(0)})
                        : tracer.op(Op::Min, {index, tracer.minus(size, tracer.i64(1))});
    case Boundary::Wrap: return tracer.op(Op::Mod, {index, size});
    case Boundary::Mirror: break;
  }
  return tracer.branch(
      is_inside(tracer, index, offset, size), [&] { return Operands{index}; },
      [&] { return Operands{mirrored(tracer, index, size)}; })[0];
}

/// `(index + offset) % period`, for an index from 0 to the period. The sum cannot overflow, and the
/// division is done only once if the offset is the same for every element.
Operand advanced(Tracer& tracer, Operand index, Operand offset, Operand period) {
  const Operand sum = tracer.plus(index, tracer.op(Op::Mod, {offset, period}));
  return tracer.select(tracer.less(sum, period), sum, tracer.minus(sum, period));
}

/// Where an offset of any size and either sign leads from `centre`, as the boundary directs.
Operand displaced(Tracer& tracer, Boundary boundary, Operand centre, Operand offset, Operand size) {
  if (boundary == Boundary::Wrap) {
    return advanced(tracer, centre, offset, tracer.op(Op::Max, {size, tracer.i64(1)}));
  }
  if (boundary == Boundary::Mirror) {
    const Operand period = mirror_period(tracer, size);
    const Operand phase = advanced(tracer, centre, offset, period);
    return tracer.op(Op::Min, {phase, tracer.minus(period, phase)});
  }
  // Limiting the offset first keeps the sum from overflowing.
  const Operand index = tracer.plus(centre, tracer.op(Op::Min, {offset, size}));
  const Operand last = tracer.minus(size, tracer.i64(1));
  return tracer.op(Op::Max, {tracer.op(Op::Min, {index, last}), tracer.i64(0)});
}

bool fits_32_bits(std::int64_t number) {
  return number >= INT32_MIN && number <= INT32_MAX;
}

/// The element at `offsets` from `centre`. Along an axis whose offset is a small constant, only one
/// edge is tested.
Operands read_neighbour(Tracer& tracer, const Operands& leaves, const Operands& centre,
                        const Operands& offsets, Boundary boundary, const Callback* outside) {
  Operands indices = centre;
  Operand inside = tracer.context.boolean(true);
  for (int axis = 0; axis < std::ssize(indices); ++axis) {
    const Operand size = leaves[0]->size(axis);
    const Operand offset = offsets[axis];
    const std::int64_t known = offset->is_constant() ? offset->constant.integer() : INT64_MAX;
    Operand& index = indices[axis] = tracer.plus(centre[axis], offset);
    if (outside != nullptr) {
      inside = tracer.both(inside, fits_32_bits(known) ? is_inside(tracer, index, known, size)
                                                       : tracer.in_range(index, size));
    } else if (!fits_32_bits(known)) {
      index = displaced(tracer, boundary, centre[axis], offset, size);
    } else if (known != 0) {
      index = bounded(tracer, boundary, index, known, size);
    }
  }
  const auto read = [&] { return tracer.read(leaves, indices); };
  if (inside->is(1)) {
    return read();
  }
  return tracer.branch(inside, read, [&] { return tracer.invoke(*outside, indices); });
}

}  // namespace

Nodes generate(const Nodes& shape, Callback element, Location where) {
  Tracer& tracer = Tracer::at(where);
  const Operands sizes = tracer.integers(shape);
  Operands certificates;
  for (const Operand size : sizes) {
    certificates.push_back(tracer.require_size(size));
  }
  const ir::Under under(tracer, certificates);
  return tracer.nodes(tracer.tabulate(
      sizes, [&](const Operands& indices) { return tracer.invoke(element, indices); }));
}

Nodes map(const Nodes& arrays, int depth, Callback function, Location where) {
  Tracer& tracer = Tracer::at(where);
  const Operands leaves = tracer.operands(arrays);
  return tracer.nodes(tracer.tabulate(
      OperandSpan(leaves[0]->type.shape).first(depth), [&](const Operands& indices) {
        return tracer.invoke(function, ir::joined(indices, tracer.read(leaves, indices)));
      }));
}

Nodes filter(const Nodes& arrays, Callback keep, Location where) {
  Tracer& tracer = Tracer::at(where);
  const Operands leaves = tracer.operands(arrays);
  ir::Soac soac{leaves[0]->size(), tracer.context.variable({Scalar::I64}, Name("i"))};
  soac.body = tracer.body([&] {
    const Operands element = tracer.read(leaves, {soac.index});
    return ir::joined(tracer.invoke(keep, element), element);
  });
  soac.outputs = {{ir::OutputKind::Filter, static_cast<int>(leaves.size())}};
  const Operands results = tracer.soac(std::move(soac));
  return tracer.nodes(OperandSpan(results).subspan(1));
}

Nodes scatter(Node indices, const Nodes& defaults, const Nodes& values, Location where) {
  Tracer& tracer = Tracer::at(where);
  const Operand places = tracer.operand(indices);
  ir::Output output{.initial = tracer.operands(defaults), .depth = 1};
  const Operands shape = output.initial[0]->type.row().array_of(places->size()).shape;
  Operands rows = tracer.operands(values);
  for (std::size_t leaf = 0; leaf < rows.size(); ++leaf) {
    rows[leaf] = tracer.coerce(rows[leaf], shape, "The values do not fit the indices");
    output.initial[leaf] = tracer.copy(output.initial[leaf]);
  }
  const auto write = [&](Operand index, const Operands& accumulators) {
    const Operand place = tracer.convert(tracer.index(places, {index}), Scalar::I64);
    return tracer.bind(ir::Accumulate{accumulators, {place}, tracer.read(rows, {index})},
                       tracer.context.variables_like(accumulators));
  };
  return tracer.nodes(ir::accumulate_over(tracer, places->size(), std::move(output), write));
}

/// Each result finds its source through a scan, so the work is even however uneven the sizes are.
Nodes expand(const Nodes& arrays, Node sizes, Callback element, Location where) {
  Tracer& tracer = Tracer::at(where);
  const Operands leaves = tracer.operands(arrays);
  const Segments segments(tracer, tracer.operand(sizes));
  const Operand owners =
      running(tracer, Op::Max,
              segments.mark_starts(tracer, Scalar::I64, [](Operand segment) { return segment; }));
  return tracer.nodes(tracer.tabulate(Operands{segments.total}, [&](const Operands& place) {
    const Operands owner = {tracer.index(owners, place)};
    const Operand end = tracer.index(segments.ends, owner);
    const Operand start = tracer.minus(end, tracer.index(segments.lengths, owner));
    Operands arguments = tracer.read(leaves, owner);
    arguments.push_back(tracer.minus(place[0], start));
    return tracer.invoke(element, arguments);
  }));
}

Nodes neighbour(const Nodes& arrays, const Nodes& centre, const Sizes& offsets, Boundary boundary,
                const Callback* outside, Location where) {
  Tracer& tracer = Tracer::at(where);
  Operands constants;
  for (const std::int64_t offset : offsets) {
    if (!fits_32_bits(offset)) {
      tracer.refuse("A window's offsets must fit in 32 bits.");
    }
    constants.push_back(tracer.i64(offset));
  }
  return tracer.nodes(read_neighbour(tracer, tracer.operands(arrays), tracer.operands(centre),
                                     constants, boundary, outside));
}

Nodes traced_neighbour(const Nodes& arrays, const Nodes& centre, const Nodes& offsets,
                       Boundary boundary, const Callback* outside, Location where) {
  Tracer& tracer = Tracer::at(where);
  return tracer.nodes(read_neighbour(tracer, tracer.operands(arrays), tracer.operands(centre),
                                     tracer.integers(offsets), boundary, outside));
}

}  // namespace raido::detail
