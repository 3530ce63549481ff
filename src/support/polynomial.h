#pragma once

// Polynomials over numbered unknowns, multiplied out. The checker and the optimiser compare sizes
// in this form, in which `(n + 1) * m` and `m + m * n` are the same.

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace raido {

/// Coefficients wrap as an `i64` does, so equal polynomials have equal values even where the
/// program's arithmetic overflows.
struct Polynomial {
  /// A product of unknowns, in ascending order. It is empty for the constant term.
  using Product = std::vector<std::uint32_t>;

  /// Multiplying out can take exponential time, so an operation gives nothing past these limits.
  static constexpr std::size_t most_terms = 64;
  static constexpr std::size_t most_factors = 64;

  std::map<Product, std::uint64_t> terms;  ///< No coefficient is 0.

  static Polynomial constant(std::int64_t value);
  static Polynomial unknown(std::uint32_t number);

  Polynomial negated() const;
  std::optional<Polynomial> plus(const Polynomial& other) const;
  std::optional<Polynomial> minus(const Polynomial& other) const { return plus(other.negated()); }
  std::optional<Polynomial> times(const Polynomial& other) const;

  auto operator<=>(const Polynomial&) const = default;
};

}  // namespace raido
