#include "derive/shapes.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"

namespace raido::derive {
namespace {

/// The variables whose values a statement needs. A certificate only puts it in order.
Operands values_used_by(const ir::Statement& statement) {
  Operands used = ir::free_variables(statement);
  std::erase_if(used, [](Operand each) { return each->type == ir::Type{}; });
  return used;
}

Operands without_units(const ir::EntryPoint& entry, ir::OperandSpan leaves) {
  Operands kept;
  for (const Operand leaf : leaves) {
    if (leaf->element() != Scalar::Unit) {
      kept.push_back(leaf);
    } else if (leaf->is_array()) {
      throw UserError(fmt::format("`{}` takes or gives an array of `()`, which no tensor can hold",
                                  entry.name.text()));
    }
  }
  return kept;
}

/// The function's parameters without the dimensions that stand before each array.
Operands leaves_taken_by(const ir::EntryPoint& entry, const ir::Function& function) {
  Operands leaves;
  std::size_t position = 0;
  for (const ir::EntryValue& parameter : entry.parameters) {
    for (const ir::ExternalType::Leaf leaf : parameter.type.leaves) {
      position += leaf.rank;
      leaves.push_back(function.parameters[position++]);
    }
  }
  return without_units(entry, leaves);
}

CompileError unknown_shape(const ir::EntryPoint& entry, Operand size) {
  Diagnostic error{"data-dependent-shape", entry.location,
                   fmt::format("the shape of a result of `{}` depends on the data, but an "
                               "operator's must be known before it runs",
                               entry.name.text())};
  if (size->definition != nullptr && size->definition->location.file != nullptr) {
    error.notes.push_back({size->definition->location, "this gives the size"});
  }
  error.notes.push_back(
      {{}, "pad the result to a size that the arguments give, and return a count"});
  return CompileError(std::move(error));
}

/// Adds all that a size is computed from.
void find_needs(const ir::EntryPoint& entry, Operand size, ir::OperandSet& needed) {
  for (Operands waiting = {size}; !waiting.empty();) {
    const Operand next = waiting.back();
    waiting.pop_back();
    if (!needed.insert(next).second) {
      continue;
    }
    if (next->definition != nullptr) {
      ir::append(waiting, values_used_by(*next->definition));
    } else if (!next->is_constant() && (next->is_array() || is_float(next->element()))) {
      throw unknown_shape(entry, size);
    }
  }
}

/// The statements that give what is `known`, and the cheap ones that use nothing else. The results
/// are the certificates of the checks among them.
ir::Body statements_from(const ir::Body& body, ir::OperandSet known) {
  const auto is_known = [&](Operand operand) { return known.contains(operand); };
  ir::Body chosen;
  for (const ir::Statement* statement : body.statements) {
    const bool is_cheap =
        statement->is<ir::Primitive>() || statement->is<ir::Alias>() || statement->is<ir::Assert>();
    if (std::ranges::any_of(statement->results, is_known) ||
        (is_cheap && std::ranges::all_of(values_used_by(*statement), is_known))) {
      chosen.statements.push_back(statement);
      known.insert(statement->results.begin(), statement->results.end());
      ir::append(chosen.results, statement->is<ir::Assert>() ? statement->results : Operands());
    }
  }
  return chosen;
}

}  // namespace

Shapes::Shapes(const ir::Program& program, optimise::Workspace& workspace)
    : function(*program.function_table().at(program.entry_points.front().function)) {
  const ir::EntryPoint& entry = program.entry_points.front();
  interface.arguments = leaves_taken_by(entry, function);
  interface.results = without_units(
      entry, ir::OperandSpan(function.body.results).last(entry.result.type.leaves.size()));
  const ir::Body pruned = sizes_and_checks(program, workspace);
  ir::OperandSet needed;
  for (const Operand result : interface.results) {
    for (const Operand size : result->type.shape) {
      find_needs(entry, size, needed);
    }
  }
  const auto is_needed = [&](Operand leaf) { return needed.contains(leaf); };
  std::ranges::copy_if(interface.arguments, std::back_inserter(interface.sizes), is_needed);
  std::erase_if(interface.arguments, is_needed);
  needed.insert(program.constants.results.begin(), program.constants.results.end());
  for (const Operand argument : interface.arguments) {
    needed.insert(argument->type.shape.begin(), argument->type.shape.end());
  }
  body_ = statements_from(pruned, needed);
}

/// The function's body with only the sizes of its results, and the checks on its scalars. So a
/// branch or a loop that gives a size loses the arrays that it gave too.
ir::Body Shapes::sizes_and_checks(ir::Program program, optimise::Workspace& workspace) const {
  ir::OperandSet scalars(program.constants.results.begin(), program.constants.results.end());
  std::ranges::remove_copy_if(function.parameters, std::inserter(scalars, scalars.end()),
                              &ir::Value::is_array);
  Operands roots = statements_from(function.body, scalars).results;
  for (const Operand result : interface.results) {
    ir::append(roots, result->type.shape);
  }
  std::ranges::find(program.functions, function.name, &ir::Function::name)->body.results = roots;
  return optimise::remove_dead_code(program, workspace).function_table().at(function.name)->body;
}

Types Shapes::emit(ir::Builder& builder, const Operands& sizes, const Types& arguments,
                   Operands& certificates) const {
  ir::Rewriter rewriter(builder);
  rewriter.substitute(interface.sizes, sizes);
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    rewriter.substitute(interface.arguments[position]->type.shape, arguments[position].shape);
  }
  // The checks that are left out have no certificates. The others get theirs as they are emitted.
  Operands units = function.parameters;
  for (const ir::Statement* statement : function.body.statements) {
    ir::append(units, statement->results);
  }
  for (const Operand each : units) {
    if (each->type == ir::Type{}) {
      rewriter.substitute(each, builder.context.unit());
    }
  }
  ir::append(certificates, rewriter.inline_body(body_));

  Types types;
  for (const Operand result : interface.results) {
    for (const Operand size : types.emplace_back(rewriter.lookup(result->type)).shape) {
      certificates.push_back(
          check(builder, builder.at_most(builder.i64(0), size),
                ir::Message() << "A result would have a size of " << size << "."));
    }
  }
  return types;
}

Operand check(ir::Builder& builder, Operand condition, ir::Message message) {
  return builder.emit(ir::Assert{condition, std::move(message), {builder.provenance.location}}, {});
}

}  // namespace raido::derive
