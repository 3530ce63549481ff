// Finds the routes from a C++ signature to an entry point, and makes calls along them. binding.h
// has an example.

#include "embed/binding.h"

#include <fmt/format.h>

#include <algorithm>

#include "embed/storage.h"
#include "support/scalar_type.h"

namespace raido::detail {
namespace {

using Route = Callable::Route;

/// A value or a field of one, at any depth.
struct Field {
  const Type* type;
  std::size_t first_leaf;
  bool is_in_array;
};

/// Adds `field` and all the fields inside it to `fields`, by their paths, such as `.position.x`.
void list_fields(const Type& type, const std::string& path, Field field,
                 std::map<std::string, Field>& fields) {
  fields.emplace(path, field);
  if (type.kind == Type::Kind::Array) {
    list_fields(type.members[0], path, {&type.members[0], field.first_leaf, true}, fields);
  } else if (type.kind == Type::Kind::Record) {
    for (const Type& member : type.members) {
      field.type = &member;
      list_fields(member, path + "." + member.label, field, fields);
      field.first_leaf += member.leaves.size();
    }
  }
}

std::string describe_slots(const Slots& slots) {
  std::vector<std::string> parts;
  for (const Slot& slot : slots) {
    std::string& part = parts.emplace_back(slot.path.empty() ? "" : slot.path.substr(1) + ": ");
    for (int axis = 0; axis < slot.rank; ++axis) {
      part += "[]";
    }
    part += slot.element == Element::Unit ? "opaque" : name_of(slot.element);
  }
  const std::string all = fmt::to_string(fmt::join(parts, ", "));
  return slots.size() == 1 && slots[0].path.empty() ? all : "{" + all + "}";
}

/// Adds a route for each slot, and says whether together they cover the type's leaves.
bool find_routes(const Type& type, const Slots& slots, std::size_t first_leaf,
                 std::vector<Route>& routes) {
  std::map<std::string, Field> fields;
  list_fields(type, "", {&type, 0, false}, fields);
  auto uncovered = std::ranges::count_if(
      type.leaves, [](Type::Leaf leaf) { return leaf != Type::Leaf{Element::Unit, 0}; });
  for (const Slot& slot : slots) {
    const auto found = fields.find(slot.path);
    if (found == fields.end()) {
      return false;
    }
    const auto [part, leaf, is_in_array] = found->second;
    const bool is_opaque = slot.element == Element::Unit;
    if (is_opaque ? is_in_array
                  : part->kind != Type::Kind::Primitive ||
                        type.leaves[leaf] != Type::Leaf{slot.element, slot.rank}) {
      return false;
    }
    routes.push_back({first_leaf + leaf, is_opaque ? part : nullptr});
    uncovered -= std::ranges::count_if(
        part->leaves, [](Type::Leaf each) { return each != Type::Leaf{Element::Unit, 0}; });
  }
  return uncovered == 0;
}

int find_entry(const std::vector<EntryPoint>& entries, const std::string& name, Location where) {
  const auto found = std::ranges::find(entries, name, &EntryPoint::name);
  if (found == entries.end()) {
    std::vector<std::string> names;
    std::ranges::transform(entries, std::back_inserter(names), &EntryPoint::name);
    throw Error(Error::Kind::Usage,
                fmt::format("There is no entry point `{}`; the program has: {}.", name,
                            names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))),
                where);
  }
  return static_cast<int>(found - entries.begin());
}

/// Copies the leaves of an opaque argument to `leaves`, after checking that it has the type.
void unseal(std::shared_ptr<Sealed> value, const Type& type, Leaf* leaves, Location where) {
  const auto fits = [](const Leaf& leaf, Type::Leaf wanted) {
    return leaf.element == wanted.element && std::ssize(leaf.shape) == wanted.rank;
  };
  if (value == nullptr || value->type_name != type.name ||
      !std::ranges::equal(value->leaves, type.leaves, fits)) {
    throw Error(Error::Kind::Usage,
                fmt::format("An argument must be an opaque `{}`, not {}.", type.name,
                            value == nullptr ? "an empty one" : "a `" + value->type_name + "`"),
                where);
  }
  std::ranges::copy(value->leaves, leaves);
}

/// Puts the slots in the order of the entry point's leaves, calls it, and routes the results back.
Leaves call_routed(const Binding& binding, Leaves slots, Location where) {
  const Callable& callable = *binding.callable;
  Leaves arguments(callable.argument_leaves);
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    const auto [first, sealed] = callable.arguments[slot];
    if (sealed != nullptr) {
      unseal(std::move(slots[slot].sealed), *sealed, &arguments[first], where);
    } else {
      arguments[first] = std::move(slots[slot]);
    }
  }
  Leaves results =
      call(*binding.module, callable.entry, std::move(arguments), where, binding.stop());
  slots.assign(callable.results.size(), {});
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    const auto [first, sealed] = callable.results[slot];
    if (Leaf* start = &results[first]; sealed != nullptr) {
      slots[slot].sealed = std::make_shared<Sealed>(
          Sealed{sealed->name, Leaves(start, start + sealed->leaves.size())});
    } else {
      slots[slot] = std::move(*start);
    }
  }
  return slots;
}

/// Gives a failed check of traced code the place of the C++ operation that made it, which the
/// backtrace names as `file:line:column`. Other errors are given back as they are.
Error at_failed_check(const Error& error, Location caller) {
  constexpr std::string_view marker = "\n\nBacktrace:\n-> #0  ";
  const std::string& text = error.message();
  const std::size_t end_of_message = text.rfind(marker);
  if (error.kind() != Error::Kind::Run || end_of_message == std::string::npos) {
    return error;
  }
  std::string place = text.substr(end_of_message + marker.size());
  place.resize(place.rfind(':'));
  const std::size_t colon = place.rfind(':');
  if (colon == std::string::npos) {
    return error;
  }
  const int line = std::atoi(place.c_str() + colon + 1);
  place.resize(colon);
  return {Error::Kind::Run,
          fmt::format("{}\nCalled from {}:{}.", text.substr(0, end_of_message), caller.file,
                      caller.line),
          {place.c_str(), line}};
}

}  // namespace

Binding bind_entry(const std::shared_ptr<Module>& module, const std::string& name,
                   const std::vector<Slots>& values, Location where) {
  Callable callable{find_entry(entry_points(*module), name, where)};
  const EntryPoint& entry = entry_points(*module)[callable.entry];
  const std::size_t count = entry.parameters.size();
  if (values.size() != count + 1) {
    throw Error(Error::Kind::Usage,
                fmt::format("`{}` has {} parameters, not {}.", name, count, values.size() - 1),
                where);
  }
  for (std::size_t position = 0; position <= count; ++position) {
    const bool is_result = position == count;
    const Parameter& value = is_result ? entry.result : entry.parameters[position];
    if (!find_routes(value.type, values[position], is_result ? 0 : callable.argument_leaves,
                     is_result ? callable.results : callable.arguments)) {
      const std::string subject = is_result            ? "The result"
                                  : value.name.empty() ? fmt::format("Parameter {}", position + 1)
                                                       : fmt::format("Parameter `{}`", value.name);
      throw Error(Error::Kind::Usage,
                  fmt::format("{} of `{}` has type {}, but the signature has {}.", subject, name,
                              value.written, describe_slots(values[position])),
                  where);
    }
    callable.argument_leaves += is_result ? 0 : value.type.leaves.size();
  }
  callable.argument_slots = callable.arguments.size();
  return {module, std::make_shared<const Callable>(std::move(callable))};
}

Leaves call(const Binding& binding, Leaves arguments, Location where) {
  if (binding.callable == nullptr || arguments.size() != binding.callable->argument_slots) {
    throw Error(Error::Kind::Usage, "The function or an argument has been moved from.", where);
  }
  if (!binding.callable->is_traced) {
    return call_routed(binding, std::move(arguments), where);
  }
  try {
    return call(*binding.module, 0, std::move(arguments), where, binding.stop());
  } catch (const Error& error) {
    throw at_failed_check(error, where);
  }
}

}  // namespace raido::detail
