// A matrix product. Each block makes one tile of the result, from tiles of the operands that its
// threads fetch together into shared arrays.
#pragma once

#include <raido/raido.hpp>

class MatrixProduct {
 public:
  using Matrix = raido::Array<float, 2>;

  explicit MatrixProduct(const raido::Device& device)
      : device_(device), kernel_(raido::kernel(device, multiply)) {}

  Matrix operator()(const Matrix& left, const Matrix& right) const {
    const std::int64_t rows = left.shape()[0];
    const std::int64_t columns = right.shape()[1];
    raido::Buffer<float, 2> product(device_, {rows, columns});
    kernel_({(columns + tile - 1) / tile, (rows + tile - 1) / tile}, {tile, tile}, left, right,
            product);
    return product.array();
  }

 private:
  static constexpr int tile = 16;

  /// The tiles at the far edges reach past the matrices, and are zero there.
  static raido::Exp<float> padded(const raido::Mat<float>& matrix, raido::Index row,
                                  raido::Index column) {
    return raido::cond(
        row < matrix.size(0) && column < matrix.size(1), [&] { return matrix(row, column); },
        [] { return 0.0F; });
  }

  static void multiply(raido::Thread thread, raido::Mat<float> left, raido::Mat<float> right,
                       raido::Mutable<float, 2> product) {
    const auto left_tile = thread.shared<float>(tile, tile);
    const auto right_tile = thread.shared<float>(tile, tile);
    const raido::Index x = thread.index.x;
    const raido::Index y = thread.index.y;
    const raido::Index row = thread.global.y;
    const raido::Index column = thread.global.x;

    raido::Var<float> total = 0;
    raido::for_range(0, left.size(1), tile, [&](raido::Index start) {
      left_tile(y, x) = padded(left, row, start + x);
      right_tile(y, x) = padded(right, start + y, column);
      thread.barrier();
      raido::for_range(tile, [&](raido::Index k) { total += left_tile(y, k) * right_tile(k, x); });
      thread.barrier();
    });
    raido::when(row < product.size(0) && column < product.size(1),
                [&] { product(row, column) = total; });
  }

  raido::Device device_;
  raido::Kernel<Matrix, Matrix, raido::Buffer<float, 2>> kernel_;
};
