#include "codegen/emit/value.h"

#include <fmt/format.h>

namespace raido::codegen {

bool Value::is_dense(const Code& unit) const {
  const Codes dense = dense_strides(element, shape, unit);
  for (std::size_t dimension = 0; dimension < shape.size(); ++dimension) {
    if (shape[dimension] != "1" && strides[dimension] != dense[dimension]) {
      return false;
    }
  }
  return true;
}

bool Value::is_interleaved() const {
  return form == Form::Linear && across == "1" && is_dense("RD_LANES");
}

Codes dense_strides(Scalar element, const Codes& shape, Code unit) {
  Codes strides(shape.size(), "0");
  for (std::size_t dimension = shape.size(); dimension-- > 0 && element != Scalar::Unit;) {
    strides[dimension] = unit;
    unit = times(shape[dimension], unit);
  }
  return strides;
}

Code bytes_of(Scalar element, const Codes& shape, bool interleaved) {
  Code bytes = std::to_string(element == Scalar::Unit ? 0 : size_in_bytes(element));
  for (const Code& size : shape) {
    constexpr std::int64_t small = std::int64_t{1} << 30;
    const bool folds =
        number_in(bytes).value_or(small) < small && number_in(size).value_or(small) < small;
    bytes =
        folds || bytes == "0" ? times(bytes, size) : fmt::format("rd_bytes({}, {})", bytes, size);
  }
  return interleaved ? fmt::format("rd_bytes({}, RD_LANES)", bytes) : bytes;
}

}  // namespace raido::codegen
