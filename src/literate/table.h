#pragma once

// The data of plots.

#include "tools/script_value.h"

namespace raido::literate {

/// Arrays of numbers, of one dimension and the same length.
struct Table {
  std::string name;
  std::vector<tools::Value> columns;

  std::size_t rows() const { return columns[0].count(); }
  double at(std::size_t row, std::size_t column) const;
};

/// The table of an array, or of a tuple of arrays, if the value is one. Throws a UserError if their
/// lengths differ.
std::optional<Table> table_of(tools::Server& server, const tools::ScriptValue& value);

/// A table for each field of a record, with its name; or none, unless every field has one.
std::vector<Table> tables_of_fields(tools::Server& server, const tools::ScriptValue& value);

}  // namespace raido::literate
