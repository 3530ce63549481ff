// The spelling of operations on vectors, as runtime/simd/ names them.

#include "print/vectors.h"

#include <fmt/format.h>

namespace raido::print {
namespace {

using ir::Op;

/// The type whose vectors hold this one's.
Scalar holder(Scalar type) {
  if (type == Scalar::F32 || type == Scalar::F64 || type == Scalar::Bool) {
    return type;
  }
  return size_in_bytes(type) == 8 ? Scalar::U64 : Scalar::U32;
}

/// The holder with the type's sign. Narrow unsigned numbers are the same as signed ones.
Scalar signed_holder(Scalar type) {
  if (!is_integer(type) || size_in_bytes(type) >= 4) {
    return type;
  }
  return Scalar::I32;
}

Code named_call(std::string_view name, Scalar type, const Codes& arguments) {
  return fmt::format("rd_v{}_{}({})", name, name_of(type), comma_separated(arguments));
}

Code convert_call(Scalar to, Scalar from, const Code& value) {
  return to == from ? value : fmt::format("rd_v{}_from_{}({})", name_of(to), name_of(from), value);
}

/// Cuts 32-bit lanes down to a narrow type and extends them again.
Code wrap(Scalar type, const Code& value) {
  return is_integer(type) && size_in_bytes(type) < 4 ? convert_call(type, Scalar::U32, value)
                                                     : value;
}

Code vector_conversion(Scalar from, Scalar to, const Code& value) {
  if (from == Scalar::Bool && to != Scalar::Bool) {
    return vector_conversion(Scalar::I32, to, convert_call(Scalar::U32, from, value));
  }
  if (to == Scalar::Bool) {
    return vector_call("ne", from, {value, vector_call("splat", from, {"0"})});
  }
  if (is_float(to) || (is_integer(from) && size_in_bytes(from) < 8 && size_in_bytes(to) == 8)) {
    return convert_call(holder(to), signed_holder(from), value);
  }
  const bool is_native = is_float(from) && to == Scalar::I32;
  return wrap(to, convert_call(is_native ? to : holder(to), holder(from), value));
}

/// Unsigned numbers have only one kind of division.
Op plainest(Op op, Scalar type) {
  if (!is_unsigned(type) || !is_division(op)) {
    return op;
  }
  return op == Op::Div || op == Op::Quot ? Op::Div : Op::Mod;
}

Code integer_operation(Op op, Scalar type, Codes operands) {
  if ((op == Op::Shl || op == Op::Shr) && size_in_bytes(type) < 4) {
    const Code last_bit = vector_call("splat", type, {std::to_string(size_in_bits(type) - 1)});
    operands[1] = vector_call("and", type, {operands[1], last_bit});
  }
  op = plainest(op, type);
  switch (op) {
    case Op::Popc:
      return vector_conversion(holder(type), Scalar::I32, vector_call("popc", type, operands));
    case Op::Eq:
    case Op::Ne:
    case Op::And:
    case Op::Or:
    case Op::Xor: return vector_call(name_of(op), type, operands);
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Neg:
    case Op::Not:
    case Op::Shl: return wrap(type, vector_call(name_of(op), type, operands));
    case Op::Abs:
      return is_signed(type) ? wrap(type, named_call("abs", signed_holder(type), operands))
                             : operands[0];
    case Op::Div:
    case Op::Quot: return wrap(type, named_call(name_of(op), signed_holder(type), operands));
    default: return named_call(name_of(op), signed_holder(type), operands);
  }
}

}  // namespace

std::string vector_type(Scalar type) {
  return fmt::format("rd_v{}", name_of(type));
}

Code vector_call(std::string_view name, Scalar type, const Codes& arguments) {
  return named_call(name, holder(type), arguments);
}

Code memory_call(std::string_view name, Scalar type, const Codes& arguments) {
  return named_call(name, size_in_bytes(type) < 4 ? unsigned_of(type) : holder(type), arguments);
}

Code from_memory(Scalar type, const Code& loaded) {
  if (type == Scalar::Bool) {
    return convert_call(type, Scalar::U32, loaded);
  }
  return is_signed(type) ? wrap(type, loaded) : loaded;
}

Code to_memory(Scalar type, const Code& vector) {
  return type == Scalar::Bool ? convert_call(Scalar::U32, type, vector) : vector;
}

Code division_by_constant(Op op, Scalar type, const Code& dividend, std::int64_t divisor) {
  return named_call(fmt::format("{}_by", name_of(plainest(op, type))), signed_holder(type),
                    {dividend, std::to_string(divisor)});
}

Code vector_operation(Op op, Scalar operand, Scalar result, Codes operands) {
  if ((operand == Scalar::F16 || result == Scalar::F16) && op != Op::Select &&
      op != Op::Reinterpret) {
    const auto single = [](Scalar type) { return type == Scalar::F16 ? Scalar::F32 : type; };
    for (Code& each : operands) {
      each = convert_call(single(operand), operand, each);
    }
    return convert_call(result, single(result),
                        vector_operation(op, single(operand), single(result), operands));
  }
  if (op == Op::Convert) {
    return operand == result ? operands[0] : vector_conversion(operand, result, operands[0]);
  }
  if (op == Op::Select) {
    return vector_call("select", result, operands);
  }
  if (op == Op::Reinterpret) {
    if (size_in_bytes(operand) == 2) {
      return operands[0];
    }
    return is_float(operand) ? named_call("to_bits", operand, operands)
                             : named_call("from_bits", result, operands);
  }
  return is_integer(operand) ? integer_operation(op, operand, std::move(operands))
                             : named_call(name_of(op), operand, operands);
}

}  // namespace raido::print
