#include "ir/well_typed.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "ir/ownership.h"
#include "ir/text/words.h"
#include "ir/verify.h"

namespace raido::ir {
namespace {

/// Whether the operands have one element type and one rank.
bool same_kind(Operand first, Operand second) {
  return first->element() == second->element() && first->rank() == second->rank();
}

bool same_kinds(OperandSpan first, OperandSpan second) {
  return std::ranges::equal(first, second, same_kind);
}

bool is_scalar(Operand operand, Scalar type) {
  return !operand->is_array() && operand->element() == type;
}

bool are_indices(OperandSpan operands) {
  return std::ranges::all_of(operands, [](Operand each) { return is_scalar(each, Scalar::I64); });
}

bool is_row_of(Operand row, Operand array, std::size_t levels) {
  return row->element() == array->element() && row->rank() + levels == array->type.shape.size();
}

bool are_rows_of(OperandSpan rows, OperandSpan arrays, std::size_t levels) {
  return std::ranges::equal(
      rows, arrays, [&](Operand row, Operand array) { return is_row_of(row, array, levels); });
}

bool is_part_of(Operand part, Operand array, const std::vector<Subscript>& subscripts) {
  const auto is_well_typed = [](const Subscript& each) {
    return are_indices(each.is_range() ? Operands{each.start, each.count, each.stride}
                                       : Operands{each.start});
  };
  const std::size_t ranges = std::ranges::count_if(subscripts, &Subscript::is_range);
  return std::ssize(subscripts) <= array->rank() &&
         std::ranges::all_of(subscripts, is_well_typed) &&
         is_row_of(part, array, subscripts.size() - ranges);
}

bool combines(const Lambda& lambda, OperandSpan values) {
  return same_kinds(lambda.parameters, joined(values, values)) &&
         same_kinds(lambda.body.results, values);
}

bool combines(const Combiner& combiner, OperandSpan values) {
  return same_kinds(combiner.neutral, values) && combines(combiner.lambda, values);
}

bool is_box(Operand array) {
  return array->rank() == 1 && array->size()->is(1);
}

bool fits(const Plan& plan) {
  const auto is_absent_or = [](Operand operand, Scalar type) {
    return operand == nullptr || is_scalar(operand, type);
  };
  return is_absent_or(plan.work, Scalar::F32) && is_absent_or(plan.inner_work, Scalar::F32) &&
         is_absent_or(plan.threads, Scalar::I64) && is_absent_or(plan.chunk, Scalar::I64) &&
         is_absent_or(plan.by_columns, Scalar::Bool);
}

bool is_well_formed(const BoundOutput& output) {
  if (output->is_boxed && output->kind != OutputKind::Reduce) {
    return false;
  }
  const OperandSpan values = output.values.last(output->count);
  const OperandSpan arrays = output.results.last(output->count);
  const Combiner& combiner = output->combiner;
  switch (output->kind) {
    case OutputKind::Collect:
      return output->count == 1 && are_rows_of(values, arrays, 1) && combiner.empty();
    case OutputKind::Reduce:
      return are_rows_of(values, arrays, output->is_boxed ? 1 : 0) && combines(combiner, values) &&
             (!output->is_boxed || std::ranges::all_of(arrays, is_box));
    case OutputKind::Filter:
      return is_scalar(output.values[0], Scalar::Bool) && are_indices(output.results.first(1)) &&
             are_rows_of(values, arrays, 1) && combiner.empty();
    case OutputKind::Concatenate:
      return are_indices(output.results.first(1)) && same_kinds(values, arrays) &&
             std::ranges::all_of(values, &Value::is_array) && combiner.empty();
    case OutputKind::Accumulate:
      return same_kinds(values, arrays) && same_kinds(output->parameters, arrays) &&
             same_kinds(output->initial, arrays) && std::ranges::all_of(arrays, &Value::is_array) &&
             (combiner.empty() || (are_rows_of(combiner.neutral, arrays, output->depth) &&
                                   combines(combiner, combiner.neutral)));
  }
  return false;
}

/// Whether an operation with one result is well typed.
struct GivesResult {
  Operand result;

  bool operator()(const Primitive& operation) const {
    const Operands& operands = operation.operands;
    if (std::ssize(operands) != arity(operation.op) || result->is_array() ||
        std::ranges::any_of(operands, &Value::is_array) ||
        !accepts(operation.op, operands[0]->element())) {
      return false;
    }
    const Scalar first = operands[0]->element();
    switch (operation.op) {
      case Op::Select:
        return first == Scalar::Bool && same_kind(operands[1], result) &&
               same_kind(operands[2], result);
      case Op::Convert: return result->element() != Scalar::Unit;
      case Op::Reinterpret: return size_in_bytes(first) == size_in_bytes(result->element());
      case Op::Ldexp: return result->element() == first && is_integer(operands[1]->element());
      default:
        return result->element() == result_type(operation.op, first) &&
               same_kinds(operands, Operands(operands.size(), operands[0]));
    }
  }
  bool operator()(const Assert& operation) const {
    return is_scalar(operation.condition, Scalar::Bool) && is_scalar(result, Scalar::Unit);
  }
  bool operator()(const Alias& operation) const { return same_kind(operation.value, result); }
  bool operator()(const Opaque& operation) const { return same_kind(operation.value, result); }
  bool operator()(const Trace& /*unused*/) const { return is_scalar(result, Scalar::Unit); }
  bool operator()(const Tuning& operation) const {
    return is_scalar(operation.otherwise, Scalar::I64) &&
           (operation.compared != nullptr
                ? is_scalar(operation.compared, Scalar::I64) && is_scalar(result, Scalar::Bool)
                : is_scalar(result, Scalar::I64));
  }
  bool operator()(const Interior& operation) const {
    return are_indices(Operands{operation.index, operation.begin, operation.end}) &&
           is_scalar(result, Scalar::Bool);
  }
  /// No program that goes through the passes may have one.
  bool operator()(const ThreadStep& /*unused*/) const { return false; }
  bool operator()(const Relayout& operation) const {
    return same_kind(operation.array, result) && operation.dimension < result->rank() &&
           is_scalar(operation.condition, Scalar::Bool);
  }
  bool operator()(const ArrayLiteral& operation) const {
    return result->is_array() &&
           are_rows_of(operation.rows, Operands(operation.rows.size(), result), 1);
  }
  bool operator()(const Scratch& /*unused*/) const { return result->is_array(); }
  bool operator()(const Copy& operation) const {
    return result->is_array() && same_kind(operation.array, result);
  }
  bool operator()(const Concat& operation) const {
    return result->is_array() && !operation.arrays.empty() &&
           same_kinds(operation.arrays, Operands(operation.arrays.size(), result));
  }
  bool operator()(const Sort& operation) const {
    const Scalar type = operation.numbers->element();
    return operation.numbers->rank() == 1 && result->rank() == 1 && size_in_bytes(type) >= 4 &&
           result->element() == (operation.gives_order ? Scalar::I64 : type);
  }
  bool operator()(const Index& operation) const {
    return !operation.indices.empty() && are_indices(operation.indices) &&
           is_row_of(result, operation.array, operation.indices.size());
  }
  bool operator()(const Slice& operation) const {
    return std::ranges::any_of(operation.subscripts, &Subscript::is_range) &&
           is_part_of(result, operation.array, operation.subscripts);
  }
  bool operator()(const Reshape& operation) const {
    return operation.array->is_array() && result->is_array() &&
           operation.array->element() == result->element();
  }
  bool operator()(const Rearrange& operation) const {
    std::vector<int> dimensions(operation.array->rank());
    std::iota(dimensions.begin(), dimensions.end(), 0);
    return result->is_array() && same_kind(operation.array, result) &&
           std::ranges::is_permutation(operation.permutation, dimensions);
  }
  bool operator()(const Update& operation) const {
    return !operation.subscripts.empty() && same_kind(operation.array, result) &&
           is_part_of(operation.value, operation.array, operation.subscripts);
  }
};

/// Whether any operation is well typed.
struct GivesResults {
  const Statement& statement;
  const FunctionTable& functions;
  OperandSpan results = statement.results;

  bool operator()(const auto& operation) const {
    return results.size() == 1 && GivesResult{results[0]}(operation);
  }
  bool operator()(const Accumulate& operation) const {
    return same_kinds(operation.arrays, results) &&
           std::ranges::all_of(results, &Value::is_array) && are_indices(operation.indices) &&
           are_rows_of(operation.values, operation.arrays, operation.indices.size()) &&
           (operation.overwrites() || combines(operation.combine, operation.values));
  }
  bool operator()(const If& operation) const {
    return is_scalar(operation.condition, Scalar::Bool) &&
           same_kinds(operation.then_body.results, results) &&
           same_kinds(operation.else_body.results, results);
  }
  bool operator()(const GpuBody& operation) const {
    return same_kinds(operation.body.results, results) &&
           std::ranges::all_of(results, &Value::is_array);
  }
  bool operator()(const Loop& operation) const {
    if (!same_kinds(operation.parameters, results) || !same_kinds(operation.initial, results) ||
        !same_kinds(operation.body.results, results)) {
      return false;
    }
    const Body& condition = operation.condition;
    if (operation.index == nullptr) {
      return condition.results.size() == 1 && is_scalar(condition.results[0], Scalar::Bool);
    }
    return !operation.index->is_array() && is_integer(operation.index->element()) &&
           same_kind(operation.index, operation.bound) && condition.statements.empty();
  }
  bool operator()(const Call& operation) const {
    const Function& callee = *functions.at(operation.function);
    return same_kinds(operation.arguments, callee.parameters) &&
           same_kinds(results, callee.results);
  }
  bool operator()(const Soac& operation) const {
    std::size_t value_count = 0;
    std::size_t result_count = 0;
    for (const Output& output : operation.outputs) {
      if (output.count < 1 || output.count > std::ssize(results)) {
        return false;
      }
      value_count += output.value_count();
      result_count += output.result_count();
    }
    return value_count == operation.body.results.size() && result_count == results.size() &&
           are_indices(Operands{operation.width, operation.index}) && fits(operation.plan) &&
           std::ranges::all_of(outputs_of(statement), is_well_formed);
  }
  bool operator()(const Prefix& operation) const {
    return same_kinds(operation.values, results) && combines(operation.combiner, results);
  }
  bool operator()(const Differentiate& operation) const {
    const Operands& arguments = operation.arguments;
    const Operands& values = operation.function.body.results;
    if (arguments.empty() || !same_kinds(arguments, operation.function.parameters)) {
      return false;
    }
    switch (operation.mode) {
      case Derivative::Forward:
        return same_kinds(operation.seeds, arguments) &&
               same_kinds(results, joined(values, values));
      case Derivative::Reverse:
        return same_kinds(operation.seeds, values) &&
               same_kinds(results, joined(values, arguments));
      case Derivative::Custom:
        return same_kinds(results, values) &&
               same_kinds(operation.adjoint.parameters, joined(values, values)) &&
               same_kinds(operation.adjoint.body.results, arguments);
    }
    return false;
  }
};

bool is_allowed(const Statement& statement, Stage stage) {
  if (const auto* tuning = statement.as<Tuning>()) {
    return tuning->source == Tuning::Source::Parameter || tuning->source == Tuning::Source::Gpu ||
           stage >= Stage::Distributed;
  }
  if (const auto* soac = statement.as<Soac>()) {
    if (soac->plan != Plan() || std::ranges::any_of(soac->outputs, &Output::is_boxed)) {
      return soac->schedule != Schedule::Undecided && stage == Stage::Planned;
    }
    return soac->schedule == Schedule::Undecided ? stage < Stage::Settled
                                                 : stage >= Stage::Distributed;
  }
  if (statement.is<Interior>() || statement.is<Relayout>() || statement.is<GpuBody>()) {
    return stage == Stage::Planned;
  }
  return !statement.is<Differentiate>() || stage == Stage::Lowered;
}

/// The index of the SOAC in whose body the statement must stand, or null if it may stand anywhere.
Operand index_named_by(const Statement& statement) {
  if (const auto* prefix = statement.as<Prefix>()) {
    return prefix->index;
  }
  return statement.is<Interior>() ? statement.as<Interior>()->index : nullptr;
}

class TypeChecker {
 public:
  explicit TypeChecker(const Program& program)
      : functions_(program.function_table()), stage_(program.stage) {}

  /// `stream` is the SOAC whose body this is, if any.
  void check(const Body& body, const Soac* stream = nullptr) const {
    for (const Statement* statement : body.statements) {
      if (const std::string complaint = complaint_of(*statement, stream); !complaint.empty()) {
        throw IllFormed({.complaint = complaint, .statement = statement});
      }
      const auto* soac = statement->as<Soac>();
      for_each_body(*statement, [&](const Body& inner) {
        check(inner, soac != nullptr && &inner == &soac->body ? soac : nullptr);
      });
    }
  }

  void check(const Function& function) const {
    if (functions_.at(function.name) != &function) {
      throw IllFormed({.complaint = "has the name of a later one", .function = &function});
    }
    check(function.body);
    if (!same_kinds(function.results, function.body.results)) {
      throw IllFormed({.complaint = "gives other results than it declares", .function = &function});
    }
  }

  void check(const EntryPoint& entry) const {
    const auto function = functions_.find(entry.function);
    if (function == functions_.end()) {
      throw IllFormed({.complaint = "names a function that does not exist", .entry = &entry});
    }
    if (!takes_leaves(*function->second, entry) || !gives_leaves(*function->second, entry)) {
      throw IllFormed({.complaint = "does not have the types of its function", .entry = &entry});
    }
  }

 private:
  std::string complaint_of(const Statement& statement, const Soac* stream) const {
    if (const auto* call = statement.as<Call>(); call && !functions_.contains(call->function)) {
      return "calls a function that does not exist";
    }
    if (!visit(statement, GivesResults{statement, functions_})) {
      return "is ill typed";
    }
    if (!is_allowed(statement, stage_)) {
      return fmt::format("is not allowed at the stage `{}`",
                         words::word_for(stage_, words::stages));
    }
    const Operand index = index_named_by(statement);
    if (index != nullptr && (stream == nullptr || stream->index != index)) {
      return "is not directly in the body of the SOAC that binds its index";
    }
    return "";
  }

  static bool is_leaf(Operand operand, ExternalType::Leaf leaf) {
    return operand->element() == leaf.element && operand->rank() == leaf.rank;
  }

  static bool takes_leaves(const Function& function, const EntryPoint& entry) {
    OperandSpan rest = function.parameters;
    for (const EntryValue& parameter : entry.parameters) {
      for (const ExternalType::Leaf leaf : parameter.type.leaves) {
        if (std::ssize(rest) <= leaf.rank || !are_indices(rest.first(leaf.rank)) ||
            !is_leaf(rest[leaf.rank], leaf)) {
          return false;
        }
        rest = rest.subspan(leaf.rank + 1);
      }
    }
    return rest.empty();
  }

  static bool gives_leaves(const Function& function, const EntryPoint& entry) {
    const std::vector<ExternalType::Leaf>& leaves = entry.result.type.leaves;
    return leaves.size() <= function.results.size() &&
           std::ranges::equal(OperandSpan(function.results).last(leaves.size()), leaves, is_leaf);
  }

  FunctionTable functions_;
  Stage stage_;
};

}  // namespace

void check_types(const Program& program) {
  const TypeChecker checker(program);
  checker.check(program.constants);
  for (const Function& function : program.functions) {
    checker.check(function);
  }
  std::unordered_set<Name> names;
  for (const EntryPoint& entry : program.entry_points) {
    if (!names.insert(entry.name).second) {
      throw IllFormed({.complaint = "has the name of an earlier one", .entry = &entry});
    }
    checker.check(entry);
  }
}

}  // namespace raido::ir
