#pragma once

// The statements of the loop IR. Control flow is structured, and a variable is in scope from its
// statement to the end of the body that holds that.

#include <variant>

#include "loops/expression.h"
#include "support/source.h"

namespace raido::loops {

struct Statement;
using Body = std::vector<Statement>;

/// Gives a new variable a value. A mutable one may be left without, until it is assigned.
struct Bind {
  Expression variable;
  Expression value;
};

/// A new buffer of `count` elements, or of that many empty slots, which lasts as long as its body.
/// The count is known to the C compiler. Shared arrays stand directly in a kernel's body.
struct Array {
  Expression variable;
  Expression count;
  Expressions initial;  ///< The first elements, if any. The rest are then zeros.
};

struct Assign {
  Expression variable;
  Expression value;
};

/// Writes to an `Element`.
struct Store {
  Expression place;
  Expression value;
  Expression streams;  ///< If there is one: whether a whole vector should go around the cache.
};

/// Applies `op` to a number in memory and `value`, as one step.
struct Atomic {
  Op op;
  Expression place;
  Expression value;
  Expression old;  ///< If there is one: a variable that is assigned what the place held.
};

/// As one step: stores `value` if the place holds the variable `expected`, and otherwise sets that
/// to what the place holds. Sets the variable `swapped` to whether it stored.
struct CompareSwap {
  Expression place;
  Expression expected;
  Expression value;
  Expression swapped;
};

/// Calls an intrinsic for its effect.
struct Do {
  Expression call;
};

/// Calls a host function, which reads and assigns the variables in `results`.
struct Call {
  Expression function;
  Expressions results;
  Expressions arguments;
};

/// Leaves the entry point with an error. Each `%` in the text, with its letter, takes a value.
struct Fail {
  Expression format;
  Expressions values;
};

/// Saves a variable as one of the program's globals.
struct Export {
  Expression variable;
};

struct If {
  Expression condition;
  Body then_body;
  Body else_body;
};

/// What the C compiler is told about unrolling a loop.
enum class Unrolling : std::uint8_t { Free, Never, Slightly, Fully };

/// Counts from `begin` below `end`. Neither `end` nor `step` changes meanwhile.
struct For {
  Expression index;
  Expression begin;
  Expression end;
  Expression step;
  Unrolling unrolling = Unrolling::Free;
  Body body;
};

/// Runs `head`, and then if the condition holds, runs `body` and starts again. What `head` binds is
/// in scope in both.
struct While {
  Body head;
  Expression condition;
  Body body;
};

/// Runs `body` if the condition holds, until it ends or meets a `Leave`.
struct Attempt {
  Expression condition;
  Body body;
};

/// Goes on after the innermost `Attempt`.
struct Leave {};

// ---- Statements that only lowering gives. The pass `vectorise` replaces them.

/// An associative function of two tuples of numbers.
struct Operator {
  Expressions left;
  Expressions right;
  Body body;
  Expressions results;
};

/// One reduction of an `Independent` loop, into the variables `totals`.
struct Reduction {
  Expressions totals;
  Expressions neutral;
  Operator combine;
  bool commutes = false;
};

/// A loop whose iterations may run in any order, and so in *gangs*: several at once, each in a
/// vector lane. The variable `lane` tells an iteration which it has. It is 0 for one that runs
/// alone.
///
/// The iterations of a gang have one of each interleaved buffer that they allocate between them, so
/// each may touch only its own lane of it. They meet only in `Reduce`, `Scan`, `Append` and
/// `InTurn`.
struct Independent {
  Expression index;
  Expression lane;
  Expression begin;
  Expression end;
  std::vector<Reduction> reductions;
  Body body;
  /// If these are not null, `body` is only for the iterations between them, and `edges`, which
  /// suits any iteration, is for the others.
  Expression interior_begin;
  Expression interior_end;
  Body edges;
  bool has_scalar_edges = false;
  bool in_pairs = false;  ///< Two gangs should run side by side, if they can.
};

/// Gives an iteration's values to a reduction of its loop. It stands directly in the loop's body.
struct Reduce {
  std::size_t reduction;
  Expressions values;
};

/// Folds an iteration's values into the variables `carries`, in order, and binds `results` to what
/// they then hold. It stands directly in the body of an `Independent` loop.
struct Scan {
  Expressions carries;
  Expressions values;
  Operator combine;
  Expressions results;
};

/// If `keeps` holds, stores each value in its buffer at the variable `count`, and adds one to that.
/// Otherwise it may store anything there.
struct Append {
  Expression count;
  Expression keeps;
  Expressions buffers;
  Expressions values;
};

/// Code that the lanes of a gang must run one after another. If there is a `place`, which is an
/// `Element`, that is so only if two lanes may have the same one.
struct InTurn {
  Expression place;
  Body body;
};

/// Copies an array, which starts at the `Element` `from`, to one at `to`. Strides count elements.
struct Copy {
  Expression to;
  Expression from;
  Expressions shape;
  Expressions to_strides;
  Expressions from_strides;
  bool is_in_soac = false;  ///< Then it is one of many, and probably short.
};

// ---- Statements that the pass `outline` replaces with those after them

/// Runs `body` for each chunk of `split`, perhaps on several threads. It assigns no outer variable.
struct Parallel {
  Expression split;
  Expression begin;
  Expression end;
  Expression chunk;
  Body body;
};

/// The shape of a launch.
struct Grid {
  Expression blocks;   ///< There may be fewer, so kernels stride over their work.
  Expression threads;  ///< In each block; 0 for the device's usual number.
  Expression pool;     ///< The bytes of shared memory that a block's arrays take.
  /// A bound on the slots of heap that each thread needs. If it is null, the kernel is run with
  /// more and more until it fits.
  Expression slots;
  Expression mailboxes;  ///< More slots, through which a block's threads pass values.
  /// If a block may have any number of threads: the most that can have work. Otherwise 0.
  Expression iterations = 0;
};

/// Queues `body`, for each thread of a GPU's grid.
struct Launch {
  std::string_view purpose;
  Grid grid;
  /// The blocks that must be as they were if the kernel is run again, if it writes them.
  Expressions restored;
  bool updates_inputs = false;  ///< It may read through one block what it writes through another.
  Body body;
};

struct RunTask {
  Expression task;
  Expressions arguments;
  Expression split;
  bool is_cold = false;  ///< It runs at most once for each call of an entry point.
};

struct StartKernel {
  std::size_t launch;  ///< Its place in the program's `launches`.
  Grid grid;
  Expressions arguments;
  Expressions restored;
};

using Operation = std::variant<Bind, Array, Assign, Store, Atomic, CompareSwap, Do, Call, Fail,
                               Export, If, For, While, Attempt, Leave, Independent, Reduce, Scan,
                               Append, InTurn, Copy, Parallel, Launch, RunTask, StartKernel>;

struct Statement {
  Operation operation;
  Span location;

  /// The operation, if it is a `T`.
  template <class T>
  T* as() {
    return std::get_if<T>(&operation);
  }
  template <class T>
  const T* as() const {
    return std::get_if<T>(&operation);
  }
  template <class T>
  bool is() const {
    return std::holds_alternative<T>(operation);
  }
};

}  // namespace raido::loops
