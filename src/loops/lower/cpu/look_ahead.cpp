#include "loops/lower/cpu/look_ahead.h"

#include <algorithm>

#include "loops/layout.h"

namespace raido::loops::cpu {
namespace {

constexpr int iterations_ahead = 24;
/// The most statements that are computed twice, to know an address early.
constexpr std::size_t longest_slice = 16;

/// The first read of a search, and the code that gives its indices.
struct Probe {
  const ir::Index* read;
  ir::Body before_loop;  ///< Gives the first values of `parameters`, among others.
  Operands parameters;
  ir::Body in_loop;  ///< Gives the indices.
};

bool reads_element_from(const ir::Statement& statement, const ir::OperandSet& outside) {
  return statement.is<ir::Index>() && !statement.result()->is_array() &&
         statement.result()->element() != Scalar::Unit &&
         outside.contains(statement.as<ir::Index>()->array);
}

/// Whether the code is short, and cannot fail.
bool is_harmless(const Lowering& lowering, const ir::Body& slice) {
  return slice.statements.size() <= longest_slice &&
         std::ranges::all_of(slice.statements, [&](const ir::Statement* each) {
           return lowering.known.contains(each) ||
                  ((each->is<ir::Primitive>() || each->is<ir::Alias>() || each->is<ir::Index>()) &&
                   !each->result()->is_array());
         });
}

std::optional<Probe> find_probe(const Lowering& lowering, const ir::Soac& soac,
                                const ir::Loop& search, const ir::OperandSet& outside) {
  const auto is_read = [&](const ir::Statement* each) {
    return reads_element_from(*each, outside);
  };
  const ir::Body& first =
      std::ranges::any_of(search.condition.statements, is_read) ? search.condition : search.body;
  const auto read = std::ranges::find_if(first.statements, is_read);
  if (read == first.statements.end()) {
    return std::nullopt;
  }
  Probe probe{(*read)->as<ir::Index>()};
  probe.in_loop = ir::backward_slice(first, probe.read->indices);
  Operands others;
  Operands initial;
  for (const Operand used : ir::free_variables(probe.in_loop)) {
    if (const int position = ir::position_of(used, search.parameters); position >= 0) {
      probe.parameters.push_back(used);
      initial.push_back(search.initial[position]);
    } else {
      others.push_back(used);
    }
  }
  probe.before_loop = ir::backward_slice(soac.body, ir::joined(initial, others));
  // The loop's condition may be all that keeps its other reads and its divisions safe.
  const auto may_trap = [](const ir::Statement& each) {
    const auto* primitive = each.as<ir::Primitive>();
    return primitive == nullptr
               ? !each.is<ir::Alias>()
               : ir::is_division(primitive->op) && !primitive->operands[1]->is_constant();
  };
  const bool is_scattered = ir::contains(probe.before_loop, &ir::Statement::is<ir::Index>);
  const bool is_safe = is_harmless(lowering, probe.before_loop) &&
                       is_harmless(lowering, probe.in_loop) &&
                       !ir::contains(probe.in_loop, may_trap) && !schedule::has_array(initial);
  return is_scattered && is_safe ? std::optional(probe) : std::nullopt;
}

void prefetch_probe(Lowering& lowering, const Sweep& sweep, Expression index, const Probe& probe) {
  Builder& builder = lowering.builder;
  const Value table = lowering.value(probe.read->array);
  const Expression is_large =
      less(lowering.target.processor.cached_bytes, bytes_of(table.element, table.shape));
  builder.branch(both(is_large, less(index + iterations_ahead, sweep.end)), [&] {
    lowering.bind(sweep.soac().index, Value::of(builder.let("later", index + iterations_ahead)));
    const Values initial = lowering.evaluate(probe.before_loop);
    for (std::size_t position = 0; position < probe.parameters.size(); ++position) {
      lowering.bind(probe.parameters[position], initial[position]);
    }
    lowering.evaluate(probe.in_loop);
    // The indices have not been checked, and may be anything.
    Expression offset = table.offset;
    for (std::size_t dimension = 0; dimension < table.strides.size(); ++dimension) {
      const Expression position = lowering.scalar(probe.read->indices[dimension]);
      offset = binary(Op::Add, offset, binary(Op::Mul, position, table.strides[dimension]));
    }
    builder.run(intrinsics::prefetch,
                {table.buffer, binary(Op::Mul, offset, size_in_bytes(table.element))});
  });
}

}  // namespace

void look_ahead(Lowering& lowering, const Sweep& sweep, Expression index) {
  const ir::Soac& soac = sweep.soac();
  const ir::OperandSet outside = schedule::free_set(*sweep.statement);
  for (const ir::Statement* each : soac.body.statements) {
    if (reads_element_from(*each, outside) &&
        each->as<ir::Index>()->indices == Operands{soac.index}) {
      const Value stream = lowering.value(each->as<ir::Index>()->array);
      // Narrower elements need a new cache line too seldom to pay for a prefetch of each.
      if (stream.is_dense() && size_in_bytes(stream.element) == 8) {
        lowering.builder.run(intrinsics::prefetch,
                             {stream.row(index).start(), lowering.target.processor.prefetch_bytes});
      }
    } else if (const auto* loop = each->as<ir::Loop>(); loop != nullptr && loop->index == nullptr) {
      if (const std::optional<Probe> probe = find_probe(lowering, soac, *loop, outside)) {
        prefetch_probe(lowering, sweep, index, *probe);
      }
    }
  }
}

}  // namespace raido::loops::cpu
