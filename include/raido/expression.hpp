// Scalars in traced code, and their operators.
#pragma once

#include <cstring>

#include "raido/detail/trace.hpp"

namespace raido {
namespace detail {

template <class T>
inline constexpr bool is_scalar = false;
template <Primitive T>
inline constexpr bool is_scalar<Exp<T>> = true;

/// A traced scalar, or a host's that will be a constant.
template <class T>
concept ScalarLike = is_scalar<T> || Primitive<T>;

/// Whether a host's `From` may stand for an `Exp<To>`. No fraction is dropped unasked.
template <class From, class To>
concept LiteralFor = Primitive<From> && (std::is_same_v<From, To> ||
                                         (Float<To> ? Number<From> : Integer<To> && Integer<From>));

template <Primitive T>
Node literal_node(T literal) {
  Node node{0, 0, element_of<T>};
  std::memcpy(&node.bits, &literal, sizeof literal);
  return node;
}

/// An operand of an operation on `T`. A literal keeps its own type, since what becomes of one that
/// does not fit `T` depends on the operation.
template <class T, class Value>
Node operand_node(const Value& value) {
  constexpr bool fits = std::is_convertible_v<Value, Exp<T>>;
  static_assert(fits, "raido: these scalars have different types; convert one with raido::cast");
  if constexpr (!fits) {
    return {};
  } else if constexpr (Primitive<Value>) {
    return literal_node(value);
  } else {
    const Exp<T> scalar = value;
    return scalar.node();
  }
}

template <class T>
struct Dividend {
  Node node;

  template <class Value>
    requires std::is_convertible_v<Value, Exp<T>>
  Dividend(const Value& value) : node(operand_node<T>(value)) {}
};

/// Lets an operator, which can have no default argument, know where it is used.
template <class T>
struct Divisor {
  Node node;
  Location where;

  template <ScalarLike Value>
  Divisor(const Value& value, Location where = {}) : node(operand_node<T>(value)), where(where) {}
};

}  // namespace detail

/// A number or a `bool` in traced code. It names a value, so using it twice computes it once.
///
/// Arithmetic is C++'s, except that both operands must have one type, which the result has too;
/// integers wrap around; and dividing an integer by zero is an error. A host's number is a
/// constant; one that does not fit `T` gives the right result or throws.
template <class T>
class Exp {
  static_assert(detail::Primitive<T>,
                "raido: Exp<T> needs a number, a bool, or a struct described by RAIDO_STRUCT; for "
                "a tuple, use raido::Traced<T>");

 public:
  using value_type = T;

  Exp() : Exp(T{}) {}
  template <detail::LiteralFor<T> Literal>
  Exp(Literal literal) : node_(detail::literal_node(literal)) {
    if constexpr (!std::is_same_v<Literal, T>) {
      node_ = detail::literal_as(detail::element_of<T>, node_);
    }
  }
  explicit Exp(detail::Node node) : node_(node) {}
  Exp(const Exp&) = default;
  /// Only a name can be given to another value. A field of a mutable array's element is none.
  Exp& operator=(const Exp&) & = default;

  detail::Node node() const { return node_; }

  explicit operator bool() const {
    static_assert(sizeof(T) == 0,
                  "raido: a traced value is not known yet, so C++ cannot branch on it; use "
                  "raido::cond, raido::select or raido::while_loop");
    return false;
  }

  friend Exp operator/(detail::Dividend<T> dividend, detail::Divisor<T> divisor) {
    static_assert(detail::Number<T>, "raido: this operation needs numbers");
    return Exp(detail::operate_as(detail::element_of<T>, detail::Float<T> ? "div" : "quot",
                                  {dividend.node, divisor.node}, divisor.where));
  }
  friend Exp operator%(detail::Dividend<T> dividend, detail::Divisor<T> divisor) {
    static_assert(detail::Number<T>, "raido: this operation needs numbers");
    return Exp(detail::operate_as(detail::element_of<T>, "rem", {dividend.node, divisor.node},
                                  divisor.where));
  }
  Exp& operator/=(detail::Divisor<T> divisor) & { return *this = *this / divisor; }
  Exp& operator%=(detail::Divisor<T> divisor) & { return *this = *this % divisor; }

 private:
  detail::Node node_;
};

/// The type of sizes and indices.
using Index = Exp<std::int64_t>;

namespace detail {

template <class... Values>
concept Operands = (ScalarLike<Values> && ...) && (is_scalar<Values> || ...);

/// The element type of the first operand that is traced.
template <class First, class... Rest>
constexpr auto common_element() {
  if constexpr (is_scalar<First>) {
    return typename First::value_type{};
  } else {
    return common_element<Rest...>();
  }
}

enum class Needs { Any, Numbers, Floats, Integers, Bits, Bools };

/// Gives an `Exp<Result>`, or if `Result` is void, the operands' own type.
template <Needs Kind, class Result = void, class... Values>
auto operate_on(const char* name, const Values&... values) {
  using T = decltype(common_element<Values...>());
  static_assert(Kind != Needs::Numbers || Number<T>, "raido: this operation needs numbers");
  static_assert(Kind != Needs::Floats || Float<T>, "raido: this operation needs floats");
  static_assert(Kind != Needs::Integers || Integer<T>, "raido: this operation needs integers");
  static_assert(Kind != Needs::Bits || !Float<T>, "raido: this operation needs integers or bools");
  static_assert(Kind != Needs::Bools || !Number<T>, "raido: this operation needs bools");
  return Exp<std::conditional_t<std::is_void_v<Result>, T, Result>>(
      operate_as(element_of<T>, name, {operand_node<T>(values)...}));
}

}  // namespace detail

#define RAIDO_ARITHMETIC(symbol, name, needs)                           \
  template <class Left, class Right>                                    \
    requires detail::Operands<Left, Right>                              \
  auto operator symbol(const Left& left, const Right& right) {          \
    return detail::operate_on<detail::Needs::needs>(name, left, right); \
  }                                                                     \
  template <detail::Primitive T, detail::ScalarLike Right>              \
  Exp<T>& operator symbol##=(Exp<T>& left, const Right & right) {       \
    return left = left symbol right;                                    \
  }
RAIDO_ARITHMETIC(+, "add", Numbers)
RAIDO_ARITHMETIC(-, "sub", Numbers)
RAIDO_ARITHMETIC(*, "mul", Numbers)
RAIDO_ARITHMETIC(&, "and", Bits)
RAIDO_ARITHMETIC(|, "or", Bits)
RAIDO_ARITHMETIC(^, "xor", Bits)
RAIDO_ARITHMETIC(<<, "shl", Integers)
RAIDO_ARITHMETIC(>>, "shr", Integers)
#undef RAIDO_ARITHMETIC

// `&&` and `||` evaluate both operands.
#define RAIDO_TEST(symbol, name, needs, first, second)                          \
  template <class Left, class Right>                                            \
    requires detail::Operands<Left, Right>                                      \
  Exp<bool> operator symbol(const Left & left, const Right & right) {           \
    return detail::operate_on<detail::Needs::needs, bool>(name, first, second); \
  }
RAIDO_TEST(==, "eq", Any, left, right)
RAIDO_TEST(!=, "ne", Any, left, right)
RAIDO_TEST(<, "lt", Any, left, right)
RAIDO_TEST(<=, "le", Any, left, right)
RAIDO_TEST(>, "lt", Any, right, left)
RAIDO_TEST(>=, "le", Any, right, left)
RAIDO_TEST(&&, "and", Bools, left, right)
RAIDO_TEST(||, "or", Bools, left, right)
#undef RAIDO_TEST

template <detail::Primitive T>
Exp<T> operator-(const Exp<T>& value) {
  return detail::operate_on<detail::Needs::Numbers>("neg", value);
}

template <detail::Primitive T>
Exp<T> operator~(const Exp<T>& value) {
  return detail::operate_on<detail::Needs::Integers>("not", value);
}

template <detail::Primitive T>
Exp<T> operator!(const Exp<T>& value) {
  return detail::operate_on<detail::Needs::Bools>("not", value);
}

/// Converts as `static_cast` does.
template <detail::Primitive To, detail::Primitive From>
Exp<To> cast(const Exp<From>& value) {
  return Exp<To>(detail::convert(value.node(), detail::element_of<To>));
}

}  // namespace raido
