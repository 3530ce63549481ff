// Finds the sizes that are equal as polynomials. The checker accepts arrays of such sizes together,
// but lowering computes each size as it is spelled, and compares them wherever shapes must agree.
// This pass gives equal sizes one variable, since fusion and the proofs of bounds compare
// variables, and it decides those comparisons.
//
//     let a = n * m                          let a = n * m
//     let b = m * n                   =>     let c = assert true
//     let c = assert (a == b)                in map over a
//     in map over b
//
// It follows sizes out of branches, and into and out of the calls that were not inlined. It does
// most once equal scalars have been merged, and leaves the assertions for the simplifier to remove.

#include "optimise/analysis.h"
#include "optimise/passes.h"
#include "support/polynomial.h"
#include "support/temporarily.h"

namespace raido::optimise {
namespace {

bool is_i64_scalar(Operand operand) {
  return !operand->is_array() && operand->element() == Scalar::I64;
}

/// Whether `second` is the negation of `first`, in one of the forms that the simplifier leaves.
bool negates(Operand second, Operand first) {
  const auto* negation = ir::defined_by<ir::Primitive>(second);
  if (negation == nullptr) {
    return false;
  }
  const Operands& operands = negation->operands;
  if (negation->op == ir::Op::Not) {
    return operands[0] == first;
  }
  if (const auto* equation = ir::defined_by(ir::Op::Eq, first)) {
    return negation->op == ir::Op::Ne && equation->operands == operands;
  }
  const auto* less = ir::defined_by(ir::Op::Lt, first);
  return less != nullptr && negation->op == ir::Op::Le && !is_float(operands[0]->element()) &&
         less->operands == Operands{operands[1], operands[0]};
}

/// The polynomial of each `i64` of a program. An unknown has the number of a variable.
class Polynomials {
 public:
  explicit Polynomials(const ir::Program& program) : functions_(program.function_table()) {
    for (const ir::Function& function : program.functions) {
      for (std::size_t position = 0; position < function.parameters.size(); ++position) {
        parameters_[function.parameters[position]->id] = {function.name, position};
      }
    }
    ir::for_each_statement(program, [&](const Statement& statement) {
      if (const auto* call = statement.as<ir::Call>()) {
        calls_[call->function].push_back(call);
      }
    });
    for (const ir::EntryPoint& entry : program.entry_points) {
      calls_.erase(entry.function);
    }
  }

  const Polynomial& of(Operand operand) {
    if (operand->is_constant()) {
      return known_[operand] = Polynomial::constant(operand->constant.integer());
    }
    // The variable is an unknown until more is found, which also ends the search in a recursion.
    const auto [entry, is_new] = known_.try_emplace(operand, Polynomial::unknown(operand->id));
    Polynomial& result = entry->second;
    if (is_new && operand->definition != nullptr && depth_ < deepest_search) {
      const Temporarily deeper(depth_, depth_ + 1);
      if (std::optional<Polynomial> found = from_definition(operand)) {
        result = std::move(*found);
      }
    }
    return result;
  }

  bool are_equal(Operand left, Operand right) {
    int budget = most_calls;
    return of(left) == of(right) || is_always_zero(of(left).minus(of(right)), budget);
  }

 private:
  /// As deep as a size that the checker tracks can be.
  static constexpr int deepest_search = 1000;
  /// How many calls the proof of one comparison may visit.
  static constexpr int most_calls = 100;

  struct Parameter {
    Name function;
    std::size_t position;
  };

  /// An `Alias` is an unknown, since looking through it would lose the check that it carries.
  std::optional<Polynomial> from_definition(Operand operand) {
    const Statement& statement = *operand->definition;
    if (const auto* operation = statement.as<ir::Primitive>()) {
      return from_operation(*operation, operand);
    }
    if (const auto* branch = statement.as<ir::If>()) {
      const int position = ir::position_of(operand, statement.results);
      const Polynomial& first = of(branch->then_body.results[position]);
      if (first == of(branch->else_body.results[position])) {
        return first;
      }
    } else if (const auto* call = statement.as<ir::Call>()) {
      const int position = ir::position_of(operand, statement.results);
      return at_call(of(functions_.at(call->function)->body.results[position]), *call);
    } else if (statement.is<ir::Soac>()) {
      return from_partition(statement, operand);
    }
    return std::nullopt;
  }

  /// The second part of a `partition` has the rows that the first lacks.
  std::optional<Polynomial> from_partition(const Statement& soac, Operand size) {
    const std::vector<ir::BoundOutput> parts = ir::outputs_of(soac);
    if (parts.size() != 2 || parts[0]->kind != ir::OutputKind::Filter ||
        parts[1]->kind != ir::OutputKind::Filter || parts[1].results[0] != size) {
      return std::nullopt;
    }
    const Operand first = parts[0].values[0];
    const Operand second = parts[1].values[0];
    if (!negates(second, first) && !negates(first, second)) {
      return std::nullopt;
    }
    return of(soac.as<ir::Soac>()->width).minus(of(parts[0].results[0]));
  }

  std::optional<Polynomial> from_operation(const ir::Primitive& operation, Operand result) {
    if (!std::ranges::all_of(operation.operands, is_i64_scalar)) {
      return std::nullopt;
    }
    std::vector<Polynomial> operands;
    for (const Operand operand : operation.operands) {
      operands.push_back(of(operand));
    }
    switch (operation.op) {
      case ir::Op::Neg: return operands[0].negated();
      case ir::Op::Add: return operands[0].plus(operands[1]);
      case ir::Op::Sub: return operands[0].minus(operands[1]);
      case ir::Op::Mul: return operands[0].times(operands[1]);
      default: break;
    }
    // `(n + m) / 2` and `(m + n) / 2` are one unknown.
    const auto first = operations_.try_emplace({operation.op, std::move(operands)}, result).first;
    return Polynomial::unknown(first->second->id);
  }

  /// A polynomial of the callee's parameters, in terms of the call's arguments. Gives nothing if it
  /// has any other unknown.
  std::optional<Polynomial> at_call(const Polynomial& inside, const ir::Call& call) {
    std::optional<Polynomial> sum = Polynomial();
    for (const auto& [product, coefficient] : inside.terms) {
      std::optional<Polynomial> term = Polynomial::constant(static_cast<std::int64_t>(coefficient));
      for (const std::uint32_t unknown : product) {
        const auto parameter = parameters_.find(unknown);
        if (!term || parameter == parameters_.end() ||
            parameter->second.function != call.function) {
          return std::nullopt;
        }
        term = term->times(of(call.arguments[parameter->second.position]));
      }
      sum = sum && term ? sum->plus(*term) : std::nullopt;
    }
    return sum;
  }

  /// Whether the polynomial is 0, or is made of a function's parameters and is 0 at every call.
  bool is_always_zero(const std::optional<Polynomial>& polynomial, int& budget) {
    if (!polynomial || polynomial->terms.empty()) {
      return polynomial.has_value();
    }
    const Polynomial::Product& product = polynomial->terms.rbegin()->first;
    const auto parameter = product.empty() ? parameters_.end() : parameters_.find(product.front());
    if (parameter == parameters_.end() || !calls_.contains(parameter->second.function)) {
      return false;
    }
    return std::ranges::all_of(calls_.at(parameter->second.function), [&](const ir::Call* call) {
      return --budget >= 0 && is_always_zero(at_call(*polynomial, *call), budget);
    });
  }

  std::map<Name, const ir::Function*> functions_;
  std::unordered_map<std::uint32_t, Parameter> parameters_;
  /// The calls of each function that cannot be called from outside.
  std::map<Name, std::vector<const ir::Call*>> calls_;
  std::unordered_map<Operand, Polynomial> known_;
  /// The first result of each other operation, by its operands.
  std::map<std::pair<ir::Op, std::vector<Polynomial>>, Operand> operations_;
  int depth_ = 0;
};

/// The variables that are the dimension of an array or the width of a SOAC.
ir::OperandSet sizes_in(const ir::Program& program) {
  ir::OperandSet sizes;
  ir::for_each_statement(program, [&](const Statement& statement) {
    for (const Operand result : statement.results) {
      sizes.insert(result->type.shape.begin(), result->type.shape.end());
    }
    if (const auto* soac = statement.as<ir::Soac>()) {
      sizes.insert(soac->width);
    }
  });
  return sizes;
}

class SizeSharer : public ir::Rewriter {
 public:
  SizeSharer(ir::Builder& builder, const ir::Program& program, Workspace& workspace)
      : Rewriter(builder),
        polynomials_(program),
        sizes_(sizes_in(program)),
        workspace_(workspace) {}
  using Rewriter::rewrite;

  ir::Body rewrite_body(const ir::Body& body, const Statement* owner) override {
    const std::size_t outer = added_.size();
    ir::Body result = Rewriter::rewrite_body(body, owner);
    for (; added_.size() > outer; added_.pop_back()) {
      in_scope_.erase(added_.back());
    }
    return result;
  }

  void rewrite(const Statement& statement) override {
    const auto* operation = statement.as<ir::Primitive>();
    if (operation == nullptr || !statement.certificates.empty()) {
      Rewriter::rewrite(statement);
    } else if (is_true_equation(*operation)) {
      workspace_.count("equal-polynomials");
      substitute(statement.result(), context.boolean(true));
    } else if (sizes_.contains(statement.result())) {
      share(statement);
    } else {
      Rewriter::rewrite(statement);
    }
  }

 private:
  bool is_true_equation(const ir::Primitive& operation) {
    return operation.op == ir::Op::Eq && is_i64_scalar(operation.operands[0]) &&
           polynomials_.are_equal(operation.operands[0], operation.operands[1]);
  }

  void share(const Statement& statement) {
    const Operand size = statement.result();
    const auto [first, is_new] = in_scope_.try_emplace(polynomials_.of(size), size);
    if (is_new) {
      added_.push_back(first);
      Rewriter::rewrite(statement);
    } else {
      workspace_.count("share-size");
      substitute(size, lookup(first->second));
    }
  }

  Polynomials polynomials_;
  ir::OperandSet sizes_;
  Workspace& workspace_;
  std::map<Polynomial, Operand> in_scope_;  ///< The first size that has each polynomial.
  std::vector<std::map<Polynomial, Operand>::iterator> added_;  ///< Its entries, oldest first.
};

}  // namespace

ir::Program share_sizes(const ir::Program& program, Workspace& workspace) {
  ir::Builder builder(workspace.context);
  return SizeSharer(builder, program, workspace).rewrite(program);
}

}  // namespace raido::optimise
