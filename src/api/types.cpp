#include "api/types.h"

#include <fmt/format.h>
#include <md5.h>

#include <algorithm>

#include "print/c_text.h"

namespace raido::api {

using namespace print;

namespace {

using ir::ExternalType;
using Kind = ExternalType::Kind;

std::string brackets(int rank) {
  std::string text;
  for (int dimension = 0; dimension < rank; ++dimension) {
    text += "[]";
  }
  return text;
}

/// Abbreviations of primitive types are seen through.
std::string name_of(const ExternalType& type) {
  return type.kind == Kind::Primitive
             ? brackets(type.rank) + std::string(name_of(type.leaves[0].element))
             : type.name;
}

/// Two types may be written alike, where a name is bound twice.
std::string key_of(const ExternalType& type) {
  std::string key = name_of(type);
  for (const auto [element, rank] : type.leaves) {
    key += fmt::format(" {}{}", rank, name_of(element));
  }
  return key;
}

ExternalType array_of(const ExternalType& element, int rank) {
  const bool is_array = element.kind == Kind::Primitive || element.kind == Kind::Array;
  ExternalType array =
      is_array ? element : ExternalType{Kind::Array, "", "", 0, {element}, element.leaves};
  array.name = brackets(rank) + name_of(element);
  array.rank += rank;
  for (ExternalType::Leaf& leaf : array.leaves) {
    leaf.rank += rank;
  }
  return array;
}

/// `[](i32, m.t)` is `arr1d_tup2_i32_m_t`. The result need not be an identifier.
std::string spell_out(std::string_view name) {
  int rank = 0;
  for (; name.starts_with("[]"); ++rank) {
    name.remove_prefix(2);
  }
  if (rank > 0) {
    return fmt::format("arr{}d_{}", rank, spell_out(name));
  }
  if (name == "()") {
    return "unit";
  }
  if (!name.starts_with('(') || !name.ends_with(')')) {
    std::string plain(name);
    std::replace(plain.begin(), plain.end(), '.', '_');
    return plain;
  }
  std::vector<std::string> parts;
  int depth = 0;
  for (std::size_t start = 1, end = 0; end < name.size(); ++end) {
    depth += name[end] == '(' || name[end] == '{'   ? 1
             : name[end] == ')' || name[end] == '}' ? -1
                                                    : 0;
    if (depth == 0 || (depth == 1 && name[end] == ',')) {
      parts.push_back(spell_out(name.substr(std::min(start, end), end - std::min(start, end))));
      start = end + 2;
    }
  }
  return parts.size() == 1 ? parts[0]
                           : fmt::format("tup{}_{}", parts.size(), fmt::join(parts, "_"));
}

std::string md5(const std::string& text) {
  char digest[MD5_DIGEST_STRING_LENGTH];
  return MD5Data(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), digest);
}

}  // namespace

std::string ApiType::c_type() const {
  if (!is_scalar()) {
    return fmt::format("struct {}_{} *", prefix, c_name);
  }
  switch (const Scalar element = leaves[0].element) {
    case Scalar::F16: return "uint16_t ";
    case Scalar::F32: return "float ";
    case Scalar::F64: return "double ";
    case Scalar::Bool: return "bool ";
    default: return fmt::format("{}int{}_t ", is_signed(element) ? "" : "u", size_in_bits(element));
  }
}

ApiTypes::ApiTypes(const ir::Program& program, std::string prefix) : prefix(std::move(prefix)) {
  for (int element = 0; element < static_cast<int>(Scalar::Unit); ++element) {
    add({.leaves = {{static_cast<Scalar>(element), 0}}});
  }
  for (const ir::EntryPoint& entry : program.entry_points) {
    for (const ir::EntryValue& parameter : entry.parameters) {
      add(parameter.type);
    }
    add(entry.result.type);
  }
}

int ApiTypes::index_of(const ExternalType& type) const {
  return indices_.at(key_of(type));
}

void ApiTypes::add_members(ApiType& made, const ExternalType& type) {
  int leaf = type.kind == Kind::Sum ? 1 : 0;
  const auto add_member = [&](const std::string& label, const ExternalType& member) {
    const int variant = std::max(0, static_cast<int>(made.variants.size()) - 1);
    made.members.push_back({label, add(member), leaf, variant});
    leaf += static_cast<int>(member.leaves.size());
  };
  if (type.kind == Kind::Record) {
    for (const ExternalType& field : type.members) {
      add_member(field.label, field);
    }
  } else if (type.kind == Kind::Sum) {
    for (const ExternalType& constructor : type.members) {
      made.variants.push_back(constructor.label);
      for (const ExternalType& payload : constructor.members) {
        add_member("", payload);
      }
    }
  } else if (type.kind == Kind::Array && type.members[0].kind == Kind::Record) {
    for (const ExternalType& field : type.members[0].members) {
      add_member(field.label, array_of(field, type.rank));
    }
  }
}

int ApiTypes::add(const ExternalType& type) {
  if (const auto found = indices_.find(key_of(type)); found != indices_.end()) {
    return found->second;
  }
  ApiType made{name_of(type), prefix, "", type.kind, 0, 0, type.leaves};
  if (type.kind == Kind::Primitive) {
    made.rank = type.rank;
    made.element_type = static_cast<int>(type.leaves[0].element);
    made.c_name = fmt::format("{}_{}d", name_of(type.leaves[0].element), type.rank);
  } else {
    if (type.kind == Kind::Array) {
      made.rank = type.rank;
      made.element_type = add(type.members[0]);
    }
    add_members(made, type);
    const std::string spelled = spell_out(made.name);
    made.c_name = "opaque_" + (is_identifier(spelled) ? spelled : md5(made.name));
    if (const int earlier = c_name_uses_[made.c_name]++; earlier > 0) {
      made.c_name += fmt::format("_{}", earlier + 1);
    }
    while (std::any_of(types_.begin(), types_.end(),
                       [&](const ApiType& other) { return other.name == made.name; })) {
      made.name += '\'';
    }
  }
  types_.push_back(std::move(made));
  return indices_[key_of(type)] = static_cast<int>(types_.size()) - 1;
}

}  // namespace raido::api
