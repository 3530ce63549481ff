// Merging, the first mechanism of fusion; fusion.h has an example. The pass walks each body
// forwards. For each SOAC it looks back for a partner of the same width, and reorders the
// statements between the two if that lets them meet.

#include <algorithm>

#include "ir/soacs.h"
#include "optimise/fusion.h"
#include "support/temporarily.h"

namespace raido::optimise {
namespace {

using ir::OperandSet;

// Bounds on the search for a partner, which keep the pass linear.
constexpr std::size_t farthest = 600;
constexpr int most_candidates = 8;
// A merge copies both SOACs, so a SOAC stops growing at this many outputs. Many of them are usually
// dead, and the next round of fusion goes on once those have been removed.
constexpr std::size_t most_outputs = 64;

bool intersects(const OperandSet& set, const auto& operands) {
  return std::ranges::any_of(operands, [&](Operand operand) { return set.contains(operand); });
}

/// A statement, with the dependences that limit how it may be reordered. *Roots* are the
/// allocations that arrays may share, as `ir::Ownership` defines them.
struct Node {
  const Statement* statement;
  Operands uses;      ///< Its free variables.
  Operands reads;     ///< The roots of those variables.
  Operands consumes;  ///< The roots of what it consumes.
};

/// What a group of statements binds and reads. The group `covers` a later statement that uses a
/// variable in `bound` or consumes a root in `read`; that statement must stay after the group.
struct Shadow {
  OperandSet bound;
  OperandSet read;

  void add(const Node& node) {
    bound.insert(node.statement->results.begin(), node.statement->results.end());
    read.insert(node.reads.begin(), node.reads.end());
  }
  bool covers(const Node& node) const {
    return intersects(bound, node.uses) || intersects(read, node.consumes);
  }
};

/// Maps each array that the SOAC collects to the body's result that becomes its row.
ir::OperandMap<Operand> rows_of(const Statement& soac) {
  ir::OperandMap<Operand> rows;
  for (const ir::BoundOutput& output : ir::outputs_of(soac)) {
    if (output->kind == ir::OutputKind::Collect) {
      rows[output.results[0]] = output.values[0];
    }
  }
  return rows;
}

/// Copies the consumer's body into the producer's. Where the consumer read the producer's result at
/// its own index, the copy uses the row that the producer has just computed.
class Forwarder : public ir::Rewriter {
 public:
  Forwarder(ir::Builder& builder, const Statement& producer, Operand index)
      : Rewriter(builder), rows_(rows_of(producer)), index_(index) {
    substitute(index, producer.as<ir::Soac>()->index);
  }
  using Rewriter::rewrite;

  void rewrite(const Statement& statement) override {
    const auto* read = statement.as<ir::Index>();
    const auto row =
        read != nullptr && read->indices[0] == index_ ? rows_.find(read->array) : rows_.end();
    if (row == rows_.end()) {
      Rewriter::rewrite(statement);
      return;
    }
    const Operand part = builder.index(row->second, lookup(OperandSpan(read->indices).subspan(1)));
    substitute(statement.result(), builder.alias(part, lookup(statement.result()->type)));
  }

 private:
  ir::OperandMap<Operand> rows_;
  Operand index_;
};

/// Whether all that the consumer needs of the producer is the row at its own index.
bool reads_only_own_rows(const Statement& consumer, const Statement& producer) {
  struct Uses : ir::Visitor {
    OperandSet results;
    int count = 0;
    void use(Operand operand) override { count += results.contains(operand) ? 1 : 0; }
  } uses;
  uses.results.insert(producer.results.begin(), producer.results.end());
  ir::visit_children(consumer, uses);
  const ir::OperandMap<Operand> rows = rows_of(producer);
  const ir::Soac& soac = *consumer.as<ir::Soac>();
  ir::for_each_statement(soac.body, [&](const Statement& statement) {
    const auto* read = statement.as<ir::Index>();
    uses.count -=
        read != nullptr && read->indices[0] == soac.index && rows.contains(read->array) ? 1 : 0;
  });
  return uses.count == 0;
}

int prefix_count(const ir::Soac& soac) {
  return static_cast<int>(
      std::ranges::count_if(soac.body.statements, std::mem_fn(&Statement::is<ir::Prefix>)));
}

/// A bit set that says whether the SOAC has inner loops, whether it scans, and whether it does more
/// than collect and reduce. Horizontal fusion joins only SOACs with equal sets, since any of these
/// traits could cost the simpler SOAC its vectorisation.
int character_of(const ir::Soac& soac) {
  const auto is_irregular = [](const ir::Output& output) {
    return output.kind != ir::OutputKind::Collect && output.kind != ir::OutputKind::Reduce;
  };
  return (ir::contains(soac.body, iterates) ? 1 : 0) + (ir::is_stream(soac) ? 2 : 0) +
         (std::ranges::any_of(soac.outputs, is_irregular) ? 4 : 0);
}

bool accumulates(const ir::Soac& soac) {
  return std::ranges::count(soac.outputs, ir::OutputKind::Accumulate, &ir::Output::kind) != 0;
}

/// Whether back ends run a part of the body ahead of the rest, to find prefixes or sizes.
bool is_sliced(const ir::Soac& soac) {
  return ir::is_stream(soac) ||
         std::ranges::count(soac.outputs, ir::OutputKind::Concatenate, &ir::Output::kind) != 0;
}

/// Whether one statement of the body gives both an accumulator and an ordinary value. A back end
/// that ran that statement ahead of time for the value would then also repeat the write.
bool mixes_accumulators(const ir::Soac& soac) {
  ir::OperandMap<Operand> versions;
  for (const ir::Output& output : soac.outputs) {
    for (const Operand parameter : output.parameters) {
      versions[parameter] = parameter;
    }
  }
  ir::trace_accumulators(soac.body, versions);
  return std::ranges::any_of(soac.body.statements, [&](const Statement* each) {
    const auto count = std::ranges::count_if(
        each->results, [&](Operand result) { return versions.contains(result); });
    return count > 0 && count < std::ssize(each->results);
  });
}

class Merger {
 public:
  Merger(const ir::Ownership& ownership, Workspace& workspace, Direction direction)
      : ownership_(ownership), workspace_(workspace), direction_(direction) {}

  ir::Body rewrite(const ir::Body& body) {
    std::vector<Node> nodes;
    const bool has_pair =
        std::ranges::count_if(body.statements, std::mem_fn(&Statement::is<ir::Soac>)) > 1;
    for (const Statement* statement : body.statements) {
      nodes.push_back(has_pair ? node_of(*statement) : Node{statement});
      nodes.back().statement = rewrite_inside(*statement);
      // A merged SOAC may merge again, with one that is earlier still.
      for (std::size_t at = nodes.size() - 1;
           has_pair && statement->is<ir::Soac>() && merge_with_earlier(nodes, at);) {
      }
    }
    ir::Body result{{}, body.results};
    for (const Node& node : nodes) {
      result.statements.push_back(node.statement);
    }
    return result;
  }

 private:
  const Statement* rewrite_inside(const Statement& statement) {
    const auto* soac = statement.as<ir::Soac>();
    const Temporarily sliced(
        in_sliced_writer_,
        in_sliced_writer_ || (soac != nullptr && is_sliced(*soac) && accumulates(*soac)));
    return ir::with_bodies(workspace_.context, statement,
                           [&](const ir::Body& inner) { return rewrite(inner); });
  }

  /// Whether merging leaves a back end able to run part of a body ahead of the rest (see
  /// `is_sliced`) without repeating a write to an accumulator.
  bool keeps_writes_apart(const ir::Soac& first, const ir::Soac& second) const {
    if (!accumulates(first) && !accumulates(second)) {
      return true;
    }
    return !in_sliced_writer_ && !((is_sliced(first) || is_sliced(second)) &&
                                   (mixes_accumulators(first) || mixes_accumulators(second)));
  }

  Operands roots_of(const Operands& arrays) const {
    Operands roots;
    for (const Operand array : arrays) {
      ir::append(roots, ownership_.roots(array));
    }
    return roots;
  }

  Node node_of(const Statement& statement) const {
    Operands uses = ir::free_variables(statement);
    Operands reads = roots_of(uses);
    return {&statement, std::move(uses), std::move(reads),
            roots_of(ownership_.consumed_by(statement))};
  }

  /// Merges the SOAC at `at` with one before it, and moves `at` to the merged one.
  bool merge_with_earlier(std::vector<Node>& nodes, std::size_t& at) {
    const Node& later = nodes[at];
    const OperandSet uses(later.uses.begin(), later.uses.end());
    const OperandSet reads(later.reads.begin(), later.reads.end());
    const ir::Soac& second = *later.statement->as<ir::Soac>();
    int candidates = 0;
    for (std::size_t earlier = at;
         earlier-- > 0 && at - earlier < farthest && candidates < most_candidates;) {
      const Node& node = nodes[earlier];
      const auto* first = node.statement->as<ir::Soac>();
      if (first == nullptr || first->width != second.width ||
          std::max(first->outputs.size(), second.outputs.size()) > most_outputs) {
        continue;
      }
      const bool feeds = intersects(uses, node.statement->results);
      const bool is_sibling = !feeds && direction_ == Direction::Horizontal &&
                              intersects(reads, node.reads) &&
                              character_of(*first) == character_of(second) &&
                              node.statement->attributes.flags == later.statement->attributes.flags;
      candidates += feeds || is_sibling ? 1 : 0;
      const Span place = node.statement->location;
      if ((is_sibling || (feeds && can_feed(node, later))) && keeps_writes_apart(*first, second) &&
          merge(nodes, earlier, at)) {
        const Remark remark{
            place, feeds ? "fused into what reads it" : "fused with another pass over its input"};
        workspace_.remarks.push_back(remark);
        workspace_.count(feeds ? "fuse-vertically" : "fuse-horizontally");
        return true;
      }
    }
    return false;
  }

  /// Whether a SOAC that reads the results of another may be merged with it.
  static bool can_feed(const Node& producer, const Node& consumer) {
    // Threads need a pass over the input for each prefix that waits for another.
    constexpr int most_prefixes = 3;
    const int before = prefix_count(*producer.statement->as<ir::Soac>());
    const int after = prefix_count(*consumer.statement->as<ir::Soac>());
    return (before == 0 || after == 0 || before + after <= most_prefixes) &&
           !spoils_tiling(*producer.statement->as<ir::Soac>(),
                          *consumer.statement->as<ir::Soac>()) &&
           reads_only_own_rows(*consumer.statement, *producer.statement);
  }

  /// Replaces the SOACs at `first` and `second` by their merger, and sets `second` to its place.
  /// The statements between them that depend on the first go after it, and the others before it.
  /// Fails if the second depends on one that goes after, or consumes what the first reads.
  bool merge(std::vector<Node>& nodes, std::size_t first, std::size_t& second) {
    Shadow own;
    own.add(nodes[first]);
    if (intersects(own.read, nodes[second].consumes)) {
      return false;
    }
    Shadow followers;
    std::vector<std::size_t> ahead;
    std::vector<std::size_t> behind;
    for (std::size_t between = first + 1; between < second; ++between) {
      const bool follows = own.covers(nodes[between]) || followers.covers(nodes[between]);
      (follows ? behind : ahead).push_back(between);
      if (follows) {
        followers.add(nodes[between]);
      }
    }
    if (followers.covers(nodes[second])) {
      return false;
    }
    std::vector<Node> reordered;
    for (const std::size_t position : ahead) {
      reordered.push_back(std::move(nodes[position]));
    }
    reordered.push_back(combine(nodes[first], nodes[second]));
    for (const std::size_t position : behind) {
      reordered.push_back(std::move(nodes[position]));
    }
    std::ranges::move(reordered, nodes.begin() + static_cast<std::ptrdiff_t>(first));
    nodes.erase(nodes.begin() + static_cast<std::ptrdiff_t>(second));
    second = first + ahead.size();
    return true;
  }

  /// One SOAC with the bodies, outputs and results of both, the first's ahead of the second's.
  Node combine(const Node& first, const Node& second) {
    const ir::Soac& consumer = *second.statement->as<ir::Soac>();
    ir::Soac soac = *first.statement->as<ir::Soac>();
    ir::Builder builder(workspace_.context);
    soac.body = builder.body([&] {
      const Operands own = builder.splice(soac.body);
      return ir::joined(
          own, Forwarder(builder, *first.statement, consumer.index).inline_body(consumer.body));
    });
    soac.outputs.insert(soac.outputs.end(), consumer.outputs.begin(), consumer.outputs.end());
    const ir::Under own(builder, *first.statement);
    const ir::Under both(builder, second.statement->certificates);
    builder.provenance.attributes.flags |= second.statement->attributes.flags;
    const Statement* merged = workspace_.context.statement(
        std::move(soac), ir::joined(first.statement->results, second.statement->results),
        builder.provenance);
    Operands uses = ir::free_variables(*merged);
    Operands reads = roots_of(uses);
    return {merged, std::move(uses), std::move(reads), ir::joined(first.consumes, second.consumes)};
  }

  const ir::Ownership& ownership_;
  Workspace& workspace_;
  Direction direction_;
  bool in_sliced_writer_ = false;  ///< Inside a SOAC that `is_sliced` and `accumulates`.
};

}  // namespace

ir::Program merge_soacs(const ir::Program& program, Workspace& workspace, Direction direction) {
  ir::Ownership ownership(program);
  Merger merger(ownership, workspace, direction);
  return map_bodies(program, [&](const ir::Body& body) { return merger.rewrite(body); });
}

}  // namespace raido::optimise
