#include "codegen/gpu/tiles.h"

#include <algorithm>

namespace raido::codegen::gpu {
namespace {

constexpr int row_bit = 1;
constexpr int column_bit = 2;
constexpr int step_bit = 4;
constexpr std::size_t most_shared_values = 3;
constexpr std::string_view tile_sizes[] = {"RD_TILE_ROWS", "RD_TILE_COLUMNS"};

/// Threads at a tile's edge compute on values that mean nothing, which must be harmless.
bool cannot_fail(const Statement* statement) {
  const auto* primitive = statement->as<ir::Primitive>();
  return statement->is<ir::Alias>()
             ? !statement->result()->is_array()
             : primitive != nullptr &&
                   !(ir::is_division(primitive->op) && is_integer(statement->result()->element()));
}

}  // namespace

Tiling::Tiling(Emitter& emitter, const std::vector<const Statement*>& levels, Codes widths,
               Enter enter)
    : emitter_(emitter),
      out_(emitter.out_),
      last_(*levels.back()),
      widths_(std::move(widths)),
      enter_(std::move(enter)) {
  const ir::Soac& columns = *last_.as<ir::Soac>();
  const auto found =
      std::ranges::find_if(columns.body.statements, std::mem_fn(&Statement::is<ir::Soac>));
  if (levels.size() < 2 || !ir::is_map(columns) || found == columns.body.statements.end()) {
    return;
  }
  reduction_ = *found;
  const ir::Soac& steps = *reduction_->as<ir::Soac>();
  if (steps.outputs.size() == 1 && steps.outputs[0].kind == ir::OutputKind::Reduce &&
      !ir::is_stream(steps) &&
      std::ranges::all_of(steps.outputs[0].combiner.lambda.body.statements, cannot_fail) &&
      std::ranges::all_of(steps.outputs[0].combiner.neutral, &ir::Value::is_constant) &&
      steps.width->id < levels[0]->as<ir::Soac>()->index->id) {
    plan(*levels[levels.size() - 2]->as<ir::Soac>());
  }
}

void Tiling::plan(const ir::Soac& rows) {
  const ir::Soac& columns = *last_.as<ir::Soac>();
  const ir::Soac& steps = *reduction_->as<ir::Soac>();
  ir::OperandMap<int> depends = {
      {rows.index, row_bit}, {columns.index, column_bit}, {steps.index, step_bit}};
  for (const ir::Body* body : {&rows.body, &steps.body}) {
    for (const Statement* statement : body->statements) {
      int bits = 0;
      for (const Operand used : ir::free_variables(*statement)) {
        bits |= depends[used];
      }
      for (const Operand result : statement->results) {
        depends[result] = bits;
      }
      if (body == &steps.body && (bits & row_bit) != 0 && (bits & column_bit) != 0) {
        core_.statements.push_back(statement);
      }
    }
  }
  core_.results = steps.body.results;
  const ir::Lambda& combine = steps.outputs[0].combiner.lambda;
  const auto is_beside_it = [&](Operand used) {
    return std::ranges::count(columns.body.statements, used->definition) != 0;
  };
  if (!std::ranges::all_of(core_.statements, cannot_fail) ||
      std::ranges::any_of(ir::free_variables(*reduction_), is_beside_it) ||
      !ir::free_variables(combine.body, combine.parameters).empty()) {
    return;
  }
  for (const Operand input : ir::free_variables(core_)) {
    if (depends[input] != 0 && input->element() != Scalar::Unit) {
      sides_[(depends[input] & column_bit) != 0 ? 1 : 0].values.push_back(input);
    }
  }
  if (sides_[0].values.size() + sides_[1].values.size() > most_shared_values) {
    sides_[0].values.clear();
  }
}

Code Tiling::pays() const {
  return fmt::format("rd_suits_tiles(worker, {}, {})", widths_.end()[-2], widths_.back());
}

Codes Tiling::indices(const Code& row, const Code& column) const {
  Codes all = batch_;
  all.insert(all.end(), {row, column});
  return all;
}

/// Neighbouring threads take neighbouring elements of the arrays that the side reads.
void Tiling::load(int side, const Code& first_step) {
  const ir::Soac& steps = *reduction_->as<ir::Soac>();
  const ir::Body work = ir::backward_slice(steps.body, sides_[side].values);
  const bool steps_are_near = ir::contains(work, [&](const Statement& each) {
    return each.is<ir::Index>() && each.as<ir::Index>()->indices.back() == steps.index;
  });
  const std::string_view size = tile_sizes[side];
  const Code at = out_.name("at");
  out_.block(fmt::format("for (int {0} = RD_LANE; {0} < {1} * RD_TILE_STEPS; {0} += RD_BLOCK_SIZE)",
                         at, size),
             [&] {
               const Code step = emitter_
                                     .named(Scalar::I32, "step",
                                            steps_are_near ? at + " % RD_TILE_STEPS"
                                                           : fmt::format("{} / {}", at, size))
                                     .text;
               const Code line = emitter_
                                     .named(Scalar::I32, "line",
                                            steps_are_near ? at + " / RD_TILE_STEPS"
                                                           : fmt::format("{} % {}", at, size))
                                     .text;
               const Code index = plus(sides_[side].first, line);
               out_.branch(fmt::format("{} < {} && {} < {}", index, widths_.end()[side - 2],
                                       plus(first_step, step), emitter_.text(steps.width)),
                           [&] {
                             enter_(indices(side == 0 ? index : sides_[0].first, index));
                             emitter_.bind(last_.as<ir::Soac>()->index, {Scalar::I64, index});
                             emitter_.bind(steps.index, {Scalar::I64, plus(first_step, step)});
                             out_.line("top = 0;");
                             emitter_.emit_body(work, [&](const Values& given) {
                               for (std::size_t position = 0; position < given.size(); ++position) {
                                 out_.line("{}[{}][{}] = {};", sides_[side].shared[position], step,
                                           line, given[position].text);
                               }
                             });
                           });
             });
}

/// Gives each of the thread's places in the tile, and the sums that it keeps for that place.
void Tiling::for_each_register(
    const std::function<void(const Code&, const Code&, const Values&)>& contents) {
  const auto unrolled = [&](const std::function<void(const Code&)>& each) {
    const Code index = out_.name("register");
    out_.line("#pragma unroll");
    out_.block(fmt::format("for (int {0} = 0; {0} < RD_TILE_REGISTERS; {0}++)", index),
               [&] { each(index); });
  };
  unrolled([&](const Code& down) {
    unrolled([&](const Code& across) {
      Values sums;
      for (const Operand result : reduction_->results) {
        sums.push_back(
            {result->element(), fmt::format("{}[{}][{}]", sums_[sums.size()], down, across)});
      }
      contents(fmt::format("RD_TILE_ROW({})", down), fmt::format("RD_TILE_COLUMN({})", across),
               sums);
    });
  });
}

void Tiling::multiply(const Code& step) {
  for_each_register([&](const Code& row, const Code& column, const Values& sums) {
    for (const Side& side : sides_) {
      for (std::size_t position = 0; position < side.values.size(); ++position) {
        const Operand value = side.values[position];
        emitter_.bind(value, {value->element(), fmt::format("{}[{}][{}]", side.shared[position],
                                                            step, &side == sides_ ? row : column)});
      }
    }
    emitter_.emit_body(core_, [&](const Values& terms) {
      emitter_.combine(reduction_->as<ir::Soac>()->outputs[0].combiner.lambda, sums, sums, terms);
    });
  });
}

void Tiling::store() {
  for_each_register([&](const Code& down, const Code& across, const Values& sums) {
    const Code row = plus(sides_[0].first, down);
    const Code column = plus(sides_[1].first, across);
    out_.branch(fmt::format("{} < {} && {} < {}", row, widths_.end()[-2], column, widths_.back()),
                [&] {
                  const Temporarily done(emitter_.finished_, reduction_);
                  emitter_.bind(reduction_->results, sums);
                  emitter_.emit_iteration(last_, column, enter_(indices(row, column)),
                                          [](const Values&) {});
                });
  });
}

void Tiling::emit() {
  const ir::Soac& steps = *reduction_->as<ir::Soac>();
  Codes grid = widths_;
  for (int side = 0; side < 2; ++side) {
    grid.end()[side - 2] =
        emitter_
            .named(Scalar::I64, "tiles",
                   fmt::format("rd_tiles_for(worker, {}, {})", widths_.end()[side - 2], side == 0))
            .text;
  }
  const Code count = emitter_.named(Scalar::I64, "count", element_count(grid)).text;
  emitter_.launch("tiles", last_.location, count, [&] {
    for (int side = 0; side < 2; ++side) {
      for (const Operand value : sides_[side].values) {
        // The padding keeps a column of the array out of one bank.
        emitter_.kernel_->declarations += fmt::format(
            "  RD_SHARED {} {}[RD_TILE_STEPS][{} + 1];\n", scalar_type(value->element()),
            sides_[side].shared.emplace_back(out_.name("tile")), tile_sizes[side]);
      }
    }
    for (const Operand result : reduction_->results) {
      out_.line("{} {}[RD_TILE_REGISTERS][RD_TILE_REGISTERS];", scalar_type(result->element()),
                sums_.emplace_back(out_.name("sums")));
    }
    const Code block = out_.name("block", "rd_i64");
    out_.block(
        fmt::format("for (rd_i64 {0} = RD_BLOCK; {0} < {1}; {0} += RD_BLOCKS)", block, count), [&] {
          batch_ = emitter_.unflatten(block, grid);
          for (int side = 2; side-- > 0; batch_.pop_back()) {
            sides_[side].first =
                emitter_.named(Scalar::I64, "first", times(batch_.back(), Code(tile_sizes[side])))
                    .text;
          }
          for_each_register([&](const Code&, const Code&, const Values& sums) {
            emitter_.assign(sums, emitter_.values(steps.outputs[0].combiner.neutral));
          });
          const Code first = out_.name("first", "rd_i64");
          out_.block(fmt::format("for (rd_i64 {0} = 0; {0} < {1}; {0} += RD_TILE_STEPS)", first,
                                 emitter_.text(steps.width)),
                     [&] {
                       emitter_.guarded([&] {
                         load(0, first);
                         load(1, first);
                       });
                       out_.line("rd_barrier();");
                       emitter_.guarded([&] {
                         enter_(indices(sides_[0].first, "0"));
                         const Code left =
                             emitter_
                                 .named(Scalar::I32, "steps",
                                        fmt::format("(rd_i32)rd_min_i64(RD_TILE_STEPS, {} - {})",
                                                    emitter_.text(steps.width), first))
                                 .text;
                         const Code step = out_.name("step");
                         out_.block(fmt::format("for (int {0} = 0; {0} < {1}; {0}++)", step, left),
                                    [&] { multiply(step); });
                       });
                       out_.line("rd_barrier();");
                     });
          emitter_.guarded([&] { store(); });
        });
  });
  emitter_.made_.counted["Tiled"].insert(&last_);
}

}  // namespace raido::codegen::gpu
