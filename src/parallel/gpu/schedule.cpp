#include <algorithm>

#include "ir/soacs.h"
#include "parallel/gpu/nests.h"
#include "parallel/gpu/passes.h"

namespace raido::parallel::gpu {
namespace {

class Scheduler : public ir::Rewriter {
 public:
  using Rewriter::rewrite;
  using Rewriter::Rewriter;

  void rewrite(const Statement& statement) override {
    const auto* soac = statement.as<ir::Soac>();
    if (soac == nullptr) {
      Rewriter::rewrite(statement);
      return;
    }
    if (depth_ == 0 && soac->schedule != ir::Schedule::Sequential && is_segmentable(*soac)) {
      nest_ = nest_of(statement);
    }
    ++depth_;
    const Statement* rebuilt = rebuild(statement);
    --depth_;
    if (!has_scalar_state(*soac)) {
      substitute(statement.results, ir::emit_as_loop(builder, *rebuilt));
      return;
    }
    ir::Soac marked = *rebuilt->as<ir::Soac>();
    marked.schedule = std::ranges::count(nest_, &statement) != 0 ? ir::Schedule::Parallel
                                                                 : ir::Schedule::Sequential;
    builder.bind(std::move(marked), rebuilt->results);
  }

 private:
  std::vector<const Statement*> nest_;
  int depth_ = 0;
};

}  // namespace

ir::Program schedule(const ir::Program& program, ir::Context& context) {
  ir::Builder builder(context);
  return Scheduler(builder).rewrite(program);
}

}  // namespace raido::parallel::gpu
