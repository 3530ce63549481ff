#pragma once

#include <string_view>
#include <vector>

#include "optimise/passes.h"

namespace raido::loops {
struct Program;
enum class Stage : std::uint8_t;
}  // namespace raido::loops

namespace raido::driver {

/// A pass over core IR.
struct Pass {
  std::string_view name;
  ir::Program (*run)(const ir::Program&, optimise::Workspace&);
  ir::Stage takes;
  ir::Stage gives = takes;
};

/// The passes that follow the front end, in order. The target is null for the interpreter.
std::vector<Pass> passes_for(const target::Target* target);

/// What `--trap-nan` runs ahead of those.
Pass nan_trapping_pass();

/// The name of the step between the two IRs.
constexpr std::string_view lowering_to_loops = "lower-to-loops";

/// A pass over the loop IR.
struct LoopPass {
  std::string_view name;
  void (*run)(loops::Program&);
  loops::Stage takes;
  loops::Stage gives = takes;
};

/// The passes that follow lowering to loops, in order. They are the same for every target.
std::vector<LoopPass> loop_passes();

}  // namespace raido::driver
