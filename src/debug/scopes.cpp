// The walks of scopes.h.

#include "debug/scopes.h"

#include <algorithm>
#include <unordered_set>

#include "lower/sites.h"

namespace raido::debug {
namespace {

using Locals = std::vector<Local>;

void add_symbols(const std::vector<check::Symbol*>& symbols, Locals& locals) {
  for (const check::Symbol* symbol : symbols) {
    locals.push_back({symbol, nullptr});
  }
}

void add_names(const check::Pattern* pattern, Locals& locals) {
  if (pattern != nullptr) {
    check::for_each_name(*pattern, [&](const check::NamePattern& name) {
      locals.push_back({name.symbol, name.type});
    });
  }
}

void add_parameters(const check::Function& function, Locals& locals) {
  add_symbols(function.scheme.parameters, locals);
  for (const check::Pattern* parameter : function.parameters) {
    add_names(parameter, locals);
  }
}

void visit_children(const check::Expression& parent,
                    const std::function<void(const check::Expression&)>& visit) {
  check::for_each_child(const_cast<check::Expression&>(parent),
                        [&](check::Expression*& child) { visit(*child); });
}

/// Adds what `parent` binds for the sake of one of its children.
void add_bound_in(const check::Expression& parent, const check::Expression* child, Locals& locals) {
  if (const auto* lambda = parent.try_as<check::Lambda>()) {
    add_parameters(lambda->function, locals);
  } else if (const auto* local = parent.try_as<check::LetFunction>()) {
    if (child == local->body) {
      locals.push_back({local->function.symbol, local->function.scheme.type});
    } else {
      add_parameters(local->function, locals);
    }
  } else if (const auto* let = parent.try_as<check::Let>(); let != nullptr && child == let->body) {
    add_symbols(let->sizes, locals);
    add_names(let->pattern, locals);
  } else if (const auto* match = parent.try_as<check::Match>()) {
    for (const check::Match::Case& each : match->cases) {
      add_names(child == each.body ? each.pattern : nullptr, locals);
    }
  } else if (const auto* loop = parent.try_as<check::Loop>()) {
    if (child == loop->body || (child == loop->control && loop->form == check::LoopForm::While)) {
      add_names(loop->pattern, locals);
      add_names(loop->element, locals);
    }
  }
}

/// The child whose text holds the place, or null. Where sugar has given several children the span
/// of their parent, the smallest is the one that was written.
const check::Expression* child_around(const check::Expression& parent, Span place) {
  const check::Expression* found = nullptr;
  visit_children(parent, [&](const check::Expression& child) {
    if (lower::encloses(child.span, place) &&
        (found == nullptr || lower::encloses(found->span, child.span))) {
      found = &child;
    }
  });
  return found;
}

bool is_nameless(const Local& local) {
  return local.symbol->name.empty();
}

Locals without_hidden(const Locals& locals) {
  Locals visible;
  std::unordered_set<Name> values;
  std::unordered_set<Name> types;
  for (auto each = locals.rbegin(); each != locals.rend(); ++each) {
    auto& names = each->symbol->kind == check::SymbolKind::TypeParameter ? types : values;
    if (!is_nameless(*each) && names.insert(each->symbol->name).second) {
      visible.push_back(*each);
    }
  }
  std::ranges::reverse(visible);
  return visible;
}

/// Adds the sizes that the checker has invented for the expression.
void add_invented_sizes(const check::Expression& expression, Locals& locals) {
  add_symbols(expression.unknown_sizes, locals);
  if (const auto* loop = expression.try_as<check::Loop>()) {
    add_symbols(loop->variant_sizes, locals);
  } else if (const auto* application = expression.try_as<check::Apply>()) {
    for (const check::Argument& argument : application->arguments) {
      if (argument.size != nullptr) {
        locals.push_back({argument.size, nullptr});
      }
    }
  } else if (const auto* ascription = expression.try_as<check::Ascription>()) {
    for (const check::UntrackedSize& size : ascription->untracked) {
      locals.push_back({size.symbol, nullptr});
    }
  }
}

void add_binders(const check::Expression& expression, std::string_view omitted, Binders& binders) {
  add_invented_sizes(expression, binders.locals);
  const auto* local = expression.try_as<check::LetFunction>();
  if (local != nullptr && local->function.symbol->name == omitted) {
    binders.omitted = &local->function;
    add_binders(*local->body, omitted, binders);
    return;
  }
  visit_children(expression, [&](const check::Expression& child) {
    add_bound_in(expression, &child, binders.locals);
    add_binders(child, omitted, binders);
  });
}

}  // namespace

Scope scope_at(const check::Function& definition, Span place) {
  Locals locals;
  add_parameters(definition, locals);
  const check::Expression* body = definition.body;
  const check::Expression* parent = body;
  while (const check::Expression* child = child_around(*parent, place)) {
    const auto before = std::ssize(locals);
    add_bound_in(*parent, child, locals);
    // What binds no name may be sugar, such as a section, and have no body in the text.
    if (!std::all_of(locals.begin() + before, locals.end(), is_nameless)) {
      body = child;
    }
    parent = child;
  }
  return {without_hidden(locals), body};
}

Binders binders_of(const check::Function& definition, std::string_view omitted) {
  Binders binders;
  add_parameters(definition, binders.locals);
  add_binders(*definition.body, omitted, binders);
  return binders;
}

const check::Function& definition_at(const lower::Frame& module, const std::string& path,
                                     std::uint32_t offset) {
  for (const auto& [symbol, binding] : module.bindings) {
    if (binding.kind != lower::Binding::Kind::Definition) {
      continue;
    }
    const Span body = binding.function->body->span;
    if (body.file->path() == path && body.begin <= offset && offset < body.end) {
      return *binding.function;
    }
  }
  throw InternalError("a place belongs to no definition");
}

}  // namespace raido::debug
