#pragma once

#include <map>

#include "ir/program.h"
#include "print/c_text.h"

namespace raido::api {

using print::Code;
using print::Codes;

/// A type that callers of the program meet.
struct ApiType {
  using Kind = ir::ExternalType::Kind;

  /// A field of a record or of an array of records, or one value of a sum's payload.
  struct Member {
    std::string label;
    int type;
    int first_leaf;
    int variant = 0;
  };

  std::string name;
  std::string prefix;  ///< Of the names in the C API: `futhark`, unless the user chose another.
  /// What follows the prefix in its struct's name: `f32_2d`, `opaque_tup2_i32_bool`.
  std::string c_name;
  Kind kind;
  int rank = 0;
  int element_type = 0;
  std::vector<ir::ExternalType::Leaf> leaves;
  std::vector<Member> members;
  std::vector<std::string> variants;

  bool is_scalar() const { return kind == Kind::Primitive && rank == 0; }
  bool is_tuple() const {
    return kind == Kind::Record && (members.empty() || members[0].label == "0");
  }
  /// The C type in which callers hold a value.
  std::string c_type() const;
};

/// The types of a program's entry points, and all their parts. The scalars come first, in the
/// order of `Scalar`.
class ApiTypes {
 public:
  ApiTypes(const ir::Program& program, std::string prefix);

  const std::string prefix;

  const std::vector<ApiType>& all() const { return types_; }
  const ApiType& operator[](int index) const { return types_[index]; }
  int index_of(const ir::ExternalType& type) const;

 private:
  int add(const ir::ExternalType& type);
  void add_members(ApiType& made, const ir::ExternalType& type);

  std::vector<ApiType> types_;
  std::map<std::string, int> indices_;
  std::map<std::string, int> c_name_uses_;
};

}  // namespace raido::api
