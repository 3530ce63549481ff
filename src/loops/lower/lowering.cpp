#include "loops/lower/lowering.h"

#include <fmt/format.h>

#include "ir/text/print.h"
#include "loops/lower/operations.h"
#include "loops/lower/placement.h"
#include "support/error.h"

namespace raido::loops {

Value Lowering::value(Operand operand) const {
  if (operand->type == ir::Type{}) {
    return {};
  }
  if (operand->is_constant()) {
    return Value::of(constant(operand->constant));
  }
  const auto found = bindings_.find(operand);
  if (found == bindings_.end()) {
    throw InternalError(fmt::format("{} has not been lowered", ir::print(operand)));
  }
  return found->second;
}

Values Lowering::values(OperandSpan operands) const {
  Values all;
  for (const Operand operand : operands) {
    all.push_back(value(operand));
  }
  return all;
}

Expressions Lowering::scalars(OperandSpan operands) const {
  Expressions all;
  for (const Operand operand : operands) {
    all.push_back(scalar(operand));
  }
  return all;
}

void Lowering::bind(OperandSpan variables, const Values& values) {
  for (std::size_t position = 0; position < variables.size(); ++position) {
    bind(variables[position], values[position]);
  }
}

void Lowering::lower(const ir::Statement& statement) {
  const bool is_located = statement.location.file != nullptr;
  const Temporarily located(builder.location, is_located ? statement.location : builder.location);
  if (const auto found = known.find(&statement); found != known.end()) {
    bind(statement.results, found->second);
  } else if (!site->take(statement)) {
    lower_plainly(statement);
  }
  for (const Operand result : statement.results) {
    if (result->is_array()) {
      placements.erase(result);
      // Whoever writes to it next may well have read it, and brought it into the cache.
      bindings_.at(result).streams = {};
    }
  }
}

void Lowering::lower_plainly(const ir::Statement& statement) {
  ir::visit(statement,
            [&](const auto& operation) { lower_operation(*this, statement, operation); });
}

void Lowering::lower_body(const ir::Body& body, const BodyOptions& options, const Finish& finish) {
  Scope own(body, options.results_escape);
  const Temporarily current(scope, &own);
  for (const Operand array : options.owned) {
    own.own(value(array).block);
    own.keep_for(value(array).block, array);
  }
  Placer placer(*this, body, options.destinations);
  for (; own.position < std::ssize(body.statements); ++own.position) {
    const ir::Statement& statement = *body.statements[own.position];
    if (options.before) {
      options.before(statement);
    }
    placer.place_ahead_of(own.position);
    lower(statement);
    for (const Operand result : statement.results) {
      if (result->is_array()) {
        own.keep_for(bindings_.at(result).block, result);
      }
    }
    if (options.after) {
      options.after(statement);
    }
    release(own.take_expired());
  }
  finish(values(body.results));
  release(own.take_all());
}

Values Lowering::evaluate(const ir::Body& body) {
  Values results;
  lower_body(body, {}, [&](const Values& given) { results = given; });
  return results;
}

void Lowering::in_scope(const Builder::Emit& contents) {
  lower_body({}, {}, [&](const Values& /*none*/) { contents(); });
}

void Lowering::release(const Expressions& blocks) {
  for (const Expression block : blocks) {
    site->release(block);
  }
}

Expression Lowering::table(std::string_view name, Space space,
                           const std::vector<ir::Constant>& elements) {
  std::string key = fmt::format("{} {}", static_cast<int>(space), name_of(elements[0].type));
  for (const ir::Constant& element : elements) {
    key += fmt::format(" {:x}", element.bits);
  }
  Expression& symbol = tables_[key];
  if (!symbol) {
    if (space == Space::Constant) {
      const std::int64_t bytes = std::ssize(elements) * size_in_bytes(elements[0].type);
      if (bytes > target.gpu->most_constant_bytes - constant_bytes_) {
        return {};
      }
      constant_bytes_ += bytes;
    }
    symbol = new_symbol(Type::buffer(elements[0].type, space), name.empty() ? "literal" : name);
    program.tables.push_back({symbol, elements});
  }
  return symbol;
}

void Lowering::remark_once(std::string key, Remark remark) {
  if (remarked_.insert(std::move(key)).second) {
    program.remarks.push_back(std::move(remark));
  }
}

}  // namespace raido::loops
