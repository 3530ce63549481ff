#pragma once

// *Lifting* runs the body of a SOAC for all its iterations together, one statement after another.
// The iterations are *rows*, and the values that a variable has in all of them are its *column*.
// A column never changes, so whatever would update an array in place takes a copy.

#include <map>
#include <memory>

#include "schedule/gpu/segments.h"

namespace raido::schedule::gpu::lift {

/// Whether a value is a scalar, or an array of a few elements.
bool is_small(const ir::Type& type);

struct Column {
  /// For a small value, it has one for each row. Otherwise it is flat, with each row's elements
  /// somewhere in it, and the variable's type says how many those are.
  Operand array;
  /// Null for a small value. Otherwise it says where each row's elements start.
  Operand starts = nullptr;
  /// The rows' elements lie end to end from the start of the array, which may have room to spare.
  bool is_packed = false;
};

using Columns = std::vector<Column>;

class Visit;

/// Some rows, with the variables that their code has bound so far.
class Rows {
 public:
  using PerRow = std::function<Operands(Visit&)>;

  /// All the iterations of a SOAC.
  Rows(ir::Builder& builder, Operand count, Operand index)
      : builder(builder), count(count), index_(index) {}
  /// Those of the parent's rows that the array lists. They see the parent's variables.
  Rows(const Rows& parent, Operand chosen)
      : builder(parent.builder), count(chosen->size()), parent_(&parent), chosen_(chosen) {}

  ir::Builder& builder;
  const Operand count;

  void bind(Operand variable, Column column) { columns_[variable] = column; }
  /// Binds an array whose rows' elements lie end to end in `flat`. Its sizes must be bound.
  void bind_packed(Operand variable, Operand flat);
  /// Binds a variable to a value of the host's.
  void bind_uniform(Operand variable, Operand value) { uniform_[variable] = value; }
  void bind_synonym(Operand variable, Operand other) { synonyms_[variable] = other; }
  /// Leaves a cheap statement to each kernel that needs its result.
  void defer(const Statement& statement);
  /// Has the next `map` run these checks, whether or not anything else needs them in every row.
  void require(OperandSpan certificates) { ir::append(unchecked_, certificates); }

  /// Emits a kernel with an iteration for each row.
  Operands map(const PerRow& values);
  /// Describes a segment for each row, with an element for each of an array of this shape. The host
  /// waits for the total, but only once for each shape.
  Segments segments(const Operands& shape);
  /// Emits a kernel with an iteration for each element of an array of this type in each row.
  Column tabulate(const ir::Type& type,
                  const std::function<Operand(Visit&, const Operands& indices)>& element);

  /// A new, packed column of an array.
  Column copy_of(Operand array);
  /// The column of an array if it is packed already, and otherwise a copy.
  Column packed(Operand array);
  /// A column for each value, in the form that suits the type of its model.
  Columns columns_of(OperandSpan values, OperandSpan models, bool must_pack);

 private:
  friend Visit;

  /// The variable that has the same value and no checks of its own, and the rows that bind it.
  std::pair<Operand, const Rows*> resolve(Operand variable) const;
  bool binds(Operand variable) const;
  Column shared_column(Operand array);

  Operand index_ = nullptr;
  const Rows* parent_ = nullptr;
  Operand chosen_ = nullptr;
  ir::OperandMap<Column> columns_;
  ir::OperandMap<Operand> uniform_;
  ir::OperandMap<Operand> synonyms_;
  ir::OperandMap<const Statement*> deferred_;
  Operands unchecked_;
  std::map<Operands, Segments> segments_;
};

/// One row, as a kernel sees it. It copies the row's code into the kernel.
class Visit : public ir::Rewriter {
 public:
  Visit(const Rows& rows, Operand row) : Rewriter(rows.builder), row(row), rows_(rows) {}

  const Operand row;

  /// Emits the value that a variable has in this row, the first time that it is asked for. So ask
  /// before opening a branch.
  Operand get(Operand variable);
  Operands get(OperandSpan variables);
  /// The number of elements of an array of the shape.
  Operand size_of(const Operands& shape);
  /// The visit to the same row among some of the parents' rows.
  Visit& among(const Rows& ancestor);

 private:
  Operand compute(Operand variable);
  Operand read(Operand variable, const Column& column);

  const Rows& rows_;
  std::unique_ptr<Visit> parent_;
  ir::OperandSet known_;
};

/// Emits the indices of an element from its place in row-major order.
Operands unflatten(ir::Builder& builder, Operand place, OperandSpan shape);

/// Emits a view of an array with one dimension.
Operand flattened(ir::Builder& builder, Operand array);

}  // namespace raido::schedule::gpu::lift
