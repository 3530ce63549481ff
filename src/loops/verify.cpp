#include "loops/verify.h"

#include <fmt/format.h>

#include <algorithm>

#include "loops/text.h"
#include "loops/traverse.h"
#include "support/error.h"
#include "support/temporarily.h"

namespace raido::loops {
namespace {

constexpr Type mask_type = Type::vector(Scalar::Bool);

bool is_index(Expression each) {
  return each->type.is_number() && is_integer(each->element());
}

bool is_condition(Expression each) {
  return each->type == Type::number(Scalar::Bool);
}

bool is_place(Expression each) {
  return each->form == Form::Element;
}

bool have_same_types(const Expressions& first, const Expressions& second) {
  return std::ranges::equal(first, second,
                            [](Expression x, Expression y) { return x->type == y->type; });
}

bool is_well_typed_primitive(Expression node) {
  const Expressions& operands = node->operands;
  const Type first = operands[0]->type;
  if (std::ssize(operands) != ir::arity(node->op) || !(first.is_number() || first.is_vector())) {
    return false;
  }
  if (node->op == Op::Select) {
    return first.element == Scalar::Bool && first.is_vector() == node->type.is_vector() &&
           operands[1]->type == node->type && operands[2]->type == node->type;
  }
  const bool has_one_type =
      node->op == Op::Ldexp || have_same_types(operands, Expressions(operands.size(), operands[0]));
  return ir::accepts(node->op, first.element) && has_one_type &&
         (!first.is_vector() ||
          target::has_vector_form(node->op, first.element, node->element())) &&
         (!node->is_exact || is_index(node));
}

bool is_well_typed_call(Expression node) {
  const Intrinsic& function = *node->intrinsic;
  std::array<Sort, 8> sorts = {};
  if (node->operands.size() > sorts.size()) {
    return false;
  }
  std::ranges::transform(node->operands, sorts.begin(),
                         [](Expression each) { return each->type.sort; });
  return sorts == function.parameters && node->type.sort == function.result.sort;
}

bool is_well_typed(Expression node) {
  const Expressions& operands = node->operands;
  switch (node->form) {
    case Form::Primitive: return is_well_typed_primitive(node);
    case Form::Intrinsic: return is_well_typed_call(node);
    case Form::Contents: return operands[0]->type.sort == Sort::Block && node->type.is_buffer();
    case Form::Window: return operands[0]->type.is_buffer() && is_index(operands[1]);
    case Form::Element:
      return operands[0]->type.is_buffer() && is_index(operands[1]) &&
             (node->access == Access::Single ||
              (operands[3]->type == mask_type &&
               operands[2]->type ==
                   Type{node->access == Access::Gathered ? Sort::Vector : Sort::Number,
                        Scalar::I64}));
    case Form::Broadcast: return operands[0]->type.is_number();
    case Form::Ramp: return is_index(operands[0]) && operands[1]->type == Type::number(Scalar::I64);
    case Form::Lane:
    case Form::Rotate: return operands[0]->type.is_vector() && is_index(operands[1]);
    case Form::Alternate:
      return operands[0]->type.is_vector() && operands[0]->type == operands[1]->type;
    default: return true;
  }
}

bool combines(const Operator& combine, const Expressions& values) {
  return have_same_types(combine.left, values) && have_same_types(combine.right, values) &&
         have_same_types(combine.results, values);
}

/// Where a statement stands.
struct Surroundings {
  bool is_in_kernel = false;
  bool is_in_attempt = false;
  const Independent* loop = nullptr;  ///< The one whose body holds it directly.
};

/// Whether a statement is well typed, and allowed in its surroundings.
struct StatementChecker {
  const Program& program;
  const ExpressionMap<const Function*>& functions;
  const Surroundings& around;

  bool is_before(Stage stage) const { return program.stage < stage; }
  bool on_host() const { return !around.is_in_kernel; }

  // A kernel never holds a buffer in a variable, since some devices have no pointers.
  bool operator()(const Bind& bind) const {
    return (bind.value ? bind.value->type == bind.variable->type : bind.variable->is_mutable) &&
           (on_host() || !bind.variable->type.is_buffer());
  }
  bool operator()(const Array& array) const {
    const Type type = array.variable->type;
    return (type.is_buffer() || type.sort == Sort::Slots) && is_index(array.count) &&
           (type.space == Space::Host) == on_host() &&
           std::ranges::all_of(array.initial, [&](Expression each) {
             return each->type == Type::number(type.element);
           });
  }
  bool operator()(const Assign& assign) const {
    return assign.variable->type == assign.value->type;
  }
  bool operator()(const Store& store) const {
    return is_place(store.place) && store.place->type == store.value->type &&
           (!store.streams || is_condition(store.streams));
  }
  bool operator()(const Atomic& atomic) const {
    return is_place(atomic.place) && atomic.place->type == atomic.value->type;
  }
  bool operator()(const CompareSwap& swap) const {
    return is_place(swap.place) && is_condition(swap.swapped) &&
           have_same_types({swap.expected, swap.value}, {swap.place, swap.place});
  }
  bool operator()(const Do& effect) const { return effect.call->form == Form::Intrinsic; }
  bool operator()(const Call& call) const {
    return on_host() && functions.contains(call.function) &&
           have_same_types(call.arguments, functions.at(call.function)->parameters) &&
           have_same_types(call.results, functions.at(call.function)->results);
  }
  bool operator()(const Fail& fail) const {
    return on_host() && fail.format->type.sort == Sort::Text;
  }
  bool operator()(const Export& global) const { return global.variable->is_variable(); }
  bool operator()(const If& branch) const { return is_condition(branch.condition); }
  bool operator()(const For& loop) const {
    return is_index(loop.index) &&
           have_same_types({loop.begin, loop.end, loop.step}, Expressions(3, loop.index));
  }
  bool operator()(const While& loop) const { return is_condition(loop.condition); }
  bool operator()(const Attempt& attempt) const { return is_condition(attempt.condition); }
  bool operator()(const Leave& /*leave*/) const { return around.is_in_attempt; }
  bool operator()(const Independent& loop) const {
    const auto is_well_formed = [](const Reduction& each) {
      return have_same_types(each.totals, each.neutral) && combines(each.combine, each.totals);
    };
    return is_before(Stage::Vectorised) && on_host() && is_index(loop.begin) &&
           is_index(loop.end) && std::ranges::all_of(loop.reductions, is_well_formed);
  }
  bool operator()(const Reduce& reduce) const {
    return around.loop != nullptr && reduce.reduction < around.loop->reductions.size() &&
           have_same_types(reduce.values, around.loop->reductions[reduce.reduction].totals);
  }
  bool operator()(const Scan& scan) const {
    return around.loop != nullptr && combines(scan.combine, scan.values) &&
           have_same_types(scan.carries, scan.values) && have_same_types(scan.results, scan.values);
  }
  bool operator()(const Append& append) const {
    return is_before(Stage::Vectorised) && is_index(append.count) && is_condition(append.keeps) &&
           append.buffers.size() == append.values.size();
  }
  bool operator()(const InTurn& turn) const {
    return is_before(Stage::Vectorised) && (!turn.place || is_place(turn.place));
  }
  bool operator()(const Copy& copy) const {
    return is_before(Stage::Expanded) && on_host() && is_place(copy.to) && is_place(copy.from) &&
           copy.to->type == copy.from->type && have_same_types(copy.shape, copy.to_strides) &&
           have_same_types(copy.shape, copy.from_strides);
  }
  bool operator()(const Parallel& parallel) const {
    return is_before(Stage::Outlined) && on_host() && parallel.split->type.sort == Sort::Split;
  }
  bool operator()(const Launch& /*launch*/) const {
    return is_before(Stage::Outlined) && on_host();
  }
  bool operator()(const RunTask& run) const {
    if (!functions.contains(run.task) || functions.at(run.task)->role != Function::Role::Task) {
      return false;
    }
    const Expressions& parameters = functions.at(run.task)->parameters;
    return have_same_types(run.arguments, {parameters.begin() + 3, parameters.end()});
  }
  bool operator()(const StartKernel& start) const {
    return start.launch < program.launches.size() &&
           have_same_types(start.arguments,
                           functions.at(program.launches[start.launch].kernel)->parameters);
  }
};

class ProgramVerifier {
 public:
  explicit ProgramVerifier(const Program& program) : program_(program) {
    for (const Function& function : program.functions) {
      functions_[function.name] = &function;
    }
  }

  void verify(const Function& function) {
    function_ = &function;
    bound_.clear();
    scope_.clear();
    const bool is_kernel = function.role == Function::Role::Kernel;
    for (const Expressions* variables : {&function.parameters, &function.results}) {
      for (const Expression variable : *variables) {
        bind(variable);
      }
    }
    if (function.role != Function::Role::Initialiser && !is_kernel) {
      scope_.insert(program_.globals.begin(), program_.globals.end());
    }
    verify(function.body, {.is_in_kernel = is_kernel});
  }

 private:
  void require(bool condition, std::string_view complaint) const {
    if (!condition) {
      constexpr std::size_t longest_excerpt = 2000;
      throw InternalError(
          fmt::format("in the loop IR of `{}`, {}:\n{}", function_->name->text, complaint,
                      current_ != nullptr ? to_text(*current_).substr(0, longest_excerpt) : ""));
    }
  }

  void bind(Expression variable) {
    require(variable->is_variable() && bound_.insert(variable).second, "a variable is bound twice");
    scope_.insert(variable);
    bindings_.push_back(variable);
  }

  void close_scope(std::size_t mark) {
    for (; bindings_.size() > mark; bindings_.pop_back()) {
      scope_.erase(bindings_.back());
    }
  }

  void use(const std::vector<Expression*>& expressions) const {
    for (const Expression* each : expressions) {
      for_each_node(*each, [&](Expression node) {
        if (node->is_variable() && !scope_.contains(node)) {
          require(false, fmt::format("the variable `{}` is not in scope", node->text));
        }
        require(is_well_typed(node), "an expression is ill typed");
        require(!node->type.is_vector() || program_.stage != Stage::Lowered,
                "there is a vector too early");
      });
    }
  }

  static Surroundings inside(const Statement& statement, const Body* body, Surroundings around) {
    const auto* loop = statement.as<Independent>();
    around.loop = loop != nullptr && (body == &loop->body || body == &loop->edges) ? loop : nullptr;
    around.is_in_kernel |= statement.is<Launch>();
    around.is_in_attempt |= statement.is<Attempt>();
    return around;
  }

  /// Leaves what the body binds in scope.
  void verify(const Body& body, const Surroundings& around) {
    for (const Statement& statement : body) {
      const Temporarily current(current_, &statement);
      const Parts parts = parts_of(statement);
      use(parts.uses);
      use(parts.assigns);
      for (const Expression* variable : parts.assigns) {
        require((*variable)->is_mutable, "an immutable variable is assigned");
      }
      require(std::visit(StatementChecker{program_, functions_, around}, statement.operation),
              "a statement is ill typed, or not allowed here");
      verify_bodies(statement, parts, around);
      for (const Expression* variable : parts.binds) {
        bind(*variable);
      }
    }
  }

  void verify_bodies(const Statement& statement, const Parts& parts, const Surroundings& around) {
    const std::size_t outer_mark = bindings_.size();
    for (const Expression* variable : parts.parameters) {
      bind(*variable);
    }
    const auto* repeated = statement.as<While>();
    const auto* loop = statement.as<Independent>();
    for (const Body* inner : parts.bodies) {
      const std::size_t mark = bindings_.size();
      verify(*inner, inside(statement, inner, around));
      // What a loop's head or an operator binds is still needed for their last expressions.
      const bool is_head = repeated != nullptr && inner == &repeated->head;
      const bool is_operator = statement.is<Scan>() ||
                               (loop != nullptr && inner != &loop->body && inner != &loop->edges);
      if (!is_head && !is_operator) {
        close_scope(mark);
      }
    }
    use(parts.late_uses);
    close_scope(outer_mark);
  }

  const Program& program_;
  ExpressionMap<const Function*> functions_;
  const Function* function_ = nullptr;
  const Statement* current_ = nullptr;
  ExpressionSet bound_;
  ExpressionSet scope_;
  Expressions bindings_;  ///< Those in scope, in order.
};

}  // namespace

void verify(const Program& program) {
  ProgramVerifier verifier(program);
  for (const Function& function : program.functions) {
    verifier.verify(function);
  }
}

}  // namespace raido::loops
