// The `merge-gpu-bodies` pass, which passes.h describes. Cheap statements of the host's overtake
// the bodies that wait to be merged:
//
//     let a = gpu { [xs[0]] }               let i = n - 1
//     let i = n - 1                    =>   let b = gpu { let a = [xs[0]] in [a[0] + xs[i]] }
//     let b = gpu { [a[0] + xs[i]] }

#include <algorithm>
#include <climits>

#include "schedule/gpu/host.h"
#include "schedule/gpu/passes.h"
#include "support/temporarily.h"

namespace raido::schedule::gpu {
namespace {

/// GPU bodies that will be merged.
struct Pending {
  Statements bodies;
  ir::OperandSet results;
  bool has_checks = false;

  void add(const Statement* statement) {
    bodies.push_back(statement);
    results.insert(statement->results.begin(), statement->results.end());
    has_checks = has_checks || ir::contains({{statement}}, &Statement::is<ir::Assert>);
  }

  /// Whether the host can run a later statement ahead of them. Checks keep their order.
  bool may_be_overtaken_by(const Statement& statement) const {
    const bool is_view = ir::viewed_array(statement) != nullptr && !statement.is<ir::Reshape>() &&
                         !statement.is<ir::Relayout>();
    const bool is_size =
        statement.is<ir::Tuning>() && statement.as<ir::Tuning>()->compared == nullptr;
    const bool is_cheap = statement.is<ir::Primitive>() || statement.is<ir::Alias>() || is_view ||
                          is_size || (statement.is<ir::Assert>() && !has_checks);
    return is_cheap && std::ranges::none_of(ir::free_variables(statement),
                                            [&](Operand used) { return results.contains(used); });
  }
};

class BodyMerger : public ir::Rewriter {
 public:
  BodyMerger(ir::Builder& builder, Workspace& workspace)
      : Rewriter(builder), workspace_(workspace) {}

  ir::Body rewrite_body(const ir::Body& body, const Statement* owner) override {
    if (std::ranges::none_of(body.statements, &Statement::is<ir::GpuBody>)) {
      return Rewriter::rewrite_body(body, owner);
    }
    const ir::OperandMap<int> last_uses = last_uses_in(body);
    return builder.body([&] {
      Pending pending;
      for (int position = 0; position < std::ssize(body.statements); ++position) {
        const Statement* statement = body.statements[position];
        // A body that may be run again first saves all that it updates, so it takes no neighbours.
        const bool is_body = statement->is<ir::GpuBody>();
        const bool stands_alone = is_body && may_grow(*statement);
        if (is_body ? stands_alone : !pending.may_be_overtaken_by(*statement)) {
          merge(std::exchange(pending, {}).bodies, last_uses, position);
        }
        if (stands_alone) {
          merge({statement}, last_uses, position + 1);
        } else if (is_body) {
          pending.add(statement);
        } else {
          inline_body({{statement}});
        }
      }
      merge(pending.bodies, last_uses, INT_MAX);
      return lookup(body.results);
    });
  }

 private:
  static ir::OperandMap<int> last_uses_in(const ir::Body& body) {
    ir::OperandMap<int> last_uses;
    for (int position = 0; position < std::ssize(body.statements); ++position) {
      for (const Operand used : ir::free_variables(*body.statements[position])) {
        last_uses[used] = position;
      }
    }
    for (const Operand result : body.results) {
      last_uses[result] = INT_MAX;
    }
    return last_uses;
  }

  /// Emits the bodies as one, which gives what the statements from `next` on still use.
  void merge(const Statements& bodies, const ir::OperandMap<int>& last_uses, int next) {
    Operands kept;
    for (const Statement* statement : bodies) {
      std::ranges::copy_if(statement->results, std::back_inserter(kept), [&](Operand result) {
        return last_uses.contains(result) && last_uses.at(result) >= next;
      });
    }
    if (kept.empty()) {
      return;
    }
    const Beside beside(builder, *bodies[0]);
    const ir::Body merged = builder.body([&] {
      for (const Statement* statement : bodies) {
        const ir::Under under(builder, lookup(statement->certificates));
        substitute(statement->results, inline_body(statement->as<ir::GpuBody>()->body));
      }
      return lookup(kept);
    });
    builder.bind(ir::GpuBody{merged}, rebind(kept));
    workspace_.remarks.push_back(
        {bodies[0]->location, "runs in one thread of the device", "GpuBody"});
  }

  Workspace& workspace_;
};

}  // namespace

ir::Program merge_gpu_bodies(const ir::Program& program, Workspace& workspace) {
  ir::Builder builder(workspace.context);
  return BodyMerger(builder, workspace).rewrite(program);
}

}  // namespace raido::schedule::gpu
