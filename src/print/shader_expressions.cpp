#include "print/shader_expressions.h"

#include <fmt/format.h>

#include <cmath>

#include "print/shader_library.h"
#include "support/error.h"

namespace raido::print {
namespace {

using ir::Op;

/// Shaders hold `()` as a byte.
std::string_view suffix_of(Scalar type) {
  return name_of(type == Scalar::Unit ? Scalar::U8 : type);
}

/// GLSL's operator, if that does what the operation should; otherwise nothing.
std::string_view operator_for(Expression node) {
  const Scalar type = node->operands[0]->element();
  const bool is_bool = type == Scalar::Bool;
  const bool must_wrap = size_in_bytes(type) < 4;
  switch (node->op) {
    case Op::Add: return must_wrap ? "" : "+";
    case Op::Sub: return must_wrap ? "" : "-";
    case Op::Mul: return must_wrap ? "" : "*";
    case Op::Quot: return node->is_exact ? "/" : "";
    case Op::Rem: return node->is_exact ? "%" : "";
    case Op::And: return is_bool ? "&&" : "&";
    case Op::Or: return is_bool ? "||" : "|";
    case Op::Xor: return is_bool ? "!=" : "^";
    case Op::Eq: return "==";
    case Op::Ne: return "!=";
    case Op::Lt: return is_bool ? "" : "<";
    case Op::Le: return is_bool ? "" : "<=";
    default: return "";
  }
}

Code shader_conversion(Scalar from, Scalar to, const Code& value) {
  if (from == Scalar::F16) {
    return shader_conversion(Scalar::F32, to, fmt::format("rd_f32_from_f16({})", value));
  }
  if (to == Scalar::F16) {
    // Single precision holds exactly every integer that does not overflow half precision.
    const Scalar wide = from == Scalar::F64 ? from : Scalar::F32;
    return fmt::format("rd_f16_from_{}({})", name_of(wide), shader_conversion(from, wide, value));
  }
  if (is_float(from) && to == Scalar::I32) {
    return fmt::format("rd_small_integer_part_{}({})", name_of(from), value);
  }
  if (is_float(from) && is_integer(to)) {
    return shader_conversion(Scalar::U64, to,
                             fmt::format("rd_integer_part_{}({})", name_of(from), value));
  }
  const Code cast =
      shader_type(from) == shader_type(to) ? value : fmt::format("{}({})", shader_type(to), value);
  return is_integer(to) && size_in_bytes(to) < 4 ? fmt::format("rd_wrap_{}({})", name_of(to), cast)
                                                 : cast;
}

bool is_in_main_memory(Expression element) {
  return element->operands[0]->type.space == loops::Space::Global;
}

}  // namespace

Code shader_literal(ir::Constant constant) {
  const bool is_single = constant.type == Scalar::F32;
  if (is_single || constant.type == Scalar::F64) {
    const double number = constant.number();
    const bool is_normal =
        is_single ? std::isnormal(static_cast<float>(number)) : std::isnormal(number);
    if (is_normal || constant.bits == 0) {
      return fmt::format("{:#}{}", number, is_single ? "" : "lf");
    }
    return is_single ? fmt::format("uintBitsToFloat({:#x}u)", constant.bits)
                     : fmt::format("uint64BitsToDouble({:#x}ul)", constant.bits);
  }
  if (constant.type == Scalar::Bool) {
    return constant.bits != 0 ? "true" : "false";
  }
  const std::string_view length = size_in_bytes(constant.type) == 8 ? "l" : "";
  if (!is_signed(constant.type)) {
    return fmt::format("{}u{}", constant.bits, length);
  }
  // The lowest number's magnitude is no literal.
  const bool is_lowest = constant == ir::Constant::lowest(constant.type);
  return is_lowest ? fmt::format("({}{} - 1)", constant.integer() + 1, length)
                   : fmt::format("{}{}", constant.integer(), length);
}

Code ShaderSpeller::operator()(Expression node) {
  switch (node->form) {
    case loops::Form::Constant: return shader_literal(node->constant);
    case loops::Form::Variable:
    case loops::Form::Symbol: return names_(node);
    case loops::Form::Primitive: return primitive(node);
    case loops::Form::Intrinsic: return intrinsic(node);
    case loops::Form::Element:
      return is_in_main_memory(node) ? in_memory("load", node, "") : in_array(node);
    default: throw InternalError("a shader has an expression that it should not");
  }
}

Code ShaderSpeller::operand(Expression node) {
  const bool is_loose = node->form == loops::Form::Primitive &&
                        (node->op == Op::Select || !operator_for(node).empty());
  return is_loose ? "(" + (*this)(node) + ")" : (*this)(node);
}

Code ShaderSpeller::arguments(const Expressions& operands) {
  Codes all;
  for (const Expression each : operands) {
    all.push_back((*this)(each));
  }
  return comma_separated(all);
}

Code ShaderSpeller::primitive(Expression node) {
  const Expressions& operands = node->operands;
  const Scalar type = operands[0]->element();
  if (node->op == Op::Convert) {
    return shader_conversion(type, node->element(), operand(operands[0]));
  }
  if (node->op == Op::Reinterpret) {
    return fmt::format("rd_{}_bits_{}({})", is_float(type) ? "to" : "from",
                       name_of(is_float(type) ? type : node->element()), arguments(operands));
  }
  if (node->op == Op::Select) {
    return fmt::format("{} ? {} : {}", operand(operands[0]), operand(operands[1]),
                       operand(operands[2]));
  }
  if (node->op == Op::Not && type == Scalar::Bool) {
    return "!" + operand(operands[0]);
  }
  if ((node->op == Op::Min || node->op == Op::Max) && is_integer(type)) {
    return fmt::format("{}({})", name_of(node->op), arguments(operands));
  }
  if (const std::string_view symbol = operator_for(node); !symbol.empty()) {
    return fmt::format("{} {} {}", operand(operands[0]), symbol, operand(operands[1]));
  }
  return fmt::format("rd_{}_{}({})", name_of(node->op), suffix_of(type), arguments(operands));
}

Code ShaderSpeller::intrinsic(Expression node) {
  Code name = fmt::format("rd_{}", node->intrinsic->name);
  if (node->intrinsic->kind != loops::Intrinsic::Kind::Constant) {
    return fmt::format("{}({})", name, arguments(node->operands));
  }
  std::ranges::transform(name, name.begin(), ::toupper);
  return name;
}

Code ShaderSpeller::in_memory(std::string_view action, Expression element, const Code& more) {
  return fmt::format("rd_{}_{}({}, {}{})", action, suffix_of(element->element()),
                     (*this)(element->operands[0]->operands[0]), (*this)(element->operands[1]),
                     more);
}

Code ShaderSpeller::in_array(Expression element) {
  const Expression buffer = element->operands[0];
  const Expression index = element->operands[1];
  return fmt::format("{}[rd_index({})]",
                     buffer->form == loops::Form::Contents ? Code(shader_pool) : names_(buffer),
                     (*this)(loops::convert(index, Scalar::I32)));
}

Code ShaderSpeller::store(Expression element, Expression value) {
  return is_in_main_memory(element) ? in_memory("store", element, ", " + (*this)(value))
                                    : in_array(element) + " = " + (*this)(value);
}

}  // namespace raido::print
