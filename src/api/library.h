#pragma once

#include "api/types.h"

namespace raido::api {

/// The functions of a library's C API that are particular to its program.
struct LibraryFunctions {
  std::string declarations;
  std::string definitions;
  std::vector<std::string> names;
};

/// With `spreads_tuples`, each field of a tuple that an entry point gives is its own out-parameter.
LibraryFunctions library_functions(const ir::Program& program, const ApiTypes& types,
                                   std::string_view backend, bool spreads_tuples);

/// `futhark_<operation>_<type>`, then `_<member>` if there is one.
std::string api_function(std::string_view operation, const ApiType& type,
                         std::string_view member = "");

std::string entry_function(const ir::EntryPoint& entry, const ApiTypes& types);

/// Whether the entry point's result is spread, where results are: it is written as a tuple.
bool is_written_tuple(const ApiType& type);

}  // namespace raido::api
