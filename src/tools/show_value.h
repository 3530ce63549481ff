#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "interpret/datum.h"
#include "ir/entry.h"

namespace raido::tools {

/// Writes an interpreter's value in the syntax of source programs. `leaves` are the scalars and
/// arrays that it is flattened to. After `most_rows` rows in all, `...` stands for the rest.
std::string show_value(const ir::ExternalType& type, std::span<const interpret::Datum> leaves,
                       std::int64_t most_rows = INT64_MAX);

}  // namespace raido::tools
