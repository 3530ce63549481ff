#include "loops/explicit/thread_code.h"

#include <algorithm>

#include "loops/layout.h"
#include "loops/lower/memory.h"
#include "loops/lower/operations.h"
#include "loops/passes/passes.h"
#include "support/error.h"

namespace raido::loops::kernels {
namespace {

using ir::Action;

/// Sizes that no array could have must not multiply to a count that one could.
Expression count_of(const Expressions& shape) {
  std::int64_t count = 1;
  for (const Expression size : shape) {
    const std::int64_t known = size->integer_or(1);
    if (known < 1) {
      return size;
    }
    if (__builtin_mul_overflow(count, known, &count)) {
      return INT64_MAX;
    }
  }
  return product(shape);
}

Expression bits_of(Expression number) {
  return is_float(number->element()) ? reinterpret(number, unsigned_of(number->element())) : number;
}

class KernelThread : public Site {
 public:
  KernelThread(Lowering& lowering, ThreadCode& code) : Site(lowering), code_(code) {}

  bool take(const ir::Statement& statement) override {
    const Expression valid = validity_for(statement);
    const auto* operation = statement.as<ir::Primitive>();
    if (const auto* step = statement.as<ir::ThreadStep>()) {
      lowering_.bind(statement.result(), lower_step(*step, statement.result(), valid));
    } else if (operation != nullptr && operation->op != Op::Convert &&
               operation->op != Op::Reinterpret) {
      lowering_.bind(statement.result(), Value::of(compute(*operation, valid)));
    } else if (const auto* read = statement.as<ir::Index>();
               read && !statement.result()->is_array()) {
      const Value place = lowering_.value(read->array).row(lowering_.scalars(read->indices));
      lowering_.bind(statement.result(), Value::of(load_if(valid, place.first())));
    } else {
      lower_other(statement, valid);
    }
    return true;
  }

  /// Only integers appear in the messages of traced code.
  void fail(const ir::Assert& check) override {
    Expressions values;
    const std::string format = failure_format(check, [&](Operand operand) {
      values.push_back(convert(lowering_.scalar(operand), Scalar::I64));
      return is_unsigned(operand->element()) ? "%u" : "%d";
    });
    builder_.add(Fail{text(format), values});
  }

  Expression table(std::string_view name, const std::vector<ir::Constant>& elements) override {
    return lowering_.table(name, code_.is_on_gpu ? Space::Constant : Space::Host, elements);
  }

  Value allocate(Scalar /*element*/, const Expressions& /*shape*/, std::string_view /*name*/,
                 bool /*escapes*/) override {
    refuse();
  }
  void copy(const Value& /*to*/, const Value& /*from*/) override { refuse(); }
  bool passes_by_reference(const ir::Statement& /*statement*/, Operand /*array*/) const override {
    refuse();
  }
  Carrier new_carrier(Scalar /*element*/, const Expressions& /*shape*/, std::string_view /*name*/,
                      bool /*is_mutable*/) const override {
    refuse();
  }
  Expressions carried_parts(const Value& /*array*/, bool /*is_kept*/) const override { refuse(); }

 private:
  [[noreturn]] void refuse() const {
    throw CompileError({"unsupported-in-kernel", builder_.location,
                        "A kernel's thread can index and slice arrays, but cannot make, fold or "
                        "differentiate them. Use loops, and shared or local arrays."});
  }

  /// Whether the checks that guard the statement have passed, where a thread goes on if not.
  Expression validity_for(const ir::Statement& statement) const {
    Expression valid = true;
    for (const Operand used : ir::free_variables(statement)) {
      const auto found = validities_.find(used);
      const bool matters =
          used->is_array() || used->type == ir::Type{} || statement.is<ir::ThreadStep>();
      valid = found != validities_.end() && matters && found->second != valid
                  ? both(valid, found->second)
                  : valid;
    }
    return valid;
  }

  void lower_other(const ir::Statement& statement, Expression valid) {
    const bool has_code = statement.is<ir::If>() || statement.is<ir::Loop>();
    if (statement.is<ir::Soac>() || statement.is<ir::Call>() || statement.is<ir::Differentiate>() ||
        (has_code && schedule::has_array(statement.results))) {
      refuse();
    }
    lowering_.lower_plainly(statement);
    if (const auto* check = statement.as<ir::Assert>()) {
      valid = both(valid, lowering_.scalar(check->condition));
    }
    if (code_.is_on_gpu && !has_code && !valid->is(1)) {
      validities_[statement.result()] = builder_.let("valid", valid);
    }
  }

  Expression compute(const ir::Primitive& operation, Expression valid) {
    Expressions operands = lowering_.scalars(operation.operands);
    if (ir::is_division(operation.op) && is_integer(operands[1]->element())) {
      operands[1] =
          builder_.let("divisor", select(valid, operands[1], {operands[1]->element(), 1}));
    }
    return builder_.let("", primitive(operation.op, operands));
  }

  Expression load_if(Expression valid, Expression place) {
    if (valid->is(1)) {
      return builder_.let("loaded", place);
    }
    const Expression value = builder_.declare("loaded", blank(place->type));
    builder_.branch(valid, [&] { builder_.assign(value, place); });
    return builder_.let("loaded", value);
  }

  /// A mutable variable, or an `Element`.
  Expression cell_of(OperandSpan operands) const {
    return lowering_.value(operands[0]).row(lowering_.scalars(operands.subspan(1))).first();
  }

  Value new_array(Operand array, bool is_shared) {
    const Expressions shape = lowering_.shape_of(array);
    const Expression count = count_of(shape);
    const Type own = Type::buffer(array->element(), code_.is_on_gpu ? Space::Private : Space::Host);
    if (!is_shared) {
      return Value::dense(builder_.array("local", own, count), 0, shape);
    }
    const Expression buffer = code_.shared_array("shared", array->element(), count);
    code_.shared.back().location = builder_.location;
    return Value::dense(buffer, 0, shape);
  }

  /// Gives the old value.
  Expression update_atomically(const ir::ThreadStep& step, Expression valid) {
    const bool compares = step.action == Action::CompareExchange;
    const Expression value = lowering_.scalar(step.operands[0]);
    const Expression place = cell_of(OperandSpan(step.operands).subspan(compares ? 2 : 1));
    const Expression old =
        builder_.declare("old", compares ? lowering_.scalar(step.operands[1]) : blank(value->type));
    builder_.branch(valid, [&] {
      if (step.action == Action::Atomic) {
        builder_.add(Atomic{step.op, place, value, old});
        return;
      }
      const Expression swapped = builder_.declare("swapped", false);
      const auto swap = [&] {
        builder_.add(CompareSwap{place, old, value, swapped});
        return negated(swapped);
      };
      if (compares) {
        swap();
      } else {
        builder_.repeat(swap);
      }
    });
    return builder_.let("old", old);
  }

  Value lower_step(const ir::ThreadStep& step, Operand result, Expression valid) {
    const auto along = [&](const Coordinates& all) {
      return Value::of(all.at(step.operands[0]->constant.bits));
    };
    const auto first = [&] { return lowering_.scalar(step.operands[0]); };
    switch (step.action) {
      case Action::ThreadIndex: return along(code_.position.thread);
      case Action::BlockIndex: return along(code_.position.block);
      case Action::BlockSize: return along(code_.position.block_size);
      case Action::GridSize: return along(code_.position.grid_size);
      case Action::Shared:
      case Action::Local: return new_array(result, step.action == Action::Shared);
      case Action::Declare: return Value::of(builder_.declare("variable", first()));
      case Action::Load: return Value::of(load_if(valid, cell_of(step.operands)));
      case Action::Store:
        builder_.branch(valid, [&] {
          builder_.assign(cell_of(OperandSpan(step.operands).subspan(1)), first());
        });
        return {};
      case Action::Barrier: builder_.run(intrinsics::barrier); return {};
      case Action::Shuffle: {
        const Expression lane = builder_.let(
            "lane", binary(Op::And, lowering_.scalar(step.operands[1]), warp_threads - 1));
        return Value::of(
            builder_.let("shuffled", call(intrinsics::shuffle, {first(), lane}, first()->type)));
      }
      case Action::Vote: {
        const Expression votes = builder_.let("votes", call(intrinsics::vote, {first()}));
        return Value::of(builder_.let("votes", convert(votes, Scalar::U32)));
      }
      default: return Value::of(update_atomically(step, valid));
    }
  }

  ThreadCode& code_;
  ir::OperandMap<Expression> validities_;  ///< Of certificates, and of what is derived under them.
};

}  // namespace

Position Position::in_grid(target::BlockShape shape, const Coordinates& grid_size) {
  Position position{.block_size = {shape.x, shape.y, shape.z}, .grid_size = grid_size};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    position.thread[axis] =
        position.block_size[axis]->is(1) ? 0 : new_variable(intrinsics::i64, "thread");
    position.block[axis] = new_variable(intrinsics::i64, "block");
  }
  return position;
}

void Position::bind(Builder& builder, const Coordinates& indices, Expression number,
                    const Coordinates& sizes) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const bool is_last = std::all_of(sizes.begin() + axis + 1, sizes.end(),
                                     [](Expression size) { return size->is(1); });
    const Expression size = convert(sizes[axis], number->element());
    if (indices[axis]->is_variable()) {
      builder.add(Bind{indices[axis], convert(is_last ? number : number % size, Scalar::I64)});
    }
    number = is_last ? blank(number->type) : builder.let("rest", number / size);
  }
}

Expression ThreadCode::shared_array(std::string_view name, Scalar element, Expression count) {
  const Expression buffer =
      new_variable(Type::buffer(element, is_on_gpu ? Space::Shared : Space::Host), name);
  shared.push_back({Array{buffer, count}});
  return buffer;
}

ThreadCode lower_thread_code(Lowering& lowering, const ir::Function& kernel,
                             const Position& position) {
  ThreadCode code{.position = position, .is_on_gpu = lowering.target.gpu.has_value()};
  KernelThread thread(lowering, code);
  const Temporarily inside(lowering.site, &thread);
  code.body = lowering.builder.body([&] { lowering.evaluate(kernel.body); });
  remove_unused(code);
  return code;
}

void remove_unused(ThreadCode& code) {
  Program alone;
  alone.functions.push_back({.role = Function::Role::Plain, .body = std::move(code.body)});
  remove_dead_code(alone);
  code.body = std::move(alone.functions[0].body);
}

bool is_barrier(const Statement& statement) {
  return statement.is<Do>() && statement.as<Do>()->call->calls(intrinsics::barrier);
}

bool has_barrier(const Statement& statement) {
  const auto holds_one = [](const Body* body) { return contains(*body, is_barrier); };
  return is_barrier(statement) || std::ranges::any_of(parts_of(statement).bodies, holds_one);
}

bool is_warp_operation(const Statement& statement) {
  const auto* bind = statement.as<Bind>();
  return bind != nullptr && bind->value &&
         (bind->value->calls(intrinsics::shuffle) || bind->value->calls(intrinsics::vote));
}

void split_at(const Body& body, bool (*cuts)(const Statement&),
              const std::function<void(const Body&)>& on_run,
              const std::function<void(const Statement&)>& on_cut) {
  for (auto next = body.begin(); next != body.end();) {
    const auto cut = std::find_if(next, body.end(), cuts);
    if (next != cut) {
      on_run({next, cut});
    }
    if (cut == body.end()) {
      break;
    }
    on_cut(*cut);
    next = cut + 1;
  }
}

Expressions sources_of_variety(const ThreadCode& code) {
  Expressions sources = code.varying;
  std::ranges::copy_if(code.position.thread, std::back_inserter(sources),
                       [](Expression index) { return index->is_variable(); });
  for_each_statement(code.body, [&](const Statement& statement) {
    if (is_warp_operation(statement) || statement.is<Array>()) {
      sources.push_back(*parts_of(statement).binds[0]);
    } else if (statement.is<Atomic>() || statement.is<CompareSwap>()) {
      for (const Expression* result : parts_of(statement).assigns) {
        sources.push_back(*result);
      }
    }
  });
  return sources;
}

void emit_alone(Builder& builder, const Statement& statement) {
  if (const auto* atomic = statement.as<Atomic>()) {
    builder.assign(atomic->old, atomic->place);
    builder.assign(atomic->place, primitive(atomic->op, {atomic->old, atomic->value}));
    return;
  }
  const CompareSwap& swap = *statement.as<CompareSwap>();
  const Expression found = builder.let("found", swap.place);
  builder.assign(swap.swapped, equal(bits_of(found), bits_of(swap.expected)));
  builder.assign(swap.expected, found);
  builder.branch(swap.swapped, [&] { builder.assign(swap.place, swap.value); });
}

void emit_by_swapping(Builder& builder, const Atomic& atomic) {
  const Expression swapped = builder.declare("swapped", false);
  builder.repeat([&] {
    const Expression next = builder.let("next", primitive(atomic.op, {atomic.old, atomic.value}));
    builder.add(CompareSwap{atomic.place, atomic.old, next, swapped});
    return negated(swapped);
  });
}

}  // namespace raido::loops::kernels
