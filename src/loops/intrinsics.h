#pragma once

// What loop IR may ask of the run-time system. Each intrinsic is the function `rd_<name>`, or the
// constant `RD_<NAME>`, of the header that its group names, which says what it does.

#include <array>
#include <string_view>

#include "loops/type.h"

namespace raido::loops {

struct Intrinsic {
  enum class Kind : std::uint8_t {
    Constant,  ///< It has no arguments, and does not change while a function runs.
    Pure,      ///< Its result depends only on its arguments.
    Query,     ///< It also reads the thread's state, but may be dropped if nothing uses it.
    Effect,    ///< It changes something. Any memory that it writes is its first argument.
    Action,    ///< The same, and it needs the thread's state.
  };

  std::string_view name;
  Kind kind;
  /// Where its element is `unit`, the caller says which type it gives.
  Type result;
  std::array<Sort, 8> parameters = {};

  bool has_effect() const { return kind == Kind::Effect || kind == Kind::Action; }
  bool takes_state() const { return kind == Kind::Query || kind == Kind::Action; }
};

namespace intrinsics {

using enum Intrinsic::Kind;
using enum Sort;

inline constexpr Type nothing;
inline constexpr Type boolean = Type::number(Scalar::Bool);
inline constexpr Type i32 = Type::number(Scalar::I32);
inline constexpr Type u32 = Type::number(Scalar::U32);
inline constexpr Type i64 = Type::number(Scalar::I64);
inline constexpr Type u64 = Type::number(Scalar::U64);
inline constexpr Type any_number = {Number};
inline constexpr Type any_buffer = {Buffer};
inline constexpr Type block = {Block};

// clang-format off

// ---- runtime/core/core.h: errors, profiles and sizes
inline constexpr Intrinsic check_stack{"check_stack", Action, nothing, {Text}};
inline constexpr Intrinsic poll{"poll", Action, nothing};
inline constexpr Intrinsic trace{"trace", Action, nothing, {Text, Number, Number, Buffer, Buffer}};
inline constexpr Intrinsic begin_timing{"begin_timing", Action, nothing};
inline constexpr Intrinsic end_timing{"end_timing", Action, nothing, {Text, Text}};
inline constexpr Intrinsic tuning{"tuning", Query, i64, {Number}};
inline constexpr Intrinsic free_threads{"free_threads", Query, i64};
inline constexpr Intrinsic unlikely{"unlikely", Pure, boolean, {Number}};

// ---- Memory and copies
inline constexpr Intrinsic bytes{"bytes", Pure, u64, {Number, Number}};
inline constexpr Intrinsic allocate{"allocate", Action, block, {Number}};
inline constexpr Intrinsic cold_allocate{"cold_allocate", Action, block, {Number}};
inline constexpr Intrinsic retain{"retain", Effect, block, {Block}};
inline constexpr Intrinsic release{"release", Effect, nothing, {Block}};
inline constexpr Intrinsic cold_release{"cold_release", Effect, nothing, {Block}};
inline constexpr Intrinsic exceeds_cache{"exceeds_cache", Pure, boolean, {Number}};
inline constexpr Intrinsic prefetch{"prefetch", Effect, nothing, {Buffer, Number}};
inline constexpr Intrinsic copy_bytes{"copy_bytes", Action, nothing, {Buffer, Buffer, Number}};
inline constexpr Intrinsic sort{"sort", Action, nothing, {Buffer, Buffer, Number, Number}};
inline constexpr Intrinsic sort_order{"sort_order", Action, nothing, {Buffer, Buffer, Number, Number}};
inline constexpr Intrinsic copy_strided{"copy_strided", Action, nothing, {Buffer, Buffer, Number, Number, Buffer}};

// ---- Parallel regions
inline constexpr Intrinsic balanced{"balanced", Constant, i32};
inline constexpr Intrinsic few{"few", Constant, i32};
inline constexpr Intrinsic ordered{"ordered", Constant, i32};
inline constexpr Intrinsic plan{"plan", Query, {Split}, {Number, Number, Number, Number, Number}};
inline constexpr Intrinsic cold_plan{"cold_plan", Query, {Split}, {Number, Number, Number, Number, Number}};
inline constexpr Intrinsic chunks{"chunks", Pure, i64, {Split}};
inline constexpr Intrinsic slots_for{"slots_for", Action, {Slots}, {Slots, Number, Number}};
inline constexpr Intrinsic slot_scalar{"slot_scalar", Pure, any_buffer, {Slots, Number}};
inline constexpr Intrinsic await{"await", Action, nothing, {Number, Number}};
inline constexpr Intrinsic publish{"publish", Action, nothing, {Number, Number}};
inline constexpr Intrinsic next_merge{"next_merge", Action, boolean, {Buffer}};
inline constexpr Intrinsic histogram_work{"histogram_work", Query, {Number, Scalar::F32}, {Number, Number, Number}};
inline constexpr Intrinsic is_too_large_to_copy{"is_too_large_to_copy", Query, boolean, {Number, Number}};
inline constexpr Intrinsic private_copies{"private_copies", Action, block, {Number, Number}};
inline constexpr Intrinsic private_copy{"private_copy", Pure, any_buffer, {Buffer, Block, Number, Number}};
inline constexpr Intrinsic lock{"lock", Action, Type::buffer(Scalar::I32), {Buffer}};
inline constexpr Intrinsic unlock{"unlock", Effect, nothing, {Buffer}};

// ---- Results of unknown size
inline constexpr Intrinsic stretch{"stretch", Constant, i64};
inline constexpr Intrinsic extend_pile{"extend_pile", Action, any_buffer, {Slots, Number, Number}};
inline constexpr Intrinsic join_piles{"join_piles", Action, block, {Slots, Number, Number, Number}};
inline constexpr Intrinsic open_room{"open_room", Action, block, {Number}};
inline constexpr Intrinsic ensure_room{"ensure_room", Action, block, {Block, Number, Number}};
inline constexpr Intrinsic close_room{"close_room", Action, block, {Block, Number}};
inline constexpr Intrinsic hand_in_rows{"hand_in_rows", Action, nothing, {Slots, Number, Number, Block, Number, Block, Number}};
inline constexpr Intrinsic gather_rows{"gather_rows", Action, block, {Slots, Number, Number, Number, Block, Number}};

// ---- Entry points
inline constexpr Intrinsic argument_leaf{"argument_leaf", Pure, {Leaf}, {Arguments, Number, Number}};
inline constexpr Intrinsic result_leaf{"result_leaf", Pure, {Leaf}, {Leaf, Number}};
inline constexpr Intrinsic leaf_scalar{"leaf_scalar", Pure, any_buffer, {Leaf}};
inline constexpr Intrinsic leaf_shape{"leaf_shape", Pure, Type::buffer(Scalar::I64), {Leaf}};
inline constexpr Intrinsic leaf_data{"leaf_data", Pure, any_buffer, {Leaf}};
inline constexpr Intrinsic leaf_block{"leaf_block", Pure, block, {Leaf}};
inline constexpr Intrinsic expect_size{"expect_size", Action, nothing, {Leaf, Number, Number}};
inline constexpr Intrinsic give_array{"give_array", Effect, nothing, {Leaf, Block, Buffer}};

// ---- runtime/simd/: vectors
inline constexpr Intrinsic lanes{"lanes", Constant, i64};
inline constexpr Intrinsic lane_bits{"lane_bits", Constant, i64};
inline constexpr Intrinsic first_lanes{"first_lanes", Pure, Type::vector(Scalar::Bool), {Number}};
inline constexpr Intrinsic any{"any", Pure, boolean, {Vector}};
inline constexpr Intrinsic count{"count", Pure, i32, {Vector}};
inline constexpr Intrinsic bits{"bits", Pure, u32, {Vector}};
inline constexpr Intrinsic rows_to_lanes{"rows_to_lanes", Effect, nothing, {Buffer, Buffer, Number, Number, Number, Number, Vector}};
inline constexpr Intrinsic lanes_to_rows{"lanes_to_rows", Effect, nothing, {Buffer, Buffer, Number, Number, Number, Number, Vector}};

// ---- runtime/simd/spaced.h
inline constexpr Intrinsic lanes_to_short_rows{"lanes_to_short_rows", Effect, nothing, {Buffer, Buffer, Number, Number}};

// ---- runtime/gpu/status.h: both sides of a GPU program
inline constexpr Intrinsic elements{"elements", Pure, i64, {Number, Number}};
inline constexpr Intrinsic pool_bytes{"pool_bytes", Pure, i64, {Number, Number}};
inline constexpr Intrinsic most_items{"most_items", Pure, i32, {Number, Number}};

// ---- runtime/gpu/gpu.h: the host of a GPU program
inline constexpr Intrinsic device_allocate{"device_allocate", Action, block, {Number, Number}};
inline constexpr Intrinsic hold{"hold", Effect, block, {Block}};
inline constexpr Intrinsic drop{"drop", Effect, nothing, {Block}};
inline constexpr Intrinsic leaf_offset{"leaf_offset", Pure, i64, {Leaf}};
inline constexpr Intrinsic hand_over{"hand_over", Effect, nothing, {Leaf, Block, Number}};
inline constexpr Intrinsic finish{"finish", Action, nothing};
inline constexpr Intrinsic finish_call{"finish_call", Action, nothing};
inline constexpr Intrinsic fetch{"fetch", Action, any_buffer, {Block, Number, Number}};
inline constexpr Intrinsic send{"send", Action, nothing, {Block, Number, Buffer, Number}};
inline constexpr Intrinsic device_copy{"device_copy", Action, nothing, {Block, Number, Block, Number, Number}};
inline constexpr Intrinsic gpu_fail{"gpu_fail", Action, nothing, {Number, Buffer}};
inline constexpr Intrinsic reaches{"reaches", Action, boolean, {Text, Number, Number}};
inline constexpr Intrinsic more_slots{"more_slots", Pure, i64, {Number, Number}};
inline constexpr Intrinsic block_size{"block_size", Query, i64};
inline constexpr Intrinsic resident_blocks{"resident_blocks", Query, i64};
inline constexpr Intrinsic processors{"processors", Query, i64};
inline constexpr Intrinsic pool_limit{"pool_limit", Query, i64};
inline constexpr Intrinsic blocks_for{"blocks_for", Query, i64, {Number, Number}};
inline constexpr Intrinsic begin_trip{"begin_trip", Action, nothing};
inline constexpr Intrinsic end_trips{"end_trips", Action, nothing};
inline constexpr Intrinsic histogram_passes{"histogram_passes", Query, i64, {Number, Number, Number, Number}};
inline constexpr Intrinsic shared_copies{"shared_copies", Query, i64, {Number, Number, Number}};
inline constexpr Intrinsic global_copies{"global_copies", Query, i64, {Number, Number, Number}};
inline constexpr Intrinsic histogram_blocks{"histogram_blocks", Query, i64, {Number, Number}};
inline constexpr Intrinsic board{"board", Action, block, {Number, Number}};
inline constexpr Intrinsic is_aligned{"is_aligned", Pure, boolean, {Block, Number}};

// ---- runtime/gpu/device.h: kernels
inline constexpr Intrinsic usual_threads{"block_size", Constant, i32};
inline constexpr Intrinsic launched_threads{"launched", Constant, i32};
inline constexpr Intrinsic thread_in_block{"lane", Constant, i32};
inline constexpr Intrinsic block_number{"block", Constant, i64};
inline constexpr Intrinsic blocks{"blocks", Constant, i64};
inline constexpr Intrinsic heap{"heap", Constant, block};
inline constexpr Intrinsic heap_slots{"slots", Constant, i64};
inline constexpr Intrinsic pool{"pool", Constant, block};
inline constexpr Intrinsic barrier{"barrier", Effect, nothing};
inline constexpr Intrinsic divide_index{"divide_index", Pure, i64, {Number, Number}};
inline constexpr Intrinsic nothing_failed{"nothing_failed", Query, boolean};
inline constexpr Intrinsic has_failed{"has_failed", Action, boolean};
inline constexpr Intrinsic claim_failure{"claim_failure", Action, boolean, {Number}};
inline constexpr Intrinsic report_value{"report_value", Action, nothing, {Number, Number}};
inline constexpr Intrinsic ask_for_slots{"ask_for_slots", Action, nothing, {Number}};
inline constexpr Intrinsic try_lock{"try_lock", Action, boolean, {Number}};
inline constexpr Intrinsic release_lock{"release_lock", Action, nothing, {Number}};
inline constexpr Intrinsic tries_again{"tries_again", Action, boolean, {Number}};

// ---- runtime/gpu/device_cuda.h
inline constexpr Intrinsic launch_number{"launch", Constant, u32};
inline constexpr Intrinsic warp_size{"warp", Constant, i32};
inline constexpr Intrinsic shuffle{"shuffle", Effect, any_number, {Number, Number}};
inline constexpr Intrinsic shuffle_up{"shuffle_up", Effect, any_number, {Number, Number}};
inline constexpr Intrinsic vote{"vote", Effect, u64, {Number}};
inline constexpr Intrinsic move_pack{"move_pack", Effect, nothing, {Buffer, Buffer, Number}};
inline constexpr Intrinsic next_tile{"next_tile", Effect, i64, {Block, Number}};
inline constexpr Intrinsic post_total{"post_total", Effect, nothing, {Block, Number, Number, Number, Buffer}};
inline constexpr Intrinsic await_total{"await_total", Effect, boolean, {Block, Number, Number, Buffer}};

// clang-format on

}  // namespace intrinsics
}  // namespace raido::loops
