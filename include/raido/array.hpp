// The values that the host gives to compiled functions and gets back.
#pragma once

#include <array>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <span>

#include "raido/detail/leaves.hpp"

namespace raido {
namespace detail {

struct Access;

template <class Range>
using ItemOf = std::iter_value_t<decltype(std::begin(std::declval<Range&>()))>;

template <class Range>
concept SizedRange = requires(Range& range) {
  std::begin(range);
  std::size(range);
};

/// An array of structs is stored as an array for each field.
template <class T, class Range>
Leaves copy_to_leaves(const Sizes& shape, const Range& elements) {
  Leaves leaves;
  std::vector<void*> columns;
  const T model{};
  visit_parts(model, [&]<class Part>(const Part&) {
    columns.push_back(host_data(leaves.emplace_back(new_leaf(element_of<Part>, shape))));
  });
  std::size_t position = 0;
  for (const T& element : elements) {
    void* const* column = columns.data();
    visit_parts(element, [&]<class Part>(const Part& part) {
      static_cast<Part*>(*column++)[position] = part;
    });
    ++position;
  }
  return leaves;
}

/// Refers to the elements if they are laid out as a leaf's are, and otherwise copies them.
template <class T, class Range>
Leaves borrow_leaves(Sizes shape, const Range& elements) {
  if constexpr (Primitive<T> && std::contiguous_iterator<decltype(std::begin(elements))>) {
    Leaves leaves;
    leaves.push_back(host_leaf(element_of<T>, std::move(shape),
                               std::to_address(std::begin(elements)), Hold::Borrowed));
    return leaves;
  } else {
    return copy_to_leaves<T>(shape, elements);
  }
}

}  // namespace detail

template <int Rank>
using Extents = std::array<std::int64_t, Rank>;

/// The caller's row-major elements with a shape, to pass as an argument without a copy.
template <class T, int Rank = 1>
class View {
 public:
  View(const Extents<Rank>& shape, std::span<const T> elements, Location where = {})
      : shape_(shape), elements_(elements) {
    detail::check_shape({shape.begin(), shape.end()}, elements.size(), where);
  }

  const Extents<Rank>& shape() const { return shape_; }
  std::span<const T> elements() const { return elements_; }

 private:
  Extents<Rank> shape_;
  std::span<const T> elements_;
};

/// An immutable array. Copies of it share its elements, which move to a device or to the host when
/// they are first needed there, and then stay. It may outlive the function that made it.
template <class T, int Rank = 1>
class Array {
  static_assert(detail::check_array<T, Rank>());

 public:
  using value_type = T;
  static constexpr int rank = Rank;

  Array() : Array(Extents<Rank>{}, std::span<const T>()) {}

  /// Copies the elements, which are in row-major order.
  template <detail::SizedRange Range = std::initializer_list<T>>
  Array(const Extents<Rank>& shape, const Range& elements, Location where = {}) : shape_(shape) {
    static_assert(std::is_same_v<detail::ItemOf<const Range>, T>,
                  "raido: these elements have the wrong element type for the array");
    detail::check_shape(sizes(), std::size(elements), where);
    leaves_ = detail::copy_to_leaves<T>(sizes(), elements);
  }

  /// Takes the vector's memory.
  Array(const Extents<Rank>& shape, std::vector<T>&& elements, Location where = {})
    requires detail::Number<T>
      : shape_(shape) {
    detail::check_shape(sizes(), elements.size(), where);
    const auto kept = std::make_shared<std::vector<T>>(std::move(elements));
    leaves_ = {
        detail::host_leaf(detail::element_of<T>, sizes(), kept->data(), detail::Hold::Given, kept)};
  }

  template <detail::SizedRange Range>
    requires(Rank == 1 && !std::is_same_v<std::remove_cvref_t<Range>, Array>)
  explicit Array(Range&& elements)
      : Array({static_cast<std::int64_t>(std::size(elements))}, std::forward<Range>(elements)) {}

  Array(std::initializer_list<T> elements)
    requires(Rank == 1)
      : Array({static_cast<std::int64_t>(elements.size())}, elements) {}

  const Extents<Rank>& shape() const { return shape_; }
  /// The number of elements.
  std::size_t size() const { return static_cast<std::size_t>(detail::element_count(sizes())); }

  /// Brings the elements to the device now, rather than in the first call that needs them there.
  const Array& place_on(const Device& device, Location where = {}) const {
    for (const detail::Leaf& leaf : leaves_) {
      detail::place_on(device, leaf, where);
    }
    return *this;
  }

  /// The host's devices all have the host's memory.
  bool is_on(const Device& device) const {
    bool all = !leaves_.empty();
    for (const detail::Leaf& leaf : leaves_) {
      all = all && detail::is_on(device, leaf);
    }
    return all;
  }

  /// The elements in row-major order, valid as long as the array is.
  std::span<const T> elements(Location where = {}) const
    requires detail::Primitive<T>
  {
    return {static_cast<const T*>(columns(where)[0]), size()};
  }

  std::vector<T> to_vector(Location where = {}) const {
    const std::vector<const void*> parts = columns(where);
    std::vector<T> all(size());
    for (std::size_t position = 0; position < all.size(); ++position) {
      all[position] = gather(parts, position);
    }
    return all;
  }

  /// One element. Throws if the indices are out of bounds.
  T at(const Extents<Rank>& indices, Location where = {}) const {
    std::int64_t position = 0;
    for (int axis = 0; axis < Rank; ++axis) {
      if (indices[axis] < 0 || indices[axis] >= shape_[axis]) {
        throw Error(Error::Kind::Usage,
                    "Index " + std::to_string(indices[axis]) +
                        " is out of bounds for an axis of size " + std::to_string(shape_[axis]) +
                        ".",
                    where);
      }
      position = position * shape_[axis] + indices[axis];
    }
    return gather(columns(where), static_cast<std::size_t>(position));
  }

 private:
  friend detail::Access;

  detail::Sizes sizes() const { return {shape_.begin(), shape_.end()}; }

  std::vector<const void*> columns(Location where) const {
    if (leaves_.empty()) {
      throw Error(Error::Kind::Usage, "The array has been moved from.", where);
    }
    std::vector<const void*> all;
    for (const detail::Leaf& leaf : leaves_) {
      all.push_back(detail::host_data(leaf, where));
    }
    return all;
  }

  static T gather(const std::vector<const void*>& columns, std::size_t position) {
    T element{};
    const void* const* column = columns.data();
    detail::visit_parts(element, [&]<class Part>(Part& part) {
      part = static_cast<const Part*>(*column++)[position];
    });
    return element;
  }

  Extents<Rank> shape_;
  detail::Leaves leaves_;
};

template <detail::SizedRange Range>
Array(Range&&) -> Array<detail::ItemOf<Range>>;

/// A value of any type of a `.fut` file, which can only be passed back to an entry point.
class Opaque {
 public:
  /// Empty for a value that no entry point made.
  std::string type_name() const { return sealed_ ? detail::type_name(*sealed_) : ""; }

 private:
  friend detail::Access;
  std::shared_ptr<detail::Sealed> sealed_;
};

}  // namespace raido
