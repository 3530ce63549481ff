#pragma once

#include "codegen/gpu/emitter.h"

namespace raido::codegen::gpu {

/// Perfectly nested SOACs that run as one. The outer levels are maps, and number the *segments*
/// that the last level runs over.
struct Nest {
  /// Allocates the results.
  Nest(Emitter& emitter, const Statement& soac);

  Emitter& emitter;
  std::vector<const Statement*> levels;
  Codes widths;
  Values targets;  ///< The places of the outermost level's results.
  /// The last level's scans, or else its reductions: their operators run side by side.
  std::vector<const Statement*> prefixes;
  std::vector<const ir::Combiner*> combiners;
  ir::Operands neutral;

  const ir::Soac& level(std::size_t depth) const { return *levels[depth]->as<ir::Soac>(); }
  const ir::Soac& last() const { return level(levels.size() - 1); }
  Span location() const { return levels[0]->location; }
  Codes outer_widths() const { return {widths.begin(), widths.end() - 1}; }
  /// Whether the operand is bound outside the nest, or outside its last level.
  bool is_outside(Operand operand) const { return operand->id < level(0).index->id; }
  bool is_outside_last(Operand operand) const { return operand->id < last().index->id; }

  /// Runs the outer levels for one segment, and gives the places of the last level's results. Stops
  /// early if there are fewer indices.
  Values enter(const Codes& indices) const;
  /// Runs the whole nest for one element, of a nest that folds nothing.
  void run(const Codes& indices) const;
  /// Lets `reach` enter the outer levels with these widths, when they hold checks that no iteration
  /// of the first `depth` levels will run, since a level below the checks is empty.
  void for_stranded_checks(std::size_t depth, const std::function<void(const Codes&)>& reach) const;
  /// Records that an optimisation applied, for `raido dev --counts`.
  void count(const char* optimisation) const;
};

/// The SOAC and those that end its body, at any depth, with the same schedule.
std::vector<const Statement*> levels_of(const Statement& top);

/// Writes the kernels for a nest that the host starts, and binds its results.
void emit_nest(Emitter& emitter, const Statement& soac);

/// In maps.cpp: a thread for each element.
void emit_map(Nest& nest);
/// In folds.cpp: a block for each chunk of each segment.
void emit_folds(Nest& nest);
/// In blocks.cpp: a block for each element.
void emit_blocks(Nest& nest);
/// In blocks.cpp: a nest that the threads of one block share. Binds its results.
void emit_in_block(Emitter& emitter, const Statement& soac);

}  // namespace raido::codegen::gpu
