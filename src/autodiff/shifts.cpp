#include "autodiff/shifts.h"

namespace raido::autodiff {
namespace {

using ir::Operand;
using optimise::Linear;

Operand without_alias(Operand operand) {
  const auto* alias = ir::defined_by<ir::Alias>(operand);
  return alias != nullptr ? without_alias(alias->value) : operand;
}

/// Like `Linear::of`, and it also looks through aliases.
Linear form_of(Operand operand, int depth = 4) {
  const Linear shallow = Linear::of(without_alias(operand));
  Linear form{shallow.constant};
  for (const auto& [atom, coefficient] : shallow.terms) {
    const bool is_open = depth > 0 && without_alias(atom) != atom;
    form = form.plus(is_open ? form_of(atom, depth - 1) : Linear{0, {{atom, 1}}}, coefficient);
  }
  return form;
}

/// Whether `size` is within a constant of the sum of some of the widths, the first among them. A
/// window's width is left out where the image is only as large as the result.
bool is_about(Operand size, const ir::Operands& widths) {
  constexpr int margin = 16;
  Linear rest = form_of(size);
  for (const Operand width : widths) {
    rest = rest.plus(form_of(width), -1);
    if (rest.terms.empty() && rest.constant >= -margin && rest.constant <= margin) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Shift> Shift::of(Operand written, Operand size, const ir::Operands& indices,
                               const ir::Operands& widths,
                               const std::function<bool(Operand)>& is_outside) {
  const Linear form = form_of(written);
  std::optional<Shift> shift;
  ir::Operands spans;
  for (const auto& [atom, coefficient] : form.terms) {
    const int level = ir::position_of(atom, indices);
    if (level < 0 && !is_outside(atom)) {
      return std::nullopt;
    }
    // The outermost index is that of the image, and any others are those of a window.
    if (level >= 0 && !shift && coefficient == 1) {
      shift = Shift{atom, form.plus(Linear{0, {{atom, 1}}}, -1)};
      spans.insert(spans.begin(), widths[level]);
    } else if (level >= 0) {
      spans.push_back(widths[level]);
    }
  }
  return shift && is_about(size, spans) ? shift : std::nullopt;
}

Operand Shift::solve(ir::Builder& builder, Operand position,
                     const ir::OperandMap<Operand>& chosen) const {
  Operand sum = builder.i64(static_cast<std::int64_t>(offset.constant));
  for (const auto& [atom, coefficient] : offset.terms) {
    const Operand value = chosen.contains(atom) ? chosen.at(atom) : atom;
    sum = builder.plus(builder.times(value, builder.i64(static_cast<std::int64_t>(coefficient))),
                       sum);
  }
  return builder.minus(position, sum);
}

}  // namespace raido::autodiff
