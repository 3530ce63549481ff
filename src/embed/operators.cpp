// Implements raido/detail/operator.hpp.

#include <fmt/format.h>

#include "derive/derive.h"
#include "driver/cache.h"
#include "embed/errors.h"
#include "embed/module.h"
#include "interpret/interpret.h"
#include "ir/text/print.h"
#include "lower/lower.h"
#include "support/stack.h"

namespace raido::detail {
namespace {

ir::Program lower_entry_point(const Source& source, const std::string& entry,
                              ir::Context& context) {
  return lower::lower(embed::check_entry_point(source, entry), context, {});
}

Sizes run_shape_rule(const ir::Program& rule, const Sizes& inputs) {
  const ir::EntryPoint& entry = rule.entry_points.front();
  if (inputs.size() != entry.parameters.size()) {
    throw UserError("the arguments do not have the ranks of the operator's parameters");
  }
  std::vector<interpret::Datum> data;
  for (const std::int64_t input : inputs) {
    data.emplace_back(ir::Constant::of(Scalar::I64, input));
  }
  run_on_large_stack([&] { data = interpret::run(rule, entry, data, nullptr); });
  Sizes dimensions;
  std::transform(data.begin() + 1, data.end(), std::back_inserter(dimensions),
                 std::mem_fn(&interpret::Datum::integer));
  return dimensions;
}

void require_ranks(std::span<const Place> places, const std::vector<Type::Leaf>& leaves) {
  const auto fits = [](const Place& place, Type::Leaf leaf) {
    return std::ssize(place.shape) == leaf.rank;
  };
  if (!std::ranges::equal(places, leaves, fits)) {
    throw UserError("the arrays do not have the ranks of the operator's parameters and results");
  }
}

}  // namespace

ShapeRule shape_rule(const Source& source, const std::string& entry, Location where) {
  derive::ShapeRule rule;
  const auto compiled = std::make_shared<driver::Compilation>();
  embed::guarded(where, [&] {
    run_on_large_stack([&] {
      const auto front_end = [&](ir::Context& context) {
        optimise::Workspace workspace{context};
        rule = derive::make_shape_rule(lower_entry_point(source, entry, context), workspace);
        return std::move(rule.program);
      };
      *compiled = driver::compile(std::make_unique<ir::Context>(), front_end, {}, {});
    });
  });
  return {rule.is_size, rule.equal_inputs, rule.constants, [compiled, where](const Sizes& inputs) {
            return embed::guarded(where, [&] { return run_shape_rule(compiled->program, inputs); });
          }};
}

std::shared_ptr<Module> load_operator(const Device& device, const Source& source,
                                      const Derivation& derivation, Location where) {
  std::vector<derive::Step> steps;
  for (const Step& step : derivation.steps) {
    steps.push_back({static_cast<derive::Step::Kind>(step.kind), step.arguments, step.results});
  }
  const auto derived = std::make_shared<driver::Compilation>();
  derived->context = std::make_unique<ir::Context>();
  embed::Recipe recipe{.is_operator = true};
  embed::guarded(where, [&] {
    run_on_large_stack([&] {
      optimise::Workspace workspace{*derived->context, embed::target_of(device.backend())};
      derived->program =
          derive::make_operator(lower_entry_point(source, derivation.entry, *derived->context),
                                workspace, steps, derivation.has_narrow_integers);
      recipe.key = driver::fingerprint("operator" + ir::print(derived->program));
    });
  });
  recipe.entry_points = embed::describe_entry_points(derived->program);
  recipe.compile = [derived](const driver::PipelineOptions& options) {
    const auto front_end = [&](ir::Context&) { return std::move(derived->program); };
    return driver::compile(std::move(derived->context), front_end, {}, options);
  };
  return embed::find_module(device, std::move(recipe));
}

void fill(Module& module, const Invocation& invocation, Location where) {
  embed::guarded(where, [&] {
    const EntryPoint& entry = module.entry_points().front();
    std::vector<Type::Leaf> parameters;
    parameters.reserve(entry.parameters.size());
    for (const Parameter& parameter : entry.parameters) {
      parameters.push_back(parameter.type.leaves.front());
    }
    require_ranks(invocation.arguments, parameters);
    require_ranks(invocation.results, entry.result.type.leaves);
    module.executor().fill(invocation);
  });
}

}  // namespace raido::detail
