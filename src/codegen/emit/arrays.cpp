#include <algorithm>

#include "codegen/c/vector_code.h"
#include "codegen/emit/emitter.h"

namespace raido::codegen {

using namespace ir;

namespace {

constexpr std::int64_t largest_stack_array = 1024;  // In bytes for each lane.

Value number(const Code& text) {
  return {Scalar::I64, text};
}

bool is_modest(const Code& step) {
  const std::int64_t number = number_in(step).value_or(INT64_MAX);
  return number > INT32_MIN && number < INT32_MAX;
}

/// A step that is never taken can be any number, so its product with a stride must wrap.
Code scaled(const Code& step, const Code& stride) {
  return is_modest(step) || stride == "1"
             ? times(step, stride)
             : scalar_operation(Op::Mul, Scalar::I64, Scalar::I64, {step, stride});
}

bool is_closely_spaced(const Value& place) {
  const std::int64_t stride = number_in(place.across).value_or(0);
  return place.form == Form::Linear && stride >= 2 && stride <= widest_spacing;
}

/// The number of elements, if it is a constant, and otherwise a large number.
std::int64_t known_count(const Value& array) {
  const std::optional<std::int64_t> bytes = number_in(bytes_of(Scalar::U8, array.shape));
  return bytes.value_or(INT64_MAX);
}

}  // namespace

Value Emitter::dense_view(Scalar element, Code address, Codes shape) const {
  Value array{element, std::move(address)};
  array.strides = dense_strides(element, shape, gang_ != nullptr ? "RD_LANES" : "1");
  array.shape = std::move(shape);
  if (gang_ != nullptr) {
    array.form = Form::Linear;
    array.across = "1";
    array.made_under = gang_->mask;
  }
  return array;
}

Value Emitter::allocate(Scalar element, const Codes& shape, std::string_view hint,
                        bool may_use_stack) {
  Value array = dense_view(element, "", shape);
  const std::int64_t bytes = number_in(bytes_of(element, shape)).value_or(INT64_MAX);
  if (may_use_stack && bytes <= largest_stack_array) {
    array.text = out_.name(hint, type_of(array));
    const Code count = std::to_string(std::max<std::int64_t>(1, bytes / size_in_bytes(element)));
    out_.line("{} {}[{}]{};", scalar_type(element), array.text,
              gang_ != nullptr ? times(count, "RD_LANES") : count,
              gang_ != nullptr ? " RD_ALIGNED" : "");
    return array;
  }
  array.block = out_.constant("rd_block*", "block",
                              fmt::format("{}(worker, {})", helper("allocate"),
                                          bytes_of(element, shape, gang_ != nullptr)));
  own(array.block);
  array.text = out_.constant(type_of(array), hint, fmt::format("rd_data({})", array.block));
  return array;
}

bool Emitter::escapes(Operand variable) const {
  return scope_->results_escape && scope_->lifetimes.returned.contains(variable);
}

Value Emitter::storage_for(Operand variable) {
  if (const auto placed = placements_.find(variable); placed != placements_.end()) {
    return placed->second;
  }
  return allocate(variable->element(), sizes(variable->type), variable->hint.text(),
                  !escapes(variable));
}

/// Moves the view's address by `index` times `stride`.
Value Emitter::advance(Value array, const Value& index, const Code& stride) {
  if (stride == "0") {
    return array;
  }
  if (!index.is_uniform()) {
    array.made_under.reset();
  }
  if (index.form != Form::Varying) {
    const bool may_be_wild = index.form == Form::Linear && !is_modest(index.across);
    array.text = plus(array.text, (may_be_wild ? scaled : times)(index.text, stride));
  }
  if (index.form == Form::Linear && array.form != Form::Varying) {
    array.across = plus(array.is_uniform() ? "0" : array.across, scaled(index.across, stride));
    array.form = Form::Linear;
  } else if (!index.is_uniform()) {
    Code offsets = index.form == Form::Varying
                       ? index.text
                       : vector({Scalar::I64, "0", Form::Linear, index.across});
    if (stride != "1") {
      offsets = vector_call("mul", Scalar::I64, {offsets, vector(number(stride))});
    }
    if (!array.is_uniform()) {
      const Code before = array.form == Form::Varying
                              ? array.across
                              : vector({Scalar::I64, "0", Form::Linear, array.across});
      offsets = vector_call("add", Scalar::I64, {before, offsets});
    }
    array.across = offsets;
    array.form = Form::Varying;
  }
  return array;
}

Value Emitter::row(Value array, const Value& index) {
  const Code stride = array.strides[0];
  array.shape.erase(array.shape.begin());
  array.strides.erase(array.strides.begin());
  return advance(std::move(array), index, stride);
}

Value Emitter::row(Value array, const Values& indices) {
  for (const Value& index : indices) {
    array = row(std::move(array), index);
  }
  return array;
}

Value Emitter::slice(Value array, const std::vector<Subscript>& subscripts) const {
  Codes shape;
  Codes strides;
  for (const Subscript& subscript : subscripts) {
    if (subscript.is_range()) {
      shape.push_back(text(subscript.count));
      strides.push_back(scaled(text(subscript.stride), array.strides[0]));
    }
    array = row(std::move(array), value(subscript.start));
  }
  array.shape.insert(array.shape.begin(), shape.begin(), shape.end());
  array.strides.insert(array.strides.begin(), strides.begin(), strides.end());
  return array;
}

Value Emitter::read(const Value& place) const {
  const Scalar type = place.element;
  if (place.is_array() || type == Scalar::Unit) {
    return place.is_array() ? place : Value();
  }
  if (place.is_uniform()) {
    return {type, "*" + place.text};
  }
  const Code loaded = place.form == Form::Varying
                          ? memory_call("gather", type, {place.text, place.across, active()})
                      : is_closely_spaced(place) && gang_->mask.empty()
                          ? memory_call("load_spaced", type, {place.text, place.across})
                      : place.across == "-1"
                          ? memory_call("load_reversed", type, {place.text, active()})
                      : place.across != "1"
                          ? memory_call("load_strided", type, {place.text, place.across, active()})
                      : place.made_under || gang_->mask.empty()
                          ? memory_call("load", type, {place.text})
                          : memory_call("load_masked", type, {place.text, gang_->mask});
  return {type, from_memory(type, loaded), Form::Varying};
}

void Emitter::store(const Value& place, const Value& scalar) {
  const Scalar type = place.element;
  if (place.is_uniform() && scalar.is_uniform()) {
    out_.line("*{} = {};", place.text, scalar.text);
    return;
  }
  const Code stored = to_memory(type, vector(scalar));
  const Code stride = place.is_uniform() ? "0" : place.across;
  Code call;
  if (place.form == Form::Varying) {
    call = memory_call("scatter", type, {place.text, place.across, stored, active()});
  } else if (is_closely_spaced(place) && gang_->mask.empty()) {
    call = memory_call("store_spaced", type, {place.text, stride, stored});
  } else if (stride != "1") {
    call = memory_call("store_strided", type, {place.text, stride, stored, active()});
  } else if (!gang_->mask.empty() && place.made_under != gang_->mask) {
    call = memory_call("store_masked", type, {place.text, stored, gang_->mask});
  } else if (!place.streams.empty()) {
    call = memory_call("stream", type, {place.text, stored, place.streams});
  } else {
    call = memory_call("store", type, {place.text, stored});
  }
  out_.line("{};", call);
}

void Emitter::write(const Value& place, const Value& value) {
  if (place.element == Scalar::Unit) {
    return;
  }
  if (place.is_array()) {
    copy(place, value);
  } else {
    store(place, value);
  }
}

/// Moves whole rows, one for each lane, into or out of an interleaved array.
bool Emitter::copy_by_transposing(const Value& to, const Value& from) {
  const auto has_rows = [](const Value& array) {
    return array.form == Form::Linear && array.is_dense();
  };
  if (gang_->mask != gang_->own_mask || known_count(to) <= 4) {
    return false;
  }
  const Code count = product(to.shape);
  if (to.is_interleaved() && has_rows(from)) {
    out_.line("rd_transpose({}, RD_LANES, {}, {}, {}, {}, {});", to.text, from.text, from.across,
              gang_->count, count, size_in_bytes(to.element));
    return true;
  }
  if (has_rows(to) && from.is_interleaved()) {
    out_.line("rd_transpose({}, {}, {}, RD_LANES, {}, {}, {});", to.text, to.across, from.text,
              count, gang_->count, size_in_bytes(to.element));
    return true;
  }
  return false;
}

void Emitter::copy_by_looping(const Value& to, const Value& from) {
  out_.count("0", to.shape[0], [&](const Code& index) {
    write(row(to, number(index)), read(row(from, number(index))));
  });
}

void Emitter::copy(const Value& to, const Value& from) {
  const bool is_there =
      to.text == from.text && to.strides == from.strides && to.across == from.across;
  if (to.element == Scalar::Unit || is_there) {
    return;
  }
  if (gang_ != nullptr && !(to.is_uniform() && from.is_uniform())) {
    if (!copy_by_transposing(to, from)) {
      copy_by_looping(to, from);
    }
  } else if (to.is_dense() && from.is_dense()) {
    out_.line("rd_copy_bytes(worker, {}, {}, {});", to.text, from.text,
              bytes_of(to.element, known_count(from) < known_count(to) ? from.shape : to.shape));
  } else if (known_count(to) <= 64 || (to.shape.size() == 1 && soac_depth_ > 0)) {
    copy_by_looping(to, from);
  } else {
    Codes dimensions;
    for (std::size_t dimension = 0; dimension < to.shape.size(); ++dimension) {
      dimensions.push_back(fmt::format("{{{}, {}, {}}}", to.shape[dimension], to.strides[dimension],
                                       from.strides[dimension]));
    }
    out_.line("rd_copy(worker, {}, {}, {}, {}, (int64_t[][3]){{{}}});", to.text, from.text,
              size_in_bytes(to.element), to.shape.size(), comma_separated(dimensions));
  }
}

Value Emitter::duplicate(const Value& array) {
  Value fresh = allocate(array.element, array.shape, "copy", false);
  copy(fresh, array);
  return fresh;
}

Value Emitter::densely(const Value& array) {
  return (gang_ != nullptr ? array.is_interleaved() : array.is_dense()) ? array : duplicate(array);
}

void Emitter::emit(const Statement& statement, const ArrayLiteral& array) {
  const Operand result = statement.result();
  std::vector<Constant> constants;
  if (!collect_constants(result, constants)) {
    const Value storage = storage_for(result);
    for (std::size_t position = 0; position < array.rows.size(); ++position) {
      write(row(storage, number(std::to_string(position))), value(array.rows[position]));
    }
    bind(result, storage);
    return;
  }
  std::string table = scalar_type(result->element()) + "\n";
  for (std::size_t position = 0; position < constants.size(); ++position) {
    table += (position % 8 == 0 ? "\n  " : " ") + literal(constants[position]) + ",";
  }
  Code& name = tables_[table];
  if (name.empty()) {
    name = out_.global_name(result->hint.empty() ? "literal" : result->hint.text());
    out_.define(fmt::format("static const {} {}[] = {{{}\n}};\n\n", scalar_type(result->element()),
                            name, table.substr(table.find('\n') + 1)));
  }
  Value data{result->element(), fmt::format("({}*){}", scalar_type(result->element()), name)};
  data.shape = sizes(result->type);
  data.strides = dense_strides(data.element, data.shape, "1");
  if (flow_.is_static(result)) {
    bind(result, data);
  } else {
    bind(result, storage_for(result));
    copy(value(result), data);
  }
}

void Emitter::emit(const Statement& statement, const Scratch& /*scratch*/) {
  bind(statement.result(), storage_for(statement.result()));
}

void Emitter::emit(const Statement& statement, const Copy& duplicate) {
  const Value storage = storage_for(statement.result());
  copy(storage, value(duplicate.array));
  bind(statement.result(), storage);
}

void Emitter::emit(const Statement& statement, const Concat& concat) {
  Value rest = storage_for(statement.result());
  rest.shape[0] = text(statement.result()->size());
  bind(statement.result(), rest);
  for (const Operand array : concat.arrays) {
    const Value part = value(array);
    rest.shape[0] = part.shape[0];
    if (const auto place = joined_at_.extract(array); !place || place.mapped() != part.text) {
      copy(rest, part);
    }
    rest = advance(rest, number(part.shape[0]), rest.strides[0]);
    if (concat.arrays.size() > 2) {
      rest = named(rest, "rest");
    }
  }
}

void Emitter::emit(const Statement& statement, const Index& index) {
  Value array = value(index.array);
  OperandSpan indices = index.indices;
  const int stage = gang_ != nullptr ? gang_->lanes->stage_of(index, gang_->soac->index) : -1;
  if (stage >= 0 && stage < std::ssize(gang_->staged) && gang_->staged[stage]) {
    array = *gang_->staged[stage];
    indices = indices.subspan(gang_->lanes->staged[stage].leading.size() + 1);
  }
  bind(statement.result(),
       named(read(row(array, values(indices))), statement.result()->hint.text()));
}

void Emitter::emit(const Statement& statement, const Slice& slice) {
  bind(statement.result(),
       named(this->slice(value(slice.array), slice.subscripts), statement.result()->hint.text()));
}

void Emitter::emit(const Statement& statement, const Reshape& reshape) {
  Value array = value(reshape.array);
  const auto unit = [&] {
    return array.shape.back() == "1" && array.is_dense() ? "1" : array.strides.back();
  };
  if (!array.is_dense(unit())) {
    array = duplicate(array);
  }
  const Codes shape = sizes(statement.result()->type);
  array.strides = dense_strides(array.element, shape, unit());
  array.shape = shape;
  bind(statement.result(), array);
}

void Emitter::emit(const Statement& statement, const Rearrange& rearrange) {
  const Value array = value(rearrange.array);
  Value permuted = array;
  for (std::size_t dimension = 0; dimension < array.shape.size(); ++dimension) {
    permuted.shape[dimension] = array.shape[rearrange.permutation[dimension]];
    permuted.strides[dimension] = array.strides[rearrange.permutation[dimension]];
  }
  bind(statement.result(), permuted);
}

void Emitter::emit(const Statement& statement, const Update& update) {
  write(slice(value(update.array), update.subscripts), value(update.value));
  bind(statement.result(), value(update.array));
}

}  // namespace raido::codegen
