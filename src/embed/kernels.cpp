// Traces and launches explicit kernels. The entry point of one takes the sizes of the grid ahead of
// the user's parameters, writes to its arguments in place, and gives nothing of use.

#include <fmt/format.h>

#include <set>

#include "embed/binding.h"
#include "embed/errors.h"
#include "embed/module.h"
#include "embed/storage.h"
#include "embed/traced.h"
#include "ir/text/print.h"
#include "loops/explicit/explicit.h"
#include "raido/detail/threads.hpp"
#include "support/error.h"
#include "support/stack.h"

namespace raido::embed {
namespace {

using target::BlockShape;

// These hold on every device. A GPU may allow less.
constexpr std::int64_t most_threads = 1024;
constexpr std::int64_t most_blocks = INT32_MAX;
constexpr std::int64_t most_shared_bytes = 1 << 20;

[[noreturn]] void refuse_launch(const std::string& message, Location where) {
  throw Error(Error::Kind::Usage, message, where);
}

/// Turns what lowering has against a kernel into an error at its line of C++.
template <class Work>
void checking(const Work& work) {
  try {
    run_on_large_stack(work);
  } catch (const CompileError& error) {
    const Diagnostic& first = error.diagnostics()[0];
    refuse_launch(first.message, {first.span.file->path().c_str(),
                                  first.span.file->position(first.span.begin).line});
  }
}

/// The product of the sizes, or -1 if one is negative or that is more than `most`.
std::int64_t count_within(Extent3 sizes, std::int64_t most) {
  std::int64_t count = 1;
  for (const std::int64_t size : {sizes.x, sizes.y, sizes.z}) {
    if (size < 0 || size > most || (count *= size) > most) {
      return -1;
    }
  }
  return count;
}

bool uses_warps(const ir::Program& program) {
  return ir::contains(program.functions.back().body, [](const ir::Statement& statement) {
    const auto* step = statement.as<ir::ThreadStep>();
    return step != nullptr &&
           (step->action == ir::Action::Shuffle || step->action == ir::Action::Vote);
  });
}

class KernelInterpreter : public Executor {
 public:
  KernelInterpreter(driver::Compilation compilation, BlockShape block)
      : compilation_(std::move(compilation)), block_(block) {}

  detail::Leaves call(int /*index*/, const detail::EntryPoint& /*entry*/,
                      const detail::Leaves& leaves, detail::StopFlag /*stop*/) override {
    std::vector<loops::kernels::Argument> arguments;
    for (const detail::Leaf& leaf : leaves) {
      for (const std::int64_t size : leaf.shape) {
        arguments.push_back({ir::Constant::of(Scalar::I64, size)});
      }
      arguments.push_back({ir::Constant::load(leaf.element, &leaf.scalar),
                           leaf.shape.empty() ? nullptr : leaf.storage->place(nullptr).data()});
    }
    run_on_large_stack([&] {
      ir::Context context;
      loops::kernels::interpret(compilation_.program, context, block_, arguments);
    });
    return {};
  }

  void fill(const detail::Invocation& /*invocation*/) override {
    throw InternalError("a kernel is no operator");
  }

  std::string kernel_source() const override { return ir::print(compilation_.program); }

 private:
  driver::Compilation compilation_;
  BlockShape block_;
};

}  // namespace

std::unique_ptr<Executor> make_kernel_interpreter(driver::Compilation compilation,
                                                  BlockShape block) {
  return std::make_unique<KernelInterpreter>(std::move(compilation), block);
}

}  // namespace raido::embed

namespace raido::detail {

class TracedKernel {
 public:
  TracedKernel(const Device& device, std::shared_ptr<ir::Context> context, ir::Program program)
      : device(device),
        context_(std::move(context)),
        program_(std::move(program)),
        key_(embed::key_of(program_)) {}

  const Device device;

  Binding binding_for(Extent3 block, Location where) {
    const std::int64_t limit =
        embed::gpu_of(device) != nullptr
            ? std::min<std::int64_t>(device.info().max_block_size, embed::most_threads)
            : embed::most_threads;
    if (embed::count_within(block, limit) < 1) {
      embed::refuse_launch(
          fmt::format("A block must have from 1 to {} threads, not {} by {} by {}.", limit, block.x,
                      block.y, block.z),
          where);
    }
    const target::BlockShape shape{static_cast<int>(block.x), static_cast<int>(block.y),
                                   static_cast<int>(block.z)};
    const std::lock_guard lock(mutex_);
    if (!bindings_.contains(shape)) {
      check(shape, where);
      bindings_[shape] = bind(shape);
    }
    return bindings_.at(shape);
  }

 private:
  void check(target::BlockShape shape, Location where) const {
    if (shape.threads() % 32 != 0 && embed::uses_warps(program_)) {
      embed::refuse_launch(fmt::format("A kernel that shuffles or votes needs whole warps of 32 "
                                       "threads, but its block has {}.",
                                       shape.threads()),
                           where);
    }
    const std::int64_t limit =
        embed::gpu_of(device) != nullptr
            ? std::min(device.info().local_memory_bytes, embed::most_shared_bytes)
            : embed::most_shared_bytes;
    std::int64_t bytes = 0;
    embed::checking([&] {
      bytes = loops::kernels::shared_bytes(program_, *context_, shape,
                                           embed::target_of(device.backend()));
    });
    if (bytes > limit) {
      embed::refuse_launch(
          fmt::format(
              "The kernel's shared arrays take {} bytes, but a block of this device has {}.", bytes,
              limit),
          where);
    }
  }

  /// No pass may touch the program, so it is compiled as it was traced.
  Binding bind(target::BlockShape shape) const {
    embed::Recipe recipe{.key = fmt::format("{} {} {} {}", key_, shape.x, shape.y, shape.z),
                         .entry_points = embed::describe_entry_points(program_),
                         .compile =
                             [program = program_](const driver::PipelineOptions&) {
                               return driver::Compilation{std::make_unique<ir::Context>(), program};
                             },
                         .block = shape,
                         .keeper = context_};
    const std::size_t slots = program_.entry_points[0].parameters.size();
    return {embed::find_module(device, std::move(recipe)),
            std::make_shared<const Callable>(Callable{.is_traced = true, .argument_slots = slots})};
  }

  std::shared_ptr<ir::Context> context_;
  ir::Program program_;
  std::string key_;
  std::mutex mutex_;
  std::map<target::BlockShape, Binding> bindings_;
};

std::shared_ptr<TracedKernel> trace_kernel(const Device& device, const Slots& parameters,
                                           Callback function, Location where) {
  constexpr std::ptrdiff_t grid_sizes = 3;
  Slots slots(grid_sizes, {.element = Element::I64});
  slots.insert(slots.end(), parameters.begin(), parameters.end());
  const auto context = std::make_shared<ir::Context>();
  embed::Tracer tracer(*context, embed::gpu_of(device) != nullptr, where);
  tracer.is_for_kernel = true;
  ir::Program program = embed::trace_program(tracer, slots, [&](const Nodes& arguments) {
    function({arguments.begin() + grid_sizes, arguments.end()});
    return Nodes{{.element = Element::Bool}};
  });
  program.stage = ir::Stage::Planned;
  // Statements remember their free variables. Asking now leaves nothing for two threads to write.
  ir::free_variables(program.functions.back().body);
  embed::checking([&] { loops::kernels::check(program, *context); });
  return std::make_shared<TracedKernel>(device, context, std::move(program));
}

void launch(TracedKernel& kernel, Extent3 grid, Extent3 block,
            std::vector<KernelArgument> arguments, Location where) {
  const Binding binding = kernel.binding_for(block, where);
  const std::int64_t blocks = embed::count_within(grid, embed::most_blocks);
  if (blocks < 0) {
    embed::refuse_launch(fmt::format("A grid must have from 0 to {} blocks, not {} by {} by {}.",
                                     embed::most_blocks, grid.x, grid.y, grid.z),
                         where);
  }
  Leaves leaves;
  for (const std::int64_t size : {grid.x, grid.y, grid.z}) {
    leaves.push_back({.element = Element::I64, .scalar = static_cast<std::uint64_t>(size)});
  }
  std::set<Leaves*> buffers;
  for (KernelArgument& argument : arguments) {
    if (argument.buffer != nullptr && !buffers.insert(argument.buffer).second) {
      embed::refuse_launch("A launch cannot take the same buffer twice.", where);
    }
    if (argument.buffer != nullptr) {
      for (Leaf& leaf : *argument.buffer) {
        embed::guarded(where, [&] { embed::make_writable(leaf, embed::gpu_of(kernel.device)); });
      }
      argument.leaves = *argument.buffer;
    }
    leaves.insert(leaves.end(), std::make_move_iterator(argument.leaves.begin()),
                  std::make_move_iterator(argument.leaves.end()));
  }
  if (blocks > 0) {
    call(binding, std::move(leaves), where);
  }
}

std::string kernel_source(TracedKernel& kernel, Extent3 block, Location where) {
  return kernel_source(*kernel.binding_for(block, where).module, where);
}

}  // namespace raido::detail
