// Walks and compares size expressions. Here they are compared as syntax; sizes/arithmetic.h does
// more.

#include "check/tree/size_expressions.h"

#include <utility>

namespace raido::check {
namespace {

/// The most nodes that a size expression may have.
constexpr int heaviest_size = 1000;

/// Walks the sizes of a type, and knows the symbols that the type has bound around each.
struct SizeWalker {
  std::function<void(Size, Place)> visit;
  std::vector<Symbol*> bound;

  void walk(Type* type, Place place) {
    type = resolve(type);
    if (type->is_plain) {
      return;
    }
    const std::size_t outer = bound.size();
    if (auto* array = type->try_as<ArrayType>()) {
      visit(resolve(array->size), place);
      walk(array->element, place);
    } else if (auto* function = type->try_as<FunctionType>()) {
      walk(function->parameter, {false, true});
      bound.push_back(function->name);
      bound.insert(bound.end(), function->existentials.begin(), function->existentials.end());
      walk(function->result, {false, place.is_in_parameter});
    } else if (auto* named = type->try_as<NamedType>()) {
      for (const TypeArgument& argument : named->arguments) {
        if (argument.type != nullptr) {
          walk(argument.type, {false, place.is_in_parameter});
        } else {
          visit(resolve(argument.size), place);
        }
      }
    } else {
      if (auto* variable = type->try_as<TypeVariable>()) {
        bound.insert(bound.end(), variable->existentials.begin(), variable->existentials.end());
      }
      for_each_part(type, [&](Type* part) { walk(part, place); });
    }
    bound.resize(outer);
  }
};

Symbol* section_parameter(Expression& section) {
  return section.as<Lambda>().function.parameters.front()->as<NamePattern>().symbol;
}

/// Whether this node itself binds a name. The parameter of a section does not count.
bool binds(Expression& expression) {
  if (const auto* lambda = expression.try_as<Lambda>()) {
    return !lambda->is_section;
  }
  return expression.is<Let>() || expression.is<LetFunction>() || expression.is<Match>() ||
         expression.is<Loop>();
}

/// Whether this node itself is an update, or a call that consumes an argument.
bool consumes(Expression& expression) {
  const auto* apply = expression.try_as<Apply>();
  Type* type = apply != nullptr ? resolve(apply->function->type) : nullptr;
  for (std::size_t count = 0; type != nullptr && count < apply->arguments.size(); ++count) {
    const auto* arrow = type->try_as<FunctionType>();
    if (arrow != nullptr && arrow->consumes) {
      return true;
    }
    type = arrow != nullptr ? resolve(arrow->result) : nullptr;
  }
  return expression.is<Update>();
}

/// What one walk finds out about an expression. The walk stops at a binding or the weight limit.
struct Survey {
  int weight = 0;
  bool has_binding = false;
  bool has_consumption = false;

  Survey& visit(Expression& expression) {
    has_binding |= binds(expression);
    has_consumption |= consumes(expression);
    if (++weight <= heaviest_size && !has_binding) {
      for_each_child(expression, [&](Expression* child) {
        if (weight <= heaviest_size && !has_binding) {
          visit(*resolve(child));
        }
      });
    }
    return *this;
  }
};

/// A key for what a node holds apart from its operands: which optional operands it has, how a range
/// ends, and the names of its fields or constructor.
std::string form_of(Expression& expression) {
  std::string form;
  const auto add_subscripts = [&](const std::vector<Subscript>& subscripts) {
    for (const Subscript& subscript : subscripts) {
      form += fmt::format("{:d}{:d}{:d}{:d},", subscript.is_slice, subscript.start != nullptr,
                          subscript.end != nullptr, subscript.stride != nullptr);
    }
  };
  if (const auto* project = expression.try_as<Project>()) {
    form = project->field.text();
  } else if (const auto* construct = expression.try_as<Construct>()) {
    form = construct->name.text();
  } else if (const auto* range = expression.try_as<Range>()) {
    form = std::to_string(static_cast<int>(range->ending));
  } else if (const auto* index = expression.try_as<Index>()) {
    add_subscripts(index->subscripts);
  } else if (const auto* record = expression.try_as<Record>()) {
    for (const Record::Field& field : record->fields) {
      form += field.name.str() + ",";
    }
  } else if (const auto* update = expression.try_as<Update>()) {
    for (const Step& step : update->steps) {
      form += step.field.str() + ".";
      add_subscripts(step.subscripts);
    }
  }
  return form;
}

std::vector<Expression*> children_of(Expression& expression) {
  std::vector<Expression*> children;
  for_each_child(expression, [&](Expression* child) { children.push_back(child); });
  return children;
}

}  // namespace

void for_each_part(Type* type, const std::function<void(Type*)>& visit) {
  if (auto* array = type->try_as<ArrayType>()) {
    visit(array->element);
  } else if (auto* record = type->try_as<RecordType>()) {
    for (const Field& field : record->fields) {
      visit(field.type);
    }
  } else if (auto* sum = type->try_as<SumType>()) {
    for (const Variant& variant : sum->variants) {
      std::for_each(variant.payload.begin(), variant.payload.end(), visit);
    }
  } else if (auto* function = type->try_as<FunctionType>()) {
    visit(function->parameter);
    visit(function->result);
  } else if (auto* named = type->try_as<NamedType>()) {
    for (const TypeArgument& argument : named->arguments) {
      if (argument.type != nullptr) {
        visit(argument.type);
      }
    }
  } else if (auto* variable = type->try_as<TypeVariable>()) {
    if (variable->solution != nullptr) {
      visit(variable->solution);
    }
  }
}

void for_each_size(Type* type, const std::function<void(Size, Place)>& visit) {
  if (!type->is_plain) {
    SizeWalker{visit, {}}.walk(type, {});
  }
}

void for_each_symbol(Size size, const SymbolVisitor& visit) {
  size = resolve(size);
  if (const auto* variable = size->try_as<Variable>()) {
    visit(variable->symbol);
  } else if (size->is<Lambda>()) {
    for_each_symbol(size->as<Lambda>().function.body, [&](Symbol* symbol) {
      if (symbol != section_parameter(*size)) {
        visit(symbol);
      }
    });
  } else {
    for_each_child(*size, [&](Expression* child) { for_each_symbol(child, visit); });
  }
}

void for_each_free_symbol(Type* type, const std::function<void(Symbol*, Place)>& visit) {
  if (type->is_plain) {
    return;
  }
  SizeWalker walker;
  walker.visit = [&](Size size, Place place) {
    place.is_witness &= size->is<Variable>();
    for_each_symbol(size, [&](Symbol* symbol) {
      if (!contains(walker.bound, symbol)) {
        visit(symbol, place);
      }
    });
  };
  walker.walk(type, {});
}

std::vector<Symbol*> free_symbols(Type* type, const SymbolPredicate& wanted) {
  std::vector<Symbol*> found;
  for_each_free_symbol(type, [&](Symbol* symbol, Place) {
    if (wanted(symbol) && !contains(found, symbol)) {
      found.push_back(symbol);
    }
  });
  return found;
}

bool mentions(Size size, const SymbolPredicate& wanted) {
  bool found = false;
  for_each_symbol(size, [&](Symbol* symbol) { found = found || wanted(symbol); });
  return found;
}

bool mentions(Type* type, const Symbol* symbol) {
  bool found = false;
  for_each_free_symbol(type, [&](Symbol* other, Place) { found |= other == symbol; });
  return found;
}

bool is_witnessed(Type* type, const Symbol* symbol) {
  bool found = false;
  for_each_free_symbol(
      type, [&](Symbol* other, Place place) { found |= other == symbol && place.is_witness; });
  return found;
}

Symbol* symbol_of(Size size) {
  const auto* variable = resolve(size)->try_as<Variable>();
  return variable != nullptr ? variable->symbol : nullptr;
}

Symbol* unsolved_variable(Size size) {
  Symbol* symbol = symbol_of(size);
  return symbol != nullptr && symbol->kind == SymbolKind::SizeVariable ? symbol : nullptr;
}

bool is_constant(Size size, std::int64_t value) {
  const auto* literal = essence_of(size)->try_as<Literal>();
  return literal != nullptr && literal->integer == value;
}

bool has_binding(Expression& expression) {
  return Survey().visit(expression).has_binding;
}

bool can_be_size(Expression& expression) {
  const Survey survey = Survey().visit(expression);
  return !survey.has_binding && !survey.has_consumption && survey.weight <= heaviest_size;
}

int weight_of(Expression& expression) {
  return Survey().visit(expression).weight;
}

bool is_too_heavy(Size size) {
  return weight_of(*size) > heaviest_size;
}

Size essence_of(Size size) {
  while (true) {
    if (auto* variable = size->try_as<Variable>(); variable && variable->symbol->solution) {
      size = variable->symbol->solution;
    } else if (auto* attributed = size->try_as<Attributed>()) {
      size = attributed->value;
    } else if (auto* assertion = size->try_as<Assert>()) {
      size = assertion->value;
    } else if (auto* ascription = size->try_as<Ascription>()) {
      size = ascription->value;
    } else {
      return size;
    }
  }
}

bool compare_operands(Size left, Size right, const std::function<bool(Size, Size)>& compare) {
  if (left->is<Hole>() || right->is<Hole>()) {
    return true;
  }
  if (left->kind != right->kind || binds(*left) || binds(*right)) {
    return false;
  }
  if (const auto* variable = left->try_as<Variable>()) {
    return variable->symbol == right->as<Variable>().symbol;
  }
  if (const auto* literal = left->try_as<Literal>()) {
    return literal->integer == right->as<Literal>().integer &&
           literal->real == right->as<Literal>().real;
  }
  if (left->is<Lambda>() && section_parameter(*left) != section_parameter(*right)) {
    // For as long as the bodies are compared, one parameter is another name for the other.
    Variable other;
    other.symbol = section_parameter(*right);
    section_parameter(*left)->solution = &other;
    const bool same =
        same_size(left->as<Lambda>().function.body, right->as<Lambda>().function.body);
    section_parameter(*left)->solution = nullptr;
    return same;
  }
  const std::vector<Expression*> lefts = children_of(*left);
  const std::vector<Expression*> rights = children_of(*right);
  return form_of(*left) == form_of(*right) &&
         std::equal(lefts.begin(), lefts.end(), rights.begin(), rights.end(), compare);
}

bool same_size(Size left, Size right) {
  left = essence_of(left);
  right = essence_of(right);
  return left == right || compare_operands(left, right, same_size);
}

bool holds_function(Type* type) {
  bool found = type->is<FunctionType>();
  if (!type->is_plain && !type->is<NamedType>()) {
    for_each_part(type, [&](Type* part) { found = found || holds_function(part); });
  }
  return found;
}

bool may_hold_function(Type* type) {
  type = resolve(type);
  if (const auto* named = type->try_as<NamedType>()) {
    return named->symbol->liftedness == Liftedness::Lifted;
  }
  bool found = type->is<FunctionType>();
  if (!found && !type->is_plain) {
    for_each_part(type, [&](Type* part) { found = found || may_hold_function(part); });
  }
  return found;
}

}  // namespace raido::check
