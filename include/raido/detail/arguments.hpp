// Turns the host's values into leaves and back.
#pragma once

#include "raido/array.hpp"
#include "raido/detail/module.hpp"

namespace raido::detail {

template <class T>
inline constexpr bool is_array = false;
template <class T, int Rank>
inline constexpr bool is_array<Array<T, Rank>> = true;

template <class T>
inline constexpr bool is_view = false;
template <class T, int Rank>
inline constexpr bool is_view<View<T, Rank>> = true;

template <class T>
void add_slots(Slots& slots, const std::string& path, int rank);

/// `names` is null for a tuple.
template <class Tuple, std::size_t... Positions>
void add_field_slots(Slots& slots, const std::string& path, [[maybe_unused]] int rank,
                     [[maybe_unused]] const char* const* names,
                     std::index_sequence<Positions...> /*positions*/) {
  (add_slots<std::remove_reference_t<std::tuple_element_t<Positions, Tuple>>>(
       slots, path + "." + (names != nullptr ? names[Positions] : std::to_string(Positions)), rank),
   ...);
}

template <class T>
void add_slots(Slots& slots, const std::string& path, int rank) {
  if constexpr (Primitive<T>) {
    slots.push_back({path, element_of<T>, rank, rank > 0});
  } else if constexpr (is_tuple<T>) {
    add_field_slots<T>(slots, path, rank, nullptr,
                       std::make_index_sequence<std::tuple_size_v<T>>());
  } else if constexpr (Struct<T>) {
    add_field_slots<decltype(Fields<T>::tie(std::declval<T&>()))>(
        slots, path, rank, Fields<T>::names,
        std::make_index_sequence<std::size(Fields<T>::names)>());
  } else if constexpr (is_array<T>) {
    const std::size_t first = slots.size();
    add_slots<typename T::value_type>(slots, path, T::rank);
    slots[first].is_zipped = false;
  } else {
    static_assert(std::is_same_v<T, Opaque>,
                  "raido: a signature may have only numbers, bools, RAIDO_STRUCTs, raido::Array, "
                  "raido::Opaque and tuples of those");
    slots.push_back({path, Element::Unit, 0, false});
  }
}

template <class T>
Slots slots_of() {
  Slots slots;
  add_slots<T>(slots, "", 0);
  return slots;
}

inline void append(Leaves& leaves, Leaves more) {
  leaves.insert(leaves.end(), std::make_move_iterator(more.begin()),
                std::make_move_iterator(more.end()));
}

struct Access {
  template <class T>
  static Leaves to_leaves(T value) {
    Leaves leaves;
    visit_parts(value, [&]<class Part>(Part& part) {
      if constexpr (is_array<Part>) {
        append(leaves, std::move(part.leaves_));
      } else if constexpr (std::is_same_v<Part, Opaque>) {
        leaves.emplace_back().sealed = std::move(part.sealed_);
      } else {
        leaves.emplace_back().element = element_of<Part>;
        std::memcpy(&leaves.back().scalar, &part, sizeof part);
      }
    });
    return leaves;
  }

  template <class T>
  static T from_leaves(Leaves leaves) {
    T value{};
    Leaf* next = leaves.data();
    visit_parts(value, [&]<class Part>(Part& part) {
      if constexpr (is_array<Part>) {
        std::copy(next->shape.begin(), next->shape.end(), part.shape_.begin());
        for (Leaf& leaf : part.leaves_) {
          leaf = std::move(*next++);
        }
      } else if constexpr (std::is_same_v<Part, Opaque>) {
        part.sealed_ = std::move(next++->sealed);
      } else {
        std::memcpy(static_cast<void*>(&part), &next++->scalar, sizeof part);
      }
    });
    return value;
  }
};

/// What may be passed for a parameter of type `T`.
template <class T>
struct Argument {
  Leaves leaves;

  Argument(T value) : leaves(Access::to_leaves(std::move(value))) {}
};

template <class T, int Rank>
struct Argument<Array<T, Rank>> {
  Leaves leaves;

  Argument(std::initializer_list<T> elements)
    requires(Rank == 1)
      : leaves(borrow_leaves<T>({std::ssize(elements)}, elements)) {}

  template <class Given>
    requires(!std::is_same_v<std::remove_cvref_t<Given>, Argument>)
  Argument(Given&& given) {
    using Plain = std::remove_cvref_t<Given>;
    if constexpr (is_array<Plain>) {
      if constexpr (fits<typename Plain::value_type, Plain::rank>()) {
        leaves = Access::to_leaves(std::forward<Given>(given));
      }
    } else if constexpr (is_view<Plain>) {
      if constexpr (fits<ItemOf<decltype(given.elements())>,
                         std::tuple_size_v<std::remove_cvref_t<decltype(given.shape())>>>()) {
        leaves = borrow_leaves<T>({given.shape().begin(), given.shape().end()}, given.elements());
      }
    } else if constexpr (SizedRange<Given>) {
      if constexpr (fits<ItemOf<Given>, 1>()) {
        leaves = borrow_leaves<T>({std::ssize(given)}, given);
      }
    } else {
      static_assert(is_array<Plain>,
                    "raido: this argument must be an array: a raido::Array, a raido::View, or a "
                    "range such as std::vector");
    }
  }

 private:
  template <class GivenElement, int GivenRank>
  static constexpr bool fits() {
    static_assert(std::is_same_v<GivenElement, T>,
                  "raido: this argument has the wrong element type");
    static_assert(GivenRank == Rank,
                  "raido: this argument has the wrong rank; raido::View gives a range a shape");
    return std::is_same_v<GivenElement, T> && GivenRank == Rank;
  }
};

}  // namespace raido::detail
