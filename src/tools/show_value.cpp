// Puts a value's leaves together again, as its type says, and writes it:
//
//     [](i32, bool)  with  [1, 2] and [true, false]      =>      [(1, true), (2, false)]

#include "tools/show_value.h"

#include <fmt/format.h>

#include <functional>

#include "tools/records.h"

namespace raido::tools {
namespace {

class LeafWriter {
 public:
  using Leaves = std::span<const interpret::Datum>;

  explicit LeafWriter(std::int64_t most_rows) : rows_left_(most_rows) {}

  std::string show(const ir::ExternalType& type, Leaves leaves) {
    switch (type.kind) {
      case ir::ExternalType::Kind::Primitive: return show_rows(leaves, type.rank, show_scalar);
      case ir::ExternalType::Kind::Array:
        return show_rows(leaves, type.rank,
                         [&](Leaves element) { return show(type.members[0], element); });
      case ir::ExternalType::Kind::Sum: return show_sum(type, leaves);
      case ir::ExternalType::Kind::Abstract: return fmt::format("#<{}>", type.name);
      case ir::ExternalType::Kind::Record: break;
    }
    Words labels;
    for (const ir::ExternalType& member : type.members) {
      labels.push_back(member.label);
    }
    return show_record(labels, show_members(type, leaves));
  }

 private:
  /// Shows each member of the type, which takes its own number of leaves from the front.
  Words show_members(const ir::ExternalType& type, Leaves leaves) {
    Words texts;
    for (const ir::ExternalType& member : type.members) {
      texts.push_back(show(member, leaves.first(member.leaves.size())));
      leaves = leaves.subspan(member.leaves.size());
    }
    return texts;
  }

  std::string show_rows(Leaves leaves, int rank,
                        const std::function<std::string(Leaves)>& show_element) {
    if (rank == 0) {
      return show_element(leaves);
    }
    Words rows;
    for (std::int64_t index = 0; index < leaves[0].array->shape[0]; ++index) {
      if (rows_left_ == 0) {
        rows.emplace_back("...");
        break;
      }
      --rows_left_;
      std::vector<interpret::Datum> row;
      for (const interpret::Datum& leaf : leaves) {
        row.push_back(leaf.array->row(index));
      }
      rows.push_back(show_rows(row, rank - 1, show_element));
    }
    return fmt::format("[{}]", fmt::join(rows, ", "));
  }

  static std::string show_scalar(Leaves leaves) {
    const std::string text = interpret::text_of(leaves[0]);
    const std::string_view suffix = name_of(leaves[0].scalar.type);
    const std::string bare =
        text.substr(0, text.size() - (text.ends_with(suffix) ? suffix.size() : 0));
    const bool looks_whole = bare.find_first_not_of("-0123456789") == std::string::npos;
    return is_float(leaves[0].scalar.type) && looks_whole ? bare + ".0" : bare;
  }

  std::string show_sum(const ir::ExternalType& type, Leaves leaves) {
    const auto chosen = type.members.begin() + leaves[0].integer();
    leaves = leaves.subspan(1);
    for (auto other = type.members.begin(); other != chosen; ++other) {
      leaves = leaves.subspan(other->leaves.size());
    }
    std::string text = "#" + chosen->label;
    for (const std::string& part : show_members(*chosen, leaves)) {
      const bool is_compound =
          part.starts_with('-') || (part.starts_with('#') && part.find(' ') != std::string::npos);
      text += is_compound ? " (" + part + ")" : " " + part;
    }
    return text;
  }

  std::int64_t rows_left_;
};

}  // namespace

std::string show_value(const ir::ExternalType& type, std::span<const interpret::Datum> leaves,
                       std::int64_t most_rows) {
  return LeafWriter(most_rows).show(type, leaves);
}

}  // namespace raido::tools
