#include "target/target.h"

namespace raido::target {

using ir::Op;

const Target* target_named(std::string_view name) {
  for (const Target* each :
       {&c, &multicore, &wasm, &wasm_multicore, &opencl, &cuda, &hip, &vulkan}) {
    if (each->name == name) {
      return each;
    }
  }
  return nullptr;
}

bool has_vector_form(Op op, Scalar operand, Scalar result) {
  if (op == Op::Select || op == Op::Reinterpret) {
    return true;
  }
  // Half precision is computed in single, which would round these twice.
  if (result == Scalar::F16 && (op == Op::Fma || operand == Scalar::F64)) {
    return false;
  }
  switch (op) {
    case Op::Sgn:
    case Op::Clz:
    case Op::Ctz:
    case Op::Gamma:
    case Op::Lgamma:
    case Op::Ldexp:
    case Op::Nextafter: return false;
    case Op::MulHi: return operand == Scalar::U32;
    case Op::Popc: return size_in_bytes(operand) >= 4;
    case Op::Pow: return is_float(operand);
    case Op::Mod:
    case Op::Rem: return is_integer(operand);
    default: return true;
  }
}

bool has_device_atomic(Op op, Scalar type) {
  const bool is_extreme = op == Op::Min || op == Op::Max;
  return size_in_bytes(type) >= 4 &&
         (op == Op::Add || has_host_atomic(op, type) || (is_integer(type) && is_extreme));
}

bool has_host_atomic(Op op, Scalar type) {
  return is_integer(type) && (op == Op::Add || op == Op::And || op == Op::Or || op == Op::Xor);
}

}  // namespace raido::target
