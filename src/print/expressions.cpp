#include "print/expressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "print/vectors.h"

namespace raido::print {
namespace {

using loops::Access;
using loops::Form;
using loops::Op;
using loops::Sort;
using loops::Space;

std::string_view symbol_of(Op op) {
  switch (op) {
    case Op::Add: return "+";
    case Op::Sub: return "-";
    case Op::Mul: return "*";
    case Op::And: return "&";
    case Op::Or: return "|";
    case Op::Xor: return "^";
    case Op::Eq: return "==";
    case Op::Ne: return "!=";
    case Op::Lt: return "<";
    case Op::Le: return "<=";
    default: return "";
  }
}

/// The macro `NAN` has other bits on each device. An `f16` is spelt by its bits anyway.
bool is_wide_nan(ir::Constant constant) {
  return is_float(constant.type) && constant.type != Scalar::F16 && std::isnan(constant.number());
}

Spelling cast(std::string_view type, const Spelling& value) {
  return {fmt::format("({}){}", type, value.within(Binding::Prefix)), Binding::Prefix};
}

Spelling conversion(Scalar from, Scalar to, const Spelling& value) {
  const Spelling number =
      from == Scalar::F16 ? Spelling{"rd_f32_from_f16(" + value.text + ")"} : value;
  const std::string_view wide = from == Scalar::F64 ? "f64" : "f32";
  if (to == Scalar::Bool) {
    return {number.within(Binding::Sum) + " != 0", Binding::Loose};
  }
  if (to == Scalar::F16) {
    // Single precision holds exactly every integer that does not overflow half precision.
    return {fmt::format("rd_f16_from_{}({})", wide, cast(fmt::format("rd_{}", wide), number).text)};
  }
  if (is_float(from) && to == Scalar::I32) {
    return {fmt::format("rd_small_integer_part_{}({})", wide, number.text)};
  }
  if (is_float(from) && is_integer(to)) {
    return cast(scalar_type(to),
                {fmt::format("rd_integer_part_{}({})", name_of(from), value.text)});
  }
  return cast(scalar_type(to), number);
}

/// The commonest operations are written out, which spares the C compiler from inlining them.
std::optional<Spelling> written_out(Op op, Scalar type, const std::vector<Spelling>& operands) {
  if (op == Op::Not && type == Scalar::Bool) {
    return Spelling{"!" + operands[0].within(Binding::Prefix), Binding::Prefix};
  }
  const std::string_view symbol = symbol_of(op);
  if (symbol.empty() || type == Scalar::F16) {
    return std::nullopt;
  }
  const bool is_arithmetic = op <= Op::Mul;
  if (is_arithmetic && is_integer(type)) {
    const std::string_view wide = size_in_bytes(type) == 8 ? "rd_u64" : "rd_u32";
    return cast(scalar_type(type), {fmt::format("{} {} {}", cast(wide, operands[0]).text, symbol,
                                                cast(wide, operands[1]).text),
                                    Binding::Loose});
  }
  const Binding loosest =
      ir::result_type(op, Scalar::I64) == Scalar::Bool ? Binding::Sum : Binding::Prefix;
  return Spelling{
      fmt::format("{} {} {}", operands[0].within(loosest), symbol, operands[1].within(loosest)),
      Binding::Loose};
}

}  // namespace

ExpressionPrinter::ExpressionPrinter(Names& names, const loops::Function& function)
    : names_(names),
      is_kernel_(function.role == loops::Function::Role::Kernel),
      results_(function.results.begin(), function.results.end()) {}

Codes ExpressionPrinter::operator()(const Expressions& expressions) {
  Codes all;
  for (const Expression each : expressions) {
    all.push_back((*this)(each));
  }
  return all;
}

Code ExpressionPrinter::type(loops::Type type) const {
  switch (type.sort) {
    case Sort::Number: return scalar_type(type.element);
    case Sort::Vector: return vector_type(type.element);
    case Sort::Buffer: return scalar_type(type.element) + "*";
    case Sort::Text: return "const char*";
    case Sort::Block: return is_kernel_ ? "rd_memory" : "rd_block*";
    case Sort::Split: return "rd_split";
    case Sort::Slots: return "rd_slot*";
    case Sort::Leaf: return "rd_leaf*";
    case Sort::Arguments: return "rd_object* const*";
    default: return "void";
  }
}

Spelling ExpressionPrinter::spell(Expression node) {
  if (node->type.is_vector() && !node->is_variable() && node->form != Form::Intrinsic) {
    return spell_vector(node);
  }
  switch (node->form) {
    case Form::Constant: {
      if (is_wide_nan(node->constant)) {
        return {
            fmt::format("rd_from_bits_{}({:#x}u)", name_of(node->element()), node->constant.bits)};
      }
      Code digits = literal(node->constant);
      const bool has_prefix = digits[0] == '-' || digits[0] == '(';
      return {std::move(digits), has_prefix ? Binding::Prefix : Binding::Postfix};
    }
    case Form::Variable:
      return results_.contains(node) ? Spelling{"*" + names_(node), Binding::Prefix}
                                     : Spelling{names_(node)};
    case Form::Symbol:
      // A table is constant, but is passed like any other buffer.
      return node->type.is_buffer() ? cast(type(node->type), {names_(node)})
                                    : Spelling{names_(node)};
    case Form::Text: return {string_literal(node->text)};
    case Form::Primitive: return node->is_exact ? spell_exact(node) : spell_primitive(node);
    case Form::Intrinsic: return spell_call(node);
    case Form::Contents: return spell_contents(node);
    case Form::Window:
      return {"&" + indexed(node->operands[0], node->operands[1]), Binding::Prefix};
    case Form::Element: return {indexed(node->operands[0], node->operands[1])};
    case Form::Lane:
      return cast(type(node->type),
                  {vector_call("lane", node->element(), (*this)(node->operands))});
    default: return {"NULL"};
  }
}

Spelling ExpressionPrinter::spell_primitive(Expression node) {
  std::vector<Spelling> operands;
  Codes texts;
  for (const Expression operand : node->operands) {
    texts.push_back(operands.emplace_back(spell(operand)).text);
  }
  const Scalar first = node->operands[0]->element();
  if (node->op == Op::Convert) {
    return conversion(first, node->element(), operands[0]);
  }
  if (node->op == Op::Reinterpret) {
    return {is_float(first)
                ? fmt::format("rd_to_bits_{}({})", name_of(first), texts[0])
                : fmt::format("rd_from_bits_{}({})", name_of(node->element()), texts[0])};
  }
  if (node->op == Op::Select) {
    return {fmt::format("{} ? {} : {}", operands[0].within(Binding::Sum),
                        operands[1].within(Binding::Sum), operands[2].within(Binding::Sum)),
            Binding::Loose};
  }
  return written_out(node->op, first, operands)
      .value_or(Spelling{
          fmt::format("rd_{}_{}({})", name_of(node->op), name_of(first), comma_separated(texts))});
}

Spelling ExpressionPrinter::spell_exact(Expression node) {
  const auto side = [&](Expression operand, Binding loosest) {
    // A literal is an `int` in C, and so are some of the run-time system's constants.
    const bool is_large =
        operand->element() == Scalar::I64 && operand->integer_or(0) / (1 << 16) != 0;
    return (is_large ? cast("rd_i64", spell(operand)) : spell(operand)).within(loosest);
  };
  const bool adds = node->op == Op::Add || node->op == Op::Sub;
  const Binding own = adds ? Binding::Sum : Binding::Product;
  std::string_view symbol = symbol_of(node->op);
  if (symbol.empty()) {
    symbol = node->op == Op::Quot ? "/" : "%";
  }
  const Code left = side(node->operands[0], own);
  return {fmt::format("{} {} {}", left, symbol,
                      side(node->operands[1], adds ? Binding::Product : Binding::Prefix)),
          own};
}

Spelling ExpressionPrinter::spell_call(Expression node) {
  const loops::Intrinsic& function = *node->intrinsic;
  Code name = fmt::format("rd_{}", function.name);
  if (function.kind == loops::Intrinsic::Kind::Constant) {
    std::ranges::transform(name, name.begin(), ::toupper);
    return {name};
  }
  Codes arguments = (*this)(node->operands);
  if (function.takes_state()) {
    arguments.insert(arguments.begin(), is_kernel_ ? "status" : "worker");
  }
  const Spelling call{fmt::format("{}({})", name, comma_separated(arguments))};
  const bool is_generic =
      (node->type.is_buffer() || node->type.is_number()) && function.result.element == Scalar::Unit;
  return is_generic ? cast(type(node->type), call) : call;
}

Spelling ExpressionPrinter::spell_contents(Expression node) {
  const Code block = (*this)(node->operands[0]);
  if (node->type.space == Space::Host) {
    return cast(type(node->type), {"rd_data(" + block + ")"});
  }
  return {fmt::format("{}({}{}, {})", node->type.space == Space::Shared ? "RD_LOCAL_AT" : "RD_AT",
                      node->type.is_volatile ? "volatile " : "", scalar_type(node->element()),
                      block)};
}

Code ExpressionPrinter::indexed(Expression buffer, Expression index) {
  const Code start =
      buffer->form == Form::Symbol ? names_(buffer) : spell(buffer).within(Binding::Postfix);
  return fmt::format("{}[{}]", start, (*this)(index));
}

Code ExpressionPrinter::address(Expression place) {
  return (*this)(loops::window(place->operands[0], place->operands[1]));
}

Code ExpressionPrinter::vector_load(Expression place) {
  const Scalar element = place->element();
  const Code first = address(place);
  const Code across = (*this)(place->operands[2]);
  const Code mask = (*this)(place->operands[3]);
  switch (place->access) {
    case Access::Reversed: return memory_call("load_reversed", element, {first, mask});
    case Access::Spaced: return memory_call("load_spaced", element, {first, across});
    case Access::Strided: return memory_call("load_strided", element, {first, across, mask});
    case Access::Gathered: return memory_call("gather", element, {first, across, mask});
    default:
      return place->operands[3]->is(1) ? memory_call("load", element, {first})
                                       : memory_call("load_masked", element, {first, mask});
  }
}

Code ExpressionPrinter::vector_store(const loops::Store& store) {
  const Expression place = store.place;
  const Scalar element = place->element();
  const Code first = address(place);
  const Code across = (*this)(place->operands[2]);
  const Code mask = (*this)(place->operands[3]);
  const Code value = to_memory(element, (*this)(store.value));
  switch (place->access) {
    case Access::Spaced: return memory_call("store_spaced", element, {first, across, value});
    case Access::Reversed:
    case Access::Strided:
      return memory_call("store_strided", element, {first, across, value, mask});
    case Access::Gathered: return memory_call("scatter", element, {first, across, value, mask});
    case Access::Packed: return memory_call("compress", element, {first, value, mask});
    default: break;
  }
  if (!place->operands[3]->is(1)) {
    return memory_call("store_masked", element, {first, value, mask});
  }
  return store.streams ? memory_call("stream", element, {first, value, (*this)(store.streams)})
                       : memory_call("store", element, {first, value});
}

Spelling ExpressionPrinter::spell_vector(Expression node) {
  const Scalar element = node->element();
  if (node->form == Form::Element) {
    return {from_memory(element, vector_load(node))};
  }
  const Codes operands = (*this)(node->operands);
  if (node->form == Form::Primitive && is_division(node->op) && is_integer(element) &&
      size_in_bytes(element) <= 4 && node->operands[1]->form == Form::Broadcast) {
    if (const std::int64_t divisor = node->operands[1]->operands[0]->integer_or(0); divisor > 0) {
      return {division_by_constant(node->op, element, operands[0], divisor)};
    }
  }
  switch (node->form) {
    case Form::Broadcast:
      return {node == loops::all_lanes() ? "RD_ALL" : vector_call("splat", element, operands)};
    case Form::Ramp: return {vector_call("linear", element, operands)};
    case Form::Rotate: return {vector_call("permute", element, {operands[0], "1", operands[1]})};
    case Form::Alternate: return {vector_call("alternate", element, operands)};
    default: return {vector_operation(node->op, node->operands[0]->element(), element, operands)};
  }
}

}  // namespace raido::print
