// Traversal of value trees, and lookup through a chain of frames.

#include "lower/value.h"

#include <algorithm>

namespace raido::lower {
namespace {

void collect_leaves(const Value& value, Operands& leaves) {
  if (value.leaf != nullptr) {
    leaves.push_back(value.leaf);
  }
  for (const Value& part : value.parts) {
    collect_leaves(part, leaves);
  }
}

}  // namespace

Parts::Parts(std::vector<Value> values)
    : values_(values.empty() ? nullptr : std::make_shared<std::vector<Value>>(std::move(values))) {}

const Value* Parts::begin() const {
  return values_ ? values_->data() : nullptr;
}

const Value* Parts::end() const {
  return begin() + size();
}

std::size_t Parts::size() const {
  return values_ ? values_->size() : 0;
}

const Value& Parts::operator[](std::size_t position) const {
  return (*values_)[position];
}

std::vector<Value>& Parts::edit() {
  if (values_.use_count() != 1) {
    values_ = std::make_shared<std::vector<Value>>(begin(), end());
  }
  return *values_;
}

Operands Value::leaves() const {
  Operands all;
  collect_leaves(*this, all);
  return all;
}

Value Value::map(const std::function<Operand(Operand)>& replace) const {
  Value result(kind, leaf != nullptr ? replace(leaf) : nullptr, {}, closure);
  for (const Value& part : parts) {
    result.parts.edit().push_back(part.map(replace));
  }
  return result;
}

Value Value::with_leaves(ir::OperandSpan leaves) const {
  std::size_t next = 0;
  return map([&](Operand) { return leaves[next++]; });
}

bool Value::contains(Kind wanted) const {
  return kind == wanted || std::any_of(parts.begin(), parts.end(),
                                       [&](const Value& part) { return part.contains(wanted); });
}

Operand Value::size(int dimension) const {
  return leaf != nullptr ? leaf->size(dimension) : parts[0].size(dimension);
}

const Binding* Frame::find(const check::Symbol* symbol) const {
  for (const Frame* frame = this; frame != nullptr; frame = frame->parent) {
    if (const auto found = frame->bindings.find(symbol); found != frame->bindings.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

Operand Frame::find(const check::Expression* size) const {
  for (const Frame* frame = this; frame != nullptr; frame = frame->parent) {
    if (const auto found = frame->sizes.find(size); found != frame->sizes.end()) {
      return found->second;
    }
  }
  return nullptr;
}

}  // namespace raido::lower
