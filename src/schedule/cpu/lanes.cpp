#include "schedule/cpu/lanes.h"

#include <algorithm>

namespace raido::schedule::cpu {

using namespace ir;

namespace {

constexpr std::string_view irregular_size = "the size of an array differs between iterations";

/// Finds what keeps a SOAC out of the lanes, and which inner SOACs the lanes must take in turn.
class ObstacleFinder : Visitor {
 public:
  ObstacleFinder(const Flow& flow, Lanes& lanes)
      : flow_(flow), lanes_(lanes), accesses_(lanes.accesses) {}

  void run(const Statement& statement) {
    body(statement.as<Soac>()->body);
    for (const BoundOutput& output : outputs_of(statement)) {
      const bool gives_rows = has_array(output.values);
      if (output->kind == OutputKind::Concatenate ||
          (output->kind == OutputKind::Filter && gives_rows)) {
        refuse("it filters or concatenates arrays");
      } else if (output->kind == OutputKind::Reduce) {
        body(output->combiner.lambda.body);
      }
    }
  }

 private:
  void refuse(std::string_view obstacle) {
    if (lanes_.obstacle.empty()) {
      lanes_.obstacle = obstacle;
    }
  }

  void bind(Operand variable) override {
    if (accesses_.any_varies(variable->type.shape)) {
      refuse(irregular_size);
    }
  }

  void body(const Body& body) override {
    for (const Statement* statement : body.statements) {
      visit(*statement, [&](const auto& operation) { check(*statement, operation); });
      visit_children(*statement, *this);
    }
  }

  void check(const std::vector<Subscript>& subscripts) {
    for (const Subscript& subscript : subscripts) {
      if (subscript.is_range() && accesses_.varies(subscript.stride)) {
        refuse("the stride of a slice differs between iterations");
      }
      if (subscript.is_range() && accesses_.varies(subscript.count)) {
        refuse(irregular_size);
      }
    }
  }

  void check(const Statement& /*statement*/, const auto& /*operation*/) {}
  void check(const Statement& /*statement*/, const Trace& /*trace*/) { refuse("it prints"); }
  void check(const Statement& /*statement*/, const Sort& /*sort*/) { refuse("it sorts"); }
  void check(const Statement& /*statement*/, const Slice& slice) { check(slice.subscripts); }
  void check(const Statement& /*statement*/, const Update& update) { check(update.subscripts); }

  void check(const Statement& statement, const Call& call) {
    if (has_array(statement.results)) {
      refuse("it calls a function that gives an array");
    }
    if (flow_.prints(call.function)) {
      refuse("it prints");
    }
  }

  void check(const Statement& statement, const Soac& soac) {
    const auto grows = [](const Output& output) { return output.result_count() > output.count; };
    const auto combines_shared = [&](const Output& output) {
      return output.kind == OutputKind::Accumulate && !output.combiner.empty() &&
             !accesses_.any_varies(output.initial);
    };
    if (std::ranges::any_of(soac.outputs, grows)) {
      refuse(irregular_size);
    } else if (std::ranges::all_of(soac.outputs, combines_shared)) {
      lanes_.taken_in_turn.insert(&statement);
    }
  }

  void check(const Statement& /*statement*/, const Prefix& prefix) {
    const Lambda& combine = prefix.combiner.lambda;
    if (prefix.index == lanes_.index &&
        (has_array(prefix.values) || accesses_.any_varies(prefix.combiner.neutral) ||
         accesses_.any_varies(free_variables(combine.body, combine.parameters)))) {
      refuse("it scans arrays, or with an operator that changes");
    }
  }

  const Flow& flow_;
  Lanes& lanes_;
  const Accesses& accesses_;
};

/// The number of trips of a loop or SOAC, without any constant that is added to it; or null. A loop
/// over all but the first or last element of a row covers it as well as one over the whole.
Operand rough_trips(const Statement& statement) {
  Operand trips = nullptr;
  if (const auto* soac = statement.as<Soac>()) {
    trips = soac->width;
  } else if (const auto* loop = statement.as<Loop>()) {
    trips = loop->bound;
  }
  while (const auto* sum = trips != nullptr ? defined_by<Primitive>(trips) : nullptr) {
    if ((sum->op != Op::Add && sum->op != Op::Sub) || !sum->operands[1]->is_constant()) {
      break;
    }
    trips = sum->operands[0];
  }
  return trips;
}

/// Finds the rows that are worth staging. That costs as much as they are long, so loops that always
/// run must cover them.
class StagingFinder {
 public:
  StagingFinder(const Statement& soac, const Flow& flow, int widest_spacing, Lanes& lanes)
      : outside_(free_set(soac)), flow_(flow), widest_spacing_(widest_spacing), lanes_(lanes) {}

  /// `trips` has those of the loops around the body that always run.
  void search(const Body& body, const Operands& trips, bool is_conditional) {
    for (const Statement* statement : body.statements) {
      if (lanes_.taken_in_turn.contains(statement)) {
        continue;
      }
      if (statement->is<Index>() && !statement->result()->is_array()) {
        consider(*statement->as<Index>(), trips);
      }
      const Operand own = is_conditional ? nullptr : rough_trips(*statement);
      for_each_body(*statement, [&](const Body& inner) {
        search(inner, own != nullptr ? joined(trips, Operands{own}) : trips,
               is_conditional || statement->is<If>());
      });
    }
  }

 private:
  void consider(const Index& access, const Operands& trips) {
    const auto is_outside = [&](Operand x) { return is_from(outside_, x); };
    const int place = position_of(lanes_.index, access.indices);
    const int last = access.array->rank() - 1;
    if (place < 0 || place == last || !is_outside(access.array) || lanes_.stage_of(access) >= 0 ||
        access.array->element() == Scalar::Unit ||
        contiguous_dimension(access.array, flow_) != last) {
      return;
    }
    const OperandSpan leading = OperandSpan(access.indices).first(place);
    const OperandSpan sizes = OperandSpan(access.array->type.shape).subspan(place + 1);
    const auto is_covered = [&](Operand size) {
      return std::ranges::any_of(trips, [&](Operand trip) {
        return size->is_constant() && trip->is_constant()
                   ? size->constant.integer() / 2 <= trip->constant.integer()
                   : flow_.are_alike(trip, size);
      });
    };
    const auto is_short = [&](Operand size) {
      return is_covered(size) || (size->is_constant() && size->constant.integer() <= 4);
    };
    if (!is_small_product(sizes, widest_spacing_, flow_) &&
        std::ranges::all_of(leading, is_outside) && std::ranges::any_of(sizes, is_covered) &&
        std::ranges::all_of(sizes, is_short)) {
      lanes_.staged.push_back({access.array, to_vector(leading)});
    }
  }

  OperandSet outside_;
  const Flow& flow_;
  int widest_spacing_;
  Lanes& lanes_;
};

}  // namespace

int Lanes::stage_of(const Index& access) const {
  for (int stage = 0; stage < std::ssize(staged); ++stage) {
    const Operands& leading = staged[stage].leading;
    if (staged[stage].array == access.array && access.indices.size() > leading.size() &&
        access.indices[leading.size()] == index &&
        std::equal(leading.begin(), leading.end(), access.indices.begin())) {
      return stage;
    }
  }
  return -1;
}

Lanes analyse_lanes(const Statement& soac, const Flow& flow, const target::Processor& processor,
                    const OperandMap<Operand>& known) {
  Lanes lanes{soac.as<Soac>()->index, Accesses(soac, flow, processor.widest_spacing, known)};
  if (!processor.has_vectors) {
    lanes.obstacle = "vector code is turned off";
    return lanes;
  }
  ObstacleFinder(flow, lanes).run(soac);
  if (lanes.obstacle.empty()) {
    StagingFinder(soac, flow, processor.widest_spacing, lanes)
        .search(soac.as<Soac>()->body, {}, false);
  }
  return lanes;
}

bool folds_rows_in_lanes(const Output& output) {
  return output.kind == OutputKind::Reduce && output.combiner.commutative &&
         std::ranges::all_of(output.combiner.neutral, &Value::is_array) &&
         is_elementwise(output.combiner.lambda);
}

}  // namespace raido::schedule::cpu
