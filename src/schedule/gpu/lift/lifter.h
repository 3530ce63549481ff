#pragma once

// The parts of lifting, each of which has a file of its own.

#include "schedule/gpu/lift/accumulators.h"
#include "schedule/gpu/lift/rows.h"
#include "schedule/gpu/lift/survey.h"

namespace raido::schedule::gpu::lift {

/// What the lifting of one SOAC shares.
struct Lifting {
  const Survey& survey;
  Accumulators accumulators;
  /// Emits a SOAC that lifting has made, and gives its results. That may be lifted in turn.
  std::function<Operands(const Statement& soac)> emit;
  /// What stands for a global that the survey's functions use.
  std::function<Operand(Operand global)> renamed;
};

// Each of these emits the kernels for some code, and binds its variables in the rows.

/// statements.cpp
void lift_body(Lifting& lifting, Rows& rows, const ir::Body& body);
/// runs.cpp: one kernel, in which each row's thread runs all of these statements. Only the `kept`
/// results are bound, and their sizes must be bound already or be constants.
void lift_run(Lifting& lifting, Rows& rows, const Statements& run, const Operands& kept);
/// arrays.cpp: a statement that makes large arrays, each element of which a thread can find alone.
bool is_made_by_elements(const Statement& statement);
void lift_array(Rows& rows, const Statement& statement);
/// control.cpp
void lift_branch(Lifting& lifting, Rows& rows, const Statement& statement);
void lift_loop(Lifting& lifting, Rows& rows, const Statement& statement);
/// soacs.cpp: a SOAC whose folds are of scalars.
void lift_soac(Lifting& lifting, Rows& rows, const Statement& statement);

}  // namespace raido::schedule::gpu::lift
