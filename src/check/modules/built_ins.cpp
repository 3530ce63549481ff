// Builds the environment that exists before any file is read. An overloaded operator has a type
// such as `t -> t -> t`, and `Context::overloads` limits what `t` may be.

#include "check/modules/built_ins.h"

#include "check/modules/module_types.h"

namespace raido::check {

Environment* primitives(Context& context) {
  auto* base = context.make<Environment>();
  for (int index = 0; index < static_cast<int>(Scalar::Unit); ++index) {
    const auto scalar = static_cast<Scalar>(index);
    base->types.set(Name(name_of(scalar)),
                    context.copy(TypeDefinition{.type = scalar_type(scalar)}));
  }
  Type* truth = scalar_type(Scalar::Bool);
  const auto add = [&](std::initializer_list<std::string_view> names, Constraint operands,
                       Type* result) {
    Symbol* parameter = context.symbol(SymbolKind::TypeParameter, Name("t"), {});
    context.overloads[parameter] = operands;
    Type* operand = context.named_type(parameter);
    Type* type = context.function_type(
        operand, context.function_type(operand, result != nullptr ? result : operand));
    for (const std::string_view name : names) {
      base->terms.set(Name(name),
                      {context.intrinsic(Name(name)), context.copy(Scheme{{parameter}, type})});
    }
  };
  add({"+", "-", "*", "/", "%", "**"}, {number_types}, nullptr);
  add({"//", "%%", "&", "|", "^", "<<", ">>", ">>>"}, {integer_types}, nullptr);
  add({"<", "<=", ">", ">="}, {number_types | bool_type}, truth);
  add({"==", "!="}, {.needs_equality = true}, truth);
  Type* connective = context.function_type(truth, context.function_type(truth, truth));
  for (const Name name : {Name("&&"), Name("||")}) {
    base->terms.set(name, {context.intrinsic(name), context.copy(Scheme{{}, connective})});
  }
  // The prefix operators have no names in scope, but all files must share their symbols.
  context.intrinsic(Name("neg"));
  context.intrinsic(Name("not"));
  return base;
}

void add_intrinsics(Context& context, Environment& base, const Signature& specs) {
  for (Symbol* symbol : specs.bound) {
    symbol->kind = SymbolKind::Intrinsic;
  }
  Environment* members = context.copy(base);
  members->include(*specs.module->members);
  const Name name("intrinsics");
  base.terms.set(name, {context.intrinsic(name), nullptr, structure_type(context, members)});
}

}  // namespace raido::check
