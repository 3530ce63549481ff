// Builds the graph of dependences.h, statement by statement. A call takes its edges from the
// callee's summary, and the summaries are computed again until none changes.

#include "autodiff/dependences.h"

#include <utility>

#include "autodiff/scalar.h"

namespace raido::autodiff {
namespace {

using ir::Operand;
using ir::Operands;
using ir::OperandSpan;
using ir::Statement;

ir::OperandSet reachable(const ir::OperandMap<Operands>& edges, Operands pending) {
  ir::OperandSet reached(pending.begin(), pending.end());
  while (!pending.empty()) {
    const auto found = edges.find(pending.back());
    pending.pop_back();
    if (found == edges.end()) {
      continue;
    }
    for (const Operand next : found->second) {
      if (reached.insert(next).second) {
        pending.push_back(next);
      }
    }
  }
  return reached;
}

/// For each result of the function, the positions of the parameters that can change it.
std::vector<std::vector<std::size_t>> summary_of(const ir::Function& function,
                                                 const Summaries& summaries) {
  const Dependences dependences(summaries, function.body);
  std::vector<std::vector<std::size_t>> summary;
  for (const Operand result : function.body.results) {
    const ir::OperandSet inputs = dependences.upstream({result});
    std::vector<std::size_t>& places = summary.emplace_back();
    for (std::size_t place = 0; place < function.parameters.size(); ++place) {
      if (inputs.contains(function.parameters[place])) {
        places.push_back(place);
      }
    }
  }
  return summary;
}

}  // namespace

/// Adds the paths through one statement, apart from those inside its bodies.
class Dependences::Linker {
 public:
  Linker(Dependences& graph, const Summaries& summaries, const Statement& statement)
      : graph_(graph), summaries_(summaries), statement_(statement), results_(statement.results) {}

  /// Covers views, copies and updates, whose result depends on their `array` or `value`.
  template <class T>
  void operator()(const T& operation) {
    if constexpr (requires { operation.array; }) {
      link(operation.array, results_[0]);
    }
    if constexpr (requires { operation.value; }) {
      link(operation.value, results_[0]);
    }
  }

  void operator()(const ir::Primitive& primitive) {
    for (std::size_t position = 0; position < primitive.operands.size(); ++position) {
      if (has_partial(primitive, results_[0]->element(), position)) {
        link(primitive.operands[position], results_[0]);
      }
    }
  }

  void operator()(const ir::ArrayLiteral& literal) { link_all(literal.rows, results_); }
  void operator()(const ir::Concat& concat) { link_all(concat.arrays, results_); }
  void operator()(const ir::Sort& sort) {
    if (!sort.gives_order) {
      link(sort.numbers, results_[0]);
    }
  }

  void operator()(const ir::Accumulate& write) {
    link_pairs(write.arrays, results_);
    link_fold(write.values, write.combine, results_);
  }

  void operator()(const ir::If& branch) {
    link_pairs(branch.then_body.results, results_);
    link_pairs(branch.else_body.results, results_);
  }

  /// The graph does not tell iterations apart: each result of the loop stands for the matching
  /// parameter in all of them.
  void operator()(const ir::Loop& loop) {
    link_pairs(loop.initial, results_);
    link_pairs(loop.body.results, results_);
    link_pairs(results_, loop.parameters);
  }

  void operator()(const ir::Call& call) {
    const auto& summary = summaries_.places.at(call.function);
    for (std::size_t position = 0; position < summary.size(); ++position) {
      for (const std::size_t place : summary[position]) {
        link(call.arguments[place], results_[position]);
      }
    }
  }

  void operator()(const ir::Soac& soac) {
    // By Futhark's convention, the elements of `iota n` move with `n`.
    link(soac.width, soac.index);
    for (const ir::BoundOutput& output : ir::outputs_of(statement_)) {
      const OperandSpan results = output.results.last(output->count);
      link_fold(output.values.last(output->count), output->combiner.lambda, results);
      link_pairs(output->combiner.neutral, results);
      link_pairs(output->initial, results);
      if (output->kind == ir::OutputKind::Accumulate) {
        link_pairs(results, output->parameters);
      }
    }
  }

  void operator()(const ir::Prefix& prefix) {
    link_fold(prefix.values, prefix.combiner.lambda, results_);
    link_pairs(prefix.combiner.neutral, results_);
  }

  /// A custom rule may give any argument a share of any adjoint. Forward mode ignores the rule.
  void operator()(const ir::Differentiate& derivative) {
    link_pairs(derivative.arguments, derivative.function.parameters);
    if (derivative.mode == ir::Derivative::Custom && summaries_.mode == ir::Derivative::Forward) {
      link_pairs(derivative.function.body.results, results_);
    } else {
      link_all(ir::free_variables(statement_), results_);
    }
  }

 private:
  void link(Operand from, Operand to) {
    if (!from->is_constant()) {
      graph_.users_[from].push_back(to);
      graph_.inputs_[to].push_back(from);
    }
  }

  void link_pairs(OperandSpan from, OperandSpan to) {
    for (std::size_t position = 0; position < from.size(); ++position) {
      link(from[position], to[position]);
    }
  }

  void link_all(OperandSpan from, OperandSpan to) {
    for (const Operand input : from) {
      for (const Operand result : to) {
        link(input, result);
      }
    }
  }

  /// Links a fold of `values` into `totals`. Any partial total may be either operand of the
  /// operator, so the totals feed both halves of its parameters, and its results feed the totals.
  void link_fold(OperandSpan values, const ir::Lambda& combine, OperandSpan totals) {
    link_pairs(values, totals);
    if (!combine.parameters.empty()) {
      link_pairs(ir::joined(totals, totals), combine.parameters);
      link_pairs(combine.body.results, totals);
    }
  }

  Dependences& graph_;
  const Summaries& summaries_;
  const Statement& statement_;
  OperandSpan results_;
};

Dependences::Dependences(const Summaries& summaries, const ir::Body& body) {
  ir::for_each_statement(body, [&](const Statement& statement) {
    ir::visit(statement, Linker(*this, summaries, statement));
  });
}

ir::OperandSet Dependences::downstream(Operands sources) const {
  return reachable(users_, std::move(sources));
}

ir::OperandSet Dependences::upstream(Operands targets) const {
  return reachable(inputs_, std::move(targets));
}

Summaries summarise(const ir::Program& program, ir::Derivative mode) {
  Summaries summaries{mode};
  for (const ir::Function& function : program.functions) {
    summaries.places[function.name].resize(function.results.size());
  }
  // Callees come first, so only recursion makes a later round find more.
  for (bool changed = true; changed;) {
    changed = false;
    for (const ir::Function& function : program.functions) {
      const auto summary = summary_of(function, summaries);
      changed |= std::exchange(summaries.places[function.name], summary) != summary;
    }
  }
  return summaries;
}

}  // namespace raido::autodiff
