#include <algorithm>

#include "codegen/gpu/emitter.h"

namespace raido::codegen::gpu {

void Emitter::guarded(const std::function<void()>& contents) {
  const Temporarily label(kernel_->leave, out_.name("leave"));
  out_.block("if (running)", contents);
  out_.line("{}:;", kernel_->leave);
}

void Emitter::for_each_in_grid(const Code& count,
                               const std::function<void(const Code&)>& contents) {
  guarded([&] {
    const Code index = out_.name("flat", "rd_i64");
    out_.block(
        fmt::format("for (rd_i64 {0} = RD_THREAD; {0} < {1}; {0} += RD_THREADS)", index, count),
        [&] { contents(index); });
  });
}

Codes Emitter::unflatten(Code flat, const Codes& shape) {
  Codes indices(shape.size());
  for (std::size_t dimension = shape.size(); dimension-- > 1;) {
    const Code rest =
        named(Scalar::I64, "rest", fmt::format("rd_divide_index({}, {})", flat, shape[dimension]))
            .text;
    indices[dimension] = named(Scalar::I64, "i", minus(flat, times(rest, shape[dimension]))).text;
    flat = rest;
  }
  if (!shape.empty()) {
    indices[0] = flat;
  }
  return indices;
}

void Emitter::launch(std::string_view purpose, Span location, const Code& blocks,
                     const std::function<void()>& contents) {
  Kernel kernel;
  const Writer::Outline body = out_.outline([&] {
    const Temporarily inside(kernel_, &kernel);
    contents();
  });
  const Code name = fmt::format("{}_{}", purpose, kernel_rows_.size());
  std::string parameters;
  Codes arguments;
  std::set<Code> known;
  for (const auto& [type, variable] : body.captured) {
    parameters += fmt::format(", {} {}", type, variable);
    if (type == "rd_memory") {
      arguments.push_back(fmt::format("{{&{}, 0}}", variable));
    } else {
      arguments.push_back(fmt::format("{{&{0}, sizeof {0}}}", variable));
      known.insert(variable);
    }
  }
  arguments.emplace_back("{NULL, 0}");
  device_source_ +=
      fmt::format("\nRD_KERNEL {}(RD_KERNEL_PARAMETERS{}) {{\n{}  RD_KERNEL_START;\n{}}}\n", name,
                  parameters, kernel.declarations, body.text);

  // Where a size depends on the thread, the run-time system finds the heap's size by trial.
  Code slots = "0";
  for (const Code& count : kernel.allocations) {
    const auto is_known = [&](const Writer::Variable& variable) {
      return known.contains(variable.name);
    };
    const bool is_uniform =
        slots != "-1" && std::ranges::all_of(out_.variables_in(count), is_known);
    slots = is_uniform ? fmt::format("rd_more_slots({}, {})", slots, count) : "-1";
  }
  out_.line("rd_launch(worker, {}, {}, {}, (rd_argument[]){{{}}});", kernel_rows_.size(), blocks,
            slots, comma_separated(arguments));
  kernel_rows_.push_back(
      fmt::format("{{{}, {}, {}}}", quoted(name), quoted(location.describe()), kernel.accumulates));
}

}  // namespace raido::codegen::gpu
