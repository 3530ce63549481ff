#include "literate/table.h"

#include <fmt/format.h>

namespace raido::literate {

double Table::at(std::size_t row, std::size_t column) const {
  const tools::Value cell = columns[column].at(row);
  if (is_float(cell.element)) {
    return cell.number();
  }
  return is_signed(cell.element) ? static_cast<double>(static_cast<std::int64_t>(cell.integer()))
                                 : static_cast<double>(cell.integer());
}

std::optional<Table> table_of(tools::Server& server, const tools::ScriptValue& value) {
  std::optional<tools::ScriptValue> tuple = as_record(server, value);
  if (!tuple) {
    tuple = tools::ScriptValue::tuple({value});
  }
  if (tuple->names.empty() || tuple->names[0] != "0") {
    return std::nullopt;
  }
  Table table;
  for (const tools::ScriptValue& field : tuple->fields) {
    std::optional<tools::Value> column = as_data(server, field);
    if (!column || column->shape.size() != 1 || column->element == Scalar::Bool) {
      return std::nullopt;
    }
    table.columns.push_back(std::move(*column));
    if (table.columns.back().count() != table.rows()) {
      throw UserError(fmt::format("arrays that are plotted together have the lengths {} and {}",
                                  table.rows(), table.columns.back().count()));
    }
  }
  return table;
}

std::vector<Table> tables_of_fields(tools::Server& server, const tools::ScriptValue& value) {
  const tools::ScriptValue record = as_record(server, value).value_or(tools::ScriptValue());
  std::vector<Table> tables;
  for (std::size_t field = 0; field < record.fields.size(); ++field) {
    std::optional<Table> table = table_of(server, record.fields[field]);
    if (!table) {
      return {};
    }
    table->name = record.names[field];
    tables.push_back(std::move(*table));
  }
  return tables;
}

}  // namespace raido::literate
