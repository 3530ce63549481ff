// The kernels of a nest. Its outer levels number *segments*, and its last level runs over each.
// Maps give a thread each element. Reductions and scans cut a segment into *chunks*, a block to a
// chunk: one kernel folds each chunk, and another folds those totals or scans on from them.

#include <algorithm>

#include "codegen/gpu/tiles.h"

namespace raido::codegen::gpu {

class Nest {
 public:
  Nest(Emitter& emitter, const Statement& soac) : emitter_(emitter), out_(emitter.out_) {
    for (const Statement* level = &soac; level != nullptr && level->is<ir::Soac>() &&
                                         soac_of(level).schedule == ir::Schedule::Parallel;) {
      levels_.push_back(level);
      widths_.push_back(emitter_.text(soac_of(level).width));
      level =
          soac_of(level).body.statements.empty() ? nullptr : soac_of(level).body.statements.back();
    }
    for (const Statement* statement : last().body.statements) {
      if (const auto* prefix = statement->as<ir::Prefix>()) {
        prefixes_.push_back(statement);
        combiners_.push_back(&prefix->combiner);
      }
    }
    for (const ir::Output& output : last().outputs) {
      if (output.kind == ir::OutputKind::Reduce) {
        combiners_.push_back(&output.combiner);
      }
    }
    for (const ir::Combiner* combiner : combiners_) {
      ir::append(neutral_, combiner->neutral);
    }
  }

  void emit() {
    const Statement& top = *levels_[0];
    for (const ir::BoundOutput& output : ir::outputs_of(top)) {
      for (int position = 0; position < output->count; ++position) {
        const Operand result = output.results[position];
        const bool accumulates = output->kind == ir::OutputKind::Accumulate;
        targets_.push_back(accumulates ? emitter_.value(output->initial[position])
                                       : emitter_.storage_for(result));
        targets_.back().is_contended = accumulates;
      }
    }
    const Values results = targets_;
    if (combiners_.empty()) {
      Tiling tiling(emitter_, levels_, widths_,
                    [this](const Codes& indices) { return enter(indices); });
      out_.branch(
          tiling.applies() ? tiling.pays() : "0", [&] { tiling.emit(); }, [&] { emit_map(); });
    } else {
      emit_folds();
    }
    for (std::size_t position = 0; position < results.size(); ++position) {
      Value result = results[position];
      result.is_contended = false;
      emitter_.bind(top.results[position], emitter_.host_uses_.contains(top.results[position])
                                               ? emitter_.read(result)
                                               : result);
    }
    emitter_.made_.counted[combiners_.empty()  ? "SegMap"
                           : prefixes_.empty() ? "SegRed"
                                               : "SegScan"]
        .insert(&top);
  }

 private:
  using Producer = std::function<void(const Code& index, const Emitter::Finish& give)>;

  static const ir::Soac& soac_of(const Statement* level) { return *level->as<ir::Soac>(); }
  const ir::Soac& last() const { return soac_of(levels_.back()); }
  Codes outer_widths() const { return {widths_.begin(), widths_.end() - 1}; }
  Code number(std::string_view hint, const Code& code) {
    return emitter_.named(Scalar::I64, hint, code).text;
  }

  /// Runs the outer levels for one segment, and gives the places of the last level's results.
  Values enter(const Codes& indices) {
    Values targets = targets_;
    for (std::size_t level = 0; level + 1 < levels_.size(); ++level) {
      const ir::Soac& soac = soac_of(levels_[level]);
      const Statement& inner = *levels_[level + 1];
      Values next(inner.results.size());
      auto target = targets.begin();
      for (const ir::BoundOutput& output : ir::outputs_of(*levels_[level])) {
        emitter_.bind(output->parameters, {target, target + output->count});
        for (const Operand value : output.values) {
          next[ir::position_of(value, inner.results)] =
              output->kind == ir::OutputKind::Collect ? target->row(indices[level]) : *target;
          ++target;
        }
      }
      emitter_.bind(soac.index, {Scalar::I64, indices[level]});
      std::for_each(soac.body.statements.begin(), soac.body.statements.end() - 1,
                    [&](const Statement* each) { emitter_.emit(*each); });
      targets = std::move(next);
    }
    return targets;
  }

  /// Guarded code that sees the current segment.
  void in_segment(const std::function<void(const Values& targets)>& contents) {
    emitter_.guarded([&] { contents(enter(segment_indices_)); });
  }

  // ---- Maps and histograms

  /// The first histogram that can be filled in a block's own memory, if it turns out small enough.
  std::optional<ir::BoundOutput> small_histogram() const {
    for (const ir::BoundOutput& output : ir::outputs_of(*levels_[0])) {
      const Value& array = targets_[output.results.data() - levels_[0]->results.data()];
      if (output->kind == ir::OutputKind::Accumulate && output->count == 1 &&
          !output->combiner.empty() && output->depth == output.results[0]->rank() &&
          size_in_bytes(array.element) >= 4 && array.is_dense()) {
        return output;
      }
    }
    return std::nullopt;
  }

  void for_each_bin(const Value& array, const std::function<void(const Code&)>& contents) {
    emitter_.guarded([&] {
      const Code bin = out_.name("bin", "rd_i64");
      out_.block(fmt::format("for (rd_i64 {0} = RD_LANE; {1} && {0} < {2}; {0} += RD_BLOCK_SIZE)",
                             bin, array.has_copy, product(array.shape)),
                 [&] { contents(bin); });
    });
  }

  void emit_map() {
    const Code count = number("count", element_count(widths_));
    const std::optional<ir::BoundOutput> histogram = small_histogram();
    Value* bins =
        histogram ? &targets_[histogram->results.data() - levels_[0]->results.data()] : nullptr;
    Code blocks = fmt::format("rd_blocks_for(worker, {})", count);
    if (bins != nullptr) {
      bins->has_copy =
          emitter_
              .named(Scalar::Bool, "has_copy",
                     fmt::format("rd_suits_block({}, {}, {})", element_count(bins->shape),
                                 size_in_bytes(bins->element), count))
              .text;
      bins->copy = out_.name("bins");
      bins->copy_start = bins->text;
      blocks = fmt::format("{} ? rd_histogram_blocks(worker, {}, {}) : {}", bins->has_copy,
                           product(bins->shape), count, blocks);
    }
    emitter_.launch("map", levels_[0]->location, blocks, [&] {
      if (bins != nullptr) {
        emitter_.kernel_->declarations +=
            fmt::format("  RD_SHARED {0} {1}[RD_HISTOGRAM_BYTES / sizeof({0})];\n",
                        scalar_type(bins->element), bins->copy);
        for_each_bin(*bins, [&](const Code& bin) {
          out_.line("{}[{}] = {};", bins->copy, bin,
                    emitter_.text((*histogram)->combiner.neutral[0]));
        });
        out_.line("rd_barrier();");
      }
      emitter_.for_each_in_grid(count, [&](const Code& flat) {
        const Codes indices = emitter_.unflatten(flat, widths_);
        emitter_.emit_iteration(*levels_.back(), indices.back(), enter(indices),
                                [](const Values&) {});
      });
      if (bins != nullptr) {
        out_.line("rd_barrier();");
        for_each_bin(*bins, [&](const Code& bin) {
          Value place = dense_view(bins->element, bins->memory, plus(bins->text, bin), {});
          const Value own =
              emitter_.named(bins->element, "own", fmt::format("{}[{}]", bins->copy, bin));
          out_.branch("!is_trial", [&] {
            emitter_.update_atomically((*histogram)->combiner.lambda, place, own, false);
          });
        });
      }
    });
  }

  // ---- Folds within a block

  Values variables(const Values& initial = {}) {
    Values made;
    for (const Operand model : neutral_) {
      made.push_back(
          emitter_.declare(model->element(), initial.empty() ? "0" : initial[made.size()].text));
    }
    return made;
  }

  /// `into = left + right`, for all the operators side by side.
  void combine(const Values& into, const Values& left, const Values& right) {
    std::ptrdiff_t at = 0;
    for (const ir::Combiner* combiner : combiners_) {
      const std::ptrdiff_t end = at + std::ssize(combiner->neutral);
      const auto part = [&](const Values& all) {
        return Values(all.begin() + at, all.begin() + end);
      };
      emitter_.combine(combiner->lambda, part(into), part(left), part(right));
      at = end;
    }
  }

  void combine_if(const Code& condition, const Values& into, const Values& left,
                  const Values& right) {
    in_segment([&](const Values&) { out_.branch(condition, [&] { combine(into, left, right); }); });
  }

  /// The slots in the block's own memory that each warp has at `index`.
  Values shared(const Code& index) const {
    Values slots = shared_;
    for (Value& slot : slots) {
      slot.text = slot.element != Scalar::Unit ? fmt::format("{}[{}]", slot.text, index) : "0";
    }
    return slots;
  }

  /// Scans the threads' variables in place, and gives the total. Warps scan by shuffles, and their
  /// totals meet in shared memory. Without shuffles a warp is one thread.
  Values scan_block(const Values& own) {
    const Code step = out_.name("step");
    out_.block(fmt::format("for (int {0} = 1; {0} < RD_WARP; {0} *= 2)", step), [&] {
      Values earlier;
      for (const Value& each : own) {
        earlier.push_back(emitter_.named(each.element, "earlier",
                                         fmt::format("RD_SHUFFLE_UP({}, {})", each.text, step)));
      }
      combine_if("RD_LANE % RD_WARP >= " + step, own, earlier, own);
    });
    out_.branch("RD_LANE % RD_WARP == RD_WARP - 1",
                [&] { emitter_.assign(shared("RD_LANE / RD_WARP"), own); });
    out_.line("rd_barrier();");
    const Values next = variables();
    out_.block(fmt::format("for (int {0} = 1; {0} < RD_WARPS; {0} *= 2)", step), [&] {
      const Code takes_part = fmt::format("RD_LANE >= {} && RD_LANE < RD_WARPS", step);
      combine_if(takes_part, next, shared("RD_LANE - " + step), shared("RD_LANE"));
      out_.line("rd_barrier();");
      out_.branch(takes_part, [&] { emitter_.assign(shared("RD_LANE"), next); });
      out_.line("rd_barrier();");
    });
    out_.line("#if RD_WARP == 1");
    emitter_.assign(own, shared("RD_LANE"));
    out_.line("#else");
    combine_if("RD_LANE >= RD_WARP", own, shared("RD_LANE / RD_WARP - 1"), own);
    out_.line("#endif");
    Values total = variables(shared("RD_WARPS - 1"));
    out_.line("rd_barrier();");
    return total;
  }

  /// Calls `contents` for each tile of a block's size, with this thread's index in it and the
  /// tile's values scanned up to there. `so_far` has the fold of all before the tile.
  void scan_tiles(const Code& begin, const Code& end, const Values& so_far, const Producer& produce,
                  const std::function<void(const Code& index, const Values& scanned)>& contents) {
    const Code tile = out_.name("tile", "rd_i64");
    out_.block(
        fmt::format("for (rd_i64 {0} = {1}; {0} < {2}; {0} += RD_BLOCK_SIZE)", tile, begin, end),
        [&] {
          const Code index = number("i", tile + " + RD_LANE");
          const Values own = variables(identity_);
          in_segment([&](const Values& targets) {
            targets_here_ = targets;
            out_.branch(fmt::format("{} < {}", index, end), [&] {
              produce(index, [&](const Values& given) { emitter_.assign(own, given); });
            });
          });
          const Values total = scan_block(own);
          contents(index, own);
          combine_if("1", so_far, so_far, total);
        });
  }

  /// The fold of a range of values, in every thread.
  Values fold_range(const Code& begin, const Code& end, const Producer& produce) {
    Values so_far = variables(identity_);
    if (!std::ranges::all_of(combiners_, &ir::Combiner::commutative)) {
      scan_tiles(begin, end, so_far, produce, [](const Code&, const Values&) {});
      return so_far;
    }
    in_segment([&](const Values& targets) {
      targets_here_ = targets;
      const Code index = out_.name("i", "rd_i64");
      out_.block(
          fmt::format("for (rd_i64 {0} = {1} + RD_LANE; {0} < {2}; {0} += RD_BLOCK_SIZE)", index,
                      begin, end),
          [&] { produce(index, [&](const Values& given) { combine(so_far, so_far, given); }); });
    });
    return scan_block(so_far);
  }

  // ---- Reductions and scans

  /// A kernel in which each block takes whole `parts` of segments.
  void launch_folding(std::string_view purpose, const Code& parts,
                      const std::function<void(const Code& segment, const Code& part)>& contents) {
    const Code count = number("count", times(segments_, parts));
    emitter_.launch(purpose, levels_[0]->location, count, [&] {
      shared_.clear();
      for (const Operand model : neutral_) {
        shared_.push_back({model->element(), out_.name("shared")});
        emitter_.kernel_->declarations += fmt::format(
            "  RD_SHARED {} {}[RD_WARPS];\n", scalar_type(model->element()), shared_.back().text);
      }
      const Code block = out_.name("block", "rd_i64");
      out_.block(
          fmt::format("for (rd_i64 {0} = RD_BLOCK; {0} < {1}; {0} += RD_BLOCKS)", block, count),
          [&] {
            const Code segment =
                number("segment", fmt::format("rd_divide_index({}, {})", block, parts));
            segment_indices_ = emitter_.unflatten(segment, outer_widths());
            identity_ = variables();
            in_segment(
                [&](const Values&) { emitter_.assign(identity_, emitter_.values(neutral_)); });
            contents(segment, number("part", minus(block, times(segment, parts))));
          });
    });
  }

  Producer iterations() {
    return [this](const Code& index, const Emitter::Finish& give) {
      if (prefixes_.empty()) {
        emitter_.emit_iteration(*levels_.back(), index, targets_here_, give);
        return;
      }
      ir::Operands values;
      for (const Statement* prefix : prefixes_) {
        ir::append(values, prefix->as<ir::Prefix>()->values);
      }
      emitter_.bind(last().index, {Scalar::I64, index});
      out_.line("top = 0;");
      emitter_.emit_body(ir::backward_slice(last().body, values), give);
    };
  }

  Producer chunk_totals(const Code& segment) {
    return [this, segment](const Code& chunk, const Emitter::Finish& give) {
      Values totals;
      for (const Value& array : totals_) {
        totals.push_back(emitter_.read(array.row({segment, chunk})));
      }
      give(totals);
    };
  }

  void store_results(const Values& total) {
    in_segment([&](const Values& targets) {
      auto next = total.begin();
      for (const ir::BoundOutput& output : ir::outputs_of(*levels_.back())) {
        for (int position = 0; output->kind == ir::OutputKind::Reduce && position < output->count;
             ++position) {
          const Value& place =
              targets[output.results.data() - levels_.back()->results.data() + position];
          out_.branch("RD_LANE == 0", [&] { emitter_.write(place, *next); });
          ++next;
        }
      }
    });
  }

  void finish_iteration(const Code& index, const Code& end, const Values& before,
                        const Values& scanned) {
    in_segment([&](const Values& targets) {
      out_.branch(fmt::format("{} < {}", index, end), [&] {
        combine(scanned, before, scanned);
        auto next = scanned.begin();
        for (const Statement* prefix : prefixes_) {
          emitter_.totals_[prefix] = {next, next + std::ssize(prefix->results)};
          next += std::ssize(prefix->results);
        }
        const Temporarily scanned_already(emitter_.totals_are_final_, true);
        emitter_.emit_iteration(*levels_.back(), index, targets, [](const Values&) {});
      });
    });
  }

  void emit_folds() {
    const Code& width = widths_.back();
    segments_ = number("segments", element_count(outer_widths()));
    const Code size =
        number("chunk_size", fmt::format("rd_chunk_size(worker, {}, {})", segments_, width));
    const Code chunks =
        number("chunks", fmt::format("{0} > 0 ? ({0} - 1) / {1} + 1 : 1", width, size));
    for (const Operand model : neutral_) {
      totals_.push_back(emitter_.allocate(model->element(), {segments_, chunks}));
    }
    const auto end_of = [&](const Code& chunk) {
      return number("end", fmt::format("rd_min_i64({}, ({} + 1) * {})", width, chunk, size));
    };

    out_.branch(prefixes_.empty() ? "1" : chunks + " > 1", [&] {
      launch_folding("fold", chunks, [&](const Code& segment, const Code& chunk) {
        const Values total = fold_range(times(chunk, size), end_of(chunk), iterations());
        out_.branch("RD_LANE == 0", [&] {
          for (std::size_t position = 0; position < total.size(); ++position) {
            emitter_.write(totals_[position].row({segment, chunk}), total[position]);
          }
        });
        out_.branch(prefixes_.empty() ? chunks + " == 1" : "0", [&] { store_results(total); });
      });
    });
    if (prefixes_.empty()) {
      out_.branch(chunks + " > 1", [&] {
        launch_folding("reduce", "1", [&](const Code& segment, const Code&) {
          store_results(fold_range("0", chunks, chunk_totals(segment)));
        });
      });
      return;
    }
    launch_folding("scan", chunks, [&](const Code& segment, const Code& chunk) {
      const Values before = fold_range("0", chunk, chunk_totals(segment));
      const Code end = end_of(chunk);
      scan_tiles(times(chunk, size), end, before, iterations(),
                 [&](const Code& index, const Values& scanned) {
                   finish_iteration(index, end, before, scanned);
                 });
    });
  }

  Emitter& emitter_;
  Writer& out_;
  std::vector<const Statement*> levels_;
  Codes widths_;
  std::vector<const Statement*> prefixes_;
  std::vector<const ir::Combiner*> combiners_;
  ir::Operands neutral_;
  Values targets_;       ///< The places of the outermost level's results.
  Values targets_here_;  ///< Those of the last level, in the segment being written.

  Code segments_;
  Values totals_;  ///< Of each chunk of each segment.
  Codes segment_indices_;
  Values identity_;
  Values shared_;
};

void emit_nest(Emitter& emitter, const Statement& soac) {
  Nest(emitter, soac).emit();
}

}  // namespace raido::codegen::gpu
