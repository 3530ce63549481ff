// The `tile` pass, which passes.h describes. The columns are cut into *panels* of one or two
// vectors, and the rows into *tiles*. Threads share the panels, or where those are few, *bands* of
// tiles within each. A tile at the lower edge repeats its last row, and stores only what exists.

#include <algorithm>

#include "schedule/cpu/nests.h"
#include "schedule/cpu/passes.h"

namespace raido::schedule::cpu {

using namespace ir;

namespace {

class Tiler {
 public:
  Tiler(Builder& builder, const Tiling& tiling, const target::Processor& processor)
      : builder_(builder),
        tiling_(tiling),
        rows_(*tiling.nest.rows->as<Soac>()),
        columns_(*tiling.nest.columns->as<Soac>()),
        steps_(*tiling.nest.reduction->as<Soac>()) {
    int registers = 0;
    for (const Operand sum : tiling.nest.reduction->results) {
      registers += processor.registers_for(sum->element());
    }
    vectors_ = registers == 1 ? 2 : 1;
    height_ = std::max(2, processor.tile_registers / (vectors_ * registers));
  }

  Operands emit() {
    Operands results;
    for (const Operand result : tiling_.nest.rows->results) {
      results.push_back(builder_.blank(result->type));
      Context::suggest_name(results.back(), result->hint);
    }
    panel_width_ =
        builder_.times(machine_size(builder_, Tuning::Source::Lanes), builder_.i64(vectors_));
    const Operand panels = divide_up(builder_, columns_.width, panel_width_);
    const Operand tiles = divide_up(builder_, rows_.width, builder_.i64(height_));
    const Operand bands = count_bands(panels, tiles);
    const auto band = [&](Operand item, const Operands& arrays) {
      const Operand number = builder_.op(Op::Rem, {item, bands});
      const auto start_of = [&](Operand each) {
        return builder_.op(Op::Quot, {builder_.times(each, tiles), bands});
      };
      return emit_band(builder_.op(Op::Quot, {item, bands}), start_of(number),
                       start_of(builder_.plus(number, builder_.i64(1))), arrays);
    };
    return scatter_over(builder_, builder_.times(panels, bands), rows_.schedule,
                        plan_for(builder_.times(panels, tiles)), results, band);
  }

 private:
  /// Each band packs its panel again, so there are only as many as it takes to balance the threads.
  Operand count_bands(Operand panels, Operand tiles) {
    const Operand one = builder_.i64(1);
    if (rows_.schedule != Schedule::Parallel) {
      return one;
    }
    constexpr int items_per_thread = 16;
    constexpr int least_tiles = 8;
    const Operand others = builder_.minus(machine_size(builder_, Tuning::Source::Threads), one);
    const Operand items =
        builder_.plus(builder_.times(others, builder_.i64(items_per_thread)), one);
    return builder_.op(Op::Min, {divide_up(builder_, items, panels),
                                 divide_up(builder_, tiles, builder_.i64(least_tiles))});
  }

  Plan plan_for(Operand tiles) {
    if (rows_.schedule != Schedule::Parallel) {
      return {};
    }
    const Operand steps = builder_.times(builder_.convert(tiles, Scalar::F32),
                                         builder_.convert(steps_.width, Scalar::F32));
    const Operand cycles_per_step = builder_.context.constant(Scalar::F32, 12);
    return {.work = builder_.times(steps, cycles_per_step)};
  }

  /// The vectors of a narrow panel share its columns equally, and overlap by at most one.
  Operands emit_band(Operand panel, Operand first_tile, Operand end_tile, const Operands& arrays) {
    const Operand first = builder_.times(panel, panel_width_);
    const Operand count =
        builder_.op(Op::Min, {panel_width_, builder_.minus(columns_.width, first)});
    const Operand width = divide_up(builder_, count, builder_.i64(vectors_));
    const Operand gap = builder_.minus(count, width);
    const auto in_lane = [&](Operand lane, const Operands& targets) {
      first_column_ = builder_.plus(first, lane);
      gap_ = gap;
      pack(builder_.times(first_tile, builder_.i64(height_)));
      return scatter_over(builder_, builder_.minus(end_tile, first_tile), Schedule::Sequential, {},
                          targets, [&](Operand tile, const Operands& inner) {
                            const Operand number = builder_.plus(first_tile, tile);
                            return emit_tile(builder_.times(number, builder_.i64(height_)), inner);
                          });
    };
    return scatter_over(builder_, width, Schedule::Sequential, {Strategy::Lanes}, arrays, in_lane);
  }

  Operand column_of(Operand vector) {
    return builder_.plus(first_column_, builder_.times(vector, gap_));
  }

  /// Emits what the maps do ahead of the reduction, and gives a rewriter that can go on from there.
  Rewriter enter(Operand row, Operand column) {
    Rewriter copier(builder_);
    copier.substitute(rows_.index, row);
    copier.substitute(columns_.index, column);
    copier.inline_body({tiling_.nest.prologue});
    return copier;
  }

  /// The certificates of the two inner SOACs, which what is left of their bodies must carry.
  Operands certificates(Rewriter& copier) const {
    return copier.lookup(
        joined(tiling_.nest.columns->certificates, tiling_.nest.reduction->certificates));
  }

  /// Any row that exists serves, since the packed values do not depend on it.
  void pack(Operand row) {
    for (int vector = 0; vector < vectors_; ++vector) {
      copiers_.push_back(enter(row, column_of(builder_.i64(vector))));
    }
    Soac map{.width = steps_.width, .index = new_step(), .schedule = Schedule::Sequential};
    map.body = builder_.body([&] {
      Operands values;
      for (Rewriter& copier : copiers_) {
        copier.substitute(steps_.index, map.index);
        const Under under(builder_, certificates(copier));
        append(values, copier.inline_body(backward_slice(steps_.body, tiling_.packed)));
      }
      return values;
    });
    map.outputs.resize(map.body.results.size());
    panels_ = builder_.soac(std::move(map));
    for (const Operand panel : panels_) {
      Context::suggest_name(panel, Name("panel"));
    }
  }

  Operand new_step() { return builder_.context.variable({Scalar::I64}, Name("k")); }

  /// Emits one reduction with the outputs of every cell of the tile, and gives them row by row.
  Operands emit_sums(Operand first_row) {
    copiers_.clear();
    const Operand last_row = builder_.minus(rows_.width, builder_.i64(1));
    Soac sums{.width = steps_.width, .schedule = Schedule::Sequential};
    for (int cell = 0; cell < height_ * vectors_; ++cell) {
      const Operand row = builder_.plus(first_row, builder_.i64(cell / vectors_));
      copiers_.push_back(
          enter(builder_.op(Op::Min, {row, last_row}), column_of(builder_.i64(cell % vectors_))));
      for (Output output : steps_.outputs) {
        output.combiner = clone(builder_.context, output.combiner);
        sums.outputs.push_back(output);
      }
    }
    sums.index = new_step();
    sums.body = builder_.body([&] {
      Operands terms;
      const std::size_t count = tiling_.packed.size();
      for (std::size_t cell = 0; cell < copiers_.size(); ++cell) {
        copiers_[cell].substitute(steps_.index, sums.index);
        for (std::size_t position = 0; position < count; ++position) {
          const Operand panel = panels_[cell % vectors_ * count + position];
          copiers_[cell].substitute(tiling_.packed[position], builder_.index(panel, {sums.index}));
        }
        const Under under(builder_, certificates(copiers_[cell]));
        append(terms, copiers_[cell].inline_body(tiling_.kernel));
      }
      return terms;
    });
    return builder_.soac(std::move(sums));
  }

  /// The sums go through small arrays, so that the code after the reduction has only one copy.
  Operands emit_tile(Operand first_row, const Operands& arrays) {
    const Operands sums = emit_sums(first_row);
    const std::size_t count = tiling_.nest.reduction->results.size();
    Operands totals;
    for (std::size_t position = 0; position < count; ++position) {
      ArrayLiteral cells;
      for (std::size_t each = position; each < sums.size(); each += count) {
        cells.rows.push_back(sums[each]);
      }
      const Type type = sums[position]->type.array_of(builder_.i64(std::ssize(cells.rows)));
      totals.push_back(builder_.emit(std::move(cells), type));
    }
    const Operand vectors = builder_.i64(vectors_);
    const Operand rows =
        builder_.op(Op::Min, {builder_.i64(height_), builder_.minus(rows_.width, first_row)});
    const auto finish = [&](Operand cell, const Operands& targets) {
      const Operand row = builder_.plus(first_row, builder_.op(Op::Div, {cell, vectors}));
      const Operand column = column_of(builder_.op(Op::Mod, {cell, vectors}));
      Rewriter copier = enter(row, column);
      for (std::size_t position = 0; position < count; ++position) {
        copier.substitute(tiling_.nest.reduction->results[position],
                          builder_.index(totals[position], {cell}));
      }
      const Statements& all = columns_.body.statements;
      const Body rest{{std::ranges::find(all, tiling_.nest.reduction) + 1, all.end()},
                      columns_.body.results};
      return write_elements(builder_, targets, {row, column}, copier.inline_body(rest));
    };
    return scatter_over(builder_, builder_.times(rows, vectors), Schedule::Sequential, {}, arrays,
                        finish);
  }

  Builder& builder_;
  const Tiling& tiling_;
  const Soac& rows_;
  const Soac& columns_;
  const Soac& steps_;
  int vectors_;  ///< Of columns, in a panel.
  int height_;   ///< The rows of a tile.
  Operand panel_width_ = nullptr;
  Operand first_column_ = nullptr;  ///< That of the current lane in the first vector.
  Operand gap_ = nullptr;           ///< From there to its column in the second.
  Operands panels_;                 ///< For each vector, an array for each packed value.
  std::vector<Rewriter> copiers_;   ///< For each vector or cell that is being computed.
};

}  // namespace

Program tile(const Program& program, Workspace& workspace) {
  const auto rewrite = [&](Builder& builder, const Statement& rows) {
    const std::optional<Tiling> tiling = find_tiling(rows);
    if (!tiling) {
      return emit_planned(builder, rows, rows.as<Soac>()->schedule, {});
    }
    workspace.remarks.push_back({rows.location, "tiled as a contraction", "Tiled"});
    return Tiler(builder, *tiling, workspace.target->processor).emit();
  };
  return rewrite_soacs(program, workspace.context, Strategy::Tiles, rewrite);
}

}  // namespace raido::schedule::cpu
