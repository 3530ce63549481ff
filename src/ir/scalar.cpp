#include "ir/scalar.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "runtime/core/scalar.h"

namespace raido::ir {
namespace {

enum class Domain : std::uint8_t { Any, Number, Bits, Integer, Float };
enum class Result : std::uint8_t { Same, Bool, I32 };

template <class T>
T unpack(Constant constant) {
  T value;
  std::memcpy(&value, &constant.bits, sizeof value);
  return value;
}

template <class R, class... Parameters, std::size_t... positions>
Constant call(R (*function)(Parameters...), const Constant* operands, Scalar result,
              std::index_sequence<positions...> /*unused*/) {
  const R value = function(unpack<Parameters>(operands[positions])...);
  return Constant::load(result, &value);
}

template <class R, class... Parameters>
Constant call(R (*function)(Parameters...), const Constant* operands, Scalar result) {
  return call(function, operands, result, std::index_sequence_for<Parameters...>());
}

// clang-format off
#define CASE(prefix, T, suffix) case Scalar::T: return call(prefix##suffix, operands, result);
#define CASES_Float(p) CASE(p, F16, f16) CASE(p, F32, f32) CASE(p, F64, f64)
#define CASES_Integer(p) CASE(p, I8, i8) CASE(p, I16, i16) CASE(p, I32, i32) CASE(p, I64, i64) \
                         CASE(p, U8, u8) CASE(p, U16, u16) CASE(p, U32, u32) CASE(p, U64, u64)
#define CASES_Bits(p) CASES_Integer(p) CASE(p, Bool, bool)
#define CASES_Number(p) CASES_Integer(p) CASES_Float(p)
#define CASES_Any(p) CASES_Bits(p) CASES_Float(p)
#define ENTRY(enumerator, name, arity, domain, result_kind) \
  {#name, arity, Domain::domain, Result::result_kind, \
   [](const Constant* operands, Scalar result) { \
     switch (operands[0].type) { CASES_##domain(rd_##name##_) default: return Constant{}; } }},
// clang-format on

struct Entry {
  std::string_view name;
  int arity;
  Domain domain;
  Result result;
  Constant (*evaluate)(const Constant* operands, Scalar result);
};

const Entry table[] = {
    RAIDO_SCALAR_OPERATIONS(ENTRY)  //
    {"convert", 1, Domain::Any, Result::Same, nullptr},
    {"reinterpret", 1, Domain::Number, Result::Same, nullptr},
    {"select", 3, Domain::Bits, Result::Same, nullptr},
};

const Entry& entry(Op op) {
  return table[static_cast<int>(op)];
}

Constant convert(Constant from, Scalar to) {
  if (is_float(from.type)) {
    return Constant::of_float(to, from.number());
  }
  if (from.type == Scalar::U64 && is_float(to)) {
    return Constant::of_float(to,
                              to == Scalar::F32 ? static_cast<float>(from.bits) : from.number());
  }
  return Constant::of(to, from.integer());
}

}  // namespace

Constant Constant::of(Scalar type, std::int64_t number) {
  switch (type) {
    case Scalar::Unit: return {};
    case Scalar::Bool: return {type, number != 0};
    case Scalar::F32: return of_float(type, static_cast<float>(number));
    case Scalar::F16:
    case Scalar::F64: return of_float(type, static_cast<double>(number));
    default: return load(type, &number);
  }
}

Constant Constant::of_float(Scalar type, double number) {
  switch (type) {
    case Scalar::Bool: return {type, number != 0};
    case Scalar::F16: return {type, rd_f16_from_f64(number)};
    case Scalar::F32: return {type, rd_to_bits_f32(static_cast<float>(number))};
    case Scalar::F64: return {type, rd_to_bits_f64(number)};
    case Scalar::I32: return of(type, rd_small_integer_part_f64(number));
    default: return of(type, static_cast<std::int64_t>(rd_integer_part_f64(number)));
  }
}

Constant Constant::load(Scalar type, const void* address) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bits = 0;
  std::memcpy(&bits, address, size_in_bytes(type));
  if (is_signed(type)) {
    const int unused = 64 - size_in_bits(type);
    bits = static_cast<std::int64_t>(bits << unused) >> unused;
  }
  return {type, bits};
}

Constant Constant::lowest(Scalar type) {
  if (is_float(type)) {
    return of_float(type, -std::numeric_limits<double>::infinity());
  }
  return of(type, is_signed(type) ? ~highest(type).integer() : 0);
}

Constant Constant::highest(Scalar type) {
  if (is_float(type)) {
    return of_float(type, std::numeric_limits<double>::infinity());
  }
  const int unused = 64 - size_in_bits(type) + (is_signed(type) ? 1 : 0);
  return of(type, static_cast<std::int64_t>(~std::uint64_t{0} >> unused));
}

void Constant::store(void* address) const {
  std::memcpy(address, &bits, size_in_bytes(type));
}

double Constant::number() const {
  switch (type) {
    case Scalar::F16: return rd_f32_from_f16(unpack<rd_f16>(*this));
    case Scalar::F32: return unpack<float>(*this);
    case Scalar::F64: return unpack<double>(*this);
    case Scalar::U64: return static_cast<double>(bits);
    default: return static_cast<double>(integer());
  }
}

std::string Constant::text() const {
  const std::string_view suffix = name_of(type);
  if (type == Scalar::Unit || type == Scalar::Bool) {
    return type == Scalar::Unit ? "()" : bits != 0 ? "true" : "false";
  }
  if (is_integer(type)) {
    return is_signed(type) ? fmt::format("{}{}", integer(), suffix)
                           : fmt::format("{}{}", bits, suffix);
  }
  if (!std::isfinite(number())) {
    return fmt::format("{}{}.{}", number() < 0 ? "-" : "", suffix,
                       std::isnan(number()) ? "nan" : "inf");
  }
  return type == Scalar::F64 ? fmt::format("{}{}", number(), suffix)
                             : fmt::format("{}{}", static_cast<float>(number()), suffix);
}

std::string_view name_of(Op op) {
  return entry(op).name;
}

std::optional<Op> op_named(std::string_view name) {
  for (const Entry& each : table) {
    if (each.name == name) {
      return static_cast<Op>(&each - table);
    }
  }
  return std::nullopt;
}

int arity(Op op) {
  return entry(op).arity;
}

bool accepts(Op op, Scalar type) {
  switch (entry(op).domain) {
    case Domain::Any: return type != Scalar::Unit;
    case Domain::Number: return is_integer(type) || is_float(type);
    case Domain::Bits: return is_integer(type) || type == Scalar::Bool;
    case Domain::Integer: return is_integer(type);
    case Domain::Float: return is_float(type);
  }
  return false;
}

Scalar result_type(Op op, Scalar operand) {
  const Result result = entry(op).result;
  return result == Result::Same ? operand : result == Result::Bool ? Scalar::Bool : Scalar::I32;
}

bool is_commutative(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::Min || op == Op::Max || op == Op::And ||
         op == Op::Or || op == Op::Xor || op == Op::Eq || op == Op::Ne;
}

bool is_division(Op op) {
  return op == Op::Div || op == Op::Mod || op == Op::Quot || op == Op::Rem;
}

bool is_expensive(Op op, Scalar operand) {
  return op == Op::Pow || (op >= Op::Cbrt && op <= Op::Erfc) || op == Op::Ldexp ||
         op == Op::Nextafter || (is_float(operand) && (op == Op::Mod || op == Op::Rem));
}

bool may_make_nan(Op op, Scalar operand) {
  using enum Op;
  constexpr Op partial[] = {Add,   Sub, Mul, Div, Mod,  Rem,  Pow,   Sqrt,  Log,   Log2, Log10,
                            Log1p, Sin, Cos, Tan, Asin, Acos, Acosh, Atanh, Gamma, Fma};
  return is_float(operand) && std::ranges::count(partial, op) != 0;
}

bool is_new_nan(Op op, std::span<const Constant> operands, Constant result) {
  const auto is_nan = [](Constant value) { return std::isnan(value.number()); };
  return is_nan(result) && may_make_nan(op, operands[0].type) &&
         std::ranges::none_of(operands, is_nan);
}

std::optional<Constant> evaluate(Op op, std::span<const Constant> operands, Scalar result) {
  switch (op) {
    case Op::Convert: return convert(operands[0], result);
    case Op::Reinterpret: return Constant::load(result, &operands[0].bits);
    case Op::Select: return operands[operands[0].bits != 0 ? 1 : 2];
    default:
      if (is_division(op) && is_integer(result) && operands[1].bits == 0) {
        return std::nullopt;
      }
      return entry(op).evaluate(operands.data(), result);
  }
}

std::optional<Constant> fold_constants(Op op, std::span<const Constant> operands, Scalar result) {
  const std::optional<Constant> value = evaluate(op, operands, result);
  if (!value || (result != Scalar::F32 && result != Scalar::F64) || !std::isnan(value->number())) {
    return value;
  }
  const std::uint64_t payload = result == Scalar::F32 ? (1U << 22) - 1 : (1ULL << 51) - 1;
  return (value->bits & payload) == 0 ? value : std::nullopt;
}

}  // namespace raido::ir
