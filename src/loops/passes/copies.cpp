// The `expand-copies` pass, which passes.h describes.

#include "loops/passes/copies.h"

#include "loops/layout.h"
#include "loops/passes/passes.h"
#include "loops/traverse.h"

namespace raido::loops {
namespace {

/// The general copy takes longer to set up than a loop over this many elements.
constexpr std::int64_t few_elements = 64;
/// A row this short was probably written an element at a time, so a wide load of it would stall.
constexpr std::int64_t short_row = 8;

void emit_copy_from(Builder& builder, const Copy& copy, std::size_t dimension, Expression to,
                    Expression from) {
  if (dimension == copy.shape.size()) {
    builder.assign(element(copy.to->operands[0], to), element(copy.from->operands[0], from));
    return;
  }
  builder.count(0, copy.shape[dimension], [&](Expression index) {
    emit_copy_from(builder, copy, dimension + 1, to + index * copy.to_strides[dimension],
                   from + index * copy.from_strides[dimension]);
  });
}

void expand_copy(Builder& builder, const Copy& copy) {
  const Scalar type = copy.to->element();
  if (is_dense(copy.shape, copy.to_strides) && is_dense(copy.shape, copy.from_strides)) {
    const bool may_be_short = copy.shape.size() == 1 && !copy.shape[0]->is_constant();
    builder.branch(
        may_be_short ? at_most(copy.shape[0], short_row) : false,
        [&] { emit_copy_loops(builder, copy); },
        [&] {
          builder.run(intrinsics::copy_bytes,
                      {window_at(copy.to), window_at(copy.from), bytes_of(type, copy.shape)});
        });
    return;
  }
  if (known_count(copy.shape) <= few_elements || (copy.shape.size() == 1 && copy.is_in_soac)) {
    emit_copy_loops(builder, copy);
    return;
  }
  Expressions numbers;
  for (std::size_t dimension = 0; dimension < copy.shape.size(); ++dimension) {
    numbers.insert(numbers.end(), {copy.shape[dimension], copy.to_strides[dimension],
                                   copy.from_strides[dimension]});
  }
  const Expression dimensions =
      builder.array("dimensions", Type::buffer(Scalar::I64), numbers.size(), numbers);
  builder.run(intrinsics::copy_strided, {window_at(copy.to), window_at(copy.from),
                                         size_in_bytes(type), copy.shape.size(), dimensions});
}

}  // namespace

void emit_copy_loops(Builder& builder, const Copy& copy) {
  emit_copy_from(builder, copy, 0, copy.to->operands[1], copy.from->operands[1]);
}

Expression window_at(Expression place) {
  return window(place->operands[0], place->operands[1]);
}

void expand_copies(Program& program) {
  for (Function& function : program.functions) {
    rewrite_statements(function.body, [](Builder& builder, Statement& statement) {
      if (const auto* copy = statement.as<Copy>()) {
        expand_copy(builder, *copy);
      }
      return statement.is<Copy>();
    });
  }
}

}  // namespace raido::loops
