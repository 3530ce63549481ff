// The `stage-rows` pass, which passes.h describes.

#include "schedule/cpu/lanes.h"
#include "schedule/cpu/passes.h"

namespace raido::schedule::cpu {

using namespace ir;

namespace {

/// The body may check its indices only later, so a row that does not exist is left blank.
Operand emit_staged_row(Builder& builder, const StagedRows& rows, Operand index) {
  const Operands indices = joined(rows.leading, Operands{index});
  Operand exists = builder.context.boolean(true);
  for (int dimension = 0; dimension < std::ssize(indices); ++dimension) {
    exists =
        builder.both(exists, builder.in_range(indices[dimension], rows.array->size(dimension)));
  }
  const Type row = rows.array->type.row(static_cast<int>(indices.size()));
  const Operand staged = builder.branch(
      exists, [&] { return Operands{builder.copy(builder.index(rows.array, indices))}; },
      [&] { return Operands{builder.blank(row)}; })[0];
  Context::suggest_name(staged, Name("staged"));
  return staged;
}

Body read_staged_rows(Context& context, const Body& body, const Lanes& lanes,
                      const Operands& rows) {
  Body changed = body;
  for (const Statement*& statement : changed.statements) {
    const auto* read = statement->as<Index>();
    const int stage =
        read != nullptr && !statement->result()->is_array() ? lanes.stage_of(*read) : -1;
    if (stage >= 0) {
      const OperandSpan rest =
          OperandSpan(read->indices).subspan(lanes.staged[stage].leading.size() + 1);
      statement =
          context.statement(Index{rows[stage], to_vector(rest)}, statement->results, *statement);
    } else if (!statement->attributes.has(Attributes::InTurn)) {
      statement = with_bodies(context, *statement, [&](const Body& inner) {
        return read_staged_rows(context, inner, lanes, rows);
      });
    }
  }
  return changed;
}

}  // namespace

Program stage_rows(const Program& program, Workspace& workspace) {
  const Flow flow(program);
  const auto stage = [&](Builder& builder, const Statement& statement) {
    const Lanes lanes = analyse_lanes(statement, flow, workspace.target->processor);
    if (lanes.staged.empty()) {
      return builder.add(&statement);
    }
    workspace.remarks.push_back(
        {statement.location, "rows are transposed into the lanes", "Staged"});
    Soac soac = *statement.as<Soac>();
    soac.body = builder.body([&] {
      Operands rows;
      for (const StagedRows& each : lanes.staged) {
        rows.push_back(emit_staged_row(builder, each, soac.index));
      }
      return builder.splice(read_staged_rows(builder.context, soac.body, lanes, rows));
    });
    return builder.bind(std::move(soac), statement.results);
  };
  return rewrite_soacs(program, workspace.context, Strategy::Lanes, stage);
}

}  // namespace raido::schedule::cpu
