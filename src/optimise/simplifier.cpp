// The simplifier: copies the program through a builder that tries the rules of rules/ on each
// statement. Rules emit through the same builder, so their output is simplified too. A statement
// that no rule changes is replaced by an equal one in scope, if it is a scalar or a view.
//
//     map (\i -> (iota n)[i] + 0) (iota n)     =>     map (\i -> i) (iota n)
//
// Here the bounds check is proved from the map's width, and the read goes through the `iota`. Rules
// leave the statements that they bypass in place, so each walk is followed by the removal of dead
// code and needless copies.

#include "optimise/simplifier.h"

#include <algorithm>

#include "support/temporarily.h"

namespace raido::optimise {
namespace {

/// Whether an equal, earlier statement may stand in for this one. These kinds have short keys, and
/// make no array of their own that could be consumed.
bool is_reusable(const Statement& statement) {
  return statement.is<ir::Primitive>() || statement.is<ir::Index>() || statement.is<ir::Assert>() ||
         statement.is<ir::Slice>() || statement.is<ir::Rearrange>() ||
         statement.is<ir::Reshape>() || statement.is<ir::Relayout>() || statement.is<ir::Tuning>();
}

}  // namespace

Simplifier::Simplifier(Workspace& workspace, RuleBook book, const ir::FunctionTable& functions,
                       const ir::Program& old)
    : Builder(workspace.context), ownership(functions), workspace_(workspace) {
  ownership.analyse(old.constants);
  for (const ir::Function& function : old.functions) {
    ownership.analyse(function.body);
  }
  rules_.resize(static_cast<int>(ir::Kind::Differentiate) + 1);
  for (const auto family :
       {scalar_rules, index_rules, array_rules, control_rules, recurrence_rules, soac_rules}) {
    for (const Rule& rule : family()) {
      if (rule.book <= book) {
        rules_[static_cast<int>(rule.kind)].push_back(rule);
      }
    }
  }
}

void Simplifier::open_body() {
  Builder::open_body();
  ranges.open_scope();
  scopes_.emplace_back();
  pulled_rows_.emplace_back();
}

ir::Body Simplifier::close_body(Operands results) {
  for (const std::string& key : scopes_.back()) {
    available_.erase(key);
  }
  scopes_.pop_back();
  pulled_rows_.pop_back();
  ranges.close_scope();
  return Builder::close_body(std::move(results));
}

void Simplifier::inherit_certificates(Operand operand) {
  for (const Operand certificate : operand->definition->certificates) {
    if (ir::position_of(certificate, provenance.certificates) < 0) {
      provenance.certificates.push_back(certificate);
    }
  }
}

void Simplifier::note_fusion(const Statement& map) {
  const Remark remark{map.location, "fused into what reads it"};
  workspace_.remarks.push_back(remark);
}

int Simplifier::loops_since(Operand array) const {
  const auto made = loop_depths_.find(array);
  return made != loop_depths_.end() ? loop_depth - made->second : -1;
}

Operand Simplifier::through_alias(Operand operand) {
  // The bound keeps a long chain of assertions from piling up on each of its statements.
  constexpr std::size_t most_certificates = 12;
  const auto* alias = ir::defined_by<ir::Alias>(operand);
  if (alias == nullptr || operand->definition->certificates.size() > most_certificates) {
    return nullptr;
  }
  inherit_certificates(operand);
  return alias->value;
}

Operands Simplifier::add(const Statement* statement) {
  for (const Rule& rule : rules_[static_cast<int>(statement->kind)]) {
    const ir::Under under(*this, *statement);
    if (Replacement replacement = rule.apply(*this, *statement)) {
      workspace_.count(rule.name);
      return fit(*statement, std::move(*replacement));
    }
  }
  if (!is_reusable(*statement)) {
    return commit(statement);
  }
  const auto [known, is_new] = available_.try_emplace(structural_key(*statement), statement);
  if (is_new) {
    scopes_.back().push_back(known->first);
    return commit(statement);
  }
  const Statement& earlier = *known->second;
  const ir::Under under(*this, *statement);
  std::erase_if(provenance.certificates, [&](Operand certificate) {
    return ir::position_of(certificate, earlier.certificates) >= 0;
  });
  return fit(*statement, earlier.results);
}

/// Makes each replacement a valid stand-in for its result. Where needed, it is wrapped in an
/// `Alias` that has the result's shape and those certificates of the provenance that it lacks.
Operands Simplifier::fit(const Statement& statement, Operands replacements) {
  if (statement.is<ir::Alias>()) {
    return replacements;
  }
  for (std::size_t position = 0; position < replacements.size(); ++position) {
    ir::Type type = statement.results[position]->type;
    for (Operand& size : type.shape) {
      const int earlier = ir::position_of(size, OperandSpan(statement.results).first(position));
      size = earlier >= 0 ? replacements[earlier] : size;
    }
    const ir::Under under(*this, provenance);
    if (const Statement* definition = replacements[position]->definition) {
      std::erase_if(provenance.certificates, [&](Operand certificate) {
        return ir::position_of(certificate, definition->certificates) >= 0;
      });
    }
    replacements[position] = alias(replacements[position], type);
    ir::Context::suggest_name(replacements[position], statement.results[position]->hint);
  }
  return replacements;
}

Operands Simplifier::commit(const Statement* statement) {
  ownership.analyse_shallow(*statement);
  if (const auto* check = statement->as<ir::Assert>()) {
    ranges.assume(check->condition, true, statement->result());
  }
  // The sizes that a statement binds are taken to be valid, except those of a branch or a loop.
  // There the array may be removed as dead code, with the checks on its size, while the size stays.
  const bool has_checked_sizes = !statement->is<ir::If>() && !statement->is<ir::Loop>();
  for (const Operand result : statement->results) {
    if (statement->is<ir::Soac>() || statement->is<ir::Concat>() || statement->is<ir::Reshape>()) {
      loop_depths_[result] = loop_depth;
    }
    for (const Operand size : result->type.shape) {
      if (has_checked_sizes && size->definition == statement) {
        ranges.assume_size(size);
      }
    }
  }
  return Builder::add(statement);
}

void Walk::rewrite(const Statement& statement) {
  // A check that was proved from earlier ones has become an alias of `()` under their certificates.
  // Depend on those directly, and drop the certificates that are constants.
  for (const Operand certificate : std::exchange(builder.provenance.certificates, {})) {
    const Operand kept = simplifier.through_alias(certificate);
    const Operand own = kept != nullptr ? kept : certificate;
    if (!own->is_constant() && ir::position_of(own, builder.provenance.certificates) < 0) {
      builder.provenance.certificates.push_back(own);
    }
  }
  // Mark what a loop consumes before entering its body, so that no rule adds a read of it there.
  if (statement.is<ir::Loop>() || statement.is<ir::Soac>()) {
    for (const Operand array : simplifier.ownership.consumed_by(statement)) {
      simplifier.ownership.mark_consumed(lookup(array));
    }
  }
  Rewriter::rewrite(statement);
  for (const Operand result : statement.results) {
    if (simplifier.pulled.contains(result)) {
      simplifier.pulled.insert(lookup(result));
    }
  }
}

void Walk::enter(const ir::Body& body, const Statement& owner) {
  Ranges& ranges = simplifier.ranges;
  if (const auto* branch = owner.as<ir::If>()) {
    ranges.assume(lookup(branch->condition), &body == &branch->then_body);
  } else if (const auto* soac = owner.as<ir::Soac>(); soac != nullptr && &body == &soac->body) {
    ranges.assume_index(lookup(soac->index), lookup(soac->width));
  } else if (const auto* loop = owner.as<ir::Loop>(); loop != nullptr && loop->index != nullptr) {
    ranges.assume_index(lookup(loop->index), lookup(loop->bound));
  }
}

ir::Body Walk::rewrite_body(const ir::Body& body, const Statement* owner) {
  const bool repeats = owner != nullptr && (owner->is<ir::Soac>() || owner->is<ir::Loop>());
  const Temporarily deeper(simplifier.loop_depth, simplifier.loop_depth + (repeats ? 1 : 0));
  return builder.body([&] {
    ir::OperandSet sizes;
    for (const Operand parameter : std::exchange(parameters_, {})) {
      for (const Operand size : lookup(parameter)->type.shape) {
        if (sizes.insert(size).second) {
          simplifier.ranges.assume_size(size);
        }
      }
    }
    if (owner != nullptr) {
      enter(body, *owner);
    }
    return inline_body(body);
  });
}

ir::Function Walk::rewrite(const ir::Function& function) {
  parameters_ = function.parameters;
  return Rewriter::rewrite(function);
}

ir::Program apply_rules(const ir::Program& program, Workspace& workspace, RuleBook book,
                        const ir::OperandSet& pulled) {
  const ir::FunctionTable functions = program.function_table();
  Simplifier simplifier(workspace, book, functions, program);
  simplifier.pulled = pulled;

  return Walk(simplifier).rewrite(program);
}

ir::Program simplify(const ir::Program& program, Workspace& workspace, RuleBook book) {
  constexpr int most_rounds = 4;
  ir::Program current = program;
  for (int round = 0; round < most_rounds; ++round) {
    const int before = workspace.total_fired;
    current = remove_dead_code(apply_rules(current, workspace, book), workspace);
    if (book != RuleBook::Planned) {
      current = remove_copies(current, workspace);
    }
    if (workspace.total_fired == before) {
      break;
    }
  }
  return current;
}

}  // namespace raido::optimise
