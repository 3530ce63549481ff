#include "check/modules/definitions.h"

#include "check/consumption/consumption.h"
#include "check/rules/rules.h"
#include "check/sizes/infer_sizes.h"
#include "check/types/elaborate.h"
#include "support/temporarily.h"

namespace raido::check {
namespace {

/// Runs the two passes of inference. They try first to let a replaced field, as in
/// `r with rows = []`, keep the sizes that it had. If that is ill-typed they run again, and let the
/// field take the sizes that its uses want.
void infer_types(Context& context, Scope& scope, const syntax::Function& written,
                 Function& function, bool may_recur, SizeRule rule) {
  const Function blank = function;
  const std::size_t warnings = context.warnings.size();
  Elaborator(context, scope).definition(written, function, may_recur);
  SizeInference inference(context, rule);
  try {
    inference.definition(function);
  } catch (const CompileError& first) {
    if (!inference.has_replaced_sized_field()) {
      throw;
    }
    function = blank;
    context.warnings.resize(warnings);
    Elaborator(context, scope).definition(written, function, may_recur);
    try {
      SizeInference(context, rule, SizeInference::FieldSizes::FromUse).definition(function);
    } catch (const CompileError& second) {
      // The reading that got further is more likely the one that was meant.
      const bool is_further =
          second.diagnostics().front().span.begin > first.diagnostics().front().span.begin;
      throw CompileError(is_further ? second.diagnostics() : first.diagnostics());
    }
  }
}

/// Runs every phase on one definition.
void run_phases(Context& context, Scope& scope, const syntax::Function& written, Function& function,
                bool may_recur, SizeRule rule) {
  const std::uint32_t start = context.tick();
  infer_types(context, scope, written, function, may_recur, rule);
  check_exhaustiveness(function);
  check_recursion(function);
  check_causality(function, start);
  check_consumption(context, function);
  warn_of_deprecations(context, function);
}

/// Checks a definition with its own name in scope. Libraries that predate recursion use that name
/// for the definition that it shadows, as in `def (+) a b = {x = a.x + b.x}`. So if the recursive
/// reading has an error and there is such a definition, this checks the other reading.
void check_recursive_or_shadowing(Context& context, Scope& scope, const syntax::Function& written,
                                  Function& function, SizeRule rule) {
  const Function blank = function;
  const std::size_t warnings = context.warnings.size();
  try {
    run_phases(context, scope, written, function, true, rule);
  } catch (const CompileError&) {
    if (!function.symbol->is_used || !scope.has_term(written.name.name)) {
      throw;
    }
    function = blank;
    function.symbol->is_used = false;
    context.warnings.resize(warnings);
    run_phases(context, scope, written, function, false, rule);
  }
}

bool is_annotated(const Pattern& pattern) {
  return !pattern.annotations.empty() ||
         (pattern.is<RecordPattern>() &&
          std::ranges::all_of(parts_of(pattern), [](auto* part) { return is_annotated(*part); }));
}

}  // namespace

void check_definition(Context& context, Scope& scope, const syntax::Function& written,
                      Function& function) {
  const Function blank = function;
  const std::size_t warnings = context.warnings.size();
  try {
    check_recursive_or_shadowing(context, scope, written, function, SizeRule::Spelling);
  } catch (const CompileError&) {
    if (context.is_strict) {
      throw;
    }
    function = blank;
    function.symbol->is_used = false;
    context.warnings.resize(warnings);
    check_recursive_or_shadowing(context, scope, written, function, SizeRule::Arithmetic);
  }
}

const Scheme* stated_scheme(Context& context, Scope& scope, const syntax::Function& written) {
  if (written.result == nullptr) {
    return nullptr;
  }
  auto* hole = context.make<syntax::Hole>();
  hole->span = written.body->span;
  syntax::Function header = written;
  header.body = hole;
  auto* function = context.make<Function>();
  function->span = written.name.span;
  function->symbol = context.symbol(SymbolKind::Global, written.name.name, written.name.span);
  // The warnings and the index should be those of the real body.
  const Temporarily quiet(context.warnings, {});
  const Temporarily unrecorded(context.index, nullptr);
  try {
    run_phases(context, scope, header, *function, false, SizeRule::Spelling);
  } catch (const CompileError&) {
    return nullptr;
  } catch (const FollowOnError&) {
    return nullptr;
  }
  const bool is_stated =
      function->declared_result->anonymous.empty() &&
      std::ranges::all_of(function->parameters, [](auto* each) { return is_annotated(*each); });
  return is_stated ? &function->scheme : nullptr;
}

}  // namespace raido::check
