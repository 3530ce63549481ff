#include "loops/lower/gpu/block_fold.h"

#include <algorithm>
#include <climits>

#include "loops/lower/folds.h"
#include "loops/lower/memory.h"
#include "loops/lower/soacs.h"

namespace raido::loops::gpu {
namespace {

/// What a scan's iteration does before its prefixes.
ir::Body scanned_values(const Nest& nest) {
  Operands values;
  for (const ir::Statement* prefix : nest.prefixes) {
    ir::append(values, prefix->as<ir::Prefix>()->values);
  }
  return ir::backward_slice(nest.last().body, values);
}

}  // namespace

BlockFold::BlockFold(Kernel& kernel, const Nest& nest, Expressions segment, Expression items)
    : kernel_(kernel),
      nest_(nest),
      lowering_(nest.lowering),
      builder_(lowering_.builder),
      segment_(std::move(segment)),
      items_(items),
      most_items_(most_items(nest, call(intrinsics::usual_threads))) {
  for (const Operand model : nest.neutral) {
    identity_.push_back(new_state(lowering_, Value::of({model->element(), 0}), "identity"));
  }
  in_segment(
      [&](const Values&) { write_all(lowering_, identity_, lowering_.values(nest.neutral)); });
}

Expression BlockFold::most_items(const Nest& nest, Expression block_size) {
  int bytes = 0;
  for (const Operand model : nest.neutral) {
    bytes += nest.lowering.target.gpu->shared_size(model->element());
  }
  return bytes > nest.lowering.target.gpu->most_staged_bytes
             ? 1
             : call(intrinsics::most_items, {bytes, block_size});
}

Values BlockFold::variables(const Values& initial) {
  Values made;
  for (const Value& each : initial) {
    made.push_back(new_state(lowering_, each, "total"));
  }
  return made;
}

void BlockFold::in_segment(const std::function<void(const Values&)>& contents) {
  kernel_.guarded([&] {
    targets_ = nest_.enter(segment_);
    contents(targets_);
  });
}

/// One place in each of the operators' shared arrays, which all the folds of a kernel reuse.
Values BlockFold::slots(std::string_view purpose, Expression count, Expression index,
                        int most_bytes) {
  Values places;
  for (const Operand model : nest_.neutral) {
    places.push_back(kernel_.exchange_place({purpose, places.size(), model->element()}, count,
                                            index, most_bytes));
  }
  return places;
}

Values BlockFold::staged(Expression index) {
  return slots("staged", call(intrinsics::usual_threads) * most_items_, index, INT_MAX);
}

Values BlockFold::offered(Expression lane) {
  return slots("offered", call(intrinsics::usual_threads), lane, kernel_.gpu.most_offered_bytes);
}

Values BlockFold::warp_totals(Expression warp) {
  return slots("warps", divide_up(call(intrinsics::usual_threads), kernel_.warp), warp,
               kernel_.gpu.most_warp_bytes);
}

void BlockFold::combine(const Values& into, const Values& left, const Values& right) {
  std::ptrdiff_t at = 0;
  for (const ir::Combiner* combiner : nest_.combiners) {
    const std::ptrdiff_t end = at + std::ssize(combiner->neutral);
    const auto part = [&](const Values& all) {
      return Values(all.begin() + at, all.begin() + end);
    };
    combine_into(lowering_, combiner->lambda, part(into), part(left), part(right));
    at = end;
  }
}

void BlockFold::combine_if(Expression condition, const Values& into, const Values& left,
                           const Values& right) {
  in_segment(
      [&](const Values&) { builder_.branch(condition, [&] { combine(into, left, right); }); });
}

bool BlockFold::commutes() const {
  return std::ranges::all_of(nest_.combiners, &ir::Combiner::commutative);
}

/// The values of the thread `distance` earlier in the warp; any values if there is none. Without
/// shuffles, they pass through shared memory.
Values BlockFold::shuffle_up(const Values& own, Expression distance) {
  if (kernel_.gpu.has_shuffles) {
    Values earlier = own;
    for (Value& each : earlier) {
      if (each.scalar) {
        each.scalar = builder_.let(
            "earlier", call(intrinsics::shuffle_up, {each.scalar, distance}, each.scalar->type));
      }
    }
    return earlier;
  }
  write_all(lowering_, offered(kernel_.lane), own);
  kernel_.barrier();
  Values earlier = variables(offered(maximum(kernel_.lane - distance, 0)));
  kernel_.barrier();
  return earlier;
}

void BlockFold::scan_warp(const Values& own, Expression size) {
  kernel_.for_items(primitive(Op::Ctz, {size}), false, [&](Expression round) {
    const Expression step = builder_.let("step", binary(Op::Shl, 1, round));
    const Expression has_earlier = at_most(step, binary(Op::And, kernel_.lane, size - 1));
    combine_if(has_earlier, own, shuffle_up(own, step), own);
  });
}

void BlockFold::load(const Values& into, Expression index, Expression end,
                     const Producer& produce) {
  in_segment([&](const Values&) {
    builder_.branch(less(index, end), [&] {
      produce(index, [&](const Values& given) { write_all(lowering_, into, given); });
    });
  });
}

void BlockFold::fold_share(const Values& into, Expression first, Expression end, Expression step,
                           const Producer& produce) {
  in_segment([&](const Values&) {
    kernel_.for_share(first, end, step, [&](Expression index) {
      produce(index, [&](const Values& given) { combine(into, into, given); });
    });
  });
}

void BlockFold::store_results(Expression condition, const Values& totals) {
  const ir::Statement& last = *nest_.levels.back();
  in_segment([&](const Values& targets) {
    Values places;
    for (const ir::BoundOutput& output : ir::outputs_of(last)) {
      if (output->kind == ir::OutputKind::Reduce) {
        std::ranges::copy(targets_of(last, output, targets), std::back_inserter(places));
      }
    }
    builder_.branch(condition, [&] { write_all(lowering_, places, totals); });
  });
}

/// The fold of all threads' values. Sets the variables `before` to that of the earlier threads'.
Values BlockFold::total_of(const Values& own, const Values* before) {
  const Expression warp = kernel_.warp;
  const Expression lane = kernel_.lane;
  const Values scanned = variables(own);
  scan_warp(scanned, warp);
  const Values in_warp = before != nullptr ? shuffle_up(scanned, 1) : Values();
  builder_.branch(either(equal(lane % warp, warp - 1), equal(lane, kernel_.threads - 1)),
                  [&] { write_all(lowering_, warp_totals(lane / warp), scanned); });
  kernel_.barrier();
  Values total = variables(warp_totals(0));
  in_segment([&](const Values&) {
    builder_.count(1, divide_up(kernel_.threads, warp), [&](Expression other) {
      builder_.branch(both(before != nullptr, equal(other, lane / warp)),
                      [&] { write_all(lowering_, *before, total); });
      combine(total, total, warp_totals(other));
    });
    builder_.branch(both(before != nullptr, less(0, lane % warp)),
                    [&] { combine(*before, *before, in_warp); });
  });
  kernel_.barrier();
  return total;
}

BlockFold::Producer BlockFold::iterations() {
  return [this](Expression index, const Lowering::Finish& give) {
    if (nest_.prefixes.empty()) {
      nest_.run_last(index, targets_, give);
      return;
    }
    lowering_.bind(nest_.last().index, Value::of(index));
    lowering_.site->temporarily([&] { lowering_.lower_body(scanned_values(nest_), {}, give); });
  };
}

Values BlockFold::reduce(Expression begin, Expression end, const Packs& packs) {
  if (!commutes() || !nest_.prefixes.empty()) {
    return reduce(begin, end, iterations());
  }
  const Values own = variables(identity_);
  in_segment([&](const Values& targets) {
    packs.run_share(kernel_, {begin, end, kernel_.lane, kernel_.threads}, targets,
                    [&](const Values& given) { combine(own, own, given); });
  });
  return total_of(own);
}

Values BlockFold::reduce(Expression begin, Expression end, const Producer& produce) {
  Values so_far = variables(identity_);
  if (!commutes()) {
    kernel_.for_share(begin, end, tile_size(), [&](Expression first) {
      combine_if(true, so_far, so_far, fold_tile(first, end, produce, false).total);
    });
    return so_far;
  }
  fold_share(so_far, begin + convert(kernel_.lane, Scalar::I64), end, kernel_.threads, produce);
  return total_of(so_far);
}

/// Unrolling lets a thread have all its loads under way at once.
bool BlockFold::can_unroll() const {
  constexpr int most_statements = 64;
  const ir::Body& body = nest_.last().body;
  return !schedule::has_loops(body) && ir::size_of(body) <= most_statements;
}

void BlockFold::for_items(bool is_unrolled, const Builder::EmitFor& contents) {
  kernel_.for_items(most_items_, is_unrolled && can_unroll(), [&](Expression item) {
    builder_.branch(items_ == most_items_ ? true : less(item, items_), [&] { contents(item); });
  });
}

/// What follows a scan often wants the elements that were scanned, as a filter does.
void BlockFold::choose_kept_reads(Tile& tile) {
  constexpr std::size_t most_kept = 2;
  for (const ir::Statement* each : scanned_values(nest_).statements) {
    const bool reads_number = each->is<ir::Index>() && !each->result()->is_array() &&
                              each->result()->element() != Scalar::Unit;
    if (reads_number && kernel_.gpu.has_many_registers && can_unroll() &&
        tile.kept.size() < most_kept) {
      tile.kept.emplace_back(each,
                             kernel_.private_array("kept", each->result()->element(), most_items_));
    }
  }
}

void BlockFold::stage_tile(const Tile& tile, const Producer& produce) {
  Expressions arrays;
  for (const Operand model : nest_.neutral) {
    arrays.push_back(kernel_.private_array("loaded", model->element(), most_items_));
  }
  const auto loaded = [&](Expression item) {
    Values places;
    for (const Expression array : arrays) {
      places.push_back(Value::dense(array, item, {}));
    }
    return places;
  };
  const auto load_item = [&](Expression item) {
    const Expression index =
        builder_.let("i", tile.first + (item * kernel_.threads + kernel_.lane));
    builder_.branch(less(index, tile.end), [&] {
      produce(index, [&](const Values& given) { write_all(lowering_, loaded(item), given); });
      for (const auto& [statement, array] : tile.kept) {
        builder_.assign(element(array, item), lowering_.scalar(statement->result()));
      }
    });
  };
  for_items(true, [&](Expression item) { write_all(lowering_, loaded(item), identity_); });
  in_segment([&](const Values&) { for_items(true, load_item); });
  for_items(true, [&](Expression item) {
    write_all(lowering_, staged(item * kernel_.threads + kernel_.lane), loaded(item));
  });
  kernel_.barrier();
}

BlockFold::Tile BlockFold::fold_tile(Expression first, Expression end, const Producer& produce,
                                     bool keeps_reads) {
  Tile tile{first, end, variables(identity_), variables(identity_)};
  if (items_->is(1)) {
    load(tile.own, builder_.let("i", first + kernel_.lane), end, produce);
  } else {
    if (keeps_reads) {
      choose_kept_reads(tile);
    }
    stage_tile(tile, produce);
    in_segment([&](const Values&) {
      for_items(false, [&](Expression item) {
        combine(tile.own, tile.own, staged(kernel_.lane * items_ + item));
      });
    });
  }
  tile.total = total_of(tile.own, nest_.prefixes.empty() ? nullptr : &tile.before);
  return tile;
}

void BlockFold::finish_iteration(Expression index, Expression end, const Values& totals) {
  builder_.branch(less(index, end), [&] {
    Knowing knowing(lowering_);
    auto next = totals.begin();
    for (const ir::Statement* prefix : nest_.prefixes) {
      Values own;
      for (const Operand result : prefix->results) {
        own.push_back(read(lowering_, *next++, result->hint.text()));
      }
      knowing.add(prefix, own);
    }
    nest_.run_last(index, targets_, nullptr);
  });
}

void BlockFold::finish_tile(const Tile& tile, const Values& carried) {
  const Values& running = tile.before;
  in_segment([&](const Values&) {
    combine(running, carried, running);
    if (items_->is(1)) {
      combine(running, running, tile.own);
      finish_iteration(builder_.let("i", tile.first + kernel_.lane), tile.end, running);
      return;
    }
    for_items(false, [&](Expression item) {
      const Values places = staged(kernel_.lane * items_ + item);
      combine(running, running, places);
      write_all(lowering_, places, running);
    });
  });
  if (items_->is(1)) {
    return;
  }
  kernel_.barrier();
  const auto finish = [&](Expression item) {
    Knowing knowing(lowering_);
    for (const auto& [statement, array] : tile.kept) {
      knowing.add(statement, {Value::of(element(array, item))});
    }
    const Expression at = item * kernel_.threads + kernel_.lane;
    finish_iteration(builder_.let("i", tile.first + at), tile.end, staged(at));
  };
  in_segment([&](const Values&) { for_items(true, finish); });
  kernel_.barrier();
}

void BlockFold::scan(Expression begin, Expression end, const Values& carried) {
  kernel_.for_share(begin, end, tile_size(), [&](Expression first) {
    const Tile tile = fold_tile(first, end, iterations(), true);
    finish_tile(tile, carried);
    combine_if(true, carried, carried, tile.total);
  });
}

}  // namespace raido::loops::gpu
