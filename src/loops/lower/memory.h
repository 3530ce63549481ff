#pragma once

// Reading, writing, copying and allocating views, at whatever site the code runs.

#include "loops/lower/lowering.h"

namespace raido::loops {

/// The place for a fresh array: its destination, or new memory.
Value storage_for(Lowering& lowering, Operand variable);

Value slice(Lowering& lowering, Value array, const std::vector<ir::Subscript>& subscripts);

/// The value under a name of its own: a scalar as it is now, the scalar at a place, or an array
/// with its offset computed.
Value read(Lowering& lowering, const Value& value, std::string_view name);

/// Writes to an array, a place or a mutable variable.
void write(Lowering& lowering, const Value& target, const Value& value);
/// Writes all at once, so that a scalar may be one of the targets.
void write_all(Lowering& lowering, const Values& targets, const Values& values);

/// Copies an array, unless it is there already.
void copy(Lowering& lowering, const Value& to, const Value& from);

Value duplicate(Lowering& lowering, const Value& array);
/// The array itself if it can be passed by reference, or else a copy that can.
Value carriable(Lowering& lowering, const Value& array);

/// A mutable variable that starts as the scalar, or a copy of the array.
Value new_state(Lowering& lowering, const Value& initial, std::string_view name);

}  // namespace raido::loops
