#pragma once

#include "loops/lower/gpu/kernel.h"

namespace raido::loops::gpu {

/// One thread of a kernel, on its own. A small array is private, and any other is on the heap. It
/// holds no pointers, so only an array on the heap goes by reference, as an offset.
class Thread : public Site {
 public:
  Thread(Lowering& lowering, Kernel& kernel) : Site(lowering), kernel_(kernel) {}

  bool take(const ir::Statement& statement) override;
  void fail(const ir::Assert& check) override;
  void accumulate(const ElementUpdate& update) override;

  Value allocate(Scalar element, const Expressions& shape, std::string_view name,
                 bool escapes) override;
  void temporarily(const Builder::Emit& contents) override;
  Expression table(std::string_view name, const std::vector<ir::Constant>& elements) override;
  void copy(const Value& to, const Value& from) override;
  bool may_build_in(const Value& /*place*/, bool is_updated) const override { return !is_updated; }

  bool passes_by_reference(const ir::Statement& statement, Operand array) const override;
  Carrier new_carrier(Scalar element, const Expressions& shape, std::string_view name,
                      bool is_mutable) const override;
  bool is_carriable(const Value& array) const override;
  Expressions carried_parts(const Value& array, bool /*is_kept*/) const override {
    return {array.offset};
  }
  Expression mark_memory() override { return builder_.let("mark", kernel_.top); }
  Value secure(const Value& array) override;
  void free_to_mark(Expression mark, Values& secured) override;

 protected:
  Kernel& kernel_;

 private:
  void update_under_lock(ElementUpdate update);
};

/// Emits a thread's report of a failed check. The host holds the message, so the report has only
/// its number and the values in it.
void report_failure(Builder& builder, Expression number, std::span<const Expression> values);

/// Combines a number into an `Element` that other threads update too.
void update_atomically(Lowering& lowering, const ir::Lambda& combine, Expression place,
                       Expression value);

}  // namespace raido::loops::gpu
