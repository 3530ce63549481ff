// The checks of explicit kernels, and the way from thread code to each target.

#include "loops/explicit/explicit.h"

#include <fmt/format.h>

#include "loops/explicit/stops.h"
#include "loops/vectorise/uniformity.h"
#include "support/error.h"

namespace raido::loops::kernels {
namespace {

// The local arrays of a thread, and of a whole block, which a processor's driver keeps on one
// stack.
constexpr std::int64_t most_thread_bytes = 16 << 10;
constexpr std::int64_t most_block_bytes = 2 << 20;

/// `control` is the outermost statement around the body whose course may differ between threads.
void check_barriers(const Body& body, const Uniformity& uniformity, const Statement* control) {
  for (const Statement& statement : body) {
    if (is_barrier(statement) && control != nullptr) {
      const Span place = control->location;
      throw CompileError(
          {"divergent-barrier", statement.location,
           fmt::format("All of a block's threads must reach a barrier, but this one is under {} at "
                       "{}:{}, which may differ between them.",
                       control->is<If>() ? "the condition" : "the loop", place.file->path(),
                       place.file->position(place.begin).line)});
    }
    const Statement* inner =
        control == nullptr && uniformity.diverges(statement) ? &statement : control;
    for (const Body* part : parts_of(statement).bodies) {
      check_barriers(*part, uniformity, inner);
    }
  }
}

/// Gives the number of elements.
std::int64_t check_size(const Statement& statement) {
  const Expression count = statement.as<Array>()->count;
  if (!count->is_constant()) {
    throw CompileError({"array-size", statement.location,
                        "The sizes of a shared or local array must follow from constants and the "
                        "size of the block."});
  }
  if (count->integer_or(0) < 1 || count->integer_or(0) > INT32_MAX) {
    throw CompileError({"array-size", statement.location,
                        count->integer_or(0) < 1 ? "The sizes of an array must be positive."
                                                 : "This array is too large."});
  }
  return count->integer_or(0);
}

void check_local_arrays(const ThreadCode& code) {
  const std::int64_t most =
      std::min(most_thread_bytes, most_block_bytes / code.position.threads()->integer_or(1));
  std::int64_t bytes = 0;
  for_each_statement(code.body, [&](const Statement& statement) {
    if (const auto* array = statement.as<Array>()) {
      bytes += check_size(statement) * size_in_bytes(array->variable->element());
    }
    if (bytes > most) {
      throw CompileError(
          {"array-size", statement.location,
           fmt::format("The local arrays take {} bytes, but a thread of this block has {}.", bytes,
                       most)});
    }
  });
}

/// On a GPU, the threads also need some arrays to pass values, and each array is aligned.
std::int64_t bytes_on_gpu(ThreadCode code, const target::Gpu& gpu) {
  constexpr std::int64_t alignment = 16;
  BlockTeam block(code);
  simplify(code);
  stop_loops_after_failure(code, block);
  if (!gpu.has_shuffles) {
    converge(code, block);
  }
  std::int64_t bytes = 0;
  for (const Statement& statement : code.shared) {
    const std::int64_t own =
        check_size(statement) * gpu.shared_size(statement.as<Array>()->variable->element());
    bytes += (own + alignment - 1) / alignment * alignment;
  }
  return bytes;
}

/// Lowers the code for any arguments, and for blocks of any size unless there is a shape. It takes
/// the form for a GPU, in which more can differ between threads, since they go on after a failed
/// check.
template <class Use>
auto with_general_code(const ir::Program& source, ir::Context& context,
                       std::optional<target::BlockShape> block, const Use& use) {
  const Pool pool;
  Program program{.target = &target::cuda};
  Lowering lowering(source, context, program);
  const ir::Function& kernel = source.functions.back();
  for (const Operand parameter : kernel.parameters) {
    const Scalar type = parameter->element();
    lowering.bind(parameter, parameter->is_array()
                                 ? Value::dense(new_variable(Type::buffer(type), ""), 0,
                                                lowering.shape_of(parameter))
                                 : Value::of(new_variable(Type::number(type), "")));
  }
  const auto unknown = [] { return new_variable(intrinsics::i64, ""); };
  Position position = Position::in_grid(block.value_or(target::BlockShape{2, 2, 2}),
                                        {unknown(), unknown(), unknown()});
  if (!block) {
    position.block_size = {unknown(), unknown(), unknown()};
  }
  return use(lower_thread_code(lowering, kernel, position));
}

}  // namespace

void check(const ir::Program& program, ir::Context& context) {
  with_general_code(program, context, std::nullopt, [](const ThreadCode& code) {
    Uniformity uniformity;
    uniformity.analyse(code.body, sources_of_variety(code));
    check_barriers(code.body, uniformity, nullptr);
  });
}

std::int64_t shared_bytes(const ir::Program& program, ir::Context& context,
                          target::BlockShape block, const target::Target* target) {
  return with_general_code(program, context, block, [&](const ThreadCode& code) {
    check_local_arrays(code);
    std::int64_t bytes = 0;
    for (const Statement& statement : code.shared) {
      bytes += check_size(statement) * size_in_bytes(statement.as<Array>()->variable->element());
    }
    return target != nullptr && target->gpu ? bytes_on_gpu(code, *target->gpu) : bytes;
  });
}

void lower_launch(Lowering& lowering, const ir::Function& kernel, target::BlockShape block) {
  const Expressions grid = lowering.scalars(OperandSpan(kernel.parameters).first(3));
  ThreadCode code =
      lower_thread_code(lowering, kernel, Position::in_grid(block, {grid[0], grid[1], grid[2]}));
  simplify(code);
  if (lowering.target.gpu) {
    launch_on_gpu(lowering, std::move(code));
  } else {
    run_on_processor(lowering, std::move(code));
  }
}

}  // namespace raido::loops::kernels
