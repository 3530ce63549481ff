// The analyses of analysis.h, including the serialisation behind `structural_key`.

#include "optimise/analysis.h"

#include <algorithm>

namespace raido::optimise {
namespace {

/// Serialises a statement. A free variable is written as its address, and a bound one as its place
/// in the order of binding, so that renaming does not change the key.
class KeyWriter : ir::Visitor {
 public:
  std::string key;

  void statement(const Statement& statement, bool is_outermost) {
    write(static_cast<int>(statement.kind));
    write(statement.attributes.flags);
    ir::visit(statement, [&](const auto& operation) { details(operation); });
    skipped_ = is_outermost ? statement.certificates.size() : 0;
    if (const auto* check = statement.as<ir::Assert>(); check != nullptr && is_outermost) {
      skipped_ = 0;
      use(check->condition);
    } else {
      ir::visit_children(statement, *this);
    }
  }

 private:
  template <class T>
  void write(const T& field) {
    key.append(reinterpret_cast<const char*>(&field), sizeof field);
  }

  void use(Operand operand) override {
    if (skipped_ > 0) {
      --skipped_;
      return;
    }
    const auto local = locals_.find(operand);
    write(local != locals_.end() ? local->second : reinterpret_cast<std::uintptr_t>(operand));
  }

  void bind(Operand variable) override {
    write(variable->element());
    write(variable->rank());
    locals_.emplace(variable, locals_.size());
  }

  void body(const ir::Body& body) override {
    write(body.statements.size());
    for (const Statement* each : body.statements) {
      statement(*each, false);
    }
    for (const Operand result : body.results) {
      use(result);
    }
  }

  // Each `details` writes the fields of an operation that are neither operands nor bodies.
  void details(const auto& /*operation*/) {}
  void details(const ir::Primitive& primitive) { write(primitive.op); }
  void details(const ir::Call& call) { write(call.function); }
  void details(const ir::Tuning& tuning) {
    write(tuning.name);
    write(tuning.source);
  }
  void details(const ir::Relayout& relayout) { write(relayout.dimension); }
  void details(const ir::Sort& sort) { write(sort.gives_order); }
  void details(const ir::Copy& copy) { write(copy.manifest); }
  void details(const ir::Differentiate& operation) { write(operation.mode); }
  void details(const ir::Slice& slice) { details(slice.subscripts); }
  void details(const ir::Update& update) { details(update.subscripts); }
  void details(const std::vector<ir::Subscript>& subscripts) {
    for (const ir::Subscript& subscript : subscripts) {
      write(subscript.is_range());
    }
  }
  void details(const ir::Rearrange& rearrange) {
    for (const int dimension : rearrange.permutation) {
      write(dimension);
    }
  }
  void details(const ir::Soac& soac) {
    write(soac.schedule);
    for (const ir::Output& output : soac.outputs) {
      write(output.kind);
      write(output.count);
    }
  }

  ir::OperandMap<std::uintptr_t> locals_;
  std::size_t skipped_ = 0;  ///< Uses still to ignore; a statement's certificates come first.
};

bool prints(const Statement& statement, const FunctionNames& tracing) {
  const auto* call = statement.as<ir::Call>();
  return call != nullptr ? tracing.contains(call->function) : statement.is<ir::Trace>();
}

}  // namespace

bool is_speculable(const Statement& statement) {
  const auto* primitive = statement.as<ir::Primitive>();
  if (primitive == nullptr || !statement.certificates.empty()) {
    return false;
  }
  const Operand last = primitive->operands.back();
  return !ir::is_division(primitive->op) || is_float(last->element()) ||
         (last->is_constant() && !last->is(0));
}

bool is_expensive(const Statement& statement) {
  if (const auto* primitive = statement.as<ir::Primitive>()) {
    return ir::is_expensive(primitive->op, primitive->operands[0]->element());
  }
  if (const auto* branch = statement.as<ir::If>()) {
    return is_expensive(branch->then_body) || is_expensive(branch->else_body);
  }
  return statement.is<ir::Soac>() || statement.is<ir::Loop>() || statement.is<ir::Call>() ||
         statement.is<ir::Copy>() || statement.is<ir::Concat>() || statement.is<ir::Sort>() ||
         statement.is<ir::Differentiate>();
}

bool is_expensive(const ir::Body& body) {
  return std::ranges::any_of(body.statements,
                             [](const Statement* each) { return is_expensive(*each); });
}

bool traces(const ir::Body& body, const FunctionNames& tracing) {
  return ir::contains(body, [&](const Statement& each) { return prints(each, tracing); });
}

FunctionNames tracing_functions(const ir::Program& program) {
  FunctionNames tracing;
  // Callees come first, so only recursion makes a later round find more.
  for (bool changed = true; changed;) {
    changed = false;
    for (const ir::Function& function : program.functions) {
      if (traces(function.body, tracing)) {
        changed |= tracing.insert(function.name).second;
      }
    }
  }
  return tracing;
}

bool is_pinned(const Statement& statement, const FunctionNames& tracing) {
  bool pinned = prints(statement, tracing) || statement.is<ir::Opaque>();
  ir::for_each_body(statement, [&](const ir::Body& body) {
    pinned =
        pinned || std::any_of(body.statements.begin(), body.statements.end(),
                              [&](const Statement* each) { return is_pinned(*each, tracing); });
  });
  return pinned;
}

std::string structural_key(const Statement& statement) {
  KeyWriter writer;
  writer.statement(statement, true);
  return std::move(writer.key);
}

ir::Program map_bodies(const ir::Program& program,
                       const std::function<ir::Body(const ir::Body&)>& replace) {
  ir::Program result = program;
  result.constants = replace(program.constants);
  for (ir::Function& function : result.functions) {
    function.body = replace(function.body);
  }
  return result;
}

}  // namespace raido::optimise
