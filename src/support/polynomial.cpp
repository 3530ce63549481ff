#include "support/polynomial.h"

#include <algorithm>
#include <iterator>

namespace raido {
namespace {

/// Drops the terms that have cancelled, and gives nothing if the rest is past the limits.
std::optional<Polynomial> collected(Polynomial polynomial) {
  std::erase_if(polynomial.terms, [](const auto& term) { return term.second == 0; });
  const auto is_too_long = [](const auto& term) {
    return term.first.size() > Polynomial::most_factors;
  };
  if (polynomial.terms.size() > Polynomial::most_terms ||
      std::ranges::any_of(polynomial.terms, is_too_long)) {
    return std::nullopt;
  }
  return polynomial;
}

}  // namespace

Polynomial Polynomial::constant(std::int64_t value) {
  Polynomial result;
  if (value != 0) {
    result.terms[{}] = static_cast<std::uint64_t>(value);
  }
  return result;
}

Polynomial Polynomial::unknown(std::uint32_t number) {
  Polynomial result;
  result.terms[{number}] = 1;
  return result;
}

Polynomial Polynomial::negated() const {
  Polynomial result = *this;
  for (auto& [product, coefficient] : result.terms) {
    coefficient = -coefficient;
  }
  return result;
}

std::optional<Polynomial> Polynomial::plus(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const auto& [product, coefficient] : other.terms) {
    sum.terms[product] += coefficient;
  }
  return collected(std::move(sum));
}

std::optional<Polynomial> Polynomial::times(const Polynomial& other) const {
  Polynomial result;
  Product product;
  for (const auto& [left, left_coefficient] : terms) {
    for (const auto& [right, right_coefficient] : other.terms) {
      product.clear();
      std::ranges::merge(left, right, std::back_inserter(product));
      result.terms[product] += left_coefficient * right_coefficient;
    }
  }
  return collected(std::move(result));
}

}  // namespace raido
