#include "loops/lower/placement.h"

#include <algorithm>

#include "loops/lower/memory.h"

namespace raido::loops {
namespace {

/// Few enough that the sum of their sizes cannot overflow.
constexpr std::size_t most_joined = 16;

class JoinFinder : ir::Visitor {
 public:
  explicit JoinFinder(const ir::Body& body) {
    Visitor::body(body);
    for (const Operand free : ir::free_variables(body)) {
      true_sizes_.insert(free->type.shape.begin(), free->type.shape.end());
    }
    for (int position = 0; position < std::ssize(body.statements); ++position) {
      for (const Operand result : body.statements[position]->results) {
        positions_[result] = position;
      }
    }
  }

  void add_join(const ir::Statement& concat, std::multimap<int, Placer::Join>& joins) const {
    const Operands& arrays = concat.as<ir::Concat>()->arrays;
    const int known = last_needed(concat);
    Placer::Join join{&concat, position(concat.result()), {}, true};
    int first = join.position;
    for (const Operand array : arrays) {
      join.has_true_sizes &= array->size()->is_constant() || true_sizes_.contains(array->size());
      // Shapes that are merely equal may not have been checked yet.
      if (position(array) > known && uses_.at(array) == 1 &&
          array->type.row() == concat.result()->type.row() &&
          builds_anywhere(*array->definition, array)) {
        join.parts.push_back(array);
        first = std::min(first, position(array));
      }
    }
    if (!join.parts.empty() && arrays.size() <= most_joined) {
      joins.emplace(first, std::move(join));
    }
  }

 private:
  void use(Operand operand) override { ++uses_[operand]; }

  /// -1 for what is bound outside the body.
  int position(Operand operand) const {
    const auto found = positions_.find(operand);
    return found != positions_.end() ? found->second : -1;
  }

  /// The position after which the sizes of all operands are known, and their own statements
  /// could run.
  int last_needed(const ir::Statement& concat) const {
    Operands needed = concat.result()->type.row().shape;
    for (const Operand array : concat.as<ir::Concat>()->arrays) {
      needed.push_back(array->size());
      ir::append(needed, position(array) >= 0 ? array->definition->certificates : Operands());
    }
    int last = -1;
    for (const Operand operand : needed) {
      last = std::max(last, position(operand));
    }
    return last;
  }

  ir::OperandMap<int> positions_;
  ir::OperandMap<int> uses_;
  ir::OperandSet true_sizes_;
};

}  // namespace

bool builds_anywhere(const ir::Statement& statement, Operand result) {
  if (statement.is<ir::Soac>()) {
    return std::ranges::any_of(ir::outputs_of(statement), [&](const ir::BoundOutput& output) {
      return output->kind == ir::OutputKind::Collect && output.results[0] == result;
    });
  }
  if (statement.is<ir::If>()) {
    return std::ranges::none_of(result->type.shape,
                                [&](Operand size) { return size->definition == &statement; });
  }
  return statement.is<ir::ArrayLiteral>() || statement.is<ir::Scratch>() ||
         statement.is<ir::Concat>() ||
         (statement.is<ir::Copy>() && !statement.as<ir::Copy>()->manifest);
}

Placer::Placer(Lowering& lowering, const ir::Body& body, const Destinations& destinations)
    : lowering_(lowering), body_(body) {
  for (std::size_t position = 0; position < destinations.size(); ++position) {
    if (destinations[position] && body.results[position]->is_array()) {
      place_result(position, destinations);
    }
  }
  if (lowering.site->builds_ahead() &&
      std::ranges::any_of(body.statements, &ir::Statement::is<ir::Concat>)) {
    const JoinFinder finder(body);
    for (const ir::Statement* statement : body.statements) {
      if (statement->is<ir::Concat>()) {
        finder.add_join(*statement, joins_);
      }
    }
  }
}

void Placer::place_result(std::size_t position, const Destinations& destinations) {
  const Operand result = body_.results[position];
  const Operand origin = lowering_.flow.origin(result);
  Value place = destinations[position]->borrowed();
  // A coercion may be checked only after the array is built, so the shapes must be the same.
  if (origin->type != result->type ||
      std::ranges::count(body_.statements, origin->definition) == 0 ||
      !builds_anywhere(*origin->definition, origin) ||
      !lowering_.site->may_build_in(place, origin != result)) {
    return;
  }
  // A result with no destination keeps its memory, which must not be part of another's.
  for (std::size_t other = 0; other < destinations.size(); ++other) {
    if (!destinations[other] && lowering_.flow.may_occupy(body_.results[other], origin)) {
      return;
    }
  }
  if (lowering_.scope->last_use(origin) >= 0) {
    place.streams = {};
  }
  lowering_.placements.try_emplace(origin, std::move(place));
}

void Placer::place_ahead_of(int position) {
  for (auto [join, end] = joins_.equal_range(position); join != end; ++join) {
    place_parts(join->second);
  }
  if (position + 1 < std::ssize(body_.statements) && lowering_.site->builds_ahead()) {
    place_update(position);
  }
}

void Placer::place_parts(const Join& join) {
  const Operand result = join.concat->result();
  const Operands& arrays = join.concat->as<ir::Concat>()->arrays;
  const bool is_placed = lowering_.placements.contains(result);
  // Sizes that are not yet checked may add up to the right total, and one be beyond it.
  if (!join.has_true_sizes && (is_placed || result->size()->is_constant())) {
    return;
  }
  Expressions starts = {0};
  for (const Operand array : arrays) {
    // The bounds keep the sum from overflowing; an array beyond them fails to be made anyway.
    const Expression size = minimum(maximum(lowering_.scalar(array->size()), 0), INT64_MAX >> 5);
    starts.push_back(lowering_.builder.let("start", starts.back() + size));
  }
  if (!is_placed) {
    Expressions shape = lowering_.scalars(result->type.row().shape);
    shape.insert(shape.begin(),
                 result->size()->is_constant() ? lowering_.scalar(result->size()) : starts.back());
    const Value whole = lowering_.site->allocate(result->element(), shape, result->hint.text(),
                                                 lowering_.scope->escapes(result));
    lowering_.scope->keep_until(whole.block, join.position);
    lowering_.placements[result] = whole;
  }
  for (const Operand part : join.parts) {
    Value place = lowering_.placements.at(result).borrowed();
    place.offset = place.row(starts[ir::position_of(part, arrays)]).offset;
    place.shape[0] = lowering_.scalar(part->size());
    place.streams = {};
    if (!lowering_.flow.is_static(part) &&
        lowering_.placements.try_emplace(part, std::move(place)).second) {
      lowering_.joined.insert(part);
    }
  }
}

/// Builds the value of an `Update` in the array, if the statement just before makes it without
/// reading that array, and the subscripts have been checked.
void Placer::place_update(int position) {
  const ir::Statement& maker = *body_.statements[position];
  const auto* update = body_.statements[position + 1]->as<ir::Update>();
  if (update == nullptr || maker.results != Operands{update->value} || !update->value->is_array() ||
      lowering_.flow.is_in_place(update->value) || !builds_anywhere(maker, update->value) ||
      ir::position_of(update->value, body_.results) >= 0 ||
      lowering_.scope->last_use(update->value) != position + 1) {
    return;
  }
  const auto reads_array = [&](Operand used) {
    return lowering_.flow.may_alias(used, update->array);
  };
  if (std::ranges::none_of(ir::free_variables(maker), reads_array)) {
    const Value place = slice(lowering_, lowering_.value(update->array), update->subscripts);
    lowering_.placements.try_emplace(update->value, place.borrowed());
  }
}

}  // namespace raido::loops
