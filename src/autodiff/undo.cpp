#include "autodiff/undo.h"

#include <algorithm>

#include "ir/soacs.h"

namespace raido::autodiff {
namespace {

/// Follows an array through the body of a loop, from the result back to the parameter.
class VersionFinder {
 public:
  VersionFinder(const ir::Loop& loop, Operand parameter) : loop_(loop), array_(parameter) {}

  ir::OperandSet versions;
  bool has_update = false;

  /// Says whether the array comes from `source` by updates that are few beside its size. `sides`
  /// has the sizes of the array that the inner loops around those have not yet been matched with.
  bool follow(Operand array, Operand source, const Operands& sides) {
    while (array != source && versions.insert(array).second) {
      const Statement* statement = array->definition;
      if (statement == nullptr || array->type != array_->type) {
        return false;
      }
      const int position = ir::position_of(array, statement->results);
      if (const auto* branch = statement->as<ir::If>()) {
        return follow(branch->then_body.results[position], source, sides) &&
               follow(branch->else_body.results[position], source, sides);
      }
      if (array = before(*statement, position, sides); array == nullptr) {
        return false;
      }
    }
    return true;
  }

 private:
  /// The array that the statement changes into its result, or null.
  Operand before(const Statement& statement, int position, Operands sides) {
    if (const auto* alias = statement.as<ir::Alias>()) {
      return alias->value;
    }
    if (const auto* update = statement.as<ir::Update>()) {
      has_update = true;
      for (int dimension = 0; dimension < array_->rank(); ++dimension) {
        const bool is_spanned =
            dimension >= std::ssize(update->subscripts) || update->subscripts[dimension].is_range();
        if (is_spanned && !take_side(sides, array_->size(dimension))) {
          return nullptr;
        }
      }
      return sides.empty() ? nullptr : update->array;
    }
    const auto* inner = statement.as<ir::Loop>();
    const bool is_in_place =
        inner != nullptr && inner->index != nullptr && take_side(sides, inner->bound) &&
        follow(inner->body.results[position], inner->parameters[position], sides);
    return is_in_place ? inner->initial[position] : nullptr;
  }

  /// Removes a side that is about as long as `count`, and says whether there was one. Each side
  /// serves only one loop, so that the loops together cannot log more than the array holds.
  bool take_side(Operands& sides, Operand count) const {
    const auto side =
        std::ranges::find_if(sides, [&](Operand each) { return is_within(count, each, 4); });
    if (side == sides.end()) {
      return false;
    }
    sides.erase(side);
    return true;
  }

  /// Whether the number is a sum of a few terms: the side, an index below that, or small constants.
  bool is_within(Operand number, Operand side, int depth) const {
    constexpr double small = 64;
    if (number == side) {
      return true;
    }
    if (number->is_constant()) {
      return number->constant.number() <= (side->is_constant() ? side->constant.number() : small);
    }
    const auto is_short = [&](Operand each) {
      return depth > 0 && is_within(each, side, depth - 1);
    };
    if (number == loop_.index) {
      return is_short(loop_.bound);
    }
    if (const auto* alias = ir::defined_by<ir::Alias>(number)) {
      return is_short(alias->value);
    }
    using enum ir::Op;
    const auto* sum = ir::defined_by<ir::Primitive>(number);
    return sum != nullptr &&
           std::ranges::count(std::array{Add, Sub, Min, Max, Convert}, sum->op) != 0 &&
           std::ranges::all_of(sum->operands, is_short);
  }

  const ir::Loop& loop_;
  Operand array_;
};

/// Emits loops that log each element of the subscripted part, below the `indices` chosen so far.
Log log_elements(ir::Builder& builder, const Log& log, Operand array,
                 const std::vector<ir::Subscript>& subscripts, const Operands& indices) {
  const auto dimension = static_cast<int>(indices.size());
  if (dimension == array->rank()) {
    const Operands arrays(log.begin() + 1, log.end());
    const Operands entry = ir::joined(indices, Operands{builder.index(array, indices)});
    const Operands written = builder.bind(ir::Accumulate{arrays, {log[0]}, entry},
                                          builder.context.variables_like(arrays));
    return ir::joined(Operands{builder.plus(log[0], builder.i64(1))}, written);
  }
  const ir::Subscript subscript =
      dimension < std::ssize(subscripts)
          ? subscripts[dimension]
          : ir::Subscript{builder.i64(0), array->size(dimension), builder.i64(1)};
  const auto below = [&](const Log& state, Operand index) {
    return log_elements(builder, state, array, subscripts, ir::joined(indices, Operands{index}));
  };
  if (!subscript.is_range()) {
    return below(log, subscript.start);
  }
  return builder.loop(
      subscript.count, log, [&, checked = builder.provenance](Operand step, const Log& state) {
        const ir::Under under(builder, checked);
        return below(state, builder.plus(subscript.start, builder.times(step, subscript.stride)));
      });
}

}  // namespace

ir::OperandSet versions_to_log(const ir::Loop& loop, std::size_t position) {
  constexpr double few_elements = 64;
  const Operand parameter = loop.parameters[position];
  double elements = 1;
  for (const Operand size : parameter->type.shape) {
    if (ir::position_of(size, loop.parameters) >= 0) {
      return {};
    }
    elements *= size->is_constant() ? size->constant.number() : few_elements + 1;
  }
  VersionFinder finder(loop, parameter);
  const bool is_logged =
      elements > few_elements && parameter->element() != Scalar::Unit &&
      finder.follow(loop.body.results[position], parameter, parameter->type.shape) &&
      finder.has_update;
  return is_logged ? finder.versions : ir::OperandSet();
}

Log empty_log(ir::Builder& builder, Operand array, Operand capacity) {
  Log log = {builder.i64(0)};
  for (int dimension = 0; dimension < array->rank(); ++dimension) {
    log.push_back(builder.blank({Scalar::I64, {capacity}}));
  }
  log.push_back(builder.blank({array->element(), {capacity}}));
  return log;
}

Operands Logger::state() const {
  Operands all;
  for (const Log& log : logs) {
    ir::append(all, log);
  }
  return all;
}

void Logger::set_state(OperandSpan state) {
  for (Log& log : logs) {
    log = ir::to_vector(state.first(log.size()));
    state = state.subspan(log.size());
  }
}

void Logger::enter(ir::Loop& loop) {
  ir::append(loop.initial, state());
  set_state(context.variables_like(state()));
  ir::append(loop.parameters, state());
}

std::optional<std::size_t> Logger::changed_by(const Statement& statement) const {
  for (std::size_t array = 0; array < versions_.size(); ++array) {
    if (std::ranges::any_of(statement.results,
                            [&](Operand result) { return versions_[array].contains(result); })) {
      return array;
    }
  }
  return std::nullopt;
}

void Logger::rewrite(const Statement& statement) {
  const std::optional<std::size_t> array = changed_by(statement);
  if (array && statement.is<ir::Loop>()) {
    rewrite_loop(statement, *statement.as<ir::Loop>());
  } else if (array && statement.is<ir::If>()) {
    rewrite_branch(statement, *statement.as<ir::If>());
  } else if (array && statement.is<ir::Update>()) {
    const Statement* rebuilt = rebuild(statement);
    const ir::Update& update = *rebuilt->as<ir::Update>();
    logs[*array] = log_elements(builder, logs[*array], update.array, update.subscripts, {});
    builder.add(rebuilt);
  } else {
    Rewriter::rewrite(statement);
  }
}

void Logger::bind_with_logs(const Statement& statement, auto operation) {
  set_state(context.variables_like(state()));
  builder.bind(std::move(operation), ir::joined(rebind(statement.results), state()));
}

void Logger::rewrite_loop(const Statement& statement, const ir::Loop& loop) {
  ir::Loop logging{.initial = lookup(loop.initial), .bound = lookup(loop.bound)};
  logging.parameters = rebind(loop.parameters);
  logging.index = rebind(loop.index);
  enter(logging);
  logging.body = builder.body([&] {
    const Operands next = inline_body(loop.body);
    return ir::joined(next, state());
  });
  bind_with_logs(statement, std::move(logging));
}

void Logger::rewrite_branch(const Statement& statement, const ir::If& branch) {
  const Operands before = state();
  const auto arm = [&](const ir::Body& body) {
    set_state(before);
    return builder.body([&] {
      const Operands results = inline_body(body);
      return ir::joined(results, state());
    });
  };
  bind_with_logs(statement,
                 ir::If{lookup(branch.condition), arm(branch.then_body), arm(branch.else_body)});
}

Operand undo(ir::Builder& builder, Operand array, const Log& log, Operand begin, Operand end) {
  const Operand last = builder.minus(end, builder.i64(1));
  const auto write_back = [&](Operand step, const Operands& state) {
    const Operands entry =
        ir::rows_of(builder, OperandSpan(log).subspan(1), builder.minus(last, step));
    return Operands{
        builder.update(state[0], OperandSpan(entry).first(array->rank()), entry.back())};
  };
  return builder.loop(builder.minus(end, begin), {array}, write_back)[0];
}

}  // namespace raido::autodiff
