// The forward sweep of reverse mode. It emits a copy of one scope and lists its statements for the
// backward sweep, rewriting those that have no reverse rule into ones that do:
//
//     while loop                       =>   a run that counts the iterations, then a `for` loop
//     #[stripmine(k)] loop             =>   k nested loops
//     write with an operator but `+`   =>   a read, the operator and an overwrite
//     stream                           =>   maps and plain scans
//     histogram of minima or maxima    =>   a scatter of the winners
//     any other histogram              =>   a map of loops, one for each chunk
//     SOAC with no parallel adjoint    =>   a loop
//
// It copies whatever would be consumed, since the backward sweep may need it; the optimiser removes
// the copies that turn out not to be needed.

#include <algorithm>

#include "autodiff/chunks.h"
#include "autodiff/extremes.h"
#include "autodiff/sweep.h"
#include "ir/soacs.h"

namespace raido::autodiff {
namespace {

using ir::OutputKind;

Operands copies(ir::Builder& builder, Operands values) {
  for (Operand& value : values) {
    value = builder.copy(value);
  }
  return values;
}

/// Copies a scope so that it overwrites none of its own values: each statement that may consume an
/// array gets a copy of it. Branches are protected too, but the bodies of loops and SOACs are not,
/// since they consume only arrays of their own.
class Protector : public ir::Rewriter {
 public:
  using Rewriter::rewrite;
  using Rewriter::Rewriter;

  ir::Body rewrite_body(const ir::Body& body, const Statement* owner) override {
    const bool outer =
        std::exchange(protects_, protects_ && owner != nullptr && owner->is<ir::If>());
    ir::Body result = Rewriter::rewrite_body(body, owner);
    protects_ = outer;
    return result;
  }

  void rewrite(const Statement& statement) override {
    const Statement* rebuilt = rebuild(statement);
    if (!protects_) {
      builder.add(rebuilt);
      return;
    }
    ir::visit(*rebuilt, [&](auto operation) {
      protect(operation);
      substitute(statement.results, builder.bind(std::move(operation), rebuilt->results));
    });
  }

 private:
  void protect(auto& /*operation*/) {}
  void protect(ir::Update& update) { update.array = builder.copy(update.array); }
  void protect(ir::Accumulate& write) { write.arrays = copies(builder, write.arrays); }
  void protect(ir::Loop& loop) { loop.initial = copies(builder, loop.initial); }
  void protect(ir::Call& call) { call.arguments = copies(builder, call.arguments); }
  void protect(ir::Soac& soac) {
    for (ir::Output& output : soac.outputs) {
      output.initial = copies(builder, output.initial);
    }
  }

  bool protects_ = true;
};

bool needs_spelling_out(ir::Builder& builder, const ir::Accumulate* write) {
  return write != nullptr && !write->overwrites() && !is_addition(builder, write->combine);
}

/// Emits a write that combines as a read, the operator and an overwrite. If `keeps_arrays`, it
/// overwrites copies of the arrays.
Operands spell_out(ir::Builder& builder, ir::Accumulate write, bool keeps_arrays) {
  const Operands old = read_if_in_range(builder, write.arrays, write.indices, write.in_range);
  write.values =
      ir::apply(builder, std::exchange(write.combine, {}), ir::joined(old, write.values));
  write.arrays = keeps_arrays ? copies(builder, write.arrays) : write.arrays;
  const Operands results = builder.context.variables_like(write.arrays);
  return builder.bind(std::move(write), results);
}

/// Combines each bin of a histogram with the neutral element, as Futhark's derivative does. This
/// matters only where the element is not truly neutral for the bin, as when the bin starts beyond
/// the limit of a saturating sum.
Operands with_neutral(ir::Builder& builder, const ir::Combiner& combiner, const Operands& bins,
                      int depth) {
  if (depth == 0) {
    Operands results = ir::apply(builder, combiner.lambda, ir::joined(bins, combiner.neutral));
    for (std::size_t position = 0; position < bins.size(); ++position) {
      results[position] = builder.alias(results[position], bins[position]->type);
    }
    return results;
  }
  return builder.map(bins[0]->size(), [&](Operand index) {
    return with_neutral(builder, combiner, ir::rows_of(builder, bins, index), depth - 1);
  });
}

/// Copies a loop, applying `spell_out` to the writes that stand directly in its body.
class WriteExpander : public ir::Rewriter {
 public:
  using Rewriter::rewrite;
  using Rewriter::Rewriter;

  void rewrite(const Statement& statement) override {
    if (depth_ == 1 && needs_spelling_out(builder, statement.as<ir::Accumulate>())) {
      const Statement* rebuilt = rebuild(statement);
      substitute(statement.results, spell_out(builder, *rebuilt->as<ir::Accumulate>(), false));
      return;
    }
    ++depth_;
    Rewriter::rewrite(statement);
    --depth_;
  }

 private:
  int depth_ = 0;
};

/// A builder that rewrites each statement of the scope into a form that the backward sweep can
/// reverse, lists it in the recording, and passes it on to the real builder. The statements of
/// nested bodies are left as they are, to be recorded when the backward sweep runs those bodies
/// again.
class Recorder : public ir::Builder {
 public:
  Recorder(Reversal& reversal, Recording& recording)
      : Builder(reversal.builder.context),
        target_(reversal.builder),
        kept_(reversal.kept),
        recording_(recording) {
    provenance = target_.provenance;
  }

  void open_body() override {
    ++depth_;
    Builder::open_body();
  }

  ir::Body close_body(Operands results) override {
    --depth_;
    return Builder::close_body(std::move(results));
  }

  Operands add(const Statement* statement) override {
    if (depth_ > 0) {
      return Builder::add(statement);
    }
    const ir::Under under(*this, *statement);
    if (const std::optional<Operands> replaced = normalise(*statement)) {
      return *replaced;
    }
    recording_.statements.push_back(statement);
    if (statement->is<ir::Loop>()) {
      recording_.tapes.emplace(statement, emit_taped_loop(target_, *statement));
      return statement->results;
    }
    return target_.add(statement);
  }

  /// Makes a variable that has the value of `saved`, but is recorded as an alias of `computed`. The
  /// adjoint then flows back through the computation, while the computation itself may be dead
  /// code.
  Operand stand_in(Operand computed, Operand saved) {
    const Operand variable = context.variable_like(computed);
    recording_.statements.push_back(context.statement(ir::Alias{computed}, {variable}, {}));
    return kept_[computed] = target_.bind(ir::Alias{saved}, {variable})[0];
  }

 private:
  /// Emits a replacement for a statement that cannot be reversed as it is, and gives its results.
  /// The replacement goes through `add` in its turn. Gives nothing if the statement needs no
  /// change.
  std::optional<Operands> normalise(const Statement& statement) {
    if (const auto* loop = statement.as<ir::Loop>()) {
      if (loop->index == nullptr) {
        return count_iterations(*loop);
      }
      // The code grows with the square of the levels, and more than these save next to nothing.
      constexpr int most_levels = 16;
      const int levels = std::min(statement.attributes.stripmine, most_levels);
      return levels > 1 ? std::optional(stripmine(*loop, levels)) : std::nullopt;
    }
    if (needs_spelling_out(*this, statement.as<ir::Accumulate>())) {
      return spell_out(*this, *statement.as<ir::Accumulate>(), true);
    }
    const auto* soac = statement.as<ir::Soac>();
    if (soac == nullptr) {
      return std::nullopt;
    }
    if (ir::is_stream(*soac) && !is_plain_scan(*soac)) {
      return ir::split_stream(*this, statement);
    }
    if (!needs_loop(*soac)) {
      return std::nullopt;
    }
    const std::optional<Operands> scattered = emit_as_scatter(*this, target_, statement);
    if (scattered) {
      return scattered;
    }
    const AsLoop loop = [&](const Statement& part) { return as_loop(part); };
    return is_histogram(*soac) ? emit_in_chunks(*this, statement, loop) : as_loop(statement);
  }

  /// Whether the SOAC must be reversed as a sequential loop. The parallel rules give no adjoint to
  /// the floats that an operator uses from outside, and handle accumulators only if they add or
  /// overwrite.
  bool needs_loop(const ir::Soac& soac) {
    const auto is_awkward = [&](const ir::Combiner& combiner, bool scans) {
      const Operands free = ir::free_variables(combiner.lambda.body, combiner.lambda.parameters);
      const auto is_number = [](Operand operand) { return is_float(operand->element()); };
      return std::ranges::any_of(free, is_number) || !has_parallel_adjoint(*this, combiner, scans);
    };
    if (ir::is_stream(soac)) {
      return is_awkward(soac.body.statements.back()->as<ir::Prefix>()->combiner, true);
    }
    return std::ranges::any_of(soac.outputs, [&](const ir::Output& output) {
      return output.kind == OutputKind::Reduce
                 ? is_awkward(output.combiner, false)
                 : !output.combiner.empty() && !is_addition(*this, output.combiner.lambda);
    });
  }

  /// Emits the SOAC as a loop. Its writes are spelt out at once, so that its tape holds only the
  /// elements that they overwrite, and not the whole arrays.
  Operands as_loop(const Statement& statement) {
    ir::Builder plain(context);
    const ir::Body loop = plain.body([&] {
      ir::Soac soac = *statement.as<ir::Soac>();
      for (ir::Output& output : soac.outputs) {
        if (output.kind == OutputKind::Accumulate && !output.combiner.empty() &&
            ir::componentwise_operations(output.combiner.lambda).empty()) {
          output.initial = with_neutral(plain, output.combiner, output.initial, output.depth);
        }
      }
      const Operands results = context.variables_like(statement.results);
      return ir::emit_as_loop(plain, *context.statement(std::move(soac), results, statement));
    });
    return WriteExpander(*this).inline_body(loop);
  }

  /// A `while` loop runs once to count its iterations, and then as a counted loop.
  Operands count_iterations(const ir::Loop& loop) {
    ir::Rewriter counting(target_);
    ir::Loop counter{.initial = copies(target_, loop.initial)};
    counter.parameters = counting.rebind(loop.parameters);
    const Operand count = counter.parameters.emplace_back(context.variable({Scalar::I64}));
    counter.initial.push_back(i64(0));
    counter.condition = counting.rewrite_body(loop.condition, nullptr);
    counter.body = target_.body([&] {
      const Operands next = counting.inline_body(loop.body);
      return ir::joined(next, Operands{target_.plus(count, i64(1))});
    });
    const Operands results = context.variables_like(counter.parameters);
    target_.bind(std::move(counter), results);
    return bind(ir::Loop{loop.parameters,
                         loop.initial,
                         context.variable({Scalar::I64}),
                         results.back(),
                         {},
                         loop.body},
                context.variables_like(loop.parameters));
  }

  /// Splits a loop of n iterations into an outer loop of about n^(1/levels), and an inner loop that
  /// is marked with one level fewer. Each level tapes only its own iterations.
  Operands stripmine(const ir::Loop& loop, int levels) {
    provenance.attributes.stripmine = 0;
    const Operand trips = op(ir::Op::Max, {convert(loop.bound, Scalar::I64), i64(0)});
    const Operand exponent =
        context.constant(ir::Constant::of_float(Scalar::F64, (levels - 1.0) / levels));
    const Operand strip = plus(
        convert(op(ir::Op::Pow, {convert(trips, Scalar::F64), exponent}), Scalar::I64), i64(1));
    ir::Loop outer{context.variables_like(loop.parameters), loop.initial,
                   context.variable({Scalar::I64}),
                   op(ir::Op::Quot, {plus(trips, minus(strip, i64(1))), strip})};
    outer.body = body([&] {
      const Operand start = times(outer.index, strip);
      ir::Loop inner{loop.parameters, outer.parameters, context.variable({Scalar::I64}),
                     op(ir::Op::Min, {strip, minus(trips, start)})};
      inner.body = body([&] {
        const Operand index = convert(plus(start, inner.index), loop.index->element());
        return ir::apply(*this, {{loop.index}, loop.body}, Operands{index});
      });
      provenance.attributes.stripmine = levels - 1;
      return bind(std::move(inner), context.variables_like(loop.parameters));
    });
    return bind(std::move(outer), context.variables_like(loop.parameters));
  }

  ir::Builder& target_;
  ir::OperandMap<Operand>& kept_;
  Recording& recording_;
  int depth_ = 0;  ///< How many bodies are open inside the scope.
};

/// Runs a body through a recorder, putting saved values in place of computed ones.
class Replay : public Protector {
 public:
  Replay(Recorder& recorder, const ir::OperandMap<Operand>& saved)
      : Protector(recorder), recorder_(recorder), saved_(saved) {}
  using Protector::rewrite;

  void rewrite(const Statement& statement) override {
    Protector::rewrite(statement);
    for (const Operand result : statement.results) {
      if (const auto found = saved_.find(result); found != saved_.end()) {
        substitute(result, recorder_.stand_in(lookup(result), found->second));
      }
    }
  }

 private:
  Recorder& recorder_;
  const ir::OperandMap<Operand>& saved_;
};

}  // namespace

Recording run_forward(Reversal& reversal, const ir::Lambda& lambda, OperandSpan arguments,
                      const ir::OperandMap<Operand>& saved) {
  Recording recording;
  Recorder recorder(reversal, recording);
  recording.results = Replay(recorder, saved).inline_lambda(lambda, arguments);
  return recording;
}

}  // namespace raido::autodiff
