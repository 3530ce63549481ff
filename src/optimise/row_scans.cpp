// Turns a scan whose operator maps over rows into scans of single elements, down each column of
// each *block* of rows. It then needs no temporary rows, and threads can share it.
//
//     scan (map2 (+)) ne rows   =>   totals[b, j] = sum of column j in block b
//                                    starts[b, j] = ne[j] + sum of totals[:b, j]
//                                    for each b and j: run down the column from starts[b, j]
//
// This is done in *rounds* of some blocks each, so that their second reading finds them in the
// cache. The pass expects scans in the shape that lowering gives them, so it runs before fusion.

#include <algorithm>

#include "ir/soacs.h"
#include "optimise/analysis.h"
#include "optimise/passes.h"

namespace raido::optimise {
namespace {

using ir::Op;

/// The prefix, if the SOAC only collects that, and its rows are arrays of one shape.
const ir::Prefix* sole_prefix(const ir::Soac& soac) {
  const auto& statements = soac.body.statements;
  const auto collects = [](const ir::Output& output) {
    return output.kind == ir::OutputKind::Collect;
  };
  if (statements.empty() || !statements.back()->is<ir::Prefix>() ||
      statements.back()->results != soac.body.results ||
      !std::ranges::all_of(soac.outputs, collects) ||
      std::ranges::count_if(statements, &Statement::is<ir::Prefix>) != 1) {
    return nullptr;
  }
  const auto is_like_first = [&](Operand row) {
    return row->is_array() && row->type.shape == soac.body.results[0]->type.shape;
  };
  return std::ranges::all_of(soac.body.results, is_like_first) ? statements.back()->as<ir::Prefix>()
                                                               : nullptr;
}

/// Scans matrices down their columns.
class ColumnScan {
 public:
  ColumnScan(ir::Builder& builder, const ir::Lambda& combine, Operands neutral, Operands matrices)
      : builder_(builder),
        combine_(combine),
        neutral_(std::move(neutral)),
        matrices_(std::move(matrices)),
        rows_(matrices_[0]->size(0)),
        columns_(matrices_[0]->size(1)) {}

  Operands emit() {
    // A block stays in the cache while its columns take their turns.
    constexpr std::int64_t block_elements = 4096;
    constexpr std::int64_t least_rows = 8;
    constexpr std::int64_t blocks_in_round = 64;
    const Operand one = builder_.i64(1);
    const Operand fitting = builder_.op(
        Op::Quot, {builder_.i64(block_elements), builder_.op(Op::Max, {columns_, one})});
    height_ = builder_.op(Op::Max, {fitting, builder_.i64(least_rows)});
    const Operand round_rows = builder_.times(height_, builder_.i64(blocks_in_round));
    const auto round = [&](Operand number, OperandSpan state) {
      first_ = builder_.times(number, round_rows);
      count_ = builder_.op(Op::Min, {round_rows, builder_.minus(rows_, first_)});
      return emit_round(ir::to_vector(state.first(matrices_.size())),
                        ir::to_vector(state.last(matrices_.size())));
    };
    Operands results = builder_.loop(ir::divide_up(builder_, rows_, round_rows),
                                     ir::joined(blanks(rows_), neutral_), round);
    results.resize(matrices_.size());
    return results;
  }

 private:
  using Step = std::function<Operands(Operand index, const Operands& arrays)>;

  Operands blanks(Operand rows) {
    Operands arrays;
    for (const Operand matrix : matrices_) {
      arrays.push_back(builder_.blank({matrix->element(), {rows, columns_}}));
    }
    return arrays;
  }

  Operands at(Operands matrices, Operand row, Operand column) {
    for (Operand& each : matrices) {
      each = builder_.index(each, {row, column});
    }
    return matrices;
  }

  Operands write(const Operands& arrays, Operand row, Operand column, const Operands& values) {
    return builder_.bind(ir::Accumulate{arrays, {row, column}, values, {}, true},
                         builder_.context.variables_like(arrays));
  }

  /// A SOAC whose steps overwrite elements of the arrays.
  Operands fill(const Operands& arrays, Operand width, const Step& step) {
    return ir::accumulate_over(builder_, width, {.initial = arrays, .depth = 2}, step);
  }

  /// The first row of one of the round's blocks, and its number of rows.
  std::pair<Operand, Operand> rows_in(Operand block) {
    const Operand before = builder_.times(block, height_);
    return {builder_.plus(first_, before),
            builder_.op(Op::Min, {height_, builder_.minus(count_, before)})};
  }

  /// Gives the arrays with the round's rows filled in, and then the totals so far.
  Operands emit_round(const Operands& arrays, const Operands& before) {
    const Operand blocks = ir::divide_up(builder_, count_, height_);
    const Operand one = builder_.i64(1);
    const Operands starts = find_starts(total_blocks(builder_.minus(blocks, one)), before);
    Operands state = fill(arrays, blocks, [&](Operand block, const Operands& outer) {
      const std::pair rows = rows_in(block);
      return fill(outer, columns_, [&](Operand column, const Operands& inner) {
        return run_down(matrices_, column, rows.first, rows.second, at(starts, block, column),
                        inner, 0);
      });
    });
    const Operand last = builder_.minus(builder_.plus(first_, count_), one);
    for (const Operand row : ir::rows_of(builder_, state, last)) {
      state.push_back(builder_.copy(row));
    }
    return state;
  }

  /// For blocks that are whole. The neutral element has no part in their totals, so a scan that
  /// starts from another value gives what a sequential one would.
  Operands total_blocks(Operand blocks) {
    Operands totals = builder_.map(blocks, [&](Operand block) {
      const Operand first = rows_in(block).first;
      const Operand second = builder_.plus(first, builder_.i64(1));
      return builder_.map(columns_, [&](Operand column) {
        const auto add = [&](Operand row, const Operands& sums) {
          const Operands values = at(matrices_, builder_.plus(second, row), column);
          return ir::apply(builder_, combine_, ir::joined(sums, values));
        };
        return builder_.loop(builder_.minus(height_, builder_.i64(1)), at(matrices_, first, column),
                             add);
      });
    });
    // Fusion would move the blocks into the loop that reads their totals, and out of the threads.
    for (Operand& each : totals) {
      each = builder_.emit(ir::Opaque{each}, each->type);
    }
    return totals;
  }

  /// Gives a row for each block that has a total, and one for the last block.
  Operands find_starts(const Operands& totals, const Operands& before) {
    const Operand zero = builder_.i64(0);
    const Operand blocks = totals[0]->size();
    const auto down = [&](Operand column, const Operands& arrays) {
      const Operands start = ir::rows_of(builder_, before, column);
      return run_down(totals, column, zero, blocks, start, write(arrays, zero, column, start), 1);
    };
    return fill(blanks(builder_.plus(blocks, builder_.i64(1))), columns_, down);
  }

  /// Folds `count` rows of one column into `start`, and writes each total `shift` rows further
  /// down.
  Operands run_down(const Operands& sources, Operand column, Operand first, Operand count,
                    const Operands& start, const Operands& arrays, std::int64_t shift) {
    const auto step = [&](Operand offset, OperandSpan state) {
      const Operand row = builder_.plus(first, offset);
      const Operands totals = ir::apply(
          builder_, combine_, ir::joined(state.last(start.size()), at(sources, row, column)));
      const Operands written = write(ir::to_vector(state.first(arrays.size())),
                                     builder_.plus(row, builder_.i64(shift)), column, totals);
      return ir::joined(written, totals);
    };
    Operands results = builder_.loop(count, ir::joined(arrays, start), step);
    results.resize(arrays.size());
    return results;
  }

  ir::Builder& builder_;
  const ir::Lambda& combine_;
  Operands neutral_;
  Operands matrices_;
  Operand rows_;
  Operand columns_;
  Operand height_ = nullptr;  ///< The rows in a block.
  // The rows of the current round.
  Operand first_ = nullptr;
  Operand count_ = nullptr;
};

class RowScanner : public ir::Rewriter {
 public:
  RowScanner(ir::Builder& builder, Workspace& workspace)
      : Rewriter(builder), workspace_(workspace) {}
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    const ir::Prefix* prefix =
        statement.is<ir::Soac>() ? sole_prefix(*statement.as<ir::Soac>()) : nullptr;
    if (prefix == nullptr || !ir::scalar_operator(builder, prefix->combiner.lambda)) {
      Rewriter::rewrite(statement);
      return;
    }
    workspace_.count("scan-columns");
    const Statement& scan = *rebuild(statement);
    Operands results = emit(scan);
    for (std::size_t position = 0; position < results.size(); ++position) {
      results[position] = reshaped(results[position], scan.results[position]->type.shape);
    }
    substitute(statement.results, results);
  }

 private:
  Operand reshaped(Operand array, const Operands& shape) {
    const ir::Type type{array->element(), shape};
    return array->rank() == std::ssize(shape) ? builder.alias(array, type)
                                              : builder.emit(ir::Reshape{array}, type);
  }

  /// The rows that the scan takes, as arrays.
  Operands operands_of(const ir::Soac& scan, const ir::Prefix& prefix) {
    const Operands outer = ir::free_variables(scan.body);
    const auto is_outside = [&](Operand each) { return ir::position_of(each, outer) >= 0; };
    Operands arrays;
    for (const Operand row : prefix.values) {
      const auto* read = ir::defined_by<ir::Index>(row);
      if (read == nullptr || read->indices != Operands{scan.index} ||
          read->array->size() != scan.width ||
          !std::ranges::all_of(ir::free_variables(*row->definition), is_outside)) {
        return builder.map(scan.width, [&](Operand index) {
          return ir::apply(builder, {{scan.index}, ir::backward_slice(scan.body, prefix.values)},
                           Operands{index});
        });
      }
      const ir::Under checked(builder, row->definition->certificates);
      arrays.push_back(builder.alias(read->array, read->array->type));
    }
    return arrays;
  }

  Operands emit(const Statement& statement) {
    const ir::Soac& scan = *statement.as<ir::Soac>();
    const ir::Prefix& prefix = *sole_prefix(scan);
    const Operand columns = builder.product(statement.result()->type.row().shape);
    Operands matrices = operands_of(scan, prefix);
    Operands neutral = prefix.combiner.neutral;
    for (std::size_t position = 0; position < matrices.size(); ++position) {
      matrices[position] = reshaped(matrices[position], {scan.width, columns});
      neutral[position] = reshaped(neutral[position], {columns});
    }
    const ir::Lambda combine = *ir::scalar_operator(builder, prefix.combiner.lambda);
    return ColumnScan(builder, combine, neutral, matrices).emit();
  }

  Workspace& workspace_;
};

}  // namespace

ir::Program scan_by_columns(const ir::Program& program, Workspace& workspace) {
  ir::Builder builder(workspace.context);
  return RowScanner(builder, workspace).rewrite(program);
}

}  // namespace raido::optimise
