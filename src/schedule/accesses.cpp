#include "schedule/accesses.h"

#include <algorithm>

namespace raido::schedule {

using namespace ir;

namespace {

Operands starts_of(const std::vector<Subscript>& subscripts) {
  Operands starts;
  for (const Subscript& subscript : subscripts) {
    starts.push_back(subscript.start);
  }
  return starts;
}

/// What becomes of an array's contiguous dimension in a slice of it.
int contiguous_in_slice(const Slice& slice, int source) {
  int dimension = source;
  for (int position = 0; position <= source && position < std::ssize(slice.subscripts);
       ++position) {
    const Subscript& subscript = slice.subscripts[position];
    const bool is_unbroken =
        subscript.is_range() && (subscript.stride->is(1) || subscript.stride->is(-1));
    if (position == source && !is_unbroken) {
      return -1;
    }
    dimension -= subscript.is_range() ? 0 : 1;
  }
  return dimension;
}

}  // namespace

class Accesses::Analysis {
 public:
  Analysis(Accesses& found, const Flow& flow, int widest_spacing, const OperandMap<Operand>& known)
      : found_(found), flow_(flow), widest_spacing_(widest_spacing), known_(known) {}

  void run(const Soac& soac) {
    set(soac.index, Spread::Consecutive);
    analyse(soac.body);
    for (const Output& output : soac.outputs) {
      analyse(output.combiner.lambda);
    }
  }

 private:
  Spread spread(Operand operand) const { return found_.spread(operand); }

  void set(Operand variable, Spread spread) {
    if (spread != Spread::Uniform && variable->type != Type{}) {
      found_.spreads_[variable] = spread;
    }
  }

  /// For a variable of which each iteration has its own.
  void set_private(Operand variable) {
    set(variable, variable->is_array() ? Spread::Consecutive : Spread::Scattered);
  }

  Spread of_primitive(const Primitive& primitive, Scalar result) const {
    if (!found_.any_varies(primitive.operands)) {
      return Spread::Uniform;
    }
    Spread widest = Spread::Uniform;
    int varying = 0;
    for (const Operand operand :
         OperandSpan(primitive.operands).subspan(primitive.op == Op::Select)) {
      widest = std::max(widest, spread(operand));
      varying += found_.varies(operand) ? 1 : 0;
    }
    if (!is_integer(result) || varying == 0) {
      return Spread::Scattered;
    }
    switch (primitive.op) {
      case Op::Add:
      case Op::Sub: return varying == 1 ? widest : std::max(widest, Spread::Strided);
      case Op::Mul:
        if (widest == Spread::Consecutive && is_close(Operands{primitive.operands[1]})) {
          return Spread::Spaced;
        }
        [[fallthrough]];
      case Op::Shl: return varying == 1 ? std::max(widest, Spread::Strided) : Spread::Scattered;
      // These leave an index as it is, except at the edges of an array.
      case Op::Mod: return primitive.operands[1]->is_constant() ? Spread::Scattered : widest;
      case Op::Convert:
      case Op::Min:
      case Op::Max:
      case Op::Select: return widest;
      default: return Spread::Scattered;
    }
  }

  bool is_close(OperandSpan factors) const {
    return is_small_product(factors, widest_spacing_, flow_);
  }

  /// Records and gives the spread of the address that the indices pick in the array.
  Spread note_address(const Statement& statement, Operand array, OperandSpan indices) {
    Spread address = spread(array);
    for (int dimension = 0; dimension < std::ssize(indices); ++dimension) {
      const Spread index = spread(indices[dimension]);
      if (index == Spread::Uniform) {
        continue;
      }
      const int contiguous = address == Spread::Uniform ? contiguous_dimension(array, flow_) : -1;
      const bool has_short_rows = contiguous == array->rank() - 1 && index == Spread::Consecutive &&
                                  is_close(OperandSpan(array->type.shape).subspan(dimension + 1));
      address = std::max(address, index);
      if (dimension != contiguous) {
        address = std::max(address, has_short_rows ? Spread::Spaced : Spread::Strided);
      }
    }
    return found_.addresses_[&statement] = address;
  }

  void analyse(const Lambda& lambda) {
    for (const Operand parameter : lambda.parameters) {
      set_private(parameter);
    }
    analyse(lambda.body);
  }

  void analyse(const Body& body) {
    for (const Statement* statement : body.statements) {
      visit(*statement, [&](const auto& operation) { analyse(*statement, operation); });
    }
  }

  /// Operations that give a view or make a fresh array.
  void analyse(const Statement& statement, const auto& /*operation*/) {
    for (const Operand result : statement.results) {
      if (const Operand viewed = viewed_array(statement)) {
        set(result, spread(viewed));
      } else if (!flow_.is_static(result)) {
        set_private(result);
      }
    }
  }

  void analyse(const Statement& statement, const Primitive& primitive) {
    const Operand result = statement.result();
    const auto known = known_.find(result);
    set(result,
        known != known_.end() ? spread(known->second) : of_primitive(primitive, result->element()));
  }

  void analyse(const Statement& statement, const Alias& alias) {
    set(statement.result(), spread(alias.value));
  }

  void analyse(const Statement& statement, const Opaque& opaque) {
    set(statement.result(), spread(opaque.value));
  }

  void analyse(const Statement& statement, const Tuning& tuning) {
    set(statement.result(), spread(tuning.otherwise));
  }

  /// A reshape may have to copy, and then it is private.
  void analyse(const Statement& statement, const Reshape& reshape) {
    set(statement.result(), std::max(Spread::Consecutive, spread(reshape.array)));
  }

  void analyse(const Statement& statement, const Index& index) {
    const Spread address = note_address(statement, index.array, index.indices);
    const bool loads = !statement.result()->is_array() && address != Spread::Uniform;
    set(statement.result(), loads ? Spread::Scattered : address);
  }

  void analyse(const Statement& statement, const Slice& slice) {
    set(statement.result(), note_address(statement, slice.array, starts_of(slice.subscripts)));
  }

  void analyse(const Statement& statement, const Update& update) {
    note_address(statement, update.array, starts_of(update.subscripts));
    set(statement.result(), spread(update.array));
  }

  void analyse(const Statement& statement, const Accumulate& accumulate) {
    note_address(statement, accumulate.arrays[0], accumulate.indices);
    analyse(accumulate.combine);
    for (std::size_t position = 0; position < accumulate.arrays.size(); ++position) {
      set(statement.results[position], spread(accumulate.arrays[position]));
    }
  }

  void analyse(const Statement& statement, const If& branch) {
    analyse(branch.then_body);
    analyse(branch.else_body);
    for (std::size_t position = 0; position < statement.results.size(); ++position) {
      const Operand result = statement.results[position];
      const Spread widest = std::max(spread(branch.then_body.results[position]),
                                     spread(branch.else_body.results[position]));
      const bool is_chosen = widest == Spread::Uniform && found_.varies(branch.condition);
      if (!flow_.is_in_place(result) && (result->is_array() || is_chosen)) {
        set_private(result);
      } else {
        set(result, widest);
      }
    }
  }

  /// Marks the loop's parameters that vary, given what is known so far, and says whether any is
  /// new.
  bool widen_state(const Statement& statement, const Loop& loop) {
    bool changed = false;
    for (std::size_t position = 0; position < loop.parameters.size(); ++position) {
      const Operand parameter = loop.parameters[position];
      const bool varied = found_.varies(parameter);
      if (flow_.is_in_place(statement.results[position])) {
        set(parameter, spread(loop.initial[position]));
      } else if (parameter->is_array() || (loop.index != nullptr && found_.diverges(loop)) ||
                 found_.varies(loop.initial[position]) ||
                 found_.varies(loop.body.results[position])) {
        set_private(parameter);
      }
      changed |= varied != found_.varies(parameter);
    }
    return changed;
  }

  void analyse(const Statement& statement, const Loop& loop) {
    widen_state(statement, loop);
    do {
      analyse(loop.condition);
      analyse(loop.body);
    } while (widen_state(statement, loop));
    for (std::size_t position = 0; position < loop.parameters.size(); ++position) {
      // The iterations that are still in a `while` loop may agree on a counter, and yet leave with
      // different values of it.
      const Operand result = statement.results[position];
      set(result, !result->is_array() && found_.diverges(loop) ? Spread::Scattered
                                                               : spread(loop.parameters[position]));
    }
  }

  void analyse(const Statement& statement, const Call& call) {
    const bool varies = found_.any_varies(call.arguments);
    for (const Operand result : statement.results) {
      set(result, varies ? Spread::Scattered : Spread::Uniform);
    }
  }

  void analyse(const Statement& statement, const Soac& soac) {
    for (const BoundOutput& output : outputs_of(statement)) {
      analyse(output->combiner.lambda);
      for (std::size_t position = 0; position < output.results.size(); ++position) {
        if (output->kind == OutputKind::Accumulate) {
          set(output->parameters[position], spread(output->initial[position]));
          set(output.results[position], spread(output->initial[position]));
        } else {
          set_private(output.results[position]);
        }
      }
    }
    analyse(soac.body);
  }

  void analyse(const Statement& statement, const Prefix& prefix) {
    analyse(prefix.combiner.lambda);
    for (const Operand result : statement.results) {
      set_private(result);
    }
  }

  Accesses& found_;
  const Flow& flow_;
  int widest_spacing_;
  const OperandMap<Operand>& known_;
};

Accesses::Accesses(const Statement& soac, const Flow& flow, int widest_spacing,
                   const OperandMap<Operand>& known) {
  Analysis(*this, flow, widest_spacing, known).run(*soac.as<Soac>());
}

Spread Accesses::spread(Operand operand) const {
  const auto found = spreads_.find(operand);
  return found != spreads_.end() ? found->second : Spread::Uniform;
}

bool Accesses::any_varies(OperandSpan operands) const {
  return std::ranges::any_of(operands, [&](Operand operand) { return varies(operand); });
}

bool Accesses::diverges(const Loop& loop) const {
  return varies(loop.index != nullptr ? loop.bound : loop.condition.results[0]);
}

int contiguous_dimension(Operand array, const Flow& flow) {
  array = flow.origin(array);
  if (const auto* rearrange = defined_by<Rearrange>(array)) {
    const std::vector<int>& order = rearrange->permutation;
    const auto found = std::ranges::find(order, contiguous_dimension(rearrange->array, flow));
    return found != order.end() ? static_cast<int>(found - order.begin()) : -1;
  }
  if (const auto* index = defined_by<Index>(array)) {
    const int dropped = static_cast<int>(index->indices.size());
    return std::max(-1, contiguous_dimension(index->array, flow) - dropped);
  }
  if (const auto* slice = defined_by<Slice>(array)) {
    return contiguous_in_slice(*slice, contiguous_dimension(slice->array, flow));
  }
  const auto* relayout = defined_by<Relayout>(array);
  return relayout != nullptr ? relayout->dimension : array->rank() - 1;
}

bool is_small_product(OperandSpan factors, int limit, const Flow& flow) {
  double product = 1;
  for (const Operand each : factors) {
    const Operand factor = flow.representative(each);
    product *= factor->is_constant() ? factor->constant.number() : limit + 1;
  }
  return product >= 1 && product <= limit;
}

OperandSet dependents(const Statements& statements, Operand index) {
  OperandSet found = {index};
  for (const Statement* statement : statements) {
    const auto is_found = [&](Operand used) { return found.contains(used); };
    if (std::ranges::any_of(free_variables(*statement), is_found)) {
      found.insert(statement->results.begin(), statement->results.end());
    }
  }
  return found;
}

}  // namespace raido::schedule
