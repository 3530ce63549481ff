#pragma once

#include "api/types.h"

namespace raido::api {

/// The JSON description of a library's C API.
std::string manifest(const ir::Program& program, const ApiTypes& types,
                     const std::vector<Name>& tuning_names, std::string_view backend,
                     bool spreads_tuples);

}  // namespace raido::api
