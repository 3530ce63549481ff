// Checks that a module has a module type.
//
//     { type t = i32  def zero = 0i32 }    against    { type t  val zero : t }
//
// This takes two steps. `realise` finds what each symbol of the module type stands for, here
// `t = i32`. `compare` then checks each member against its spec with those filled in, here
// `zero : i32`.

#include "check/modules/module_types.h"
#include "check/sizes/unify_sizes.h"
#include "check/tree/print.h"
#include "check/types/source_index.h"

namespace raido::check {
namespace {

/// Checks that a definition can stand for an abstract type.
void match_abstract_type(const TypeDefinition& definition, const TypeDefinition& abstract,
                         const std::string& name, Span span) {
  match_type_parameters(definition, abstract, name, span);
  if (definition.liftedness > abstract.liftedness) {
    fail(
        "lifted-type", span,
        fmt::format("the type `{}` is declared with `type{}`, which its module type does not allow",
                    name, definition.liftedness == Liftedness::Lifted ? "^" : "~"),
        {{abstract.declares->span, "it is specified here"}});
  }
  for (const Symbol* parameter : definition.parameters) {
    if (parameter->kind == SymbolKind::SizeParameter && !is_witnessed(definition.type, parameter)) {
      fail("unused-size", span,
           fmt::format("to be abstract, the type `{}` must have `{}` as the size of an array", name,
                       parameter->name.text()));
    }
  }
}

/// Whether the scheme has a size parameter that is nowhere a whole size, as `k` is not in
/// `[k + 1]i32`. Lowering takes its value from the same place in the type that a use sees, so the
/// first size that has it must keep its spelling in every module type on the way.
bool reads_spelling(const Scheme& scheme) {
  std::vector<Symbol*> inner = scheme.parameters;
  std::erase_if(inner, [](const Symbol* each) { return each->kind == SymbolKind::TypeParameter; });
  for_each_size(scheme.type, [&](Size size, Place) { std::erase(inner, symbol_of(size)); });
  return !inner.empty();
}

class Matcher {
 public:
  Matcher(Context& context, Span span, std::string prefix)
      : context_(context), span_(span), prefix_(std::move(prefix)) {}

  void match(const ModuleType& module, const Signature& signature, Substitution& realisation) {
    bound_.insert(signature.bound.begin(), signature.bound.end());
    realise(module, *signature.module, realisation);
    compare(module, *signature.module, *substitute(context_, realisation, *signature.module));
  }

 private:
  template <class T>
  const T& require(const Environment& members, Table<T> Environment::* table, Name name,
                   std::string_view what) const {
    const T* found = (members.*table).find(name);
    if (found == nullptr && members.is_incomplete) {
      throw FollowOnError();
    }
    if (found == nullptr) {
      std::vector<Name> candidates;
      for (const auto& entry : members.*table) {
        candidates.push_back(entry.first);
      }
      fail("missing-member", span_,
           fmt::format("this module lacks the {} `{}{}`, which its module type asks for", what,
                       prefix_, name.text()),
           suggest({name, {}}, candidates));
    }
    return *found;
  }

  /// Tells the index which definition stands behind each spec, even if others are missing.
  template <class T>
  void index_members(const Table<T>& given, const Table<T>& wanted) const {
    for (const auto& [name, asked] : wanted) {
      if (const T* own = given.find(name)) {
        context_.index->implementations.emplace_back(Meaning(asked).definition(),
                                                     Meaning(*own).definition());
      }
    }
  }

  /// Runs `work` with the module's name added to the path that messages show.
  template <class Work>
  void inside(Name module, Work work) {
    const std::size_t length = prefix_.size();
    prefix_ += module.str() + ".";
    work();
    prefix_.resize(length);
  }

  /// Finds the counterpart of each member, and so what each bound symbol stands for.
  void realise(const ModuleType& given, const ModuleType& wanted, Substitution& realisation) {
    if ((given.members == nullptr) != (wanted.members == nullptr)) {
      fail("module-kind-mismatch", span_,
           fmt::format(
               "{} is {}parametric, but its module type is {}",
               prefix_.empty() ? "this module" : "`" + prefix_.substr(0, prefix_.size() - 1) + "`",
               given.members == nullptr ? "" : "not ", given.members == nullptr ? "not" : "so"));
    }
    if (wanted.members == nullptr) {
      return;
    }
    if (context_.index != nullptr) {
      index_members(given.members->types, wanted.members->types);
      index_members(given.members->terms, wanted.members->terms);
    }
    for (const auto& [name, asked] : wanted.members->types) {
      const TypeDefinition* own = require(*given.members, &Environment::types, name, "type");
      if (bound_.contains(asked->declares)) {
        match_abstract_type(*own, *asked, prefix_ + name.str(), span_);
        realisation.define(asked->declares, own);
      }
    }
    for (const auto& [name, asked] : wanted.members->terms) {
      const bool is_module = asked.module != nullptr;
      const Term& own =
          require(*given.members, &Environment::terms, name, is_module ? "module" : "value");
      if (own.is_faulty) {
        throw FollowOnError();
      }
      if (is_module != (own.module != nullptr)) {
        fail("module-kind-mismatch", span_,
             fmt::format("`{}{}` should be a {}", prefix_, name.text(),
                         is_module ? "module" : "value"));
      }
      realisation.rename(asked.symbol, own.symbol);
      if (is_module) {
        inside(name, [&, &asked = asked] { realise(*own.module, *asked.module, realisation); });
      }
    }
  }

  /// Checks each member against its spec. `wanted` is the module type `written`, with the module's
  /// own types filled in.
  void compare(const ModuleType& given, const ModuleType& written, const ModuleType& wanted) {
    if (wanted.members == nullptr) {
      return compare_functors(given, wanted);
    }
    for (const auto& [name, asked] : wanted.members->types) {
      if (!bound_.contains((*written.members->types.find(name))->declares)) {
        compare_types(**given.members->types.find(name), *asked, prefix_ + name.str());
      }
    }
    for (const auto& entry : wanted.members->terms) {
      const Term& own = *given.members->terms.find(entry.first);
      const Term& spec = *written.members->terms.find(entry.first);
      if (own.module == nullptr) {
        compare_values(own, *entry.second.scheme, *spec.symbol);
      } else {
        inside(entry.first, [&] { compare(*own.module, *spec.module, *entry.second.module); });
      }
    }
  }

  /// Checks that `given` accepts every argument that `wanted` does, and that its result then
  /// matches the result of `wanted`.
  void compare_functors(const ModuleType& given, const ModuleType& wanted) {
    Substitution argument(context_);
    Matcher(context_, span_, prefix_).match(*wanted.parameter->module, *given.parameter, argument);
    Substitution result(context_);
    Matcher(context_, span_, prefix_)
        .match(*substitute(context_, argument, *given.result->module), *wanted.result, result);
  }

  /// Checks that a type equals the definition that the module type gives it.
  void compare_types(const TypeDefinition& given, const TypeDefinition& wanted,
                     const std::string& name) {
    match_type_parameters(given, wanted, name, span_);
    SizeUnifier sizes(context_, context_.is_strict ? SizeRule::Spelling : SizeRule::Arithmetic);
    Substitution substitution(context_);
    for (std::size_t index = 0; index < given.parameters.size(); ++index) {
      substitution.rename(given.parameters[index], wanted.parameters[index]);
    }
    for (const Symbol* size : given.existentials) {
      substitution.bind(size, sizes.placeholder(span_));
    }
    Type* own = substitution.apply(given.type);
    if (given.existentials.size() != wanted.existentials.size() || !sizes.unify(wanted.type, own) ||
        !sizes.unify(own, wanted.type)) {
      Printer printer;
      const std::string asked = printer.describe(wanted.type);
      const std::string found = printer.describe(given.type);
      const std::string reason = sizes.reason(printer);
      std::vector<Diagnostic::Note> notes = printer.notes();
      if (!reason.empty()) {
        notes.push_back({{}, reason});
      }
      fail("spec-mismatch", span_,
           fmt::format("the type `{}` should be {}, but it is {}", name, asked, found), notes);
    }
  }

  /// Whether some instance of the value's type can be used as `wanted`.
  bool has_instance(const Scheme& given, Type* wanted, SizeUnifier& sizes) {
    Substitution substitution(context_);
    for (const Symbol* parameter : given.parameters) {
      substitution.bind(
          parameter,
          parameter->kind == SymbolKind::TypeParameter
              ? TypeArgument{context_.type_variable(span_, {.limit = parameter->liftedness}),
                             nullptr}
              : TypeArgument{nullptr, sizes.fresh_size(span_, "a parameter")});
    }
    return sizes.unify(wanted, substitution.apply(given.type), !reads_spelling(given));
  }

  /// Checks a value against its spec, by Futhark's rule for sizes and then by arithmetic.
  void compare_values(const Term& given, const Scheme& wanted, Symbol& spec) {
    const bool is_fixed = given.symbol->has_fixed_spelling;
    spec.has_fixed_spelling = is_fixed || reads_spelling(*given.scheme);
    SizeUnifier by_spelling(context_, SizeRule::Spelling);
    SizeUnifier by_arithmetic(context_, SizeRule::Arithmetic);
    const bool may_calculate = !context_.is_strict && !is_fixed;
    if (has_instance(*given.scheme, wanted.type, by_spelling) ||
        (may_calculate && has_instance(*given.scheme, wanted.type, by_arithmetic))) {
      return;
    }
    Printer printer;
    const std::string asked = printer.describe(wanted.type);
    const std::string found = printer.describe(given.scheme->type);
    std::vector<Diagnostic::Note> notes = printer.side_by_side(wanted.type, given.scheme->type);
    notes.push_back({given.symbol->span, "it is defined here"});
    notes.push_back({spec.span, "and specified here"});
    const std::string reason = (may_calculate ? by_arithmetic : by_spelling).reason(printer);
    if (!reason.empty()) {
      notes.push_back({{}, reason});
    }
    fail("spec-mismatch", span_,
         fmt::format("`{}{}` should be {}, but it is {}", prefix_, spec.name.text(), asked, found),
         std::move(notes));
  }

  Context& context_;
  Span span_;
  std::string prefix_;  ///< The path to the current module, such as "a.b.", for messages.
  std::unordered_set<const Symbol*> bound_;  ///< The symbols that the signature binds.
};

}  // namespace

void match_type_parameters(const TypeDefinition& given, const TypeDefinition& wanted,
                           const std::string& name, Span span) {
  const bool agree =
      std::equal(given.parameters.begin(), given.parameters.end(), wanted.parameters.begin(),
                 wanted.parameters.end(), [](const Symbol* own, const Symbol* asked) {
                   return own->kind == asked->kind && own->liftedness >= asked->liftedness;
                 });
  if (!agree) {
    fail("type-parameters-differ", span,
         fmt::format("the type `{}` does not have the parameters that the module type gives it",
                     name));
  }
}

void match(Context& context, const ModuleType& module, const Signature& signature, Span span,
           Substitution& realisation) {
  Matcher(context, span, "").match(module, signature, realisation);
}

}  // namespace raido::check
