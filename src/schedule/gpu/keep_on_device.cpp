// The `keep-on-device` pass, which passes.h describes. It carries out what `Residence` decides,
// with a GPU body for each statement that moves.

#include <algorithm>

#include "schedule/gpu/host.h"
#include "schedule/gpu/passes.h"
#include "schedule/gpu/residence.h"
#include "support/temporarily.h"

namespace raido::schedule::gpu {
namespace {

class Mover : public ir::Rewriter {
 public:
  Mover(ir::Builder& builder, const Residence& residence)
      : Rewriter(builder), residence_(residence) {}
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    if (is_on_device_) {
      Rewriter::rewrite(statement);
    } else if (residence_.is_moved(statement)) {
      move(statement);
    } else if (is_nest(statement)) {
      launch(statement);
    } else if (const auto* branch = statement.as<ir::If>()) {
      rewrite_branch(statement, *branch);
    } else if (const auto* loop = statement.as<ir::Loop>()) {
      rewrite_loop(statement, *loop);
    } else {
      Rewriter::rewrite(statement);
    }
  }

  ir::Body rewrite_body(const ir::Body& body, const Statement* owner) override {
    const bool is_top = owner != nullptr && owner == nest_ && &body == &owner->as<ir::Soac>()->body;
    return builder.body([&] {
      if (is_top) {
        open_boxes(*owner);
      }
      return inline_body(body);
    });
  }

 private:
  ir::Type box_type(Operand scalar) { return scalar->type.array_of(builder.i64(1)); }

  Operand open(Operand box) { return builder.index(box, {builder.i64(0)}); }

  Operand enclose(Operand scalar) {
    return builder.emit(ir::ArrayLiteral{{scalar}}, box_type(scalar));
  }

  /// A resident scalar is in a *box*, an array of one element. This emits a read of each box that
  /// the statement uses. The reads are in scope only in the kernel that is being built, so each
  /// kernel opens its boxes again.
  void open_boxes(const Statement& statement) {
    for (const Operand used : ir::free_variables(statement)) {
      if (residence_.is_resident(used)) {
        substitute(used, open(boxes_.at(used)));
        ir::Context::suggest_name(lookup(used), used->hint);
      }
    }
  }

  /// What holds an old scalar on the device.
  Operand box_of(Operand old) {
    if (const auto found = boxes_.find(old); found != boxes_.end()) {
      return found->second;
    }
    const ir::Body body = builder.body([&] { return Operands{enclose(lookup(old))}; });
    return builder.emit(ir::GpuBody{body}, box_type(old));
  }

  /// The variables to bind in place of old ones: a box for each that `is_boxed`.
  Operands declare(OperandSpan old, const std::function<bool(std::size_t)>& is_boxed) {
    Operands variables;
    for (std::size_t position = 0; position < old.size(); ++position) {
      const Operand model = old[position];
      if (is_boxed(position)) {
        variables.push_back(boxes_[model] = context.variable(box_type(model), model->hint));
      } else {
        variables.push_back(rebind(model));
      }
    }
    return variables;
  }

  /// Emits the operation, and the host's reads of the boxed results that it needs.
  void finish(const Statement& statement, auto operation,
              const std::function<bool(std::size_t)>& is_boxed) {
    builder.bind(std::move(operation), declare(statement.results, is_boxed));
    const Beside beside(builder, statement);
    for (std::size_t position = 0; position < statement.results.size(); ++position) {
      const Operand result = statement.results[position];
      if (is_boxed(position) && !residence_.is_resident(result)) {
        substitute(result, open(boxes_.at(result)));
        ir::Context::suggest_name(lookup(result), result->hint);
      }
    }
  }

  void move(const Statement& statement) {
    const Beside beside(builder, statement);
    const ir::Body body = builder.body([&] {
      const Temporarily inside(is_on_device_, true);
      open_boxes(statement);
      Operands results = inline_body({{&statement}, statement.results});
      for (Operand& result : results) {
        result = result->is_array() ? result : enclose(result);
      }
      return results;
    });
    finish(statement, ir::GpuBody{body},
           [&](std::size_t position) { return !statement.results[position]->is_array(); });
  }

  void launch(const Statement& statement) {
    const Temporarily inside(is_on_device_, true);
    const Temporarily current(nest_, &statement);
    ir::Soac soac = *rebuild(statement)->as<ir::Soac>();
    for (ir::Output& output : soac.outputs) {
      output.is_boxed = output.kind == ir::OutputKind::Reduce;
    }
    finish(statement, std::move(soac),
           [&](std::size_t position) { return !statement.results[position]->is_array(); });
  }

  /// The new operands for old ones that are passed on to the `variables`.
  Operands pass_on(OperandSpan old, OperandSpan variables) {
    Operands passed;
    for (std::size_t position = 0; position < old.size(); ++position) {
      const Operand each = old[position];
      passed.push_back(residence_.is_resident(variables[position]) ? box_of(each) : lookup(each));
    }
    return passed;
  }

  ir::Body rewrite_passing(const ir::Body& body, OperandSpan variables) {
    return builder.body([&] {
      inline_body(body);
      return pass_on(body.results, variables);
    });
  }

  void rewrite_branch(const Statement& statement, const ir::If& old) {
    ir::If branch{lookup(old.condition), rewrite_passing(old.then_body, statement.results),
                  rewrite_passing(old.else_body, statement.results)};
    finish(statement, std::move(branch), [&](std::size_t position) {
      return residence_.is_resident(statement.results[position]);
    });
  }

  void rewrite_loop(const Statement& statement, const ir::Loop& old) {
    const auto is_boxed = [&](std::size_t position) {
      return residence_.is_resident(old.parameters[position]);
    };
    ir::Loop loop{.initial = pass_on(old.initial, old.parameters)};
    if (old.index != nullptr) {
      loop.bound = lookup(old.bound);
      loop.index = rebind(old.index);
    }
    loop.parameters = declare(old.parameters, is_boxed);
    if (old.index == nullptr) {
      loop.condition = rewrite_body(old.condition, &statement);
    }
    loop.body = rewrite_passing(old.body, old.parameters);
    finish(statement, std::move(loop), is_boxed);
  }

  const Residence& residence_;
  ir::OperandMap<Operand> boxes_;  ///< By the old scalars that they hold.
  bool is_on_device_ = false;
  const Statement* nest_ = nullptr;  ///< The one that is being copied.
};

}  // namespace

ir::Program keep_on_device(const ir::Program& program, Workspace& workspace) {
  const Residence residence(program);
  ir::Builder builder(workspace.context);
  return Mover(builder, residence).rewrite(program);
}

}  // namespace raido::schedule::gpu
