#pragma once

#include "literate/table.h"

namespace raido::literate {

struct Drawing {
  std::string bytes;
  std::string_view extension;
};

/// Runs a gnuplot script in `folder`, with each table in a file whose path is in a variable of the
/// table's name. The drawing is a PNG, unless the script chooses another terminal.
Drawing run_gnuplot(const std::vector<Table>& tables, const std::string& script,
                    const std::string& folder);

}  // namespace raido::literate
