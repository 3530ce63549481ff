// The intrinsics that build and reshape arrays without a function argument. An array of records is
// a record of arrays, so each works on every leaf in turn, and `unzip` has nothing to do:
//
//     transpose (xs: [n][m](i32, f32))    =>    a `Rearrange` of each of the two arrays

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "ir/soacs.h"
#include "lower/intrinsics.h"
#include "lower/subscripts.h"

namespace raido::lower {
namespace {

using ir::Op;

Value iota(const Invocation& call) {
  ir::Builder& builder = call.builder;
  return emit_range(call.evaluator, builder.i64(0), builder.i64(1), call[0].leaf,
                    check::RangeEnd::Below);
}

Value replicate(const Invocation& call) {
  ir::Builder& builder = call.builder;
  const Operand count = call[0].leaf;
  const Operand valid =
      call.evaluator.require(builder.at_most(builder.i64(0), count),
                             ir::Message() << "Range 0..1..<" << count << " is invalid.");
  const ir::Under under(builder, Operands{valid});
  return call[1].map([&](Operand leaf) { return builder.replicate(count, leaf); });
}

/// Whether the product of two numbers fits in an `i64`.
Operand product_fits(ir::Builder& builder, Operand first, Operand second) {
  if (first->is(1) || second->is(1)) {
    return builder.context.boolean(true);
  }
  const Operand sign = builder.op(Op::Shr, {builder.times(first, second), builder.i64(63)});
  return builder.equal(builder.op(Op::MulHi, {first, second}), sign);
}

/// Whether each row is known to take some memory. The array's length is then far too small for a
/// sum of two lengths to overflow.
bool has_stored_rows(const Value& array) {
  const auto is_positive = [](Operand size) { return size->is_constant() && !size->is(0); };
  return std::ranges::any_of(array.leaves(), [&](Operand leaf) {
    return leaf->element() != Scalar::Unit &&
           std::ranges::all_of(leaf->type.row().shape, is_positive);
  });
}

Value concat(const Invocation& call) {
  ir::Builder& builder = call.builder;
  const Operand count = builder.plus(call[0].size(), call[1].size());
  Operands certificates;
  if (!has_stored_rows(call[0])) {
    // The comparison is unsigned because the optimiser assumes that arrays are far shorter, and
    // would prove a signed one true.
    const Operand fits = builder.at_most(builder.convert(count, Scalar::U64),
                                         builder.context.constant(Scalar::U64, INT64_MAX));
    certificates = {call.evaluator.require(
        fits, ir::Message() << "Cannot concatenate arrays of " << call[0].size() << " and "
                            << call[1].size() << " rows: the result is too long.")};
  }
  const ir::Under under(builder, certificates);
  const Operands seconds = call[1].leaves();
  std::size_t next = 0;
  return call[0].map([&](Operand first) {
    ir::Type type = first->type;
    type.shape[0] = nullptr;
    const Operand second =
        call.evaluator.coerce(seconds[next++], type.shape, "The rows of an array differ");
    type.shape[0] = count;
    return call.builder.emit(ir::Concat{{first, second}}, std::move(type));
  });
}

Value transpose(const Invocation& call) {
  return call[0].map([&](Operand leaf) {
    std::vector<int> permutation(leaf->rank());
    std::iota(permutation.begin(), permutation.end(), 0);
    std::swap(permutation[0], permutation[1]);
    return call.builder.rearrange(leaf, std::move(permutation));
  });
}

/// Merges the outer `depth` dimensions. Their product can overflow where the array has no
/// elements, or is never stored.
template <int depth>
Value flatten(const Invocation& call) {
  ir::Builder& builder = call.builder;
  Operand count = call[0].size();
  Operand fits = builder.context.boolean(true);
  ir::Message message;
  message << "Cannot flatten an array of shape [" << count << "]";
  for (int dimension = 1; dimension < depth; ++dimension) {
    const Operand size = call[0].size(dimension);
    if (dimension > 1) {
      fits = builder.either(fits, builder.equal(size, builder.i64(0)));
    }
    fits = builder.both(fits, product_fits(builder, count, size));
    count = builder.times(count, size);
    message << "[" << size << "]";
  }
  const ir::Under under(
      builder, Operands{call.evaluator.require(fits, message << ": the result is too long.")});
  return call[0].map([&](Operand leaf) {
    return builder.emit(ir::Reshape{leaf}, leaf->type.row(depth).array_of(count));
  });
}

Value unflatten(const Invocation& call) {
  ir::Builder& builder = call.builder;
  const Operand rows = call[0].leaf;
  const Operand columns = call[1].leaf;
  const Operand product = builder.times(rows, columns);
  Operand valid = builder.equal(product, call[2].size());
  for (const Operand size : {rows, columns}) {
    valid = builder.both(valid, builder.at_most(builder.i64(0), size));
  }
  // A product that wraps around could equal the size.
  const Operand high = builder.op(Op::MulHi, {rows, columns});
  valid = builder.both(valid, builder.equal(high, builder.i64(0)));
  const Operand certificate = call.evaluator.require(
      valid, ir::Message() << "Cannot unflatten an array of shape [" << call[2].size()
                           << "] to shape [" << rows << "][" << columns << "].");
  const ir::Under under(builder, Operands{certificate});
  return call[2].map([&](Operand leaf) {
    return builder.emit(ir::Reshape{leaf}, leaf->type.row().array_of(columns).array_of(rows));
  });
}

Value copy(const Invocation& call) {
  return call[0].map([&](Operand leaf) {
    return leaf->is_array()
               ? call.builder.emit(ir::Copy{leaf, call.name() == "manifest"}, leaf->type)
               : leaf;
  });
}

Value opaque(const Invocation& call) {
  return call[0].map([&](Operand leaf) { return call.builder.emit(ir::Opaque{leaf}, leaf->type); });
}

[[noreturn]] void refuse(const Invocation& call, std::string_view wanted) {
  throw CompileError({"unsupported-intrinsic", call.builder.provenance.location,
                      fmt::format("the intrinsic `{}` takes {}", call.name(), wanted)});
}

Value sort(const Invocation& call) {
  const Operand numbers = call[0].leaf;
  if (call[0].leaves() != Operands{numbers} || numbers->rank() != 1 ||
      size_in_bytes(numbers->element()) < 4) {
    refuse(call, "numbers of 32 or 64 bits");
  }
  return call.name() == "sort" ? call.builder.emit(ir::Sort{numbers}, numbers->type)
                               : ir::order_of(call.builder, numbers);
}

Value is_gpu(const Invocation& call) {
  ir::Builder& builder = call.builder;
  const ir::Tuning question{Name(""), builder.i64(0), ir::Tuning::Source::Gpu};
  return builder.equal(builder.emit(question, {Scalar::I64}), builder.i64(1));
}

/// Like `assert`, with a message of the caller's own.
Value require(const Invocation& call) {
  const auto* literal = ir::defined_by<ir::ArrayLiteral>(call[0].leaf);
  if (literal == nullptr || !std::ranges::all_of(literal->rows, &ir::Value::is_constant)) {
    refuse(call, "a string literal");
  }
  std::string message;
  for (const Operand byte : literal->rows) {
    message += static_cast<char>(byte->constant.bits);
  }
  return call.evaluator.certify(call[2],
                                {call.evaluator.require(call[1].leaf, ir::Message() << message)});
}

Value zip(const Invocation& call) {
  const Operand count = call[0].size();
  return Value::record(call.closure.arguments).map([&](Operand leaf) {
    return call.builder.copy(call.evaluator.coerce(leaf, {count}, "The arrays differ in length"));
  });
}

Value unzip(const Invocation& call) {
  return call[0];
}

/// The positions `offset + i * strides[0] + j * strides[1] + ...` of a flat array.
struct FlatSlice {
  Operand offset;
  Operands counts;
  Operands strides;
};

/// Checks that every position of the slice is inside the first argument, and gives the certificate.
Operand check_flat_slice(const Invocation& call, const FlatSlice& slice) {
  ir::Builder& builder = call.builder;
  const Operand zero = builder.i64(0);
  Operand lowest = slice.offset;
  Operand highest = slice.offset;
  Operand sizes_valid = builder.context.boolean(true);
  Operand inside = builder.in_range(slice.offset, call[0].size());
  Operand empty = builder.context.boolean(false);
  for (std::size_t level = 0; level < slice.counts.size(); ++level) {
    const Operand steps = builder.minus(slice.counts[level], builder.i64(1));
    const Operand reach = builder.times(steps, slice.strides[level]);
    lowest = builder.plus(lowest, builder.op(Op::Min, {reach, zero}));
    highest = builder.plus(highest, builder.op(Op::Max, {reach, zero}));
    // Each level is checked, since a later one could wrap a sum back into range.
    inside = builder.both(inside, product_fits(builder, steps, slice.strides[level]));
    inside = builder.both(inside, builder.in_range(lowest, call[0].size()));
    inside = builder.both(inside, builder.in_range(highest, call[0].size()));
    sizes_valid = builder.both(sizes_valid, builder.at_most(zero, slice.counts[level]));
    empty = builder.either(empty, builder.equal(slice.counts[level], zero));
  }
  return call.evaluator.require(builder.both(sizes_valid, builder.either(inside, empty)),
                                ir::Message() << "Flat slice from " << lowest << " to " << highest
                                              << " out of bounds for array of shape ["
                                              << call[0].size() << "].");
}

/// Reads the slice with one nested map for each dimension from `level` on, starting at position
/// `at`.
Operand read_flat(ir::Builder& builder, Operand array, const FlatSlice& slice, Operand at,
                  std::size_t level) {
  if (level == slice.counts.size()) {
    return builder.index(array, {at});
  }
  return builder.map(slice.counts[level], [&](Operand index) {
    return Operands{read_flat(builder, array, slice,
                              builder.plus(at, builder.times(index, slice.strides[level])),
                              level + 1)};
  })[0];
}

/// Writes `value` to the slice with one nested SOAC for each dimension from `level` on.
Operand write_flat(ir::Builder& builder, Operand array, const FlatSlice& slice, Operand at,
                   Operand value, std::size_t level) {
  if (level == slice.counts.size()) {
    return builder.emit(ir::Accumulate{{array}, {at}, {value}, {}, true}, array->type);
  }
  const Operand accumulator = builder.context.variable_like(array);
  ir::Soac soac{slice.counts[level], builder.context.variable({Scalar::I64})};
  soac.outputs = {{ir::OutputKind::Accumulate, 1, {}, {accumulator}, {array}, 1}};
  soac.body = builder.body([&] {
    const Operand next = builder.plus(at, builder.times(soac.index, slice.strides[level]));
    return Operands{write_flat(builder, accumulator, slice, next,
                               builder.index(value, {soac.index}), level + 1)};
  });
  return builder.soac(std::move(soac))[0];
}

Value flat_index(const Invocation& call) {
  FlatSlice slice{call[1].leaf};
  for (std::size_t position = 2; position < call.closure.arguments.size(); position += 2) {
    slice.counts.push_back(call[position].leaf);
    slice.strides.push_back(call[position + 1].leaf);
  }
  const ir::Under under(call.builder, Operands{check_flat_slice(call, slice)});
  return call[0].map(
      [&](Operand leaf) { return read_flat(call.builder, leaf, slice, slice.offset, 0); });
}

Value flat_update(const Invocation& call) {
  FlatSlice slice{call[1].leaf};
  for (std::size_t position = 2; position + 1 < call.closure.arguments.size(); ++position) {
    slice.counts.push_back(call.last().size(static_cast<int>(position) - 2));
    slice.strides.push_back(call[position].leaf);
  }
  const ir::Under under(call.builder, Operands{check_flat_slice(call, slice)});
  const Operands values = call.last().leaves();
  std::size_t next = 0;
  return call[0].map([&](Operand leaf) {
    return write_flat(call.builder, leaf, slice, slice.offset, values[next++], 0);
  });
}

}  // namespace

Intrinsic find_array_intrinsic(std::string_view name) {
  static const std::map<std::string_view, Intrinsic> table = {{"iota", iota},
                                                              {"replicate", replicate},
                                                              {"concat", concat},
                                                              {"transpose", transpose},
                                                              {"flatten", flatten<2>},
                                                              {"flatten_three", flatten<3>},
                                                              {"flatten_four", flatten<4>},
                                                              {"unflatten", unflatten},
                                                              {"copy", copy},
                                                              {"manifest", copy},
                                                              {"opaque", opaque},
                                                              {"sort", sort},
                                                              {"sort_order", sort},
                                                              {"is_gpu", is_gpu},
                                                              {"require", require},
                                                              {"zip", zip},
                                                              {"unzip", unzip},
                                                              {"flat_index_", flat_index},
                                                              {"flat_update_", flat_update}};
  // Cutting the name at its digit lets one entry serve `zip2` to `zip5`, or each rank of a flat
  // slice.
  const auto found = table.find(name.substr(0, name.find_first_of("2345")));
  return found != table.end() ? found->second : nullptr;
}

}  // namespace raido::lower
