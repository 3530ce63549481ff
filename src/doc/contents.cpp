#include "doc/contents.h"

#include <map>
#include <set>

#include "editor/describe.h"
#include "editor/tokens.h"
#include "syntax/documentation.h"

namespace raido::doc {
namespace {

using Items = std::vector<Item>;

/// The definitions of a module's members. Applications of one parametric module have the same.
using Lineage = std::vector<std::pair<const SourceFile*, std::uint32_t>>;

/// The first module with each lineage whose members were listed, by name and definition.
using Listed = std::map<Lineage, std::pair<std::string, Span>>;

const check::Environment& final_members(const check::ModuleType& module) {
  return module.members != nullptr ? *module.members : final_members(*module.result->module);
}

const syntax::Module& without_parentheses(const syntax::Module& module) {
  const auto* parenthesised = module.try_as<syntax::ParenthesisedModule>();
  return parenthesised != nullptr ? without_parentheses(*parenthesised->inner) : module;
}

bool is_annotated(const syntax::Pattern* pattern) {
  if (const auto* parenthesised = pattern->try_as<syntax::ParenthesisedPattern>()) {
    return is_annotated(parenthesised->inner);
  }
  if (const auto* tuple = pattern->try_as<syntax::TuplePattern>()) {
    return std::ranges::all_of(tuple->elements, is_annotated);
  }
  return pattern->is<syntax::AscriptionPattern>();
}

class Gatherer {
 public:
  Gatherer(const check::Unit& unit, Listed& listed)
      : unit_(unit),
        describer_(unit, editor::scope_at(unit, unit.syntax.tokens.back().span.end)),
        listed_(listed) {}

  void add_declarations(const std::vector<const syntax::Declaration*>& declarations,
                        const std::string& prefix, Items& items) {
    for (const syntax::Declaration* each : declarations) {
      // A local module type is shown, since it is what describes the modules that have it.
      if (!each->is_local || each->is<syntax::SignatureDeclaration>()) {
        add_declaration(*each, prefix, items);
      }
    }
  }

 private:
  void add_declaration(const syntax::Declaration& written, const std::string& prefix,
                       Items& items) {
    if (const auto* value = written.try_as<syntax::ValueDeclaration>()) {
      items.push_back(value_item(*value, prefix));
    } else if (const auto* type = written.try_as<syntax::TypeDeclaration>()) {
      items.push_back(item_for(type->binding.name, prefix, written.span));
    } else if (const auto* signature = written.try_as<syntax::SignatureDeclaration>()) {
      items.push_back(
          item_with_specs(signature->name, prefix, written.span, *signature->signature));
    } else if (const auto* module = written.try_as<syntax::ModuleDeclaration>()) {
      items.push_back(module_item(*module, prefix));
    } else if (const auto* opened = written.try_as<syntax::OpenDeclaration>()) {
      add_opened(*opened, prefix, items);
    }
  }

  Item item_for(const editor::Named& named, const std::string& prefix) {
    Item item{prefix + named.name.str(), named.meaning};
    item.documentation = describer_.documentation(named.meaning);
    const bool is_term = named.meaning.term.symbol != nullptr;
    item.anchor = (is_term                         ? ""
                   : named.meaning.type != nullptr ? "type-"
                                                   : "module-type-") +
                  item.name;
    while (!anchors_.insert(item.anchor).second) {
      item.anchor += "-again";
    }
    return item;
  }

  Item item_for(const syntax::Identifier& name, const std::string& prefix, Span written) {
    Item item = item_for({name.name, unit_.index.first_from(name.span.begin)->meaning}, prefix);
    item.written = written;
    return item;
  }

  /// From the start of `whole` to the `=` or `:` that comes before `rest`.
  Span header_before(Span rest, Span whole) const {
    return whole.to(editor::token_before(unit_, rest.begin)[-1].span);
  }

  Item value_item(const syntax::ValueDeclaration& written, const std::string& prefix) {
    const syntax::Function& function = written.function;
    Item item = item_for(function.name, prefix, header_before(function.body->span, written.span));
    if (function.result == nullptr || !std::ranges::all_of(function.parameters, is_annotated)) {
      item.written = {};
      item.inferred = describer_.declaration({function.name.name, item.meaning});
      if (written.is_entry) {
        item.inferred.replace(0, std::string_view("val").size(), "entry");
      }
    }
    return item;
  }

  /// If the module type is written out in braces, its specs become members.
  Item item_with_specs(const syntax::Identifier& name, const std::string& prefix, Span whole,
                       const syntax::Signature& signature) {
    const auto* specs = signature.try_as<syntax::SpecsSignature>();
    if (specs == nullptr) {
      return item_for(name, prefix, whole.to(signature.span));
    }
    Item item = item_for(name, prefix, header_before(signature.span, whole));
    const std::string inside = item.name + ".";
    for (const syntax::Spec* spec : specs->specs) {
      if (const auto* value = spec->try_as<syntax::ValueSpec>()) {
        item.members.push_back(item_for(value->name, inside, spec->span));
      } else if (const auto* type = spec->try_as<syntax::TypeSpec>()) {
        item.members.push_back(item_for(type->binding.name, inside, spec->span));
      } else if (const auto* module = spec->try_as<syntax::ModuleSpec>()) {
        item.members.push_back(
            item_with_specs(module->name, inside, spec->span, *module->signature));
      } else {
        item.members.push_back({.written = spec->span,
                                .documentation = syntax::documentation_text(spec->documentation)});
      }
    }
    return item;
  }

  Item module_item(const syntax::ModuleDeclaration& written, const std::string& prefix) {
    const syntax::ModuleFunction& function = written.function;
    if (function.signature != nullptr) {
      return item_with_specs(written.name, prefix, written.span, *function.signature);
    }
    Item item = item_for(written.name, prefix, header_before(function.body->span, written.span));
    if (const auto* structure =
            without_parentheses(*function.body).try_as<syntax::StructureModule>()) {
      first_of_lineage(item);
      add_declarations(structure->declarations, item.name + ".", item.members);
    } else {
      add_inferred_members(item);
    }
    return item;
  }

  void add_opened(const syntax::OpenDeclaration& written, const std::string& prefix, Items& items) {
    const syntax::Module& module = without_parentheses(*written.module);
    if (const auto* structure = module.try_as<syntax::StructureModule>()) {
      return add_declarations(structure->declarations, prefix, items);
    }
    const auto import = std::ranges::find(unit_.imports, module.span, &check::Unit::Import::span);
    if (import != unit_.imports.end() && !asks_to_be_ignored(*import->unit)) {
      items.push_back({.written = written.span,
                       .documentation = syntax::documentation_text(written.documentation)});
      return;
    }
    const auto opened = std::ranges::find(unit_.index.openings, written.module->span,
                                          &check::SourceIndex::Opening::span);
    add_inferred(*opened->members, prefix, items);
  }

  /// The name and definition of the first module with these members, which may be this one.
  const std::pair<std::string, Span>& first_of_lineage(const Item& module) {
    Lineage lineage;
    for (const editor::Named& member :
         editor::members_of(final_members(*module.meaning.term.module))) {
      lineage.emplace_back(member.meaning.definition().file, member.meaning.definition().begin);
    }
    return listed_.try_emplace(lineage, module.name, module.meaning.definition()).first->second;
  }

  void add_inferred_members(Item& module) {
    const check::Environment& members = final_members(*module.meaning.term.module);
    const auto& [name, definition] = first_of_lineage(module);
    if (name == module.name && definition == module.meaning.definition()) {
      add_inferred(members, module.name + ".", module.members);
    } else if (!editor::members_of(members).empty()) {
      module.same_as = name;
      module.same_as_definition = definition;
    }
  }

  void add_inferred(const check::Environment& members, const std::string& prefix, Items& items) {
    for (const editor::Named& member : editor::members_of(members)) {
      Item item = item_for(member, prefix);
      item.inferred = describer_.declaration(member);
      if (member.meaning.term.module != nullptr) {
        add_inferred_members(item);
      }
      items.push_back(std::move(item));
    }
  }

  const check::Unit& unit_;
  editor::Describer describer_;
  Listed& listed_;
  std::set<std::string> anchors_;
};

}  // namespace

void gather_items(std::vector<Page>& pages) {
  Listed listed;
  for (Page& page : pages) {
    Gatherer(*page.unit, listed).add_declarations(page.unit->syntax.declarations, "", page.items);
  }
}

bool asks_to_be_ignored(const check::Unit& unit) {
  // It may stand right on top of the first definition, or of a test block.
  const auto first = std::ranges::find_if(
      unit.syntax.comments, [](Span comment) { return comment.text().starts_with("-- |"); });
  return first != unit.syntax.comments.end() && syntax::documentation_text(*first) == "ignore" &&
         (unit.syntax.tokens.size() == 1 || first->begin < unit.syntax.tokens.front().span.begin);
}

}  // namespace raido::doc
