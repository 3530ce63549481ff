#include "codegen/gpu/layout.h"

#include <algorithm>

namespace raido::codegen::gpu {
namespace {

constexpr std::size_t most_tiles = 2;

/// The dimension whose elements are adjacent; the rank if there is none.
std::size_t adjacent_dimension(const Value& array) {
  const auto found = std::find(array.strides.rbegin(), array.strides.rend(), "1");
  return found == array.strides.rend() ? array.strides.size() : array.strides.rend() - found - 1;
}

/// A kernel over an index space, which loads along one dimension and goes on along another.
struct Transposition {
  Codes shape;
  std::size_t loaded_along = 0;
  std::size_t used_along = 0;
  std::vector<Scalar> elements;

  Code pays() const {
    return fmt::format("rd_suits_transposing({}, {})", shape[loaded_along], shape[used_along]);
  }

  void launch(Emitter& emitter, Span location, const std::function<Values(const Codes&)>& load,
              const std::function<void(const Codes&, const Values&)>& use) const {
    Codes grid = shape;
    for (const std::size_t side : {loaded_along, used_along}) {
      grid[side] = emitter.number("tiles", fmt::format("({} - 1) / RD_SQUARE + 1", shape[side]));
    }
    const Code count = emitter.number("count", element_count(grid));
    emitter.launch({"transpose", location, count}, [&] {
      Codes tiles;
      for (const Scalar element : elements) {
        // The padding keeps a column of the tile out of one bank.
        emitter.declare_shared(element, tiles.emplace_back(emitter.out.name("tile")),
                               "[RD_SQUARE][RD_SQUARE + 1]");
      }
      emitter.for_share("RD_BLOCK", count, "RD_BLOCKS", [&](const Code& block) {
        const Codes corner = emitter.unflatten(block, grid);
        sweep(emitter, corner, tiles, true, [&](const Codes& indices, const Values& slots) {
          emitter.assign(slots, load(indices));
        });
        sweep(emitter, corner, tiles, false, use);
      });
    });
  }

  void sweep(Emitter& emitter, const Codes& corner, const Codes& tiles, bool loads,
             const std::function<void(const Codes&, const Values&)>& contents) const {
    emitter.guarded([&] {
      emitter.for_items(
          "(RD_SQUARE * RD_SQUARE + RD_BLOCK_SIZE - 1) / RD_BLOCK_SIZE", true,
          [&](const Code& item) {
            const Code at = emitter.out.constant("int", "at", item + " * RD_BLOCK_SIZE + RD_LANE");
            const Code near = fmt::format("({} % RD_SQUARE)", at);
            const Code far = fmt::format("({} / RD_SQUARE)", at);
            const Code& column = loads ? near : far;
            const Code& row = loads ? far : near;
            Codes indices = corner;
            indices[loaded_along] = plus(times(corner[loaded_along], "RD_SQUARE"), column);
            indices[used_along] = plus(times(corner[used_along], "RD_SQUARE"), row);
            Values slots;
            for (const Scalar element : elements) {
              slots.push_back(
                  {element, fmt::format("{}[{}][{}]", tiles[slots.size()], row, column)});
            }
            emitter.out.branch(
                fmt::format("{} < RD_SQUARE && {} < {} && {} < {}", far, indices[loaded_along],
                            shape[loaded_along], indices[used_along], shape[used_along]),
                [&] { contents(indices, slots); });
          });
    });
    emitter.out.line("rd_barrier();");
  }
};

/// Finds the arrays that a nest's threads read whole, each along a row of its own.
class RowWalks {
 public:
  struct Walk {
    Operand array;
    std::size_t dimension;  ///< That the last level's index picks from.
    bool is_repeated;       ///< Some other loop reads the row again.
  };

  explicit RowWalks(const Nest& nest) : nest_(nest) {
    for (std::size_t depth = 0; depth < nest.levels.size(); ++depth) {
      widths_[nest.level(depth).index] = nest.level(depth).width;
    }
    search(nest.last().body, 0);
    std::erase_if(walks, [&](const Walk& walk) { return coalesced_.contains(walk.array); });
  }

  std::vector<Walk> walks;

 private:
  void search(const ir::Body& body, std::size_t loops) {
    for (const Statement* statement : body.statements) {
      const auto* soac = statement->as<ir::Soac>();
      const auto* loop = statement->as<ir::Loop>();
      if (soac != nullptr || loop != nullptr) {
        widths_[soac != nullptr ? soac->index : loop->index] =
            soac != nullptr ? soac->width : loop->bound;
        ir::for_each_body(*statement, [&](const ir::Body& inner) { search(inner, loops + 1); });
      } else if (const auto* read = statement->as<ir::Index>();
                 read != nullptr && nest_.is_outside(read->array) &&
                 statement->result()->type == ir::Type{read->array->element()}) {
        note(*read, loops);
      }
    }
  }

  void note(const ir::Index& read, std::size_t loops) {
    const int dimension = ir::position_of(nest_.last().index, read.indices);
    const std::size_t adjacent = adjacent_dimension(nest_.emitter.value(read.array));
    if (dimension < 0 || adjacent == read.indices.size() || read.array->element() == Scalar::Unit) {
      return;
    }
    if (std::cmp_equal(dimension, adjacent)) {
      coalesced_.insert(read.array);
      return;
    }
    std::size_t own_loops = 0;
    for (std::size_t at = 0; at < read.indices.size(); ++at) {
      const auto width = widths_.find(read.indices[at]);
      if (width == widths_.end() ||
          !nest_.emitter.flow.are_alike(width->second, read.array->type.shape[at])) {
        return;
      }
      own_loops += read.indices[at]->id > nest_.last().index->id ? 1 : 0;
    }
    if (read.indices[adjacent]->id > nest_.last().index->id &&
        std::ranges::count(walks, read.array, &Walk::array) == 0) {
      walks.push_back({read.array, static_cast<std::size_t>(dimension), loops > own_loops});
    }
  }

  const Nest& nest_;
  ir::OperandMap<Operand> widths_;  ///< By index.
  ir::OperandSet coalesced_;
};

/// Room for an array with one of its dimensions moved innermost. It has no rows unless it pays.
struct Columns {
  Value original;  ///< With as many rows as `moved`.
  Value moved;
  Value chosen;  ///< One or the other, with all the rows.

  Columns(Emitter& emitter, const Value& array, std::size_t dimension, bool is_repeated)
      : original(array), chosen(array) {
    const Code row =
        element_count({array.shape.begin() + static_cast<int>(dimension) + 1, array.shape.end()});
    const Code pays = emitter.out.constant(
        "rd_bool", "pays",
        fmt::format("rd_suits_columns(worker, {}, {}, {}, {})", array.shape[dimension], row,
                    size_in_bytes(array.element), is_repeated));
    original.shape[dimension] = emitter.number("rows", either(pays, array.shape[dimension], "0"));
    const auto at = static_cast<std::ptrdiff_t>(dimension);
    Codes shape = original.shape;
    std::rotate(shape.begin() + at, shape.begin() + at + 1, shape.end());
    moved = emitter.allocate(array.element, shape);
    std::rotate(moved.strides.begin() + at, moved.strides.end() - 1, moved.strides.end());
    moved.shape = original.shape;

    chosen.memory =
        emitter.out.constant("rd_memory", "block", either(pays, moved.memory, array.memory));
    chosen.text = emitter.number("offset", either(pays, "0", array.text));
    for (std::size_t each = 0; each < shape.size(); ++each) {
      chosen.strides[each] =
          emitter.number("stride", either(pays, moved.strides[each], array.strides[each]));
    }
  }
};

bool has_long_rows(const Value& target, std::size_t levels) {
  constexpr std::int64_t short_row = 16;
  return !target.is_contended && target.element != Scalar::Unit && target.shape.size() > levels &&
         number_in(
             element_count({target.shape.begin() + static_cast<int>(levels), target.shape.end()}))
                 .value_or(INT64_MAX) > short_row;
}

}  // namespace

void copy_strided(Emitter& emitter, const Value& to, const Value& from) {
  const Transposition tiles{
      from.shape, adjacent_dimension(from), adjacent_dimension(to), {to.element}};
  const bool crosses = tiles.loaded_along != tiles.used_along &&
                       std::max(tiles.loaded_along, tiles.used_along) < from.shape.size();
  const auto load = [&](const Codes& indices) { return Values{emitter.read(from.row(indices))}; };
  const auto store = [&](const Codes& indices, const Values& loaded) {
    emitter.write(to.row(indices), loaded[0]);
  };
  emitter.out.branch(
      crosses ? tiles.pays() : "0", [&] { tiles.launch(emitter, {}, load, store); },
      [&] {
        const Code count = emitter.number("count", element_count(from.shape));
        emitter.launch({"copy", {}, fmt::format("rd_blocks_for(worker, {}, 1)", count)}, [&] {
          emitter.for_each_in_grid(count, [&](const Code& flat) {
            const Codes indices = emitter.unflatten(flat, from.shape);
            store(indices, load(indices));
          });
        });
      });
}

TransposedReads::TransposedReads(const Nest& nest) : nest_(nest) {
  const auto is_fixed = [&](Operand operand) {
    return nest.is_outside_last(operand) || operand == nest.last().index;
  };
  for (const Statement* statement : nest.last().body.statements) {
    const auto* read = statement->as<ir::Index>();
    if (read == nullptr || statement->result()->is_array() || reads_.size() == most_tiles ||
        read->array->element() == Scalar::Unit || !nest.is_outside(read->array) ||
        ir::position_of(nest.last().index, read->indices) < 0 ||
        !std::ranges::all_of(ir::free_variables(*statement), is_fixed)) {
      continue;
    }
    const std::size_t adjacent = adjacent_dimension(nest.emitter.value(read->array));
    for (std::size_t depth = 0; depth + 1 < nest.levels.size(); ++depth) {
      if (adjacent < read->indices.size() && read->indices[adjacent] == nest.level(depth).index &&
          (reads_.empty() || depth == across_)) {
        across_ = depth;
        reads_.push_back(statement);
      }
    }
  }
}

Code TransposedReads::pays() const {
  return reads_.empty() ? "0"
                        : Transposition{nest_.widths, across_, nest_.widths.size() - 1}.pays();
}

void TransposedReads::emit() const {
  Emitter& emitter = nest_.emitter;
  Transposition tiles{nest_.widths, across_, nest_.widths.size() - 1};
  for (const Statement* read : reads_) {
    tiles.elements.push_back(read->result()->element());
  }
  const auto load = [&](const Codes& indices) {
    nest_.enter(indices);
    emitter.bind(nest_.last().index, {Scalar::I64, indices.back()});
    Values loaded;
    for (const Statement* read : reads_) {
      emitter.emit(*read);
      loaded.push_back(emitter.value(read->result()));
    }
    return loaded;
  };
  tiles.launch(emitter, nest_.location(), load, [&](const Codes& indices, const Values& loaded) {
    const Temporarily known(emitter.known, Emitter::Known());
    for (std::size_t position = 0; position < reads_.size(); ++position) {
      emitter.known[reads_[position]] = {loaded[position]};
    }
    nest_.run(indices);
  });
  nest_.count("Transposed");
}

void with_coalesced_rows(Nest& nest, const std::function<void()>& launch) {
  Emitter& emitter = nest.emitter;
  std::vector<std::pair<Operand, Value>> inputs;
  for (const auto& [array, dimension, is_repeated] : RowWalks(nest).walks) {
    const Columns columns(emitter, emitter.value(array), dimension, is_repeated);
    emitter.copy(columns.moved, columns.original);
    inputs.emplace_back(array, emitter.value(array));
    emitter.bind(array, columns.chosen);
  }
  std::vector<Columns> results;
  for (Value& target : nest.targets) {
    if (has_long_rows(target, nest.levels.size())) {
      target = results.emplace_back(emitter, target, nest.levels.size() - 1, false).chosen;
    }
  }
  if (!inputs.empty() || !results.empty()) {
    nest.count("Coalesced");
  }
  launch();
  for (const Columns& columns : results) {
    emitter.copy(columns.original, columns.moved);
  }
  for (const auto& [array, value] : inputs) {
    emitter.bind(array, value);
  }
}

}  // namespace raido::codegen::gpu
