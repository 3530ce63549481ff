// Describes the types of entry points for the generated API. The checked type gives the structure,
// and the type as written gives the names, since the checker has expanded abbreviations:
//
//     type point = {x: f32, y: f32}
//     entry f (ps: []point) = ...         an array called `[]point`, with two leaves of rank 1
//
// Throughout, `written` is null where the source does not spell that part of the type out.

#include "lower/external_types.h"

#include <fmt/format.h>

namespace raido::lower {
namespace {

using Kind = ir::ExternalType::Kind;

/// The type without the parentheses, asterisks and quantifiers around it.
const syntax::Type* bare(const syntax::Type* written) {
  if (written == nullptr) {
    return nullptr;
  }
  if (const auto* parenthesised = written->try_as<syntax::ParenthesisedType>()) {
    return bare(parenthesised->inner);
  }
  if (const auto* unique = written->try_as<syntax::UniqueType>()) {
    return bare(unique->inner);
  }
  const auto* existential = written->try_as<syntax::ExistentialType>();
  return existential != nullptr ? bare(existential->inner) : written;
}

template <class Node>
const Node* written_as(const syntax::Type* written) {
  return written != nullptr ? written->try_as<Node>() : nullptr;
}

/// The source text with single spaces, and nothing between brackets.
std::string without_sizes(std::string_view source) {
  std::string text;
  int depth = 0;
  for (const char each : source) {
    depth -= each == ']' ? 1 : 0;
    const bool is_space = std::isspace(static_cast<unsigned char>(each)) != 0;
    if (depth == 0 && !(is_space && text.ends_with(' '))) {
      text += is_space ? ' ' : each;
    }
    depth += each == '[' ? 1 : 0;
  }
  return text;
}

/// The name with its type arguments, but not its size arguments.
std::string name_of(const syntax::NamedType& named) {
  std::string text;
  for (const syntax::Identifier& part : named.name) {
    text += (text.empty() ? "" : ".") + part.name.str();
  }
  for (const syntax::TypeArgument& argument : named.arguments) {
    text += argument.type != nullptr ? " " + without_sizes(argument.type->span.text()) : "";
  }
  return text;
}

const syntax::Type* written_field(const syntax::Type* written, Name name, std::size_t position) {
  if (const auto* tuple = written_as<syntax::TupleType>(written)) {
    return tuple->elements[position];
  }
  if (const auto* record = written_as<syntax::RecordType>(written)) {
    for (const syntax::RecordType::Field& field : record->fields) {
      if (field.name.name == name) {
        return field.type;
      }
    }
  }
  return nullptr;
}

const syntax::Type* written_payload(const syntax::Type* written, Name name, std::size_t position) {
  if (const auto* sum = written_as<syntax::SumType>(written)) {
    for (const syntax::SumType::Constructor& constructor : sum->constructors) {
      if (constructor.name.name == name) {
        return constructor.payload[position];
      }
    }
  }
  return nullptr;
}

ir::ExternalType describe(Evaluator& evaluator, const check::Type& type,
                          const syntax::Type* written);

ir::ExternalType describe_array(Evaluator& evaluator, const check::ArrayType& array,
                                const syntax::Type* written) {
  const auto* written_array = written_as<syntax::ArrayType>(written);
  const ir::ExternalType row =
      describe(evaluator, *array.element, written_array ? written_array->element : nullptr);
  const bool is_nested = row.kind == Kind::Primitive || row.kind == Kind::Array;
  const bool needs_parentheses = !is_nested && row.name.find(' ') != std::string::npos &&
                                 !row.name.starts_with('(') && !row.name.starts_with('{');
  return {row.kind == Kind::Primitive ? Kind::Primitive : Kind::Array,
          needs_parentheses ? "[](" + row.name + ")" : "[]" + row.name, "", row.rank + 1,
          is_nested ? row.members : std::vector{row}};
}

ir::ExternalType describe_record(Evaluator& evaluator, const check::RecordType& record,
                                 const syntax::Type* written) {
  ir::ExternalType result{Kind::Record};
  std::vector<std::string> fields;
  for (const check::Field& field : record.fields) {
    ir::ExternalType& member = result.members.emplace_back(
        describe(evaluator, *field.type, written_field(written, field.name, fields.size())));
    member.label = field.name.str();
    fields.push_back(record.is_tuple() ? member.name : member.label + ": " + member.name);
  }
  result.name =
      fmt::format(fmt::runtime(record.is_tuple() ? "({})" : "{{{}}}"), fmt::join(fields, ", "));
  return result;
}

ir::ExternalType describe_sum(Evaluator& evaluator, const check::SumType& sum,
                              const syntax::Type* written) {
  ir::ExternalType result{Kind::Sum};
  for (const check::Variant& variant : sum.variants) {
    ir::ExternalType& constructor = result.members.emplace_back();
    constructor = {Kind::Record, "#" + variant.name.str(), variant.name.str()};
    for (const check::Type* part : variant.payload) {
      const ir::ExternalType& member = constructor.members.emplace_back(describe(
          evaluator, *part, written_payload(written, variant.name, constructor.members.size())));
      constructor.name += " " + member.name;
      constructor.leaves.insert(constructor.leaves.end(), member.leaves.begin(),
                                member.leaves.end());
    }
    result.name += (result.name.empty() ? "" : " | ") + constructor.name;
  }
  return result;
}

ir::ExternalType describe(Evaluator& evaluator, const check::Type& type,
                          const syntax::Type* written) {
  written = bare(written);
  const auto* abbreviation = written_as<syntax::NamedType>(written);
  while (const auto* named = written_as<syntax::NamedType>(written)) {
    written = bare(named->definition);
  }
  ir::ExternalType result{Kind::Abstract};
  if (const auto* scalar = type.try_as<check::ScalarType>()) {
    result = {Kind::Primitive, std::string(raido::name_of(scalar->scalar))};
  } else if (const auto* array = type.try_as<check::ArrayType>()) {
    result = describe_array(evaluator, *array, written);
  } else if (const auto* record = type.try_as<check::RecordType>()) {
    result = describe_record(evaluator, *record, written);
  } else if (const auto* sum = type.try_as<check::SumType>()) {
    result = describe_sum(evaluator, *sum, written);
  } else if (const auto* named = type.try_as<check::NamedType>()) {
    result.name = named->symbol->name.str();
  }
  if (result.kind != Kind::Primitive && abbreviation != nullptr) {
    result.name = name_of(*abbreviation);
  }
  for (const Operand leaf : evaluator.types.structure_of({&type, evaluator.frame}).leaves()) {
    result.leaves.push_back({leaf->element(), leaf->rank()});
  }
  return result;
}

}  // namespace

ir::EntryValue describe(Evaluator& evaluator, const check::EntryPoint::Value& value) {
  ir::ExternalType type = describe(evaluator, *value.type, value.written);
  std::string written(value.written != nullptr ? value.written->span.text() : type.name);
  return {value.name.str(), std::move(written), std::move(type), value.uniqueness != nullptr};
}

}  // namespace raido::lower
