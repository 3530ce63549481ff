// Runs core IR directly, one statement and one iteration at a time. It accepts the IR from any
// stage, so running a program before and after a pass shows whether the pass changed its meaning.
//
// Each variable has one slot for the whole run, found by its id. There are no call frames: a
// recursive call saves its function's slots and restores them afterwards.

#include "interpret/interpret.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "interpret/machine.h"
#include "interpret/variables.h"
#include "ir/ownership.h"
#include "support/error.h"
#include "support/stack.h"

namespace raido::interpret {
namespace {

using ir::OutputKind;

/// The indices of the numbers from least to greatest, with NaNs last.
Sizes sorted_order(const Array& numbers, bool tells_zeros_apart) {
  Sizes order(numbers.shape[0]);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::int64_t first, std::int64_t second) {
    const ir::Constant left = numbers.row(first).scalar;
    const ir::Constant right = numbers.row(second).scalar;
    if (!is_float(numbers.element)) {
      return is_signed(numbers.element) ? left.integer() < right.integer() : left.bits < right.bits;
    }
    const auto rank = [&](double x) {
      return std::isnan(x) ? std::tuple(true, 0.0, false)
                           : std::tuple(false, x, tells_zeros_apart && !std::signbit(x));
    };
    return rank(left.number()) < rank(right.number());
  });
  return order;
}

Datum size_datum(std::int64_t size) {
  return ir::Constant::of(Scalar::I64, size);
}

/// A copy that shares no memory with the datum.
Datum fresh(const Datum& datum) {
  return datum.array ? datum.array->copy() : datum;
}

/// The variables that a function binds, which a recursive call must save.
ir::Operands locals_of(const ir::Function& function) {
  struct Locals : ir::Visitor {
    ir::Operands variables;
    void bind(Operand variable) override { variables.push_back(variable); }
  } locals;
  locals.body(function.body);
  return ir::joined(function.parameters, locals.variables);
}

class Interpreter final : public Machine, private Variables {
 public:
  Interpreter(const ir::Program& program, Watcher* watcher, std::FILE* traces,
              const volatile int* stop = nullptr)
      : program_(program),
        functions_(program.function_table()),
        watcher_(watcher),
        traces_(traces),
        stop_(stop) {}

  void compute_constants() override { execute(program_.constants); }

  Data call(Name function, const Data& arguments) override {
    return call(function, arguments, nullptr);
  }

  Data apply(const ir::Lambda& lambda, OperandSpan arguments) override {
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      set(lambda.parameters[position], fresh(get(arguments[position])));
    }
    return evaluate(lambda.body);
  }

  std::vector<const Statement*> statements() const override {
    std::vector<const Statement*> running;
    for (const Activation& activation : activations_) {
      running.push_back(activation.place);
    }
    running.push_back(current_);
    return running;
  }

  Reading read(Operand operand, std::size_t depth) override {
    if (operand->is_constant()) {
      return {Reading::State::Present, operand->constant};
    }
    const Slot& found = slot_at(operand, depth);
    if (found.time == 0) {
      return {Reading::State::Absent};
    }
    const auto write =
        found.datum.array ? writes_.find(found.datum.array->buffer.get()) : writes_.end();
    const bool is_overwritten = write != writes_.end() && write->second >= found.time;
    return {is_overwritten ? Reading::State::Overwritten : Reading::State::Present, found.datum};
  }

 private:
  /// What is needed to call one function recursively.
  struct Activity {
    int depth = 0;        ///< How many calls of it are in progress.
    ir::Operands locals;  ///< Its `locals_of`, found at the first recursive call.
  };

  /// A call in progress.
  struct Activation {
    const Statement* place;   ///< Null for a call from outside.
    OperandSpan locals;       ///< Empty unless the call is recursive.
    std::vector<Slot> saved;  ///< What the `locals` held before.
  };

  Data call(Name name, const Data& arguments, const Statement* place) {
    if (stack_is_nearly_full()) {
      throw RunError("Error: the recursion is too deep.");
    }
    const ir::Function& function = *functions_.at(name);
    Activity& activity = activities_[name];
    if (activity.depth++ == 1 && activity.locals.empty()) {
      activity.locals = locals_of(function);
    }
    const OperandSpan locals = activity.depth > 1 ? activity.locals : OperandSpan();
    std::vector<Slot> saved;
    saved.reserve(locals.size());
    for (const Operand local : locals) {
      saved.push_back(slot(local));
    }
    activations_.push_back({place, locals, std::move(saved)});
    set(function.parameters, arguments);
    Data results = evaluate(function.body);
    for (std::size_t position = 0; position < locals.size(); ++position) {
      slot(locals[position]) = std::move(activations_.back().saved[position]);
    }
    activations_.pop_back();
    --activity.depth;
    return results;
  }

  /// A variable's slot as it was inside `depth` calls, which a later call may have saved.
  const Slot& slot_at(Operand variable, std::size_t depth) {
    for (const Activation& later :
         std::span(activations_).subspan(std::min(depth, activations_.size()))) {
      const auto local = std::ranges::find(later.locals, variable->id, &ir::Value::id);
      if (local != later.locals.end()) {
        return later.saved[local - later.locals.begin()];
      }
    }
    return slot(variable);
  }

  void note_write(const Array& written) {
    if (watcher_ != nullptr) {
      writes_[written.buffer.get()] = time();
    }
  }

  void execute(const ir::Body& body) {
    if (stop_ != nullptr && *stop_ != 0) {
      throw Cancelled();
    }
    // A failure skips the restoring, so that the debugger can see where it was.
    const Statement* owner = current_;
    for (const Statement* statement : body.statements) {
      current_ = statement;
      ir::visit(*statement, [&](const auto& operation) {
        if constexpr (std::is_same_v<decltype(run(operation, *statement)), Data>) {
          set(statement->results, run(operation, *statement));
        } else {
          set(statement->result(), run(operation, *statement));
        }
      });
    }
    current_ = owner;
  }

  Data evaluate(const ir::Body& body) {
    execute(body);
    return get(body.results);
  }

  Data combine(const ir::Lambda& lambda, const Data& left, const Data& right) {
    const OperandSpan parameters = lambda.parameters;
    set(parameters.first(left.size()), left);
    set(parameters.last(right.size()), right);
    return evaluate(lambda.body);
  }

  Datum run(const ir::Primitive& primitive, const Statement& statement) {
    ir::Constant operands[3];
    for (std::size_t position = 0; position < primitive.operands.size(); ++position) {
      operands[position] = scalar(primitive.operands[position]);
    }
    const auto result = ir::evaluate(primitive.op, operands, statement.result()->element());
    require(result.has_value(), "division by zero", statement);
    if (watcher_ != nullptr) {
      const std::span given(operands, primitive.operands.size());
      if (ir::is_new_nan(primitive.op, given, *result)) {
        watcher_->see_nan(statement, text(ir::describe_nan(primitive), true));
      }
    }
    return *result;
  }

  Datum run(const ir::Assert& check, const Statement& /*statement*/) {
    if (integer(check.condition) != 0) {
      return {};
    }
    std::string report = "Error: " + text(check.message, false) + "\n\nBacktrace:";
    constexpr std::size_t most_callers = 20;
    std::vector<Span> places = check.backtrace;
    for (std::size_t back = 1; back <= std::min(activations_.size(), most_callers); ++back) {
      if (const Statement* caller = activations_[activations_.size() - back].place) {
        places.push_back(caller->location);
      }
    }
    for (std::size_t frame = 0; frame < places.size(); ++frame) {
      report +=
          fmt::format("\n{} #{}  {}", frame == 0 ? "->" : "  ", frame, places[frame].describe());
    }
    throw RunError(report);
  }

  Datum run(const ir::Alias& alias, const Statement& statement) {
    require(!alias.value->is_array() || array(alias.value).shape == shape_of(statement.result()),
            "Shapes do not match", statement);
    return get(alias.value);
  }

  Datum run(const ir::Opaque& opaque, const Statement& statement) {
    if (watcher_ != nullptr) {
      watcher_->see_opaque(statement);
    }
    return get(opaque.value);
  }

  Datum run(const ir::Tuning& tuning, const Statement& /*statement*/) {
    const Datum size = get(tuning.otherwise);
    return tuning.compared == nullptr
               ? size
               : ir::Constant::of(Scalar::Bool,
                                  size.integer() <= get(tuning.compared).integer() ? 1 : 0);
  }

  Datum run(const ir::Interior& interior, const Statement& /*statement*/) {
    const std::int64_t index = integer(interior.index);
    const bool is_inside = integer(interior.begin) <= index && index < integer(interior.end);
    return ir::Constant::of(Scalar::Bool, is_inside ? 1 : 0);
  }

  static Datum run(const ir::ThreadStep& /*step*/, const Statement& /*statement*/) {
    throw InternalError("a thread's step stands outside an explicit kernel");
  }

  Datum run(const ir::Relayout& relayout, const Statement& /*statement*/) {
    return get(relayout.array);
  }

  Datum run(const ir::Trace& trace, const Statement& /*statement*/) {
    if (traces_ != nullptr) {
      fmt::print(traces_, "{}\n", text(trace.message, true));
    }
    return {};
  }

  Datum run(const ir::ArrayLiteral& literal, const Statement& statement) {
    Array result = allocate(statement.result());
    for (std::size_t index = 0; index < literal.rows.size(); ++index) {
      result.set_row(static_cast<std::int64_t>(index), get(literal.rows[index]));
    }
    return result;
  }

  Datum run(const ir::Scratch& /*scratch*/, const Statement& statement) {
    return allocate(statement.result());
  }

  Datum run(const ir::Copy& copy, const Statement& /*statement*/) { return fresh(get(copy.array)); }

  Datum run(const ir::Sort& sort, const Statement& statement) {
    const Datum numbers = get(sort.numbers);
    const Sizes order = sorted_order(*numbers.array, !sort.gives_order);
    Array result = allocate(statement.result());
    for (std::int64_t place = 0; place < std::ssize(order); ++place) {
      result.set_row(
          place, sort.gives_order ? size_datum(order[place]) : numbers.array->row(order[place]));
    }
    return result;
  }

  static Array concatenate(const Data& pieces, Array result) {
    std::int64_t next = 0;
    for (const Datum& piece : pieces) {
      for (std::int64_t index = 0; index < piece.array->shape[0]; ++index) {
        result.set_row(next++, piece.array->row(index));
      }
    }
    return result;
  }

  Datum run(const ir::Concat& concat, const Statement& statement) {
    const Data pieces = get(concat.arrays);
    return concatenate(pieces, allocate(statement.result()));
  }

  Datum run(const ir::Index& index, const Statement& statement) {
    const Array& whole = array(index.array);
    const auto at = locate(whole, index.indices);
    require(at.has_value(), "Index out of bounds", statement);
    return whole.part(*at, index.indices.size());
  }

  Datum run(const ir::Slice& slice, const Statement& statement) {
    return view(array(slice.array), slice.subscripts, statement);
  }

  Datum run(const ir::Reshape& reshape, const Statement& statement) {
    const Array& source = array(reshape.array);
    Array result = source.is_row_major() ? source : source.copy();
    result.shape = shape_of(statement.result());
    result.strides.assign(result.shape.size(), 1);
    for (std::size_t level = result.shape.size() - 1; level > 0; --level) {
      result.strides[level - 1] = result.strides[level] * result.shape[level];
    }
    require(result.element_count() == source.element_count(), "Shapes do not match", statement);
    return result;
  }

  Datum run(const ir::Rearrange& rearrange, const Statement& /*statement*/) {
    const Array& source = array(rearrange.array);
    Array result = source;
    for (std::size_t level = 0; level < source.shape.size(); ++level) {
      result.shape[level] = source.shape[rearrange.permutation[level]];
      result.strides[level] = source.strides[rearrange.permutation[level]];
    }
    return result;
  }

  Datum run(const ir::Update& update, const Statement& statement) {
    const Array part = view(array(update.array), update.subscripts, statement);
    part.assign(part.offset, 0, get(update.value));
    note_write(part);
    return get(update.array);
  }

  Data run(const ir::Accumulate& accumulate, const Statement& /*statement*/) {
    Data arrays = get(accumulate.arrays);
    const std::size_t levels = accumulate.indices.size();
    Sizes places;
    Data old;
    for (const Datum& each : arrays) {
      const auto at = locate(*each.array, accumulate.indices);
      // An accumulator ignores a write that is out of bounds.
      if (!at) {
        return arrays;
      }
      places.push_back(*at);
      old.push_back(accumulate.overwrites() ? Datum() : fresh(each.array->part(*at, levels)));
    }
    Data values = get(accumulate.values);
    if (!accumulate.overwrites()) {
      values = combine(accumulate.combine, old, values);
    }
    for (std::size_t position = 0; position < arrays.size(); ++position) {
      arrays[position].array->assign(places[position], levels, values[position]);
      note_write(*arrays[position].array);
    }
    return arrays;
  }

  Data run(const ir::If& branch, const Statement& /*statement*/) {
    return evaluate(integer(branch.condition) != 0 ? branch.then_body : branch.else_body);
  }

  Data run(const ir::GpuBody& gpu, const Statement& /*statement*/) { return evaluate(gpu.body); }

  Data run(const ir::Loop& loop, const Statement& /*statement*/) {
    set(loop.parameters, get(loop.initial));
    if (loop.index == nullptr) {
      while (evaluate(loop.condition)[0].integer() != 0) {
        set(loop.parameters, evaluate(loop.body));
      }
    } else {
      const ir::Constant bound = scalar(loop.bound);
      const std::uint64_t trips = is_signed(bound.type) && bound.integer() < 0 ? 0 : bound.bits;
      for (std::uint64_t trip = 0; trip < trips; ++trip) {
        set(loop.index, ir::Constant{bound.type, trip});
        set(loop.parameters, evaluate(loop.body));
      }
    }
    return get(loop.parameters);
  }

  Data run(const ir::Call& invocation, const Statement& statement) {
    return call(invocation.function, get(invocation.arguments), &statement);
  }

  /// What one output of a SOAC holds so far. A filter or a concatenation does not know its size
  /// until the end, so it gathers `pieces` for each of its arrays. The others keep their `results`.
  struct Partial {
    Data results;
    std::vector<Data> pieces;
  };

  Partial start(const ir::BoundOutput& output) {
    switch (output->kind) {
      case OutputKind::Collect: return {{allocate(output.results[0])}};
      case OutputKind::Reduce: return {get(output->combiner.neutral)};
      case OutputKind::Accumulate: return {get(output->initial)};
      default: return {{}, std::vector<Data>(output->count)};
    }
  }

  /// Adds to the output what the body has just given for it.
  void gather(const ir::BoundOutput& output, std::int64_t index, Partial& partial) {
    if (output->kind == OutputKind::Collect) {
      partial.results[0].array->set_row(index, get(output.values[0]));
    } else if (output->kind == OutputKind::Reduce) {
      partial.results = combine(output->combiner.lambda, partial.results, get(output.values));
    } else if (output->kind == OutputKind::Accumulate) {
      partial.results = get(output.values);
    } else if (output->kind == OutputKind::Concatenate || integer(output.values[0]) != 0) {
      for (int position = 0; position < output->count; ++position) {
        partial.pieces[position].push_back(get(output.values.last(output->count)[position]));
      }
    }
  }

  Data finish(const ir::BoundOutput& output, Partial partial) {
    if (output->kind == OutputKind::Reduce) {
      std::transform(partial.results.begin(), partial.results.end(), partial.results.begin(),
                     fresh);
    }
    for (int position = 0; output->is_boxed && position < output->count; ++position) {
      Array box = allocate(output.results[position]);
      box.set_row(0, partial.results[position]);
      partial.results[position] = box;
    }
    if (partial.pieces.empty()) {
      return std::move(partial.results);
    }
    const bool filters = output->kind == OutputKind::Filter;
    std::int64_t size = 0;
    for (const Datum& piece : partial.pieces[0]) {
      size += filters ? 1 : piece.array->shape[0];
    }
    set(output.results[0], size_datum(size));
    Data results = {size_datum(size)};
    for (const Data& pieces : partial.pieces) {
      const Array result = allocate(output.results[results.size()]);
      for (std::int64_t index = 0; filters && index < size; ++index) {
        result.set_row(index, pieces[index]);
      }
      results.emplace_back(filters ? result : concatenate(pieces, result));
    }
    return results;
  }

  Data run(const ir::Soac& soac, const Statement& statement) {
    const std::int64_t width = integer(soac.width);
    require(width >= 0, "A negative size", statement);
    const std::vector<ir::BoundOutput> outputs = ir::outputs_of(statement);
    std::vector<Partial> partials;
    partials.reserve(outputs.size());
    for (const ir::BoundOutput& output : outputs) {
      partials.push_back(start(output));
    }
    for (std::int64_t index = 0; index < width; ++index) {
      set(soac.index, size_datum(index));
      for (std::size_t position = 0; position < outputs.size(); ++position) {
        set(outputs[position]->parameters, partials[position].results);
      }
      execute(soac.body);
      for (std::size_t position = 0; position < outputs.size(); ++position) {
        gather(outputs[position], index, partials[position]);
      }
    }
    Data results;
    for (std::size_t position = 0; position < outputs.size(); ++position) {
      const Data finished = finish(outputs[position], std::move(partials[position]));
      results.insert(results.end(), finished.begin(), finished.end());
    }
    return results;
  }

  Data run(const ir::Prefix& prefix, const Statement& statement) {
    // A SOAC that scans may call the function that it is in, so each depth of calls has its own
    // running totals.
    const auto key = std::pair(&statement, activations_.size());
    const Data before = integer(prefix.index) == 0 ? get(prefix.combiner.neutral) : totals_[key];
    Data results = totals_[key] = combine(prefix.combiner.lambda, before, get(prefix.values));
    std::transform(results.begin(), results.end(), results.begin(), fresh);
    return results;
  }

  Data run(const ir::Differentiate& /*differentiate*/, const Statement& statement) {
    if (watcher_ == nullptr) {
      throw UserError("a derivative cannot be interpreted before the pass `differentiate`");
    }
    return watcher_->differentiate(statement);
  }

  const ir::Program& program_;
  ir::FunctionTable functions_;
  Watcher* watcher_;
  std::FILE* traces_;
  const volatile int* stop_;
  std::unordered_map<Name, Activity> activities_;
  /// The running total of each `Prefix`, for each depth of calls.
  std::map<std::pair<const Statement*, std::size_t>, Data> totals_;
  std::vector<Activation> activations_;  ///< Outermost first.
  const Statement* current_ = nullptr;
  /// Only under a watcher: the `time` of the last update to each buffer.
  std::unordered_map<const std::byte*, std::uint64_t> writes_;
};

}  // namespace

std::unique_ptr<Machine> make_machine(const ir::Program& program, Watcher* watcher,
                                      std::FILE* traces) {
  return std::make_unique<Interpreter>(program, watcher, traces);
}

Data Machine::run_entry_point(const ir::EntryPoint& entry, const Data& arguments) {
  // An entry point takes the sizes of each array ahead of it, and gives sizes ahead of its results.
  Data sizes_and_leaves;
  for (const Datum& argument : arguments) {
    for (const std::int64_t size : argument.array ? argument.array->shape : Sizes()) {
      sizes_and_leaves.push_back(size_datum(size));
    }
    sizes_and_leaves.push_back(argument);
  }
  compute_constants();
  const Data results = call(entry.function, sizes_and_leaves);
  return {results.end() - std::ssize(entry.result.type.leaves), results.end()};
}

Data run(const ir::Program& program, const ir::EntryPoint& entry, const Data& arguments,
         std::FILE* traces, const volatile int* stop) {
  return Interpreter(program, nullptr, traces, stop).run_entry_point(entry, arguments);
}

}  // namespace raido::interpret
