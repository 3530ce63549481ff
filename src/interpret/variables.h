#pragma once

// The interpreter's variables, private to this folder.

#include <fmt/format.h>

#include <optional>

#include "interpret/datum.h"
#include "ir/program.h"
#include "support/error.h"

namespace raido::interpret {

using ir::Operand;
using ir::OperandSpan;
using ir::Statement;
using Data = std::vector<Datum>;

/// Fails unless an operation's operands are valid. The program's own checks normally see to that,
/// so this catches what `#[unsafe]` lets through.
inline void require(bool condition, std::string_view fault, const Statement& statement) {
  if (!condition) {
    throw RunError(fmt::format("Error: {} in unsafe code.\n\nBacktrace:\n-> #0  {}", fault,
                               statement.location.describe()));
  }
}

/// The value of each variable, and what operands mean given those values.
class Variables {
 public:
  struct Slot {
    Datum datum;
    std::uint64_t time = 0;  ///< The `time` that setting it led to, or 0 if it was never set.
  };

  Datum get(Operand operand) {
    return operand->is_constant() ? operand->constant : slot(operand).datum;
  }
  ir::Constant scalar(Operand operand) {
    return operand->is_constant() ? operand->constant : slot(operand).datum.scalar;
  }
  std::int64_t integer(Operand operand) { return scalar(operand).integer(); }
  const Array& array(Operand operand) { return *slot(operand).datum.array; }
  void set(Operand variable, Datum datum) { slot(variable) = {std::move(datum), ++time_}; }
  /// How often any variable has been set.
  std::uint64_t time() const { return time_; }

  Slot& slot(Operand variable) {
    if (variable->id >= slots_.size()) {
      slots_.resize(2 * variable->id);
    }
    return slots_[variable->id];
  }

  Data get(OperandSpan operands) {
    Data data;
    data.reserve(operands.size());
    for (const Operand operand : operands) {
      data.push_back(get(operand));
    }
    return data;
  }

  void set(OperandSpan variables, const Data& data) {
    for (std::size_t position = 0; position < variables.size(); ++position) {
      set(variables[position], data[position]);
    }
  }

  Sizes shape_of(Operand variable) {
    Sizes shape;
    for (const Operand size : variable->type.shape) {
      shape.push_back(integer(size));
    }
    return shape;
  }

  Array allocate(Operand variable) {
    return Array::allocate(variable->element(), shape_of(variable));
  }

  /// The message with its values filled in. Unless `suffixes`, signed integers are written without
  /// theirs.
  std::string text(const ir::Message& message, bool suffixes) {
    std::string result;
    for (const ir::Message::Part& part : message.parts) {
      result += part.text;
      if (part.value != nullptr) {
        const bool bare = !suffixes && is_signed(part.value->element());
        result += bare ? std::to_string(integer(part.value)) : text_of(get(part.value));
      }
    }
    return result;
  }

  Array view(const Array& whole, const std::vector<ir::Subscript>& subscripts,
             const Statement& statement) {
    Array part{whole.element, {}, {}, whole.buffer, whole.offset};
    for (std::size_t level = 0; level < whole.shape.size(); ++level) {
      const bool given = level < subscripts.size();
      const bool fixed = given && !subscripts[level].is_range();
      const std::int64_t start = given ? integer(subscripts[level].start) : 0;
      const std::int64_t count = fixed   ? 1
                                 : given ? integer(subscripts[level].count)
                                         : whole.shape[level];
      const std::int64_t stride = given && !fixed ? integer(subscripts[level].stride) : 1;
      const std::int64_t last = start + (count - 1) * stride;
      require(count == 0 || (count > 0 && std::min(start, last) >= 0 &&
                             std::max(start, last) < whole.shape[level]),
              "Index out of bounds", statement);
      part.offset += count != 0 ? start * whole.strides[level] : 0;
      if (!fixed) {
        part.shape.push_back(count);
        part.strides.push_back(stride * whole.strides[level]);
      }
    }
    return part;
  }

  /// The position in the buffer that the indices lead to, or nothing if one is out of bounds.
  std::optional<std::int64_t> locate(const Array& whole, OperandSpan indices) {
    std::int64_t at = whole.offset;
    for (std::size_t level = 0; level < indices.size(); ++level) {
      const std::int64_t index = integer(indices[level]);
      if (index < 0 || index >= whole.shape[level]) {
        return std::nullopt;
      }
      at += index * whole.strides[level];
    }
    return at;
  }

 private:
  std::vector<Slot> slots_;  ///< By the variables' ids.
  std::uint64_t time_ = 0;
};

}  // namespace raido::interpret
