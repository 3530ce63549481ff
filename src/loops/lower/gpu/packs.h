#pragma once

#include "loops/lower/gpu/nest.h"

namespace raido::loops::gpu {

/// A thread's share of a range of iterations.
struct Share {
  Expression begin;
  Expression end;
  Expression thread;
  Expression threads;
};

/// The contiguous reads and writes of a nest's last level. Where the device has wide accesses, a
/// thread that does little else takes a *pack* of neighbouring iterations, and moves their elements
/// together.
class Packs {
 public:
  /// On the host, which finds out whether the arrays are aligned.
  explicit Packs(const Nest& nest);

  /// Whether packs can be used, and their iterations.
  Expression are_aligned = false;
  int size = 1;

  /// Runs a pack of iterations of the current segment, from `first`.
  void run(Kernel& kernel, Expression first, const Values& targets,
           const Lowering::Finish& reduce) const;
  /// Runs a share of the current segment's iterations, in any order. It begins at a multiple of the
  /// pack size.
  void run_share(Kernel& kernel, const Share& share, const Values& targets,
                 const Lowering::Finish& reduce) const;

 private:
  /// A read of element `index + shift` of a row that is the same throughout the segment.
  struct Read {
    const ir::Statement* statement;
    Expression shift;
  };

  void find_reads();
  Values whole_arrays() const;
  Value place_of(const Read& read, Expression index) const;

  const Nest& nest_;
  Lowering& lowering_;
  std::vector<Read> reads_;
};

}  // namespace raido::loops::gpu
