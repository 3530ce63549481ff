// Lists the children of each statement, for the walks in traverse.cpp.

#include "loops/traverse.h"

namespace raido::loops {
namespace {

class PartLister {
 public:
  Parts parts;

  void operator()(Bind& bind) {
    use(bind.value);
    add(parts.binds, bind.variable);
  }
  void operator()(Array& array) {
    use(array.count, array.initial);
    add(parts.binds, array.variable);
  }
  void operator()(Assign& assign) {
    use(assign.value);
    add(parts.assigns, assign.variable);
  }
  void operator()(Store& store) { use(store.place, store.value, store.streams); }
  void operator()(Atomic& atomic) {
    use(atomic.place, atomic.value);
    add(parts.assigns, atomic.old);
  }
  void operator()(CompareSwap& swap) {
    use(swap.place, swap.value);
    parts.assigns = {&swap.expected, &swap.swapped};
  }
  void operator()(Do& effect) { use(effect.call); }
  void operator()(Call& call) {
    use(call.function, call.arguments);
    add(parts.assigns, call.results);
  }
  void operator()(Fail& fail) { use(fail.format, fail.values); }
  void operator()(Export& global) { use(global.variable); }
  void operator()(If& branch) {
    use(branch.condition);
    parts.bodies = {&branch.then_body, &branch.else_body};
  }
  void operator()(For& loop) {
    use(loop.begin, loop.end, loop.step);
    parts.parameters = {&loop.index};
    parts.bodies = {&loop.body};
  }
  void operator()(While& loop) {
    parts.bodies = {&loop.head, &loop.body};
    parts.late_uses = {&loop.condition};
  }
  void operator()(Attempt& attempt) {
    use(attempt.condition);
    parts.bodies = {&attempt.body};
  }
  void operator()(Leave& /*leave*/) {}
  void operator()(Independent& loop) {
    use(loop.begin, loop.end, loop.interior_begin, loop.interior_end);
    parts.parameters = {&loop.index, &loop.lane};
    parts.bodies = {&loop.body, &loop.edges};
    for (Reduction& reduction : loop.reductions) {
      use(reduction.neutral);
      add(parts.assigns, reduction.totals);
      add(reduction.combine);
    }
  }
  void operator()(Reduce& reduce) { use(reduce.values); }
  void operator()(Scan& scan) {
    use(scan.values);
    add(parts.assigns, scan.carries);
    add(scan.combine);
    add(parts.binds, scan.results);
  }
  void operator()(Append& append) {
    use(append.keeps, append.buffers, append.values);
    add(parts.assigns, append.count);
  }
  void operator()(InTurn& turn) {
    use(turn.place);
    parts.bodies = {&turn.body};
  }
  void operator()(Copy& copy) {
    use(copy.to, copy.from, copy.shape, copy.to_strides, copy.from_strides);
  }
  void operator()(Parallel& parallel) {
    use(parallel.split);
    parts.parameters = {&parallel.begin, &parallel.end, &parallel.chunk};
    parts.bodies = {&parallel.body};
  }
  void operator()(Launch& launch) {
    add(launch.grid);
    use(launch.restored);
    parts.bodies = {&launch.body};
  }
  void operator()(RunTask& run) { use(run.task, run.arguments, run.split); }
  void operator()(StartKernel& start) {
    add(start.grid);
    use(start.arguments, start.restored);
  }

 private:
  static void add(std::vector<Expression*>& list, Expression& expression) {
    if (expression) {
      list.push_back(&expression);
    }
  }
  static void add(std::vector<Expression*>& list, Expressions& expressions) {
    for (Expression& each : expressions) {
      add(list, each);
    }
  }
  void use(auto&... children) { (add(parts.uses, children), ...); }
  void add(Grid& grid) {
    use(grid.blocks, grid.threads, grid.pool, grid.slots, grid.mailboxes, grid.iterations);
  }
  void add(Operator& combine) {
    add(parts.parameters, combine.left);
    add(parts.parameters, combine.right);
    parts.bodies.push_back(&combine.body);
    add(parts.late_uses, combine.results);
  }
};

}  // namespace

Parts parts_of(Statement& statement) {
  PartLister lister;
  std::visit(lister, statement.operation);
  return std::move(lister.parts);
}

Parts parts_of(const Statement& statement) {
  return parts_of(const_cast<Statement&>(statement));
}

}  // namespace raido::loops
