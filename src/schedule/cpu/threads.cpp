// The passes of threads.h. They walk down each nest with an estimate of how many iterations the
// parallel SOACs around the current statement already offer.

#include "schedule/cpu/threads.h"

#include <algorithm>

#include "ir/traverse.h"
#include "optimise/analysis.h"

namespace raido::schedule::cpu {

using namespace ir;

namespace {

/// A width that occupies the threads of any machine.
constexpr double ample_width = 256;
/// What is assumed of a width that is not a constant, so that two such levels are ample.
constexpr double unknown_width = 16;
/// Statements that one thread runs in less time than it takes to wake the others.
constexpr double trivial_work = 8000;

/// Estimates how many statements are executed in running this one. Where that depends on sizes that
/// are not constants, gives at least `trivial_work`.
double work_of(const Statement& statement) {
  Operand trips = nullptr;
  if (const auto* soac = statement.as<Soac>()) {
    trips = soac->width;
  } else if (const auto* loop = statement.as<Loop>()) {
    trips = loop->bound;
  }
  if (statement.is<Call>() || statement.is<Sort>() || (statement.is<Loop>() && trips == nullptr) ||
      (trips != nullptr && !trips->is_constant())) {
    return trivial_work;
  }
  double work = 1;
  for (const Operand result :
       statement.is<Soac>() || statement.is<Copy>() ? statement.results : Operands()) {
    const Operands& shape = result->type.shape;
    work += std::all_of(shape.begin(), shape.end(), std::mem_fn(&Value::is_constant))
                ? 0
                : trivial_work;
  }
  for_each_body(statement, [&](const Body& body) {
    for (const Statement* each : body.statements) {
      work += work < trivial_work ? work_of(*each) : 0;
    }
  });
  return trips != nullptr ? work * std::max(1.0, trips->constant.number()) : work;
}

bool scans_arrays(const Soac& soac) {
  return std::any_of(
      soac.body.statements.begin(), soac.body.statements.end(), [](const Statement* each) {
        return each->is<Prefix>() && std::any_of(each->results.begin(), each->results.end(),
                                                 std::mem_fn(&Value::is_array));
      });
}

bool is_costly(const Statement& statement) {
  const auto* primitive = statement.as<Primitive>();
  return statement.is<Loop>() || statement.is<Soac>() || statement.is<Call>() ||
         (primitive != nullptr && is_expensive(primitive->op, primitive->operands[0]->element()));
}

/// Whether the result of `source` is *fickle*: computing it twice could give answers that differ by
/// more than rounding. That is so for an integer or a boolean that depends on a product of floats,
/// since the C compiler may fuse the product with a sum in one place and not in the other.
bool is_fickle(const Body& source) {
  const auto multiplies = [](const Statement& each) {
    return each.is<Primitive>() && each.as<Primitive>()->op == Op::Mul &&
           is_float(each.result()->element());
  };
  return !is_float(source.results[0]->element()) && contains(source, multiplies);
}

bool has_fickle_operand(const Soac& soac) {
  return std::ranges::any_of(soac.body.statements, [&](const Statement* each) {
    return each->is<Prefix>() &&
           std::ranges::any_of(each->as<Prefix>()->values, [&](Operand value) {
             return is_fickle(backward_slice(soac.body, {value}));
           });
  });
}

/// A threaded scan computes its operands twice, once to reduce a chunk and once to scan it. This
/// moves the costly or fickle operands to a map of their own, which the scan then reads.
///
///     scan (+) 0 (map exp xs), fused   =>   let ys = map exp xs in scan (+) 0 ys
class ScanSplitter : public Rewriter {
 public:
  using Rewriter::Rewriter;

  /// The statements that replace the stream, or none if there is nothing to gain.
  std::vector<const Statement*> split(const Statement& statement) {
    Soac stream = *statement.as<Soac>();
    Operands costly;
    for (const Statement* each : stream.body.statements) {
      for (const Operand value : each->is<Prefix>() ? each->as<Prefix>()->values : Operands()) {
        const Body source = backward_slice(stream.body, {value});
        if ((contains(source, is_costly) || is_fickle(source)) &&
            !contains(source, std::mem_fn(&Statement::is<Prefix>))) {
          costly.push_back(value);
        }
      }
    }
    if (costly.empty()) {
      return {};
    }
    return builder
        .body([&] {
          const Under provenance(builder, statement);
          const Operands arrays = builder.map(stream.width, [&](Operand index) {
            return apply(builder, {{stream.index}, backward_slice(stream.body, costly)},
                         Operands{index});
          });
          const Body reading = builder.body([&] {
            for (std::size_t position = 0; position < costly.size(); ++position) {
              stored_[costly[position]] = builder.index(arrays[position], {stream.index});
            }
            return inline_body(stream.body);
          });
          stream.body = backward_slice(reading, reading.results);
          return builder.bind(std::move(stream), statement.results);
        })
        .statements;
  }

  using Rewriter::lookup;
  Operand lookup(Operand old) override {
    const auto found = stored_.find(old);
    return found != stored_.end() ? found->second : Rewriter::lookup(old);
  }

 private:
  OperandMap<Operand> stored_;
};

class Scheduler {
 public:
  Scheduler(Context& context, const Program& program)
      : context_(context), tracing_(optimise::tracing_functions(program)) {}

  /// `outer_width` is how many iterations the enclosing parallel SOACs are expected to offer.
  Body schedule(const Body& body, double outer_width) {
    Body scheduled{{}, body.results};
    for (const Statement* statement : body.statements) {
      std::vector<const Statement*> parts;
      if (outer_width == 1 && statement->is<Soac>() && may_share(*statement, outer_width)) {
        Builder builder(context_);
        parts = ScanSplitter(builder).split(*statement);
      }
      for (const Statement* part : parts.empty() ? std::vector{statement} : parts) {
        scheduled.statements.push_back(schedule(part, outer_width));
      }
    }
    return scheduled;
  }

 private:
  bool may_share(const Statement& statement, double outer_width) const {
    const Soac& soac = *statement.as<Soac>();
    // Only the outermost level can give each thread its own copy of a histogram.
    const bool combines_shared =
        std::any_of(soac.outputs.begin(), soac.outputs.end(), [&](const Output& output) {
          return output.kind == OutputKind::Accumulate && !output.combiner.empty() &&
                 accumulating_ > 0;
        });
    return outer_width < ample_width && !statement.attributes.has(Attributes::Sequential) &&
           !statement.attributes.has(Attributes::SequentialOuter) && !soac.width->is(1) &&
           !combines_shared && !scans_arrays(soac) && work_of(statement) >= trivial_work &&
           !optimise::traces(soac.body, tracing_);
  }

  const Statement* schedule(const Statement* statement, double outer_width) {
    if (statement->attributes.has(Attributes::Sequential)) {
      outer_width = ample_width;
    }
    const auto* old = statement->as<Soac>();
    if (old == nullptr) {
      // Apart from those of branches and loops, a body here is the operator of an `Accumulate` or a
      // `Prefix`. It runs within one thread's share of a SOAC, so nothing in it is shared.
      const double inner_width =
          statement->is<If>() || statement->is<Loop>() ? outer_width : ample_width;
      return statement->kind < Kind::Accumulate
                 ? statement
                 : with_bodies(
                       context_, *statement,
                       [&](const Body& body) { return schedule(body, inner_width); });
    }
    Soac soac = *old;
    if (may_share(*statement, outer_width) && !has_fickle_operand(soac)) {
      soac.schedule = Schedule::Parallel;
      outer_width *= soac.width->is_constant() ? soac.width->constant.number() : unknown_width;
    } else if (is_stream(soac) && !scans_arrays(soac)) {
      soac.schedule = Schedule::Sequential;
    }
    const int accumulators = static_cast<int>(
        std::count_if(soac.outputs.begin(), soac.outputs.end(),
                      [](const Output& output) { return output.kind == OutputKind::Accumulate; }));
    accumulating_ += accumulators;
    soac.body =
        schedule(soac.body, statement->attributes.has(Attributes::SequentialInner) ? ample_width
                                                                                   : outer_width);
    accumulating_ -= accumulators;
    return context_.statement(std::move(soac), statement->results, *statement);
  }

  Context& context_;
  optimise::FunctionNames tracing_;
  int accumulating_ = 0;  ///< How many accumulating outputs the enclosing SOACs have.
};

/// Schedules every body as if it stood inside `outer_width` parallel iterations. With
/// `ample_width`, nothing is shared.
Program schedule_from(const Program& program, Context& context, double outer_width) {
  Scheduler scheduler(context, program);
  Program scheduled = program;
  scheduled.constants = scheduler.schedule(program.constants, outer_width);
  for (Function& function : scheduled.functions) {
    function.body = scheduler.schedule(
        function.body, function.attributes.has(Attributes::Sequential) ? ample_width : outer_width);
  }
  return scheduled;
}

}  // namespace

Program share_among_threads(const Program& program, Context& context) {
  return schedule_from(program, context, 1);
}

Program keep_to_one_thread(const Program& program, Context& context) {
  return schedule_from(program, context, ample_width);
}

}  // namespace raido::schedule::cpu
