// Runs thread code on a processor. Its threads share the blocks, and each runs a whole block at a
// time, so only the atomic updates of the kernel's arguments can meet others.

#include "loops/explicit/phases.h"
#include "loops/layout.h"

namespace raido::loops::kernels {
namespace {

/// The arrays of the block that a task is running. No other task touches them, and they have a
/// vector's worth of room on each side. So they count as interleaved: a gang may load its idle
/// lanes too, and store those back as they were, which is faster than using a mask.
class BlockMemory {
 public:
  Body declarations;
  Body releases;

  Expression add(std::string_view name, Scalar element, Expression count) {
    constexpr std::int64_t most_on_stack = 64 << 10;
    constexpr std::int64_t margin = 16;
    const Type type = {.sort = Sort::Buffer, .element = element, .is_interleaved = true};
    const Expression padded = count + 2 * margin;
    const Expression bytes = bytes_of(element, {padded});
    Builder builder;
    Expression buffer;
    const Body declaration = builder.body([&] {
      if (on_stack_ + bytes->integer_or(0) <= most_on_stack) {
        on_stack_ += bytes->integer_or(0);
        buffer = builder.array(name, type, padded);
      } else {
        const Expression block = builder.let("block", call(intrinsics::allocate, {bytes}));
        buffer = builder.let(name, contents(block, type));
        releases.push_back({Do{call(intrinsics::release, {block})}});
      }
    });
    declarations.insert(declarations.end(), declaration.begin(), declaration.end());
    return window(buffer, margin);
  }

 private:
  std::int64_t on_stack_ = 0;
};

/// The threads' own arrays become the block's, with the threads' elements side by side.
void place_local_arrays(ThreadCode& code, BlockMemory& memory) {
  ExpressionMap<Expression> local;
  const Expression threads = code.position.threads();
  rewrite_statements(code.body, [&](Builder& /*builder*/, Statement& statement) {
    if (const auto* array = statement.as<Array>()) {
      local[array->variable] =
          memory.add("local", array->variable->element(), array->count * threads);
    }
    return statement.is<Array>();
  });
  replace_nodes(code.body, [&](Expression node) {
    if (node->form == Form::Element && local.contains(node->operands[0])) {
      return element(local.at(node->operands[0]),
                     node->operands[1] * threads + code.position.number());
    }
    return node;
  });
}

/// The lanes of a gang may update the same place, so they take turns.
void serialise_atomics(ThreadCode& code, bool has_threads) {
  rewrite_statements(code.body, [&](Builder& builder, Statement& statement) {
    const auto* atomic = statement.as<Atomic>();
    if (atomic == nullptr && !statement.is<CompareSwap>()) {
      return false;
    }
    const Expression place = *parts_of(statement).uses[0];
    const auto update = [&] {
      if (!has_threads || place->operands[0]->type.is_interleaved) {
        emit_alone(builder, statement);
      } else if (atomic != nullptr && !target::has_host_atomic(atomic->op, place->element())) {
        emit_by_swapping(builder, *atomic);
      } else {
        builder.add(statement.operation);
      }
    };
    builder.add(InTurn{{}, builder.body(update)});
    return true;
  });
}

/// A guess at the cycles that a thread takes, with its share of a vector.
std::int64_t cycles_of(const Body& body) {
  constexpr std::int64_t usual_trips = 16;
  constexpr std::int64_t plenty = 1 << 20;
  std::int64_t cycles = 0;
  for (const Statement& statement : body) {
    for (const Body* inner : parts_of(statement).bodies) {
      cycles += cycles_of(*inner) * (is_loop(statement) ? usual_trips : 1);
    }
    cycles = std::min(cycles + 1, plenty);
  }
  return cycles;
}

}  // namespace

void run_on_processor(Lowering& lowering, ThreadCode code) {
  Builder& builder = lowering.builder;
  const Position& position = code.position;
  BlockMemory memory;
  const NewArray new_array = std::bind_front(&BlockMemory::add, &memory);
  sweep_loops(code);
  place_shared_arrays(code, new_array);
  place_local_arrays(code, memory);
  serialise_atomics(code, lowering.target.has_threads);
  const auto run_blocks = [&](Expression begin, Expression end) {
    Body blocks = builder.body([&] {
      builder.count(begin, end, [&](Expression number) {
        Position::bind(builder, position.block, number, position.grid_size);
        emit_phases(builder, code, new_array);
      });
    });
    builder.splice(std::move(memory.declarations));
    builder.splice(std::move(blocks));
    builder.splice(std::move(memory.releases));
  };
  const Coordinates& grid = position.grid_size;
  const Expression count = builder.let("blocks", grid[0] * grid[1] * grid[2]);
  if (!lowering.target.has_threads) {
    run_blocks(0, count);
    return;
  }
  const Expression each = convert(position.threads() * cycles_of(code.body) / 4, Scalar::F32);
  const Expression work = primitive(Op::Mul, {convert(count, Scalar::F32), each});
  const Expression split = builder.let(
      "split",
      call(intrinsics::plan, {count, 1, work, {Scalar::F32, 0}, call(intrinsics::balanced)}));
  Parallel parallel{split, new_variable(intrinsics::i64, "begin"),
                    new_variable(intrinsics::i64, "end"), new_variable(intrinsics::i64, "chunk")};
  parallel.body = builder.body([&] { run_blocks(parallel.begin, parallel.end); });
  builder.add(std::move(parallel));
}

}  // namespace raido::loops::kernels
