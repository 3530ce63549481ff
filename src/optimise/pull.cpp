// Pulling, the second mechanism of fusion: computes each element of a map at the one place that
// reads it. Unlike merging, it does not need equal widths or reads in order.
//
//     let ys = map f xs
//     in map (\i -> ys[n - 1 - i]) (iota n)   =>   map (\i -> f xs[n - 1 - i]) (iota n)
//
// This file only chooses the maps; the rule `index_pulled` does the rewriting. The program should
// be simplified, so that reads through slices and transposes have become reads of the map itself.

#include <algorithm>

#include "optimise/fusion.h"

namespace raido::optimise {
namespace {

/// A read of one element, and the loops and SOACs around it, outermost first.
struct Site {
  const ir::Index* read = nullptr;
  const ir::Body* body = nullptr;
  std::vector<const Statement*> loops;
};

struct Usage {
  int uses = 0;
  Site site;  ///< The last read of one of its elements.
  /// For each read of an element, how many loops and SOACs are around it.
  std::vector<std::size_t> depths;
  Operand reshaped = nullptr;  ///< The result of the last `Reshape` of the array.
};

/// Records how each array is used, and where each map stands.
class UsageFinder : public ir::Visitor {
 public:
  ir::OperandMap<Usage> usages;
  /// Each map, with the loops around it.
  std::vector<std::pair<const Statement*, std::vector<const Statement*>>> maps;

  void use(Operand operand) override {
    if (operand->is_array()) {
      ++usages[operand].uses;
    }
  }

  void body(const ir::Body& body) override {
    for (const Statement* statement : body.statements) {
      const auto* soac = statement->as<ir::Soac>();
      if (soac != nullptr && ir::is_map(*soac)) {
        maps.emplace_back(statement, loops_);
      } else if (const auto* read = statement->as<ir::Index>();
                 read != nullptr && !statement->result()->is_array()) {
        usages[read->array].site = {read, &body, loops_};
        usages[read->array].depths.push_back(loops_.size());
      } else if (const auto* reshape = statement->as<ir::Reshape>()) {
        usages[reshape->array].reshaped = statement->result();
      }
      const bool repeats =
          soac != nullptr || statement->is<ir::Loop>() || statement->is<ir::Differentiate>();
      if (repeats) {
        loops_.push_back(statement);
      }
      ir::visit_children(*statement, *this);
      if (repeats) {
        loops_.pop_back();
      }
    }
    for (const Operand result : body.results) {
      use(result);
    }
  }

 private:
  std::vector<const Statement*> loops_;
};

/// Adds the loop indices that an index is made of, and says if it is arithmetic alone.
bool find_indices(Operand index, const Operands& candidates, Operand oldest, Operands& found,
                  int depth) {
  if (ir::position_of(index, candidates) >= 0) {
    found.push_back(index);
    return true;
  }
  if (index->id < oldest->id) {
    return true;
  }
  const auto* primitive = ir::defined_by<ir::Primitive>(index);
  if (primitive == nullptr || depth == 0) {
    return false;
  }
  using enum ir::Op;
  const ir::Op op = primitive->op;
  return (op == Add || op == Sub || op == Mul || op == Mod || op == Rem || op == Convert) &&
         std::ranges::all_of(primitive->operands, [&](Operand operand) {
           return find_indices(operand, candidates, oldest, found, depth - 1);
         });
}

/// Guesses whether different iterations of the loops read different elements. Each loop's index
/// must either have a dimension to itself, as in `a[j, i + 1]`, or be part of a flat index, as in
/// `a[i * m + j]`. A wrong guess repeats work, but does not change the result.
bool reads_each_once(const ir::Index& read, const Operands& loop_indices) {
  ir::OperandSet matched;
  for (const Operand index : loop_indices.empty() ? Operands() : read.indices) {
    Operands found;
    const auto* sum = ir::defined_by(ir::Op::Add, index);
    const bool has_places =
        sum != nullptr && ir::defined_by(ir::Op::Mul, sum->operands[0]) != nullptr;
    if (find_indices(index, loop_indices, loop_indices[0], found, 6) &&
        (found.size() == 1 || has_places)) {
      matched.insert(found.begin(), found.end());
    }
  }
  return matched.size() == loop_indices.size();
}

bool is_cheap(const ir::Body& body, int most_statements) {
  return ir::size_of(body) <= most_statements && !is_expensive(body);
}

bool has_array_rows(const ir::Soac& map) {
  return std::ranges::any_of(map.body.results, &ir::Value::is_array);
}

/// Whether each element can be computed alone: the rows of a nest come from a map, and what the
/// nest computes outside that map is cheap enough to repeat for each element.
bool has_separate_elements(const ir::Soac& map) {
  if (!has_array_rows(map)) {
    return true;
  }
  const Statement* inner = map.body.results[0]->definition;
  const auto* rows = inner != nullptr ? inner->as<ir::Soac>() : nullptr;
  ir::Body rest = map.body;
  return rows != nullptr && std::erase(rest.statements, inner) == 1 && ir::is_map(*rows) &&
         is_cheap(rest, 12) &&
         std::ranges::all_of(map.body.results,
                             [&](Operand row) { return row->definition == inner; }) &&
         has_separate_elements(*rows);
}

/// The map's only reader, or null. Each result must be used once, possibly through a reshape, and
/// all must be read in one body at the same indices.
const Site* only_site(const Statement& map, ir::OperandMap<Usage>& usages) {
  const Site* first = nullptr;
  for (const Operand result : map.results) {
    const Usage* usage = &usages[result];
    if (usage->uses == 1 && usage->reshaped != nullptr) {
      usage = &usages[usage->reshaped];
    }
    const Site& site = usage->site;
    if (usage->uses != 1 || site.read == nullptr ||
        (first != nullptr &&
         (site.body != first->body || site.read->indices != first->read->indices))) {
      return nullptr;
    }
    first = &site;
  }
  return first;
}

/// Whether only a few of the map's many elements are used, by reads that stand in no further loop.
bool is_barely_read(const Statement& map, std::size_t depth, ir::OperandMap<Usage>& usages) {
  constexpr int most_reads = 8;
  const ir::Soac& soac = *map.as<ir::Soac>();
  const auto has_few_reads = [&](Operand result) {
    const Usage& usage = usages[result];
    return usage.uses <= most_reads && std::ranges::count(usage.depths, depth) == usage.uses;
  };
  return (!soac.width->is_constant() || soac.width->constant.number() > 2 * most_reads) &&
         !has_array_rows(soac) && !ir::contains(soac.body, iterates) &&
         std::ranges::all_of(map.results, has_few_reads);
}

/// Why the map should not be computed at `site`, in words for `--explain`; empty if it should.
/// `around` has the loops and SOACs that enclose the map itself.
std::string_view obstacle_to_pulling(const Statement& map,
                                     const std::vector<const Statement*>& around, const Site& site,
                                     const FunctionNames& tracing) {
  const ir::Soac& soac = *map.as<ir::Soac>();
  const bool is_nested = std::ranges::any_of(around, std::mem_fn(&Statement::is<ir::Soac>));
  Operands indices;
  for (std::size_t level = around.size(); level < site.loops.size(); ++level) {
    const auto* consumer = site.loops[level]->as<ir::Soac>();
    const auto* loop = site.loops[level]->as<ir::Loop>();
    // Outside any SOAC, a loop would run in turn what the map could have run in parallel.
    if (consumer == nullptr &&
        (loop == nullptr || loop->index == nullptr || (!is_nested && indices.empty()))) {
      return "it is read in a sequential loop";
    }
    if (consumer != nullptr && spoils_tiling(soac, *consumer)) {
      return "it is better tiled on its own";
    }
    indices.push_back(consumer != nullptr ? consumer->index : loop->index);
  }
  return is_pinned(map, tracing)                 ? "it is opaque, or prints"
         : !has_separate_elements(soac)          ? "the elements of its rows share work"
         : !reads_each_once(*site.read, indices) ? "its elements may be read more than once"
                                                 : "";
}

/// Calls `function` on each map whose elements are read, with the reason not to pull it, if any.
void for_each_read_map(const ir::Program& program,
                       const std::function<void(const Statement&, std::string_view)>& function) {
  const FunctionNames tracing = tracing_functions(program);
  const auto search = [&](const ir::Body& body) {
    UsageFinder finder;
    finder.body(body);
    for (const auto& [map, around] : finder.maps) {
      if (const Site* site = only_site(*map, finder.usages)) {
        function(*map, obstacle_to_pulling(*map, around, *site, tracing));
      } else if (is_barely_read(*map, around.size(), finder.usages) && !is_pinned(*map, tracing)) {
        function(*map, "");
      } else if (finder.usages[map->result()].site.read != nullptr) {
        function(*map, "it is used in several places");
      }
    }
  };
  search(program.constants);
  for (const ir::Function& each : program.functions) {
    search(each.body);
  }
}

}  // namespace

ir::OperandSet find_pulled_arrays(const ir::Program& program) {
  ir::OperandSet pulled;
  for_each_read_map(program, [&](const Statement& map, std::string_view obstacle) {
    if (obstacle.empty()) {
      pulled.insert(map.results.begin(), map.results.end());
    }
  });
  return pulled;
}

std::vector<Remark> explain_unfused(const ir::Program& program) {
  std::vector<Remark> remarks;
  for_each_read_map(program, [&](const Statement& map, std::string_view obstacle) {
    if (!obstacle.empty()) {
      remarks.push_back(
          {map.location, "its result is stored, not fused: " + std::string(obstacle)});
    }
  });
  return remarks;
}

}  // namespace raido::optimise
