#pragma once

#include "loops/lower/lowering.h"

namespace raido::loops::gpu {

class Kernel;

/// How a kernel is started.
struct LaunchShape {
  std::string_view purpose;
  Expression blocks = 1;
  Expression threads = 0;  ///< In each block; 0 for the device's usual number.
  bool updates_inputs = false;
  /// If a block may have any number of threads: the most that can have work. Otherwise 0.
  Expression iterations = 0;
};

/// The host of a GPU program. Every array is in a block of the device's memory, so the host reads
/// an element by waiting for it, and does all else by launching kernels.
class Host : public HostSite {
 public:
  using HostSite::HostSite;

  /// The blocks that must be restored before the current kernels are run again.
  Expressions updated;

  /// Emits the launch of a kernel, whose body `contents` emits.
  void launch(const LaunchShape& shape, const std::function<void(Kernel&)>& contents);
  /// The same, for a kernel with a thread for each of a space's indices.
  void launch_over(std::string_view purpose, const Expressions& space,
                   const std::function<void(const Expressions& indices)>& contents);

  bool take(const ir::Statement& statement) override;
  void fail(const ir::Assert& check) override;

  Value allocate(Scalar element, const Expressions& shape, std::string_view name,
                 bool escapes) override;
  void release(Expression block) override;
  Expression table(std::string_view name, const std::vector<ir::Constant>& elements) override;
  Expression load(const Value& place) override;
  void store(const Value& place, Expression scalar) override;
  void copy(const Value& to, const Value& from) override;
  void in_one_thread(const Builder::Emit& contents) override;
  Carrier new_carrier(Scalar element, const Expressions& shape, std::string_view name,
                      bool is_mutable) const override;
  Expressions carried_parts(const Value& array, bool is_kept) const override;

  Value argument(Expression leaf, Scalar element, const Expressions& shape,
                 std::string_view name) override;
  void finish_call() override;
  void give(Expression leaf, const Value& array) override;
  Expression readable(const Value& array) override;

 private:
  void lower_gpu_body(const ir::Statement& statement, const ir::Body& body);
  void copy_dense(const Value& to, const Value& from);

  bool is_in_loop_ = false;
};

/// The block of a view on the host, even if the view only borrows it.
inline Expression memory_of(const Value& array) {
  return array.buffer->operands[0];
}

/// A reference, which the current scope owns, to a new block for elements like the array's if the
/// condition holds, and otherwise to the array's own.
Expression new_block_if(Lowering& lowering, Expression condition, const Expressions& shape,
                        const Value& array);

/// Adds the check to the program's. Gives its number, and then the values in its message.
Expressions register_failure(Lowering& lowering, const ir::Assert& check);

}  // namespace raido::loops::gpu
