#pragma once

#include "literate/table.h"

namespace raido::literate {

/// Draws an SVG chart with a line for each table, whose two columns are x and y. Tables that have
/// names are listed in a legend. A point that is not finite leaves a gap. The size is in pixels.
std::string draw_plot(const std::vector<Table>& tables, double width, double height);

}  // namespace raido::literate
