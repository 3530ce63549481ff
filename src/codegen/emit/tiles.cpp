// Contractions, as tiles of rows by vectors of columns. Tiles are numbered down each panel of
// columns in turn, so a thread packs a panel once for many tiles. Tiles at the edges repeat their
// last row or vector, and store only what exists.

#include <algorithm>

#include "codegen/c/vector_code.h"
#include "codegen/emit/emitter.h"

namespace raido::codegen {

using namespace ir;

struct Emitter::Tiling {
  const Sweep& sweep;
  const Contraction& nest;
  Code height;  ///< The rows of a tile.
  Code width;   ///< Its vectors.
  Code rows;
  Code columns;
  Code depth;  ///< The length of the reduction.
  Code tiles_in_panel;
  Values panels;  ///< For each packed value, [depth][width] vectors.

  const Soac& reduction() const { return *nest.reduction->as<Soac>(); }
};

Code Emitter::fills_tiles(const Statement& rows) {
  const Contraction& nest = *planner_.plan(rows).contraction;
  Codes tests;
  for (const auto& [soac, least] : {std::pair{&rows, 4}, {nest.columns, 6}, {nest.reduction, 2}}) {
    const Code size = text(soac->as<Soac>()->width);
    if (number_in(size).value_or(least) < least) {
      return "0";
    }
    if (!number_in(size)) {
      tests.push_back(fmt::format("{} >= {}", size, least));
    }
  }
  return tests.empty() ? "1" : fmt::format("{}", fmt::join(tests, " && "));
}

void Emitter::in_column_gang(const Tiling& tiling, const Code& first_column, const Code& vector,
                             const std::function<void(const Value&)>& contents) {
  const Code first =
      out_.constant("rd_i64", "column",
                    fmt::format("rd_min_i64({} + {} * RD_LANES, ({} - 1) & -RD_LANES)",
                                first_column, vector, tiling.columns));
  const Code count = out_.constant(
      "rd_i64", "count", fmt::format("rd_min_i64(RD_LANES, {} - {})", tiling.columns, first));
  in_gang(*tiling.nest.columns, first, count, false, [&](const Value& column) {
    bind(gang_->soac->index, column);
    contents(column);
  });
}

/// Where the packed values for this step of the reduction and this vector of columns are.
Values Emitter::packed_places(const Tiling& tiling, const Code& step, const Code& vector) const {
  Values places;
  for (const Value& panel : tiling.panels) {
    const Value interleaved = dense_view(panel.element, panel.text, {tiling.depth, tiling.width});
    places.push_back(row(interleaved, Values{{Scalar::I64, step}, {Scalar::I64, vector}}));
  }
  return places;
}

void Emitter::pack_panel(const Tiling& tiling, const Code& first_column) {
  out_.count("0", tiling.depth, [&](const Code& step) {
    bind(tiling.reduction().index, {Scalar::I64, step});
    out_.count("0", tiling.width, [&](const Code& vector) {
      in_column_gang(tiling, first_column, vector, [&](const Value& /*column*/) {
        const Values packed = evaluate(tiling.nest.packing);
        const Values places = packed_places(tiling, step, vector);
        for (std::size_t position = 0; position < packed.size(); ++position) {
          write(places[position], packed[position]);
        }
      });
    });
  });
}

void Emitter::emit_tile(const Tiling& tiling, const Code& first_row, const Code& first_column) {
  const std::vector<BoundOutput> outputs = outputs_of(*tiling.nest.reduction);
  const auto declare_tile = [&](std::string_view hint) {
    std::vector<Values> tile;
    for (const BoundOutput& output : outputs) {
      tile.emplace_back();
      for (const Operand result : output.results) {
        tile.back().push_back({result->element(), out_.name(hint), Form::Varying});
        out_.line("{} {}[{}];", vector_type(result->element()), tile.back().back().text,
                  times(tiling.height, tiling.width));
      }
    }
    return tile;
  };
  using Cell = std::function<void(const Code& row, const Code& vector, const Code& cell)>;
  const auto each_cell = [&](const Code& height, bool unrolled, const Cell& contents) {
    out_.count(
        "0", height,
        [&](const Code& row) {
          out_.count(
              "0", tiling.width,
              [&](const Code& vector) {
                contents(row, vector, plus(times(row, tiling.width), vector));
              },
              unrolled);
        },
        unrolled);
  };
  const auto set_tile = [&](const std::vector<Values>& tile, const auto& source) {
    each_cell(tiling.height, true, [&](const Code&, const Code&, const Code& cell) {
      for (std::size_t output = 0; output < tile.size(); ++output) {
        for (std::size_t each = 0; each < tile[output].size(); ++each) {
          assign(partial_set(tile[output], cell)[each], source(output, cell)[each]);
        }
      }
    });
  };
  const auto bind_row = [&](const Code& row) {
    bind(tiling.sweep.soac().index, named({Scalar::I64, fmt::format("rd_min_i64({} + {}, {} - 1)",
                                                                    first_row, row, tiling.rows)},
                                          "row"));
  };

  // Only constants index `sums`, so that it can live in registers.
  const std::vector<Values> sums = declare_tile("sums");
  const std::vector<Values> totals = declare_tile("totals");
  set_tile(sums, [&](std::size_t output, const Code&) {
    return values(outputs[output]->combiner.neutral);
  });
  out_.count("0", tiling.depth, [&](const Code& step) {
    bind(tiling.reduction().index, {Scalar::I64, step});
    each_cell(tiling.height, true, [&](const Code& row, const Code& vector, const Code& cell) {
      bind_row(row);
      in_column_gang(tiling, first_column, vector, [&](const Value& /*column*/) {
        const Values places = packed_places(tiling, step, vector);
        for (std::size_t position = 0; position < places.size(); ++position) {
          bind(tiling.nest.packing.results[position], named(read(places[position]), "packed"));
        }
        evaluate(tiling.nest.kernel);
        for (std::size_t output = 0; output < outputs.size(); ++output) {
          fold_into(outputs[output]->combiner.lambda, partial_set(sums[output], cell),
                    values(outputs[output].values));
        }
      });
    });
  });
  set_tile(totals,
           [&](std::size_t output, const Code& cell) { return partial_set(sums[output], cell); });
  each_cell(fmt::format("rd_min_i64({}, {} - {})", tiling.height, tiling.rows, first_row), false,
            [&](const Code& row, const Code& vector, const Code& cell) {
              bind_row(row);
              for (std::size_t output = 0; output < outputs.size(); ++output) {
                bind(outputs[output].results, partial_set(totals[output], cell));
              }
              in_column_gang(tiling, first_column, vector, [&](const Value& column) {
                const Values elements = evaluate(tiling.nest.finish);
                for (std::size_t position = 0; position < elements.size(); ++position) {
                  write(Emitter::row(tiling.sweep.sinks[position].targets[0],
                                     Values{value(tiling.sweep.soac().index), column}),
                        elements[position]);
                }
              });
            });
}

void Emitter::emit_tiles(Tiling& tiling, const Code& begin, const Code& end) {
  const Temporarily deeper(soac_depth_, soac_depth_ + 1);
  for (const Operand packed : tiling.nest.packing.results) {
    tiling.panels.push_back(
        allocate(packed->element(), {tiling.depth, tiling.width, "RD_LANES"}, "panel", false));
  }
  out_.count(begin, end, [&](const Code& tile) {
    const Code first_column = out_.constant(
        "rd_i64", "first_column",
        fmt::format("{} / {} * {} * RD_LANES", tile, tiling.tiles_in_panel, tiling.width));
    const Code first_row =
        out_.constant("rd_i64", "first_row",
                      fmt::format("{} % {} * {}", tile, tiling.tiles_in_panel, tiling.height));
    out_.branch(fmt::format("{} == {} || {} == 0", tile, begin, first_row),
                [&] { pack_panel(tiling, first_column); });
    emit_tile(tiling, first_row, first_column);
  });
}

void Emitter::emit_tiled(const Sweep& sweep) {
  const Statement& statement = *sweep.statement;
  const Contraction& nest = *planner_.plan(statement).contraction;
  remark(statement, "Tiled", "tiled as a contraction");
  // Twelve registers of accumulators leave room for the operands on a machine that has sixteen.
  int registers = 0;
  for (const Operand result : nest.reduction->results) {
    registers += size_in_bytes(result->element()) == 8 ? 2 : 1;
  }
  const int width = registers == 1 ? 2 : 1;
  const int height = std::max(2, 12 / (width * registers));
  Tiling tiling{sweep,
                nest,
                std::to_string(height),
                std::to_string(width),
                sweep.end,
                text(nest.columns->as<Soac>()->width),
                text(nest.reduction->as<Soac>()->width)};
  tiling.tiles_in_panel = out_.constant("rd_i64", "tiles_in_panel",
                                        fmt::format("({} - 1) / {} + 1", tiling.rows, height));
  const Code tiles = out_.constant("rd_i64", "tiles",
                                   fmt::format("{} * (({} - 1) / ({} * RD_LANES) + 1)",
                                               tiling.tiles_in_panel, tiling.columns, width));
  if (sweep.soac().schedule != Schedule::Parallel) {
    in_scope([&] { emit_tiles(tiling, "0", tiles); });
    return;
  }
  remark(statement, "Threaded", "shared among threads");
  const Code split = out_.constant(
      "rd_split", "split",
      fmt::format("{2}(worker, {0}, 8, 12.0f * (float){0} * (float){1}, 0, RD_BALANCED)", tiles,
                  tiling.depth, helper("plan")));
  run_task(split, [&] { emit_tiles(tiling, "begin", "end"); });
}

}  // namespace raido::codegen
