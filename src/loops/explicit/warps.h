#pragma once

// Gives thread code's shuffles and votes to a machine that needs all threads to reach them
// together.

#include "loops/explicit/thread_code.h"

namespace raido::loops::kernels {

/// How a machine's threads pass values. All the threads of a *team* must reach each call: those of
/// a hardware warp, or of a whole block.
class Team {
 public:
  virtual ~Team() = default;

  /// `lane` is a thread among the 32 of the caller's warp.
  virtual Expression shuffle(Builder& builder, Expression value, Expression lane) = 0;
  /// A `u64`, whose low 32 bits are the votes of those threads.
  virtual Expression vote(Builder& builder, Expression condition) = 0;
  /// Whether the condition holds in any of the team's threads.
  virtual Expression any(Builder& builder, Expression condition) = 0;
  /// Whether `any` is so cheap that a team should ask it before each branch.
  virtual bool skips_branches() const = 0;
};

/// A block, whose threads pass values through shared arrays. On a processor it is one warp.
class BlockTeam : public Team {
 public:
  explicit BlockTeam(ThreadCode& code) : code_(code) {}

  Expression shuffle(Builder& builder, Expression value, Expression lane) override;
  Expression vote(Builder& builder, Expression condition) override;
  Expression any(Builder& builder, Expression condition) override;
  bool skips_branches() const override { return !code_.is_on_gpu; }

 private:
  /// Has each thread store a value, and gives the array of them all.
  Expression offer(Builder& builder, Expression value);

  ThreadCode& code_;
  std::map<Scalar, Expression> offers_;
  Expression votes_;
  Expression flag_;
};

/// Replaces the shuffles and votes with the team's. Where one stands under a condition that may
/// differ between threads, all of them take it, and those that were not to offer zero:
///
///     if c { a = f(x); b = shuffle(a); g(b) }   =>   if c { a = f(x) }
///                                                    b = shuffle(c ? a : 0)
///                                                    if c { g(b) }
void converge(ThreadCode& code, Team& team);

}  // namespace raido::loops::kernels
