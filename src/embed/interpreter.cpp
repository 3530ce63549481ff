// Runs a module on the interpreter, which works on copies of the arguments.

#include <cstring>

#include "embed/executor.h"
#include "embed/storage.h"
#include "interpret/interpret.h"
#include "ir/text/print.h"
#include "support/stack.h"

namespace raido::embed {
namespace {

using interpret::Datum;

Datum datum_of(const detail::Leaf& leaf) {
  const auto element = leaf.element;
  if (leaf.shape.empty()) {
    return element == Scalar::Unit ? ir::Constant() : ir::Constant::load(element, &leaf.scalar);
  }
  const interpret::Array array = interpret::Array::allocate(element, leaf.shape);
  if (leaf.storage->bytes > 0) {
    std::memcpy(array.buffer.get(), leaf.storage->place(nullptr).data(), leaf.storage->bytes);
  }
  return array;
}

detail::Leaf leaf_of(const Datum& datum) {
  if (!datum.array) {
    detail::Leaf leaf{datum.scalar.type};
    datum.scalar.store(&leaf.scalar);
    return leaf;
  }
  const interpret::Array dense = datum.array->copy();
  return detail::host_leaf(dense.element, dense.shape, dense.buffer.get(), detail::Hold::Given,
                           dense.buffer);
}

class Interpreter : public Executor {
 public:
  explicit Interpreter(driver::Compilation compilation) : compilation_(std::move(compilation)) {}

  detail::Leaves call(int index, const detail::EntryPoint& /*entry*/,
                      const detail::Leaves& arguments, detail::StopFlag stop) override {
    const ir::Program& program = compilation_.program;
    std::vector<Datum> data;
    std::ranges::transform(arguments, std::back_inserter(data), datum_of);
    run_on_large_stack(
        [&] { data = interpret::run(program, program.entry_points[index], data, stdout, stop); });
    detail::Leaves results;
    std::ranges::transform(data, std::back_inserter(results), leaf_of);
    return results;
  }

  void fill(const detail::Invocation& /*invocation*/) override {
    throw UserError("an operator cannot run on the interpreter");
  }

  std::string kernel_source() const override { return ir::print(compilation_.program); }

 private:
  driver::Compilation compilation_;
};

}  // namespace

std::unique_ptr<Executor> make_interpreter(driver::Compilation compilation) {
  return std::make_unique<Interpreter>(std::move(compilation));
}

}  // namespace raido::embed
