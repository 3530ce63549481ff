#include "schedule/cpu/cost.h"

#include <algorithm>
#include <cmath>

namespace raido::schedule::cpu {

bool Cost::ById::operator()(const Operands& first, const Operands& second) const {
  return std::lexicographical_compare(first.begin(), first.end(), second.begin(), second.end(),
                                      ir::is_older);
}

Cost::Cost(double constant) {
  if (constant != 0) {
    terms_[{}] = constant;
  }
}

Cost& Cost::operator+=(const Cost& other) {
  for (const auto& [sizes, factor] : other.terms_) {
    terms_[sizes] += factor;
  }
  return *this;
}

Cost Cost::operator*(double factor) const {
  Cost scaled = *this;
  for (auto& term : scaled.terms_) {
    term.second *= factor;
  }
  return scaled;
}

Cost Cost::operator*(Operand size) const {
  if (size->is_constant()) {
    return *this * std::max(0.0, size->constant.number());
  }
  Cost scaled;
  for (const auto& [sizes, factor] : terms_) {
    Operands more = sizes;
    more.insert(std::upper_bound(more.begin(), more.end(), size, ir::is_older), size);
    scaled.terms_[std::move(more)] = factor;
  }
  return scaled;
}

Cost Cost::operator*(OperandSpan sizes) const {
  return sizes.empty() ? *this : *this * sizes[0] * sizes.subspan(1);
}

double Cost::at(double size) const {
  double sum = 0;
  for (const auto& [sizes, factor] : terms_) {
    sum += factor * std::pow(size, sizes.size());
  }
  return sum;
}

Cost Cost::with(Operand size, double number) const {
  Cost sum;
  for (const auto& [sizes, factor] : terms_) {
    Operands others = sizes;
    const auto power = static_cast<double>(std::erase(others, size));
    sum.terms_[others] += factor * std::pow(number, power);
  }
  return sum;
}

Cost Cost::halved(const std::function<Operand(Operand)>& limit_of) const {
  Cost sum;
  for (const auto& [sizes, factor] : terms_) {
    Cost term = factor;
    for (const Operand size : sizes) {
      const Operand limit = limit_of(size);
      term = limit != nullptr ? term * limit * 0.5 : term * size;
    }
    sum += term;
  }
  return sum;
}

Operand Cost::emit(ir::Builder& builder, const std::function<Operand(Operand)>& find) const {
  Cost known;
  for (const auto& [sizes, factor] : terms_) {
    Cost term = factor;
    for (const Operand size : sizes) {
      term = find(size) != nullptr ? term * size : term * typical_size;
    }
    known += term;
  }
  Operand sum = nullptr;
  for (const auto& [sizes, factor] : known.terms_) {
    constexpr double largest_factor = 1e30;  // Well within the range of `f32`.
    Operand term = builder.context.constant(
        ir::Constant::of_float(Scalar::F32, std::min(factor, largest_factor)));
    for (const Operand size : sizes) {
      term = builder.times(term, builder.convert(find(size), Scalar::F32));
    }
    sum = sum != nullptr ? builder.plus(sum, term) : term;
  }
  return sum != nullptr ? sum : builder.context.constant(Scalar::F32, 0);
}

}  // namespace raido::schedule::cpu
