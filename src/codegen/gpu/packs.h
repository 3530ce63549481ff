#pragma once

#include "codegen/gpu/nest.h"

namespace raido::codegen::gpu {

/// The contiguous reads and writes of a nest's last level. On CUDA, a thread that does little else
/// takes a *pack* of neighbouring iterations, and moves their elements 16 bytes at a time.
class Packs {
 public:
  /// On the host, which finds out whether the arrays are aligned.
  explicit Packs(const Nest& nest);

  /// Whether packs can be used, and their iterations. Those are "0" and "1" if they never can.
  Code aligned = "0";
  Code size = "1";

  /// Runs a pack of iterations of the current segment, from `first`.
  void run(const Code& first, const Values& targets, const Emitter::Finish& reduce) const;
  /// Runs this thread's share of a range of the current segment's iterations, in any order.
  /// `begin` is a multiple of the pack size.
  void run_share(const Code& begin, const Code& end, const Code& thread, const Code& threads,
                 const Values& targets, const Emitter::Finish& reduce) const;

 private:
  /// A read of element `index + shift` of a row that is the same throughout the segment.
  struct Read {
    const Statement* statement;
    Operand shift;
  };

  void find_reads();
  Values whole_arrays() const;
  Value place_of(const Read& read, const Code& index) const;

  const Nest& nest_;
  Emitter& emitter_;
  std::vector<Read> reads_;
};

}  // namespace raido::codegen::gpu
