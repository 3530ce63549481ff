// Finds and spells the concrete types of concrete_types.h.

#include "lower/concrete_types.h"

#include <fmt/format.h>

namespace raido::lower {
namespace {

using External = ir::ExternalType;

/// As `TypeEvaluator::resolve`, but it also follows a parameter that is bound to a model.
ScopedType revealed(Evaluator& evaluator, ScopedType type) {
  type = evaluator.types.resolve(type);
  const auto* named = type.node->try_as<check::NamedType>();
  for (const Frame* frame = type.frame; named != nullptr && frame != nullptr;
       frame = frame->parent) {
    if (frame->type_arguments == nullptr) {
      continue;
    }
    const auto& given = frame->type_arguments->bindings;
    const auto found = given.find(named->symbol);
    if (found != given.end() && found->second.kind == Binding::Kind::Type) {
      return revealed(evaluator, {found->second.type, found->second.frame});
    }
  }
  return type;
}

void add_member(External& whole, External member, std::string label = "") {
  member.label = std::move(label);
  whole.leaves.insert(whole.leaves.end(), member.leaves.begin(), member.leaves.end());
  whole.members.push_back(std::move(member));
}

External concrete_record(Evaluator& evaluator, const check::RecordType& record, Frame* frame) {
  External result{External::Kind::Record};
  for (const check::Field& field : record.fields) {
    add_member(result, concrete_type(evaluator, {field.type, frame}), field.name.str());
  }
  if (record.fields.empty()) {
    result.leaves = {{Scalar::Unit, 0}};
  }
  return result;
}

External concrete_sum(Evaluator& evaluator, const check::SumType& sum, Frame* frame) {
  External result{External::Kind::Sum};
  result.leaves = {{evaluator.types.structure_of({&sum, frame}).leaf->element(), 0}};
  for (const check::Variant& variant : sum.variants) {
    External constructor{External::Kind::Record};
    for (const check::Type* part : variant.payload) {
      add_member(constructor, concrete_type(evaluator, {part, frame}));
    }
    add_member(result, std::move(constructor), variant.name.str());
  }
  return result;
}

External concrete_function(Evaluator& evaluator, const check::FunctionType& arrow, Frame* frame) {
  const External parameter = concrete_type(evaluator, {arrow.parameter, frame});
  const bool is_compound =
      parameter.kind == External::Kind::Abstract || parameter.kind == External::Kind::Sum;
  return {External::Kind::Abstract,
          fmt::format("{}{} -> {}", arrow.consumes ? "*" : "",
                      is_compound ? "(" + spell(parameter) + ")" : spell(parameter),
                      spell(concrete_type(evaluator, {arrow.result, frame})))};
}

/// Spells a type that lies inside `depth` dimensions. `shapes` starts with that of its first leaf.
std::string spell_inside(const External& type, Shapes shapes, int depth);

Shapes after_leaves(Shapes shapes, std::size_t count) {
  return shapes.subspan(std::min(count, shapes.size()));
}

std::string spell_record(const External& type, Shapes shapes, int depth) {
  std::vector<std::string> types;
  std::vector<std::string> fields;
  bool is_tuple = type.members.size() != 1;
  for (const External& member : type.members) {
    is_tuple = is_tuple && member.label == std::to_string(types.size());
    types.push_back(spell_inside(member, shapes, depth));
    fields.push_back(member.label + ": " + types.back());
    shapes = after_leaves(shapes, member.leaves.size());
  }
  return is_tuple ? fmt::format("({})", fmt::join(types, ", "))
                  : fmt::format("{{{}}}", fmt::join(fields, ", "));
}

std::string spell_sum(const External& type, Shapes shapes, int depth) {
  shapes = after_leaves(shapes, 1);
  std::vector<std::string> constructors;
  for (const External& constructor : type.members) {
    std::string& text = constructors.emplace_back("#" + constructor.label);
    for (const External& part : constructor.members) {
      const std::string inner = spell_inside(part, shapes, depth);
      const bool is_atom =
          part.kind == External::Kind::Primitive || part.kind == External::Kind::Record;
      text += is_atom ? " " + inner : " (" + inner + ")";
      shapes = after_leaves(shapes, part.leaves.size());
    }
  }
  return fmt::format("{}", fmt::join(constructors, " | "));
}

std::string spell_inside(const External& type, Shapes shapes, int depth) {
  switch (type.kind) {
    case External::Kind::Primitive: return std::string(name_of(type.leaves[0].element));
    case External::Kind::Record: return spell_record(type, shapes, depth);
    case External::Kind::Sum: return spell_sum(type, shapes, depth);
    case External::Kind::Abstract: return type.name;
    case External::Kind::Array: break;
  }
  const std::string row = spell_inside(type.members[0], shapes, depth + 1);
  return fmt::format("[{}]{}", shapes.empty() ? "" : std::to_string(shapes[0][depth]),
                     type.members[0].kind == External::Kind::Sum ? "(" + row + ")" : row);
}

}  // namespace

ir::ExternalType concrete_type(Evaluator& evaluator, ScopedType type) {
  type = revealed(evaluator, type);
  if (const auto* scalar = type.node->try_as<check::ScalarType>()) {
    return {.kind = External::Kind::Primitive, .leaves = {{scalar->scalar, 0}}};
  }
  if (const auto* array = type.node->try_as<check::ArrayType>()) {
    External result{.kind = External::Kind::Array, .rank = 1};
    add_member(result, concrete_type(evaluator, {array->element, type.frame}));
    for (External::Leaf& leaf : result.leaves) {
      ++leaf.rank;
    }
    return result;
  }
  if (const auto* record = type.node->try_as<check::RecordType>()) {
    return concrete_record(evaluator, *record, type.frame);
  }
  if (const auto* sum = type.node->try_as<check::SumType>()) {
    return concrete_sum(evaluator, *sum, type.frame);
  }
  if (const auto* arrow = type.node->try_as<check::FunctionType>()) {
    return concrete_function(evaluator, *arrow, type.frame);
  }
  // What remains is an accumulator, or a type parameter that nothing determines.
  const Name name = type.node->as<check::NamedType>().symbol->name;
  External opaque{External::Kind::Abstract, name.empty() ? "_" : name.str()};
  for (const Operand leaf : evaluator.types.structure_of(type).leaves()) {
    opaque.leaves.push_back({leaf->element(), leaf->rank()});
  }
  return opaque;
}

std::string spell(const ir::ExternalType& type, Shapes shapes) {
  return spell_inside(type, shapes, 0);
}

std::string spell_type_arguments(Evaluator& evaluator, const check::Scheme& scheme,
                                 const Frame& type_arguments) {
  std::string text;
  for (const check::Symbol* parameter : scheme.parameters) {
    const auto found = type_arguments.bindings.find(parameter);
    if (found != type_arguments.bindings.end() && found->second.kind == Binding::Kind::Type) {
      text += ";" + spell(concrete_type(evaluator, {found->second.type, found->second.frame}));
    }
  }
  return text;
}

}  // namespace raido::lower
