// Writes each node as `(tag fields...)`, a list as `[items...]`, and what is absent as `_`.

#include "format/dump.h"

#include <fmt/format.h>

namespace raido::format {
namespace {

class Dumper {
 public:
  std::string dump(const syntax::File& file) {
    for (const syntax::Declaration* declaration : file.declarations) {
      put(declaration);
      text_ += '\n';
    }
    return std::move(text_);
  }

 private:
  template <class... Fields>
  void node(const char* tag, const Fields&... fields) {
    text_ += '(';
    text_ += tag;
    ((text_ += ' ', put(fields)), ...);
    text_ += ')';
  }

  template <class Item>
  void put(const std::vector<Item>& items) {
    text_ += '[';
    for (const Item& item : items) {
      text_ += &item == &items.front() ? "" : " ";
      put(item);
    }
    text_ += ']';
  }

  template <class Node>
  void put(const Node* child) {
    if (child == nullptr) {
      text_ += '_';
    } else {
      put(*child);
    }
  }

  // Leaves

  void put(Name name) { text_ += name.empty() ? "_" : name.text(); }
  void put(const syntax::Identifier& identifier) { put(identifier.name); }
  void put(const std::string& bytes) { text_ += fmt::format("{:?}", bytes); }
  void put(const syntax::Attribute& it) { node("attribute", it.name, it.arguments); }

  void put(syntax::Liftedness liftedness) {
    constexpr const char* words[] = {"unlifted", "size-lifted", "lifted"};
    text_ += words[static_cast<int>(liftedness)];
  }

  void put(const syntax::TypeParameter& it) {
    node(it.is_size ? "size-parameter" : "type-parameter", it.name, it.liftedness);
  }

  void put(const syntax::Constant& it) {
    text_ += it.is_negative ? "-" : "";
    text_ += it.is_decimal || it.exceeds_64_bits ? fmt::format("{:#}", it.real) : "";
    text_ += it.exceeds_64_bits ? "~" : "";
    text_ += it.is_decimal ? "" : std::to_string(it.magnitude);
    text_ += it.type ? fmt::format(":{}", name_of(*it.type)) : "";
  }

  // Types

  void put(const syntax::TypeArgument& it) { node("argument", it.type, it.size); }
  void put(const syntax::RecordType::Field& it) { node("field", it.name, it.type); }
  void put(const syntax::SumType::Constructor& it) { node("constructor", it.name, it.payload); }

  void put(const syntax::Type& type) {
    using namespace syntax;
    if (const auto* it = type.try_as<NamedType>()) {
      node("named", it->name, it->arguments);
    } else if (const auto* it = type.try_as<ParenthesisedType>()) {
      node("parentheses", it->inner);
    } else if (const auto* it = type.try_as<ArrayType>()) {
      node("array", it->size, it->element);
    } else if (const auto* it = type.try_as<TupleType>()) {
      node("tuple", it->elements);
    } else if (const auto* it = type.try_as<RecordType>()) {
      node("record", it->fields);
    } else if (const auto* it = type.try_as<SumType>()) {
      node("sum", it->constructors);
    } else if (const auto* it = type.try_as<FunctionType>()) {
      node("arrow", it->parameter_name, it->parameter, it->result);
    } else if (const auto* it = type.try_as<UniqueType>()) {
      node("unique", it->inner);
    } else {
      node("existential", type.as<ExistentialType>().sizes, type.as<ExistentialType>().inner);
    }
  }

  // Patterns

  void put(const syntax::RecordPattern::Field& it) { node("field", it.name, it.pattern); }

  void put(const syntax::Pattern& pattern) {
    using namespace syntax;
    if (const auto* it = pattern.try_as<NamePattern>()) {
      node("name", it->name);
    } else if (const auto* it = pattern.try_as<LiteralPattern>()) {
      node("literal", it->value);
    } else if (const auto* it = pattern.try_as<ParenthesisedPattern>()) {
      node("parentheses", it->inner);
    } else if (const auto* it = pattern.try_as<TuplePattern>()) {
      node("tuple", it->elements);
    } else if (const auto* it = pattern.try_as<RecordPattern>()) {
      node("record", it->fields);
    } else if (const auto* it = pattern.try_as<ConstructorPattern>()) {
      node("constructor", it->name, it->payload);
    } else if (const auto* it = pattern.try_as<AscriptionPattern>()) {
      node("ascription", it->inner, it->type);
    } else if (const auto* it = pattern.try_as<AttributedPattern>()) {
      node("attributed", it->attribute, it->inner);
    } else {
      pattern.as<WildcardPattern>();
      node("wildcard");
    }
  }

  // Expressions

  void put(const syntax::Record::Field& it) { node("field", it.name, it.value); }
  void put(const syntax::Match::Case& it) { node("case", it.pattern, it.body); }
  void put(const syntax::Step& it) { node("step", it.field, it.subscripts); }

  void put(const syntax::Subscript& it) {
    node(it.is_slice ? "slice" : "index", it.start, it.end, it.stride);
  }

  void put(const syntax::Function& it) {
    node("function", it.name, it.type_parameters, it.parameters, it.result, it.body);
  }

  void put(const syntax::Expression& expression) {
    using namespace syntax;
    if (const auto* it = expression.try_as<Variable>()) {
      node("variable", it->path);
    } else if (const auto* it = expression.try_as<Literal>()) {
      node("literal", it->value);
    } else if (const auto* it = expression.try_as<Apply>()) {
      node("apply", it->function, it->arguments);
    } else if (const auto* it = expression.try_as<Infix>()) {
      node("infix", it->function, it->left, it->right);
    } else if (const auto* it = expression.try_as<Parenthesised>()) {
      node("parentheses", it->inner);
    } else if (const auto* it = expression.try_as<Let>()) {
      node("let", it->sizes, it->pattern, it->value, it->body);
    } else if (const auto* it = expression.try_as<LetUpdate>()) {
      node("let-update", it->name, it->steps, it->value, it->body);
    } else if (const auto* it = expression.try_as<LetFunction>()) {
      node("let-function", it->function, it->body);
    } else if (const auto* it = expression.try_as<String>()) {
      node("string", it->bytes);
    } else if (const auto* it = expression.try_as<LocalOpen>()) {
      node("open", it->module, it->inner);
    } else if (const auto* it = expression.try_as<Tuple>()) {
      node("tuple", it->elements);
    } else if (const auto* it = expression.try_as<Record>()) {
      node("record", it->fields);
    } else if (const auto* it = expression.try_as<Array>()) {
      node("array", it->elements);
    } else if (const auto* it = expression.try_as<Constructor>()) {
      node("constructor", it->name, it->payload);
    } else if (const auto* it = expression.try_as<Access>()) {
      node("access", it->source, it->step);
    } else if (const auto* it = expression.try_as<Update>()) {
      node("update", it->source, it->steps, it->value);
    } else if (const auto* it = expression.try_as<Range>()) {
      constexpr const char* tags[] = {"range-to", "range-below", "range-above"};
      node(tags[static_cast<int>(it->ending)], it->first, it->second, it->end);
    } else if (const auto* it = expression.try_as<Prefix>()) {
      node(it->is_negation ? "negate" : "not", it->operand);
    } else if (const auto* it = expression.try_as<OperatorSection>()) {
      node("section", it->function, it->left, it->right);
    } else if (const auto* it = expression.try_as<AccessSection>()) {
      node("access-section", it->steps);
    } else if (const auto* it = expression.try_as<Lambda>()) {
      node("lambda", it->function);
    } else if (const auto* it = expression.try_as<If>()) {
      node("if", it->condition, it->when_true, it->when_false);
    } else if (const auto* it = expression.try_as<Match>()) {
      node("match", it->scrutinee, it->cases);
    } else if (const auto* it = expression.try_as<Loop>()) {
      constexpr const char* tags[] = {"loop-below", "loop-in", "loop-while"};
      node(tags[static_cast<int>(it->form)], it->pattern, it->initial, it->element, it->control,
           it->body);
    } else if (const auto* it = expression.try_as<Ascription>()) {
      node(it->coerces ? "coercion" : "ascription", it->value, it->type);
    } else if (const auto* it = expression.try_as<Assert>()) {
      node("assert", it->condition, it->value);
    } else if (const auto* it = expression.try_as<Attributed>()) {
      node("attributed", it->attribute, it->value);
    } else {
      expression.as<Hole>();
      node("hole");
    }
  }

  // Modules

  void put(const syntax::ModuleParameter& it) { node("parameter", it.name, it.signature); }

  void put(const syntax::ModuleFunction& it) {
    node("function", it.parameters, it.signature, it.body);
  }

  void put(const syntax::TypeBinding& it) {
    node("binding", it.name, it.liftedness, it.parameters, it.definition);
  }

  void put(const syntax::Spec& spec) {
    using namespace syntax;
    if (const auto* it = spec.try_as<ValueSpec>()) {
      node("val", spec.attributes, it->name, it->type_parameters, it->type);
    } else if (const auto* it = spec.try_as<TypeSpec>()) {
      node("type", spec.attributes, it->binding);
    } else if (const auto* it = spec.try_as<ModuleSpec>()) {
      node("module", spec.attributes, it->name, it->signature);
    } else {
      node("include", spec.attributes, spec.as<IncludeSpec>().signature);
    }
  }

  void put(const syntax::Signature& signature) {
    using namespace syntax;
    if (const auto* it = signature.try_as<NamedSignature>()) {
      node("named", it->name);
    } else if (const auto* it = signature.try_as<ParenthesisedSignature>()) {
      node("parentheses", it->inner);
    } else if (const auto* it = signature.try_as<RefinedSignature>()) {
      node("with", it->inner, it->name, it->parameters, it->definition);
    } else if (const auto* it = signature.try_as<FunctorSignature>()) {
      node("arrow", it->parameter_name, it->parameter, it->result);
    } else {
      node("specs", signature.as<SpecsSignature>().specs);
    }
  }

  void put(const syntax::Module& module) {
    using namespace syntax;
    if (const auto* it = module.try_as<NamedModule>()) {
      node("named", it->name);
    } else if (const auto* it = module.try_as<ParenthesisedModule>()) {
      node("parentheses", it->inner);
    } else if (const auto* it = module.try_as<ImportModule>()) {
      node("file", it->path);
    } else if (const auto* it = module.try_as<AscribedModule>()) {
      node("ascription", it->inner, it->signature);
    } else if (const auto* it = module.try_as<FunctorModule>()) {
      node("lambda", it->function);
    } else if (const auto* it = module.try_as<AppliedModule>()) {
      node("apply", it->functor, it->argument);
    } else {
      node("structure", module.as<StructureModule>().declarations);
    }
  }

  void put(const syntax::Declaration& declaration) {
    using namespace syntax;
    const std::vector<Attribute>& attributes = declaration.attributes;
    text_ += declaration.is_local ? "local " : "";
    if (const auto* it = declaration.try_as<ValueDeclaration>()) {
      node(it->is_entry ? "entry" : "def", attributes, it->function);
    } else if (const auto* it = declaration.try_as<TypeDeclaration>()) {
      node("type", attributes, it->binding);
    } else if (const auto* it = declaration.try_as<ModuleDeclaration>()) {
      node("module", attributes, it->name, it->function);
    } else if (const auto* it = declaration.try_as<SignatureDeclaration>()) {
      node("module-type", attributes, it->name, it->signature);
    } else if (const auto* it = declaration.try_as<OpenDeclaration>()) {
      node("open", attributes, it->module);
    } else {
      node("import", attributes, declaration.as<ImportDeclaration>().module);
    }
  }

  std::string text_;
};

}  // namespace

std::string dumped(const syntax::File& file) {
  return Dumper().dump(file);
}

}  // namespace raido::format
