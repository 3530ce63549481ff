#pragma once

#include "loops/lower/lowering.h"

namespace raido::loops::cpu {

/// Scalar code on one of a processor's threads. An array is on the stack if it is small, and
/// otherwise in a block. A failure jumps out of the entry point.
class Processor : public HostSite {
 public:
  using HostSite::HostSite;

  bool take(const ir::Statement& statement) override;
  void fail(const ir::Assert& check) override;
  void accumulate(const ElementUpdate& update) override;

  Value allocate(Scalar element, const Expressions& shape, std::string_view name,
                 bool escapes) override;
  Expression table(std::string_view name, const std::vector<ir::Constant>& elements) override;
  void copy(const Value& to, const Value& from) override;
  Carrier new_carrier(Scalar element, const Expressions& shape, std::string_view name,
                      bool is_mutable) const override;
  bool is_carriable(const Value& array) const override { return array.is_dense() && !array.lane; }
  Expressions carried_parts(const Value& array, bool is_kept) const override;

  void begin_function() override { first_own_ = Pool::next_serial(); }
  Value argument(Expression leaf, Scalar element, const Expressions& shape,
                 std::string_view name) override;
  void give(Expression leaf, const Value& array) override;
  Expression readable(const Value& array) override { return array.start(); }

 protected:
  /// A buffer for this many `copies` of an array. Sets `block` if it is in one.
  Expression allocate_buffer(Type type, const Expressions& shape, Expression copies,
                             std::string_view name, bool escapes, Expression& block);

 private:
  /// The serial number of the first variable of the current function or task. Counts of references
  /// are not atomic, so the blocks of earlier variables are only borrowed.
  std::uint32_t first_own_ = 0;
  bool is_timed_ = false;  ///< Inside a statement that profiles have a line for.
};

}  // namespace raido::loops::cpu
