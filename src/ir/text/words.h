#pragma once

// The words of the IR's text that stand for enumerators, which the printer and the reader share.
// Each list is in the order of its enumeration.

#include <array>
#include <string_view>

namespace raido::ir::words {

using namespace std::string_view_literals;

inline constexpr std::array stages = {"lowered"sv,   "differentiated"sv, "distributed"sv,
                                      "scheduled"sv, "settled"sv,        "planned"sv};

/// A SOAC starts with the word for its schedule.
inline constexpr std::array schedules = {"soac"sv, "parallel"sv, "sequential"sv, "block"sv};

inline constexpr std::array strategies = {"plain"sv, "unrolled"sv,   "lanes"sv,     "columns"sv,
                                          "tiles"sv, "tall_tiles"sv, "transposed"sv};

/// In the order of `Plan::operands`.
inline constexpr std::array plan_operands = {"work"sv, "inner_work"sv, "threads"sv, "chunk"sv,
                                             "by_columns"sv};

inline constexpr std::array outputs = {"collect"sv, "reduce"sv, "filter"sv, "concatenate"sv,
                                       "accumulate"sv};

inline constexpr std::array derivatives = {"jvp"sv, "vjp"sv, "with_vjp"sv};

inline constexpr std::array actions = {
    "thread_index"sv, "block_index"sv,      "block_size"sv, "grid_size"sv, "shared"sv,
    "local"sv,        "declare"sv,          "load"sv,       "store"sv,     "atomic"sv,
    "exchange"sv,     "compare_exchange"sv, "barrier"sv,    "shuffle"sv,   "vote"sv};

inline constexpr std::array tuning_sources = {
    "parameter"sv,  "shared_memory"sv, "blocks"sv,  "block_size"sv,
    "processors"sv, "lanes"sv,         "threads"sv, "gpu"sv};

inline constexpr std::array external_kinds = {"primitive"sv, "record"sv, "sum"sv, "array"sv,
                                              "abstract"sv};

/// Word `n` stands for bit `n` of `Attributes::flags`.
inline constexpr std::array attribute_flags = {
    "inline"sv,           "noinline"sv,         "sequential"sv,
    "sequential_outer"sv, "sequential_inner"sv, "unroll"sv,
    "warn_checks"sv,      "host_loop"sv,        "rerun"sv,
    "versions"sv,         "in_turn"sv,          "vectorise"sv};

template <std::size_t count, class Enumeration>
std::string_view word_for(Enumeration value, const std::array<std::string_view, count>& words) {
  return words.at(static_cast<std::size_t>(value));
}

}  // namespace raido::ir::words
