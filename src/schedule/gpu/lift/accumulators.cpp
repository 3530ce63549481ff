#include "schedule/gpu/lift/accumulators.h"

#include <algorithm>

#include "ir/soacs.h"

namespace raido::schedule::gpu::lift {

Accumulators::Accumulators(const ir::Soac& soac) {
  for (const ir::Output& output : soac.outputs) {
    if (output.kind == ir::OutputKind::Accumulate) {
      outputs_.push_back(output);
      ir::append(parameters_, output.parameters);
      ir::append(arrays, output.initial);
    }
  }
  for (const Operand parameter : parameters_) {
    roots_[parameter] = parameter;
  }
  trace(soac.body);
}

void Accumulators::trace(const ir::Body& body) {
  ir::trace_accumulators(body, roots_);
}

std::size_t Accumulators::place_of(Operand version) const {
  return ir::position_of(roots_.at(version), parameters_);
}

Loan::Loan(ir::Builder& builder, Accumulators& all, OperandSpan used, ir::Soac& kernel)
    : all_(all) {
  for (ir::Output output : all.outputs_) {
    const Operands own = output.parameters;
    const auto is_own = [&](Operand each) {
      return all.is_version(each) && ir::position_of(all.roots_.at(each), own) >= 0;
    };
    if (std::ranges::none_of(used, is_own)) {
      continue;
    }
    output.combiner = ir::clone(builder.context, output.combiner);
    for (std::size_t position = 0; position < own.size(); ++position) {
      output.initial[position] = all.array_of(own[position]);
      output.parameters[position] = builder.context.variable_like(output.initial[position]);
      versions_[all.place_of(own[position])] = output.parameters[position];
    }
    kernel.outputs.push_back(std::move(output));
  }
}

Operands Loan::results() const {
  Operands results;
  for (const auto& [place, version] : versions_) {
    results.push_back(version);
  }
  return results;
}

Operands Loan::end(OperandSpan results) {
  auto next = results.begin();
  for (const auto& [place, version] : versions_) {
    all_.arrays[place] = *next++;
  }
  return {next, results.end()};
}

}  // namespace raido::schedule::gpu::lift
