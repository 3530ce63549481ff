// Lowers the operations that make arrays, take views of them and update them.

#include "loops/lower/memory.h"
#include "loops/lower/operations.h"
#include "support/error.h"

namespace raido::loops {
namespace {

void fill_rows(Lowering& lowering, Operand result, const Operands& rows) {
  const Value storage = storage_for(lowering, result);
  const auto fill = [&] {
    for (std::size_t position = 0; position < rows.size(); ++position) {
      write(lowering, storage.row(position), lowering.value(rows[position]));
    }
  };
  if (result->rank() == 1 && result->element() != Scalar::Unit) {
    lowering.site->in_one_thread(fill);
  } else {
    fill();
  }
  lowering.bind(result, storage);
}

}  // namespace

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::ArrayLiteral& operation) {
  const Operand result = statement.result();
  std::vector<ir::Constant> constants;
  const bool is_constant =
      result->element() != Scalar::Unit && schedule::collect_constants(result, constants);
  const Expression table =
      is_constant ? lowering.site->table(result->hint.text(), constants) : Expression();
  if (!table) {
    fill_rows(lowering, result, operation.rows);
    return;
  }
  const Value data = Value::dense(table, 0, lowering.shape_of(result));
  // The host of a GPU has its tables on the wrong side for kernels to read.
  const bool is_readable = !lowering.target.gpu || table->type.space != Space::Host;
  lowering.bind(result, is_readable && lowering.flow.is_static(result)
                            ? data
                            : storage_for(lowering, result));
  copy(lowering, lowering.value(result), data);
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Scratch& /*operation*/) {
  lowering.bind(statement.result(), storage_for(lowering, statement.result()));
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Copy& operation) {
  const Value storage = storage_for(lowering, statement.result());
  copy(lowering, storage, lowering.value(operation.array));
  lowering.bind(statement.result(), storage);
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Concat& operation) {
  Value rest = storage_for(lowering, statement.result());
  rest.shape[0] = lowering.scalar(statement.result()->size());
  lowering.bind(statement.result(), rest);
  for (const Operand array : operation.arrays) {
    const Value part = lowering.value(array);
    rest.shape[0] = part.shape[0];
    // A placement is only an offer, which a statement that works in place does not take up.
    if (lowering.joined.erase(array) == 0 || part.buffer != rest.buffer ||
        lowering.flow.is_in_place(array)) {
      copy(lowering, rest, part);
    }
    rest.offset = lowering.builder.let("rest", rest.row(part.shape[0]).offset);
  }
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Sort& operation) {
  if (lowering.target.gpu) {
    throw CompileError({"unsupported-intrinsic", statement.location,
                        "a GPU has no intrinsic for sorting; use `/raido/sort`"});
  }
  const Value numbers = carriable(lowering, lowering.value(operation.numbers));
  const Value sorted = storage_for(lowering, statement.result());
  lowering.builder.run(
      operation.gives_order ? intrinsics::sort_order : intrinsics::sort,
      {sorted.start(), numbers.start(), numbers.shape[0], static_cast<int>(numbers.element)});
  lowering.bind(statement.result(), sorted);
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Index& operation) {
  const Value place = lowering.value(operation.array).row(lowering.scalars(operation.indices));
  lowering.bind(statement.result(), read(lowering, place, statement.result()->hint.text()));
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Slice& operation) {
  const Value view = slice(lowering, lowering.value(operation.array), operation.subscripts);
  lowering.bind(statement.result(), read(lowering, view, statement.result()->hint.text()));
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Reshape& operation) {
  const Operand result = statement.result();
  const Value array = lowering.value(operation.array);
  if (array.is_dense(array.unit())) {
    lowering.bind(result, array.reshaped(lowering.shape_of(result)));
    return;
  }
  const Value storage = storage_for(lowering, result);
  copy(lowering, storage.reshaped(array.shape), array);
  lowering.bind(result, storage);
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Rearrange& operation) {
  const Value array = lowering.value(operation.array);
  Value permuted = array;
  for (std::size_t dimension = 0; dimension < array.shape.size(); ++dimension) {
    permuted.shape[dimension] = array.shape[operation.permutation[dimension]];
    permuted.strides[dimension] = array.strides[operation.permutation[dimension]];
  }
  lowering.bind(statement.result(), permuted);
}

/// Only the host of a GPU changes layouts.
void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Relayout& operation) {
  lowering.bind(statement.result(), lowering.value(operation.array));
}

void lower_operation(Lowering& lowering, const ir::Statement& statement,
                     const ir::Update& operation) {
  const Value array = lowering.value(operation.array);
  write(lowering, slice(lowering, array, operation.subscripts), lowering.value(operation.value));
  lowering.bind(statement.result(), array);
}

}  // namespace raido::loops
