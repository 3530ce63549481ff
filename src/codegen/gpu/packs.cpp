#include "codegen/gpu/packs.h"

#include <algorithm>

namespace raido::codegen::gpu {
namespace {

constexpr int widest_access = 16;  // In bytes.
constexpr int most_statements = 48;

bool is_written_in_packs(const Value& target, std::size_t levels) {
  return !target.is_contended && target.element != Scalar::Unit && target.shape.size() == levels &&
         target.strides.back() == "1";
}

}  // namespace

Packs::Packs(const Nest& nest) : nest_(nest), emitter_(nest.emitter) {
  find_reads();
  const Values arrays = whole_arrays();
  const ir::Body& body = nest.last().body;
  if (!emitter_.is_cuda || emitter_.in_kernel() || arrays.empty() || has_loops(body) ||
      ir::size_of(body) > most_statements) {
    return;
  }
  const auto bytes = [](const Value& array) { return size_in_bytes(array.element); };
  const auto [narrowest, widest] = std::ranges::minmax(arrays, {}, bytes);
  size =
      std::to_string(std::min(widest_access / bytes(narrowest), 2 * widest_access / bytes(widest)));

  Codes multiples = {nest.levels.size() > 1 ? nest.widths.back() : "0"};
  Code condition;
  for (const Value& array : arrays) {
    multiples.insert(multiples.end(), array.strides.begin(), array.strides.end() - 1);
    condition +=
        fmt::format("rd_is_aligned({}, {} * {}) && ", array.memory, array.text, bytes(array));
  }
  for (const Read& read : reads_) {
    multiples.push_back(read.shift != nullptr ? emitter_.text(read.shift) : "0");
  }
  aligned = emitter_.out.constant(
      "rd_bool", "aligned",
      fmt::format("{}({}) % {} == 0", condition, fmt::join(multiples, " | "), size));
  nest.count("Packed");
}

void Packs::find_reads() {
  const Operand index = nest_.last().index;
  const auto is_fixed = [&](Operand operand) { return nest_.is_outside_last(operand); };
  for (const Statement* statement : nest_.last().body.statements) {
    const auto* read = statement->as<ir::Index>();
    if (read == nullptr || statement->result()->is_array() ||
        statement->result()->element() == Scalar::Unit || !nest_.is_outside(read->array) ||
        emitter_.value(read->array).strides.back() != "1" ||
        !std::ranges::all_of(statement->certificates, is_fixed) ||
        !std::all_of(read->indices.begin(), read->indices.end() - 1, is_fixed)) {
      continue;
    }
    const auto* sum = ir::defined_by(ir::Op::Add, read->indices.back());
    const int at = sum != nullptr ? ir::position_of(index, sum->operands) : -1;
    if (read->indices.back() == index) {
      reads_.push_back({statement, nullptr});
    } else if (at >= 0 && nest_.is_outside(sum->operands[1 - at]) &&
               emitter_.is_on_host(sum->operands[1 - at])) {
      reads_.push_back({statement, sum->operands[1 - at]});
    }
  }
}

Values Packs::whole_arrays() const {
  Values arrays;
  for (const Read& read : reads_) {
    arrays.push_back(emitter_.value(read.statement->as<ir::Index>()->array));
  }
  std::ranges::copy_if(nest_.targets, std::back_inserter(arrays), [&](const Value& target) {
    return is_written_in_packs(target, nest_.levels.size());
  });
  return arrays;
}

Value Packs::place_of(const Read& read, const Code& index) const {
  const ir::Index& operation = *read.statement->as<ir::Index>();
  return emitter_.value(operation.array)
      .row(emitter_.texts(OperandSpan(operation.indices).first(operation.indices.size() - 1)))
      .row(read.shift != nullptr ? plus(index, emitter_.text(read.shift)) : index);
}

void Packs::run(const Code& first, const Values& targets, const Emitter::Finish& reduce) const {
  Writer& out = emitter_.out;
  const auto type_of = [&](const Value& array) {
    return fmt::format("rd_pack<{}, {}>", scalar_type(array.element), size);
  };
  const Code lane = out.name("lane");
  Emitter::Known loaded;
  for (const Read& read : reads_) {
    const Value place = place_of(read, first);
    const Code pack = out.name("pack");
    out.line("const {0} {1} = *({0}*)&{2};", type_of(place), pack, place.place());
    loaded[read.statement] = {{place.element, fmt::format("{}.at[{}]", pack, lane)}};
  }
  Values places = targets;
  Codes stores;
  for (Value& place : places) {
    if (is_written_in_packs(place, 1)) {
      const Code pack = out.name("pack");
      out.line("{} {};", type_of(place), pack);
      stores.push_back(fmt::format("*({}*)&{} = {};", type_of(place),
                                   emitter_.writable(place.row(first)), pack));
      place = {place.element, lane, pack + ".at", place.shape, {"0"}, Space::Named};
    }
  }
  out.line("#pragma unroll");
  out.block(fmt::format("for (int {0} = 0; {0} < {1}; {0}++)", lane, size), [&] {
    const Temporarily known(emitter_.known, loaded);
    emitter_.emit_iteration(*nest_.levels.back(), plus(first, lane), places, reduce);
  });
  for (const Code& store : stores) {
    out.line("{}", store);
  }
}

void Packs::run_share(const Code& begin, const Code& end, const Code& thread, const Code& threads,
                      const Values& targets, const Emitter::Finish& reduce) const {
  Code rest = begin;
  if (aligned != "0") {
    rest = emitter_.number("rest",
                           either(aligned, fmt::format("({0} - {0} % {1})", end, size), begin));
    emitter_.for_share(plus(begin, times(thread, size)), rest, times(threads, size),
                       [&](const Code& first) { run(first, targets, reduce); });
  }
  // Starting early puts each warp's elements in one line of the cache.
  const Code skew =
      reads_.empty() ? "0" : fmt::format("({} & (RD_WARP - 1))", place_of(reads_[0], rest).text);
  emitter_.for_share(minus(plus(rest, thread), skew), end, threads, [&](const Code& index) {
    emitter_.out.branch(skew == "0" ? "1" : fmt::format("{} >= {}", index, rest), [&] {
      emitter_.emit_iteration(*nest_.levels.back(), index, targets, reduce);
    });
  });
}

}  // namespace raido::codegen::gpu
