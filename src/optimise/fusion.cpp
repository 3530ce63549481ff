// Fusion: joins array operations, so that intermediate arrays are never stored and inputs are read
// fewer times.
//
//     let ys = map f xs
//     in reduce (+) 0 ys     =>     soac i: reduce (+) (f xs[i])
//
// Each round merges SOACs, pulls maps into their readers, and cleans up. The program should be
// inlined and simplified first: fusion does not see through calls, and it merges SOACs only if
// their widths are the same operand.

#include "optimise/fusion.h"

#include <algorithm>

#include "optimise/simplifier.h"

namespace raido::optimise {

bool spoils_tiling(const ir::Soac& producer, const ir::Soac& consumer) {
  const auto reduces = [](const Statement& each) {
    return each.is<ir::Soac>() && !ir::is_map(*each.as<ir::Soac>());
  };
  const auto maps_reductions = [&](const Statement* each) {
    const auto* inner = each->as<ir::Soac>();
    return inner != nullptr && ir::is_map(*inner) && ir::contains(inner->body, reduces);
  };
  return ir::is_map(producer) && producer.body.statements.size() == 1 &&
         maps_reductions(producer.body.statements[0]) &&
         std::ranges::count(consumer.outputs, ir::OutputKind::Accumulate, &ir::Output::kind) != 0;
}

ir::Program fuse(const ir::Program& program, Workspace& workspace) {
  // Each round exposes the next level of a nest. Vertical fusion goes first, since a horizontal
  // merge can tie a map down that would otherwise have vanished into its consumer.
  constexpr int most_rounds = 6;
  ir::Program current = program;
  for (const Direction direction : {Direction::Vertical, Direction::Horizontal}) {
    for (int round = 0; round < most_rounds; ++round) {
      const int before = workspace.total_fired;
      current = merge_soacs(current, workspace, direction);
      if (workspace.total_fired != before) {
        current = remove_dead_code(apply_rules(current, workspace, RuleBook::Full), workspace);
      }
      if (const ir::OperandSet pulled = find_pulled_arrays(current); !pulled.empty()) {
        // Maps that are pulled to one place may have work in common.
        current = apply_rules(current, workspace, RuleBook::Full, pulled);
        current = remove_dead_code(merge_common_subexpressions(current, workspace), workspace);
      }
      if (workspace.total_fired == before) {
        break;
      }
      current = remove_copies(current, workspace);
    }
  }
  return current;
}

}  // namespace raido::optimise
