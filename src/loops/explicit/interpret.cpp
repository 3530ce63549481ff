// Interprets thread code. A block's threads run in step: each statement runs in all the threads
// that reach it, before the next. So barriers, shuffles and votes need no waiting.

#include <fmt/format.h>

#include <numeric>

#include "loops/explicit/explicit.h"
#include "loops/explicit/races.h"
#include "loops/explicit/thread_code.h"
#include "support/error.h"

namespace raido::loops::kernels {
namespace {

using ir::Constant;
using Threads = std::vector<int>;

struct Memory {
  enum class Kind : std::uint8_t { Argument, Shared, Local };

  Kind kind = Kind::Argument;
  char* elements = nullptr;
  /// For any but an argument. A local array has `count` elements for each thread.
  std::vector<char> storage;
  std::vector<bool> is_written;
  std::int64_t count = 0;
  bool may_change = true;
  History history;
};

std::string line_of(Span location) {
  return fmt::format("{}:{}", location.file->path(), location.file->position(location.begin).line);
}

class Interpreter {
 public:
  Interpreter(const ThreadCode& code, ExpressionMap<Memory> memories)
      : code_(code), memories_(std::move(memories)), all_(code.position.threads()->integer_or(0)) {
    std::iota(all_.begin(), all_.end(), 0);
  }

  void run_grid() {
    const Position& position = code_.position;
    const std::int64_t blocks =
        product({position.grid_size.begin(), position.grid_size.end()})->integer_or(0);
    for (block_ = 0; block_ < blocks; ++block_) {
      for (const int thread : all_) {
        set_indices(position.thread, indices_of(thread, position.block_size), thread);
        set_indices(position.block, indices_of(block_, position.grid_size), thread);
      }
      for (const Statement& statement : code_.shared) {
        create(*statement.as<Array>(), Memory::Kind::Shared);
      }
      run(code_.body, all_);
    }
  }

 private:
  static std::array<std::int64_t, 3> indices_of(std::int64_t number, const Coordinates& sizes) {
    const std::int64_t width = sizes[0]->integer_or(1);
    const std::int64_t height = sizes[1]->integer_or(1);
    return {number % width, number / width % height, number / width / height};
  }

  void set_indices(const Coordinates& variables, std::array<std::int64_t, 3> values, int thread) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      set(variables[axis], thread, Constant::of(Scalar::I64, values[axis]));
    }
  }

  void set(Expression variable, int thread, Constant value) {
    std::vector<Constant>& values = variables_[variable];
    values.resize(all_.size());
    values[thread] = value;
  }

  // ---- Memory

  void create(const Array& array, Memory::Kind kind) {
    Memory& memory =
        memories_[array.variable] = {.kind = kind, .count = array.count->integer_or(0)};
    memory.is_written.resize(memory.count * (kind == Memory::Kind::Local ? all_.size() : 1));
    memory.storage.resize(memory.is_written.size() * size_in_bytes(array.variable->element()));
    memory.elements = memory.storage.data();
  }

  [[noreturn]] void fail(const std::string& message) const {
    throw RunError(fmt::format("{}\n\nBacktrace:\n-> #0  {}\n", message, location_.describe()));
  }

  std::string describe(const MemoryAccess& access) const {
    constexpr std::array verbs = {"reads it", "writes it", "updates it atomically"};
    return fmt::format("thread ({}) of block ({}) {} at {}",
                       fmt::join(indices_of(access.thread, code_.position.block_size), ", "),
                       fmt::join(indices_of(access.block, code_.position.grid_size), ", "),
                       verbs.at(access.kind), line_of(access.location));
  }

  /// Checks an access to an `Element`, and gives its address.
  char* reach(Expression place, int thread, MemoryAccess::Kind kind) {
    constexpr std::array names = {"a buffer", "a shared array", "a local array"};
    Memory& memory = memories_.at(place->operands[0]);
    const std::int64_t index = evaluate(place->operands[1], thread).integer();
    const std::int64_t at =
        index + (memory.kind == Memory::Kind::Local ? thread * memory.count : 0);
    const auto subject = [&] {
      return fmt::format("element {} of {}", index, names.at(static_cast<int>(memory.kind)));
    };
    const MemoryAccess access{kind, block_, thread, barriers_, location_};
    if (const auto earlier = memory.may_change ? memory.history.add(at, access) : std::nullopt) {
      fail(fmt::format("Data race on {}: {}, and {}.", subject(), describe(*earlier),
                       describe(access)));
    }
    if (memory.kind != Memory::Kind::Argument) {
      if (kind != MemoryAccess::Write && !memory.is_written[at]) {
        fail(fmt::format("Nothing has written {} when {}.", subject(), describe(access)));
      }
      memory.is_written[at] = true;
    }
    return memory.elements + at * size_in_bytes(place->element());
  }

  // ---- Expressions

  Constant evaluate(Expression node, int thread) {
    if (node->is_constant()) {
      return node->constant;
    }
    if (node->is_variable()) {
      return variables_.at(node)[thread];
    }
    if (node->form == Form::Element) {
      return Constant::load(node->element(), reach(node, thread, MemoryAccess::Read));
    }
    std::vector<Constant> operands;
    for (const Expression operand : node->operands) {
      operands.push_back(evaluate(operand, thread));
    }
    return ir::evaluate(node->op, operands, node->element()).value();
  }

  Threads those_with(Expression condition, bool truth, Threads threads) {
    std::erase_if(threads,
                  [&](int thread) { return (evaluate(condition, thread).bits != 0) != truth; });
    return threads;
  }

  // ---- Statements

  void run(const Body& body, const Threads& threads) {
    if (threads.empty()) {
      return;
    }
    for (const Statement& statement : body) {
      location_ = statement.location;
      std::visit([&](const auto& operation) { run(operation, threads); }, statement.operation);
    }
  }

  static void run(const auto& /*operation*/, const Threads& /*threads*/) {
    throw InternalError("thread code has a statement that it should not");
  }

  void run(const Do& /*barrier*/, const Threads& /*threads*/) { ++barriers_; }
  void run(const Array& array, const Threads& /*threads*/) { create(array, Memory::Kind::Local); }

  void run(const Bind& bind, const Threads& threads) {
    if (bind.value && bind.value->intrinsic != nullptr) {
      run_in_warps(bind, threads);
    } else {
      run(Assign{bind.variable, bind.value ? bind.value : blank(bind.variable->type)}, threads);
    }
  }

  void run_in_warps(const Bind& bind, const Threads& threads) {
    const Expressions& operands = bind.value->operands;
    std::vector<Constant> offers(all_.size(), Constant{operands[0]->element()});
    for (const int thread : threads) {
      offers[thread] = evaluate(operands[0], thread);
    }
    for (const int thread : threads) {
      const auto warp = std::span(offers).subspan(thread - thread % warp_threads, warp_threads);
      Constant votes{Scalar::U64};
      for (int lane = 0; operands.size() == 1 && lane < warp_threads; ++lane) {
        votes.bits |= warp[lane].bits << lane;
      }
      set(bind.variable, thread,
          operands.size() == 1 ? votes : warp[evaluate(operands[1], thread).bits]);
    }
  }

  void run(const Assign& assign, const Threads& threads) {
    for (const int thread : threads) {
      set(assign.variable, thread, evaluate(assign.value, thread));
    }
  }

  void run(const Store& store, const Threads& threads) {
    for (const int thread : threads) {
      evaluate(store.value, thread).store(reach(store.place, thread, MemoryAccess::Write));
    }
  }

  void run(const Atomic& atomic, const Threads& threads) {
    const Scalar type = atomic.place->element();
    for (const int thread : threads) {
      char* const address = reach(atomic.place, thread, MemoryAccess::Atomic);
      const std::array operands = {Constant::load(type, address), evaluate(atomic.value, thread)};
      ir::evaluate(atomic.op, operands, type).value().store(address);
      set(atomic.old, thread, operands[0]);
    }
  }

  void run(const CompareSwap& swap, const Threads& threads) {
    for (const int thread : threads) {
      char* const address = reach(swap.place, thread, MemoryAccess::Atomic);
      const Constant found = Constant::load(swap.place->element(), address);
      const bool swaps = found == evaluate(swap.expected, thread);
      (swaps ? evaluate(swap.value, thread) : found).store(address);
      set(swap.expected, thread, found);
      set(swap.swapped, thread, Constant::of(Scalar::Bool, swaps ? 1 : 0));
    }
  }

  /// The format has `%d` or `%u` for each value.
  void run(const Fail& failure, const Threads& threads) {
    std::string message;
    auto value = failure.values.begin();
    for (const char* next = failure.format->text.c_str(); *next != 0; ++next) {
      if (*next != '%' || *++next == '%') {
        message += *next;
        continue;
      }
      const Constant number = evaluate(*value++, threads[0]);
      message += *next == 'd' ? std::to_string(number.integer()) : std::to_string(number.bits);
    }
    throw RunError(message);
  }

  void run(const If& branch, const Threads& threads) {
    const Threads others = those_with(branch.condition, false, threads);
    run(branch.then_body, those_with(branch.condition, true, threads));
    run(branch.else_body, others);
  }

  void run(const For& loop, Threads threads) {
    const Expression goes_on = less(loop.index, loop.end);
    const Assign step{loop.index, loop.index + loop.step};
    run(Assign{loop.index, loop.begin}, threads);
    while (!(threads = those_with(goes_on, true, threads)).empty()) {
      run(loop.body, threads);
      run(step, threads);
    }
  }

  void run(const While& loop, Threads threads) {
    while (!threads.empty()) {
      run(loop.head, threads);
      threads = those_with(loop.condition, true, threads);
      run(loop.body, threads);
    }
  }

  const ThreadCode& code_;
  ExpressionMap<Memory> memories_;
  Threads all_;
  ExpressionMap<std::vector<Constant>> variables_;  ///< With a value for each thread.
  std::int64_t block_ = 0;
  std::int64_t barriers_ = 0;
  Span location_;
};

/// Only the arrays that some thread writes can have races.
void mark_constant_arguments(const Body& body, ExpressionMap<Memory>& memories) {
  ExpressionSet written;
  for_each_statement(body, [&](const Statement& statement) {
    if (statement.is<Store>() || statement.is<Atomic>() || statement.is<CompareSwap>()) {
      written.insert((*parts_of(statement).uses[0])->operands[0]);
    }
  });
  for (auto& [buffer, memory] : memories) {
    memory.may_change = written.contains(buffer);
  }
}

}  // namespace

void interpret(const ir::Program& source, ir::Context& context, target::BlockShape block,
               const std::vector<Argument>& arguments) {
  const Pool pool;
  Program program{.target = &target::c};
  Lowering lowering(source, context, program);
  const ir::Function& kernel = source.functions.back();
  ExpressionMap<Memory> memories;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    const Operand parameter = kernel.parameters[position];
    if (parameter->is_array()) {
      const Expression buffer = new_variable(Type::buffer(parameter->element()), "");
      memories[buffer].elements = static_cast<char*>(arguments[position].elements);
      lowering.bind(parameter, Value::dense(buffer, 0, lowering.shape_of(parameter)));
    } else {
      lowering.bind(parameter, Value::of(constant(arguments[position].scalar)));
    }
  }
  const Expressions grid = lowering.scalars(OperandSpan(kernel.parameters).first(3));
  const ThreadCode code =
      lower_thread_code(lowering, kernel, Position::in_grid(block, {grid[0], grid[1], grid[2]}));
  for (const Table& table : program.tables) {
    Memory& memory = memories[table.name];
    const int size = size_in_bytes(table.name->element());
    memory.storage.resize(table.elements.size() * size);
    memory.elements = memory.storage.data();
    for (std::size_t position = 0; position < table.elements.size(); ++position) {
      table.elements[position].store(memory.elements + position * size);
    }
  }
  mark_constant_arguments(code.body, memories);
  Interpreter(code, std::move(memories)).run_grid();
}

}  // namespace raido::loops::kernels
