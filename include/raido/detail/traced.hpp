// The types of traced values, and their conversion to nodes and back. A traced value is an `Exp`,
// a `Tensor`, or a tuple of traced values.
#pragma once

#include <array>

#include "raido/expression.hpp"

namespace raido {

template <class T, int Rank>
class Tensor;

namespace detail {

template <class T>
inline constexpr bool is_tensor = false;
template <class T, int Rank>
inline constexpr bool is_tensor<Tensor<T, Rank>> = true;

template <class T>
inline constexpr bool is_exp = false;
template <class T>
inline constexpr bool is_exp<Exp<T>> = true;

/// Whether `*value` gives what the type stands for, as it does for a kernel's variables.
template <class T>
inline constexpr bool is_read_by_star = false;

/// The traced form of a value that may have the host's constants in it.
template <class Value>
auto lift(const Value& value) {
  if constexpr (is_exp<Value> || is_tensor<Value>) {
    return value;
  } else if constexpr (is_read_by_star<Value>) {
    return *value;
  } else if constexpr (is_tuple<Value>) {
    return std::apply([](const auto&... parts) { return std::make_tuple(lift(parts)...); }, value);
  } else if constexpr (Struct<Value>) {
    Exp<Value> traced;
    Fields<Value>::tie(traced) = lift(Fields<Value>::tie(value));
    return traced;
  } else {
    static_assert(Primitive<Value>,
                  "raido: traced code can hold only numbers, bools, RAIDO_STRUCTs, traced arrays "
                  "and tuples of those");
    return Exp<Value>(value);
  }
}

template <class Value>
using Lifted = decltype(lift(std::declval<const Value&>()));

/// `value` as the traced type `Target`, which must be its own but for the types of its literals.
template <class Target, class Value>
Target coerce(const Value& value) {
  if constexpr (is_scalar<Target> && std::is_convertible_v<Value, Target>) {
    return value;
  } else if constexpr (std::is_same_v<Target, Lifted<Value>>) {
    return lift(value);
  } else if constexpr (is_tuple<Target> && is_tuple<Value>) {
    static_assert(std::tuple_size_v<Target> == std::tuple_size_v<Value>,
                  "raido: this tuple has the wrong number of fields");
    return [&]<std::size_t... Positions>(std::index_sequence<Positions...>) {
      return Target(coerce<std::tuple_element_t<Positions, Target>>(std::get<Positions>(value))...);
    }(std::make_index_sequence<std::tuple_size_v<Target>>());
  } else {
    static_assert(std::is_same_v<Target, Value>,
                  "raido: this value has the wrong element type or rank");
    return {};
  }
}

template <class... Values>
Nodes nodes_of(const Values&... values) {
  Nodes nodes;
  [[maybe_unused]] const auto add = [&]<class Part>(const Part& part) {
    if constexpr (is_tensor<Part>) {
      nodes.insert(nodes.end(), part.nodes().begin(), part.nodes().end());
    } else {
      nodes.push_back(part.node());
    }
  };
  (visit_parts(values, add), ...);
  return nodes;
}

template <class Value>
Value value_of(const Nodes& nodes) {
  Value value;
  [[maybe_unused]] const Node* next = nodes.data();
  visit_parts(value, [&]<class Part>(Part& part) {
    if constexpr (is_tensor<Part>) {
      const std::size_t count = part.nodes().size();
      part = Part(Nodes(next, next + count));
      next += count;
    } else {
      part = Part(*next++);
    }
  });
  return value;
}

/// What is left of an array of `T` that has `Rank` dimensions left.
template <class T, int Rank>
using Part = std::conditional_t<(Rank > 0), Tensor<T, Rank>, Traced<T>>;

/// `element` is the type that an array of the value holds, or void if it has arrays in it.
/// `Stacked<N>` is the type of an `N`-dimensional array of it.
template <class Value>
struct Structure;
template <class T>
struct Structure<Exp<T>> {
  using element = T;
  template <int Levels>
  using Stacked = Tensor<T, Levels>;
};
template <class T, int Rank>
struct Structure<Tensor<T, Rank>> {
  using element = void;
  template <int Levels>
  using Stacked = Tensor<T, Levels + Rank>;
};
template <class... Parts>
struct Structure<std::tuple<Parts...>> {
  static constexpr bool has_arrays = (std::is_void_v<typename Structure<Parts>::element> || ...);
  using element =
      std::conditional_t<has_arrays, void, std::tuple<typename Structure<Parts>::element...>>;
  template <int Levels>
  using Stacked =
      std::conditional_t<has_arrays,
                         std::tuple<typename Structure<Parts>::template Stacked<Levels>...>,
                         Tensor<element, Levels>>;
};

template <class Value, int Levels>
using Stacked = typename Structure<Lifted<Value>>::template Stacked<Levels>;

/// Calls a user's function on a tuple of arguments.
template <class Function, class... Arguments>
auto call_with(const Function& function, std::tuple<Arguments...> arguments) {
  static_assert(std::is_invocable_v<const Function&, Arguments&...>,
                "raido: the function cannot be called with these arguments; check how many it "
                "takes, and their element types and ranks");
  return std::apply(function, arguments);
}

template <class Function, class Arguments>
using ResultOf = Lifted<decltype(call_with(std::declval<const Function&>(), Arguments()))>;

/// The user's function as the tracer calls it. `Arguments` is a tuple.
template <class Arguments, class Result, class Function>
auto on_nodes(const Function& function) {
  return [&function](const Nodes& nodes) {
    return nodes_of(coerce<Result>(call_with(function, value_of<Arguments>(nodes))));
  };
}

/// A tuple of `Count` indices and then `Rest`.
template <int Count, class... Rest>
struct WithIndices : WithIndices<Count - 1, Index, Rest...> {};
template <class... Rest>
struct WithIndices<0, Rest...> {
  using type = std::tuple<Rest...>;
};
template <int Count, class... Rest>
using Indices = typename WithIndices<Count, Rest...>::type;

template <class Value>
inline constexpr bool is_integer = Integer<Value>;
template <class T>
inline constexpr bool is_integer<Exp<T>> = Integer<T>;

/// An index, a size or a count, and where it was written.
struct Position {
  Node node;
  Location where;

  template <class Value>
  Position(const Value& value, Location where = {}) : where(where) {
    static_assert(is_integer<Value>, "raido: an index or a size must be an integer");
    if constexpr (is_integer<Value>) {
      node = lift(value).node();
    }
  }

  Subscript subscript() const { return {false, node, {}, {}}; }
};

/// One integer, or a tuple or `Shape` of them, as a `Shape`.
template <class Value>
auto as_shape(const Value& value) {
  const auto convert_all = [](const auto&... sizes) {
    return std::array<Index, sizeof...(sizes)>{
        Index(convert(Position(sizes).node, Element::I64))...};
  };
  if constexpr (requires { std::tuple_size<Value>::value; }) {
    return std::apply(convert_all, value);
  } else {
    return convert_all(value);
  }
}

template <class Value>
inline constexpr int rank_of_shape =
    static_cast<int>(std::tuple_size_v<decltype(as_shape(std::declval<const Value&>()))>);

template <class Value>
Nodes nodes_of_shape(const Value& value) {
  Nodes nodes;
  for (const Index& size : as_shape(value)) {
    nodes.push_back(size.node());
  }
  return nodes;
}

}  // namespace detail
}  // namespace raido
