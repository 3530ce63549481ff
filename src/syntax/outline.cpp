#include "syntax/outline.h"

#include <algorithm>

namespace raido::syntax {
namespace {

using Headings = std::vector<Heading>;

void add_headings(const Signature& signature, Headings& headings);
void add_headings(const Module& module, Headings& headings);

void add_headings(const Spec& spec, Headings& headings) {
  const auto add = [&](NameKind kind, const Identifier& name) -> Heading& {
    headings.push_back({kind, name, spec.span, spec.documentation, false, nullptr, &spec});
    return headings.back();
  };
  if (const auto* value = spec.try_as<ValueSpec>()) {
    add(NameKind::Value, value->name);
  } else if (const auto* type = spec.try_as<TypeSpec>()) {
    add(NameKind::Type, type->binding.name);
  } else if (const auto* module = spec.try_as<ModuleSpec>()) {
    add_headings(*module->signature, add(NameKind::Module, module->name).members);
  } else {
    add_headings(*spec.as<IncludeSpec>().signature, headings);
  }
}

void add_headings(const Signature& signature, Headings& headings) {
  if (const auto* specs = signature.try_as<SpecsSignature>()) {
    for (const Spec* spec : specs->specs) {
      add_headings(*spec, headings);
    }
  } else if (const auto* parenthesised = signature.try_as<ParenthesisedSignature>()) {
    add_headings(*parenthesised->inner, headings);
  } else if (const auto* refined = signature.try_as<RefinedSignature>()) {
    add_headings(*refined->inner, headings);
  } else if (const auto* functor = signature.try_as<FunctorSignature>()) {
    add_headings(*functor->parameter, headings);
    add_headings(*functor->result, headings);
  }
}

void add_headings(const ModuleFunction& function, Headings& headings) {
  for (const ModuleParameter& parameter : function.parameters) {
    add_headings(*parameter.signature, headings);
  }
  if (function.signature != nullptr) {
    add_headings(*function.signature, headings);
  }
  add_headings(*function.body, headings);
}

void add_headings(const Declaration& declaration, Headings& headings) {
  const auto add = [&](NameKind kind, const Identifier& name) -> Heading& {
    headings.push_back({kind, name, declaration.span, declaration.documentation,
                        declaration.is_local, &declaration});
    return headings.back();
  };
  if (const auto* value = declaration.try_as<ValueDeclaration>()) {
    add(NameKind::Value, value->function.name);
  } else if (const auto* type = declaration.try_as<TypeDeclaration>()) {
    add(NameKind::Type, type->binding.name);
  } else if (const auto* signature = declaration.try_as<SignatureDeclaration>()) {
    add_headings(*signature->signature, add(NameKind::Signature, signature->name).members);
  } else if (const auto* module = declaration.try_as<ModuleDeclaration>()) {
    add_headings(module->function, add(NameKind::Module, module->name).members);
  } else if (const auto* opened = declaration.try_as<OpenDeclaration>()) {
    add_headings(*opened->module, headings);
  }
}

void add_headings(const Module& module, Headings& headings) {
  if (const auto* structure = module.try_as<StructureModule>()) {
    for (const Declaration* declaration : structure->declarations) {
      add_headings(*declaration, headings);
    }
  } else if (const auto* parenthesised = module.try_as<ParenthesisedModule>()) {
    add_headings(*parenthesised->inner, headings);
  } else if (const auto* ascribed = module.try_as<AscribedModule>()) {
    add_headings(*ascribed->inner, headings);
    add_headings(*ascribed->signature, headings);
  } else if (const auto* functor = module.try_as<FunctorModule>()) {
    add_headings(functor->function, headings);
  } else if (const auto* applied = module.try_as<AppliedModule>()) {
    add_headings(*applied->functor, headings);
    add_headings(*applied->argument, headings);
  }
}

}  // namespace

std::vector<Heading> outline(const File& file) {
  Headings headings;
  for (const Declaration* declaration : file.declarations) {
    add_headings(*declaration, headings);
  }
  return headings;
}

const Heading* heading_at(const std::vector<Heading>& outline, std::uint32_t offset) {
  const auto around = std::ranges::upper_bound(outline, offset, {},
                                               [](const Heading& each) { return each.span.end; });
  if (around == outline.end()) {
    return nullptr;
  }
  return around->name.span.begin == offset ? &*around : heading_at(around->members, offset);
}

}  // namespace raido::syntax
