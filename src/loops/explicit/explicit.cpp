// The checks of explicit kernels, and the way from thread code to each target.

#include "loops/explicit/explicit.h"

#include <fmt/format.h>

#include "loops/explicit/thread_code.h"
#include "loops/vectorise/uniformity.h"
#include "support/error.h"

namespace raido::loops::kernels {
namespace {

/// A thread's array may take this many bytes, as on a GPU.
constexpr std::int64_t most_local_bytes = 16 << 10;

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

/// Gives the bytes of the array.
std::int64_t check_size(const Statement& statement, std::int64_t most_bytes) {
  const Array& array = *statement.as<Array>();
  const std::int64_t count = array.count->integer_or(-1);
  const int size = size_in_bytes(array.variable->element());
  if (!array.count->is_constant()) {
    throw CompileError({"array-size", statement.location,
                        "The sizes of a shared or local array must follow from constants and the "
                        "size of the block."});
  }
  if (count < 1 || count > most_bytes / size) {
    throw CompileError({"array-size", statement.location,
                        fmt::format("This array has {} elements, but must have from 1 to {}.",
                                    count, most_bytes / size)});
  }
  return count * size;
}

/// Gives the bytes of the shared ones.
std::int64_t check_sizes(const ThreadCode& code) {
  for_each_statement(code.body, [](const Statement& statement) {
    if (statement.is<Array>()) {
      check_size(statement, most_local_bytes);
    }
  });
  std::int64_t bytes = 0;
  for (const Statement& statement : code.shared) {
    bytes += check_size(statement, INT32_MAX);
  }
  return bytes;
}

/// Lowers the code for a processor, for any arguments, and for blocks of any size unless there is a
/// shape.
template <class Use>
auto with_general_code(const ir::Program& source, ir::Context& context,
                       std::optional<target::BlockShape> block, const Use& use) {
  const Pool pool;
  Program program{.target = &target::c};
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
                          target::BlockShape block) {
  return with_general_code(program, context, block, check_sizes);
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
