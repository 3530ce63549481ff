#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "raido/raido.hpp"

using raido::Array;
using raido::Backend;
using raido::Device;
using raido::Exp;
using raido::Index;
using raido::Mat;
using raido::Vec;
using testing::HasSubstr;

using Ints = std::vector<int>;

/// Runs on each device. A test traces many operations into one function, since every program
/// costs a run of the C compiler and of OpenCL's.
class OnEachDevice : public testing::TestWithParam<Backend> {
 protected:
  /// Three threads share work unevenly, whatever the machine has.
  static Device device() { return Device(GetParam()).with_threads(3); }

  /// Enough for several threads and blocks, or for the interpreter, enough to be quick.
  static int many() { return GetParam() == Backend::Interpreter ? 211 : 40009; }
};

#define ON_EACH_DEVICE(Suite)                                                                      \
  using Suite = OnEachDevice;                                                                      \
  INSTANTIATE_TEST_SUITE_P(                                                                        \
      , Suite,                                                                                     \
      testing::Values(Backend::Interpreter, Backend::Multicore, Backend::OpenCL, Backend::Vulkan), \
      [](const auto& each) { return raido::backend_name(each.param); })

inline Ints random_ints(int count, int least, int greatest) {
  std::mt19937 generator(count + greatest);
  Ints numbers(count);
  for (int& number : numbers) {
    number = std::uniform_int_distribution(least, greatest)(generator);
  }
  return numbers;
}

/// The row-major elements `element(i, j)`.
template <class Function>
auto tabulated(int rows, int columns, const Function& element) {
  std::vector<decltype(element(0, 0))> all;
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      all.push_back(element(i, j));
    }
  }
  return all;
}

template <class T, int Rank>
testing::AssertionResult holds(const Array<T, Rank>& array,
                               const std::type_identity_t<raido::Extents<Rank>>& shape,
                               const std::type_identity_t<std::vector<T>>& elements) {
  if (array.shape() == shape && array.to_vector() == elements) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "it is " << testing::PrintToString(array.shape())
         << testing::PrintToString(array.to_vector()) << ", not " << testing::PrintToString(shape)
         << testing::PrintToString(elements);
}

template <class T>
testing::AssertionResult holds(const Array<T>& array,
                               const std::type_identity_t<std::vector<T>>& elements) {
  return holds(array, {std::ssize(elements)}, elements);
}

template <class Work>
raido::Error error_of(const Work& work) {
  try {
    work();
  } catch (const raido::Error& error) {
    return error;
  }
  return {raido::Error::Kind::Internal, "nothing was thrown", {}};
}

struct Point {
  float x;
  float y;

  bool operator==(const Point&) const = default;
};
RAIDO_STRUCT(Point, x, y);

struct Particle {
  Point position;
  bool is_alive;
  std::int16_t charge;

  bool operator==(const Particle&) const = default;
};
RAIDO_STRUCT(Particle, position, is_alive, charge);
