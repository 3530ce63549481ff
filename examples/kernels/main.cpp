// Runs the four kernels on every device of this machine, and checks them against plain C++.

#include <algorithm>
#include <iostream>
#include <numeric>

#include "bitonic_sort.hpp"
#include "block_sum.hpp"
#include "histogram.hpp"
#include "matrix_product.hpp"
#include "random_numbers.hpp"

namespace {

/// Small whole numbers add up exactly in any order.
bool multiplies(const raido::Device& device) {
  constexpr int rows = 20;
  constexpr int inner = 37;
  constexpr int columns = 33;
  const auto left = random_numbers<float>(rows * inner, 9);
  const auto right = random_numbers<float>(inner * columns, 9);
  std::vector<float> expected;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      expected.push_back(0);
      for (int k = 0; k < inner; ++k) {
        expected.back() += left[row * inner + k] * right[k * columns + column];
      }
    }
  }
  return MatrixProduct(device)({{rows, inner}, left}, {{inner, columns}, right}).to_vector() ==
         expected;
}

bool sums(const raido::Device& device) {
  const auto numbers = random_numbers<int>(20011, 999);
  return BlockSum(device)(raido::Array<int>(numbers)) ==
         std::reduce(numbers.begin(), numbers.end());
}

bool counts(const raido::Device& device) {
  const auto bytes = random_numbers<std::uint8_t>(40009, 255);
  std::vector<int> expected(256);
  for (const std::uint8_t byte : bytes) {
    ++expected[byte];
  }
  return Histogram(device)(raido::Array<std::uint8_t>(bytes)).to_vector() == expected;
}

bool sorts(const raido::Device& device) {
  auto keys = random_numbers<int>(2048, 9999);
  const raido::Array<int> sorted = BitonicSort(device)(raido::Array<int>(keys));
  std::ranges::sort(keys);
  return sorted.to_vector() == keys;
}

}  // namespace

int main() {
  bool all_are_right = true;
  for (const raido::Device& device : raido::devices()) {
    std::cout << raido::backend_name(device.backend()) << ':';
    for (const auto& [name, is_right] : {std::pair("product", multiplies(device)),
                                         {"sum", sums(device)},
                                         {"histogram", counts(device)},
                                         {"sort", sorts(device)}}) {
      std::cout << ' ' << name << (is_right ? " right" : " WRONG");
      all_are_right &= is_right;
    }
    std::cout << std::endl;
  }
  return all_are_right ? 0 : 1;
}
