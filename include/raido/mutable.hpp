// What the threads of a kernel can change: variables, and the elements of mutable arrays.
#pragma once

#include "raido/detail/threads.hpp"
#include "raido/tensor.hpp"

namespace raido {

// Gives a class that has `get` and `set` the operators that update it.
// clang-format off
#define RAIDO_UPDATE(symbol, qualifier) \
  template <class Value> void operator symbol##=(const Value& value) qualifier { set(get() symbol value); }
#define RAIDO_UPDATES(qualifier) \
  RAIDO_UPDATE(+, qualifier) RAIDO_UPDATE(-, qualifier) RAIDO_UPDATE(*, qualifier) RAIDO_UPDATE(/, qualifier) \
  RAIDO_UPDATE(%, qualifier) RAIDO_UPDATE(&, qualifier) RAIDO_UPDATE(|, qualifier) RAIDO_UPDATE(^, qualifier) \
  RAIDO_UPDATE(<<, qualifier) RAIDO_UPDATE(>>, qualifier)
// clang-format on

/// A variable of one thread, which branches and loops may assign. Where an operator or an index
/// takes it, it is read; elsewhere, read it with `*`.
template <class T>
class Var {
 public:
  using value_type = T;

  Var(Location where = {}) : Var(Traced<T>(), where) {}
  template <class Value>
    requires(!std::is_same_v<Value, Location>)
  Var(const Value& initial, Location where = {})
      : leaves_(detail::declare(detail::nodes_of(detail::coerce<Traced<T>>(initial)), where)) {}
  Var(const Var& other) : Var(*other) {}

  Traced<T> operator*() const { return get(); }
  operator Traced<T>() const { return get(); }

  template <class Value>
  void operator=(const Value& value) {  // NOLINT(misc-unconventional-assign-operator)
    set(value);
  }
  void operator=(const Var& other) { set(*other); }  // NOLINT(misc-unconventional-assign-operator)
  RAIDO_UPDATES()

  // A scalar's own division is found only through an operand that is one.
  template <class Value>
  Traced<T> operator/(const Value& divisor) const {
    return get() / divisor;
  }
  template <class Value>
  Traced<T> operator%(const Value& divisor) const {
    return get() % divisor;
  }

 private:
  Traced<T> get() const {
    return detail::value_of<Traced<T>>(detail::load(leaves_, {}, {nullptr, 0}));
  }
  template <class Value>
  void set(const Value& value) {
    detail::store(leaves_, {}, detail::nodes_of(detail::coerce<Traced<T>>(value)), {nullptr, 0});
  }

  detail::Nodes leaves_;
};

/// An element of a mutable array. It is the value that the element had when it was indexed. Only
/// the indexing expression itself can be assigned, so `auto x = xs[i]` is a copy, as in C++.
template <class T>
class Cell : public Traced<T> {
 public:
  Cell(detail::Nodes arrays, detail::Nodes indices, Location where)
      : Traced<T>(detail::value_of<Traced<T>>(detail::load(arrays, indices, where))),
        arrays_(std::move(arrays)),
        indices_(std::move(indices)),
        where_(where) {}
  Cell(const Cell&) = default;

  const Traced<T>& operator*() const { return *this; }

  // NOLINTBEGIN(misc-unconventional-assign-operator)
  template <class Value>
  void operator=(const Value& value) && {
    set(value);
  }
  void operator=(const Cell& other) && { set(*other); }
  /// A copy is a name like any other, which can be given to another value.
  template <class Value>
  void operator=(const Value& value) & {
    static_cast<Traced<T>&>(*this) = detail::coerce<Traced<T>>(value);
  }
  void operator=(const Cell& other) & { *this = *other; }
  // NOLINTEND(misc-unconventional-assign-operator)
  RAIDO_UPDATES(&&)

  // Each of these is one step, and gives the value that the element had before.
  Traced<T> atomic_add(const Traced<T>& value) && {
    return update<detail::Number<T>>("add", value);
  }
  Traced<T> atomic_min(const Traced<T>& value) && {
    return update<detail::Number<T>>("min", value);
  }
  Traced<T> atomic_max(const Traced<T>& value) && {
    return update<detail::Number<T>>("max", value);
  }
  Traced<T> atomic_and(const Traced<T>& value) && {
    return update<detail::Integer<T>>("and", value);
  }
  Traced<T> atomic_or(const Traced<T>& value) && { return update<detail::Integer<T>>("or", value); }
  Traced<T> atomic_xor(const Traced<T>& value) && {
    return update<detail::Integer<T>>("xor", value);
  }
  Traced<T> atomic_exchange(const Traced<T>& value) && {
    return update<detail::Number<T>>("exchange", value);
  }
  /// Stores `value` only if the element has the bits of `expected`.
  Traced<T> atomic_compare_exchange(const Traced<T>& expected, const Traced<T>& value) && {
    return update<detail::Number<T>>("compare_exchange", value, expected);
  }

 private:
  Traced<T> get() const { return **this; }
  template <class Value>
  void set(const Value& value) {
    detail::store(arrays_, indices_, detail::nodes_of(detail::coerce<Traced<T>>(value)), where_);
  }
  template <bool Suits, class... Values>
  Traced<T> update(const char* name, const Values&... values) {
    static_assert(Suits, "raido: atomic updates need numbers, and those of bits need integers");
    return Traced<T>(
        detail::update_atomically(name, arrays_[0], indices_, detail::nodes_of(values...), where_));
  }

  detail::Nodes arrays_;
  detail::Nodes indices_;
  Location where_;
};

#undef RAIDO_UPDATES
#undef RAIDO_UPDATE

/// An array that a kernel's threads can write: a `Buffer` that it is given, or a shared or local
/// one.
template <class T, int Rank = 1>
class Mutable {
 public:
  using value_type = T;
  static constexpr int rank = Rank;

  explicit Mutable(detail::Nodes nodes) : array_(std::move(nodes)) {}

  Index size(int axis = 0, Location where = {}) const { return array_.size(axis, where); }
  Shape<Rank> shape(Location where = {}) const { return array_.shape(where); }

  /// The indices are checked.
  template <class... More>
  Cell<T> operator()(detail::Position first, const More&... more) const {
    static_assert(1 + sizeof...(More) == Rank,
                  "raido: a mutable array takes an index for each axis");
    const detail::Nodes indices = {first.node, detail::Position(more).node...};
    return {array_.nodes(), detail::check_indices(array_.nodes()[0], indices, first.where),
            first.where};
  }

  Cell<T> operator[](detail::Position index) const { return (*this)(index); }

 private:
  Tensor<T, Rank> array_;
};

namespace detail {

template <Primitive T>
inline constexpr bool is_scalar<Var<T>> = true;
template <Primitive T>
inline constexpr bool is_scalar<Cell<T>> = true;
template <class T>
inline constexpr bool is_integer<Var<T>> = Integer<T>;
template <class T>
inline constexpr bool is_integer<Cell<T>> = Integer<T>;
template <class T>
inline constexpr bool is_read_by_star<Var<T>> = true;
template <class T>
inline constexpr bool is_read_by_star<Cell<T>> = true;

}  // namespace detail
}  // namespace raido
