#pragma once

// The operations of the core IR. Sizes, counts and indices are `i64`. No operation checks its
// operands: an `Assert` does, and the statement that relies on it lists its certificate.

#include <array>
#include <string>
#include <vector>

#include "ir/value.h"
#include "support/source.h"

namespace raido::ir {

// clang-format off
#define RAIDO_OPERATIONS(X) \
  X(Primitive) X(Assert) X(Alias) X(Opaque) X(Trace) X(Tuning) X(Interior) \
  X(ArrayLiteral) X(Scratch) X(Copy) X(Concat) X(Sort) X(Index) X(Slice) X(Reshape) \
  X(Rearrange) X(Relayout) X(Update) X(ThreadStep) X(Accumulate) X(If) X(GpuBody) X(Loop) X(Call) X(Soac) \
  X(Prefix) X(Differentiate)
// clang-format on

enum class Kind : std::uint8_t {
#define RAIDO_ENUMERATOR(name) name,
  RAIDO_OPERATIONS(RAIDO_ENUMERATOR)
#undef RAIDO_ENUMERATOR
};

/// Statements in the order they run, and the operands they give.
struct Body {
  std::vector<const Statement*> statements;
  Operands results;
  bool operator==(const Body&) const = default;
};

/// May use any variable in scope, and consumes nothing bound outside its body.
struct Lambda {
  Operands parameters;
  Body body;
  bool operator==(const Lambda&) const = default;
};

/// An associative operator on k values: 2k parameters, the left operands first.
struct Combiner {
  Lambda lambda;
  Operands neutral;
  bool commutative = false;

  bool empty() const { return lambda.parameters.empty(); }
  bool operator==(const Combiner&) const = default;
};

/// Text with values printed in it. Integers have no suffix in an `Assert`.
struct Message {
  struct Part {
    std::string text;
    Operand value = nullptr;  ///< Printed after the text, if there is one.
    bool operator==(const Part&) const = default;
  };
  std::vector<Part> parts;

  Message& operator<<(std::string_view text) {
    if (!parts.empty() && parts.back().value == nullptr) {
      parts.back().text += text;
    } else if (!text.empty()) {
      parts.push_back({std::string(text)});
    }
    return *this;
  }
  /// A null operand adds nothing.
  Message& operator<<(Operand value) {
    if (value != nullptr) {
      parts.push_back({"", value});
    }
    return *this;
  }
  Message& operator<<(const Message& more) {
    for (const Part& part : more.parts) {
      *this << part.text << part.value;
    }
    return *this;
  }
  bool operator==(const Message&) const = default;
};

/// A scalar operation.
struct Primitive {
  static constexpr Kind kind = Kind::Primitive;
  Op op;
  Operands operands;
  bool operator==(const Primitive&) const = default;
};

/// Stops the program unless `condition` holds. Gives a certificate, of type `unit`.
struct Assert {
  static constexpr Kind kind = Kind::Assert;
  Operand condition;
  Message message;
  std::vector<Span> backtrace;  ///< The check's own place, then the calls that led to it.
  bool operator==(const Assert&) const = default;
};

/// The same value, under the statement's certificates and with the result's type for its shape.
struct Alias {
  static constexpr Kind kind = Kind::Alias;
  Operand value;
  bool operator==(const Alias&) const = default;
};

/// The same value, which the optimiser does not look through.
struct Opaque {
  static constexpr Kind kind = Kind::Opaque;
  Operand value;
  bool operator==(const Opaque&) const = default;
};

/// Prints a line whose values may be arrays. Gives a certificate.
struct Trace {
  static constexpr Kind kind = Kind::Trace;
  Message message;
  bool operator==(const Trace&) const = default;
};

/// A size that is chosen when the program is built or run. The interpreter gives `otherwise`.
struct Tuning {
  static constexpr Kind kind = Kind::Tuning;
  enum class Source : std::uint8_t {
    Parameter,     ///< The tuning parameter `name` if the user has set it, else `otherwise`.
    SharedMemory,  ///< The most bytes that a block's arrays may take.
    Blocks,        ///< How many blocks it takes to fill the device.
    BlockSize,     ///< The usual number of threads in a block.
    Processors,    ///< How many multiprocessors the device has.
    Lanes,         ///< How many iterations a processor's vector code runs together.
    Threads,       ///< How many threads a processor may share a SOAC among at this point.
    Gpu,           ///< 1 if the target is a GPU, and otherwise 0. The simplifier answers it.
  };

  Name name;
  Operand otherwise;
  Source source = Source::Parameter;
  /// If there is one, the size is a threshold, and the result says whether this reaches it.
  Operand compared = nullptr;
  bool operator==(const Tuning&) const = default;
};

/// Whether `begin <= index < end`. Stands directly in the body of the `Soac` that binds `index`,
/// at most once, and `begin` and `end` are bound outside it. The body is compiled once for each
/// answer, so whatever the answer decides costs nothing.
struct Interior {
  static constexpr Kind kind = Kind::Interior;
  Operand index;
  Operand begin;
  Operand end;
  bool has_scalar_edges = false;  ///< The iterations outside the interior use no vector lanes.
  bool operator==(const Interior&) const = default;
};

/// A fresh array of these rows.
struct ArrayLiteral {
  static constexpr Kind kind = Kind::ArrayLiteral;
  Operands rows;
  bool operator==(const ArrayLiteral&) const = default;
};

/// A fresh array of the result's type, with unspecified contents.
struct Scratch {
  static constexpr Kind kind = Kind::Scratch;
  bool operator==(const Scratch&) const = default;
};

/// A fresh, row-major copy.
struct Copy {
  static constexpr Kind kind = Kind::Copy;
  Operand array;
  bool manifest = false;  ///< The program wants the layout, not only the ownership.
  bool operator==(const Copy&) const = default;
};

/// A fresh array of the rows of each array in turn.
struct Concat {
  static constexpr Kind kind = Kind::Concat;
  Operands arrays;
  bool operator==(const Concat&) const = default;
};

/// A fresh array of the numbers in ascending order, with NaNs last; or of their indices in that
/// order, where equal numbers keep theirs. They have 32 or 64 bits. A GPU has no such operation.
struct Sort {
  static constexpr Kind kind = Kind::Sort;
  Operand numbers;
  bool gives_order = false;
  bool operator==(const Sort&) const = default;
};

/// An element, or with fewer indices than dimensions, a view of a row.
struct Index {
  static constexpr Kind kind = Kind::Index;
  Operand array;
  Operands indices;
  bool operator==(const Index&) const = default;
};

/// Picks from one dimension either a single position or `count` of them, `stride` apart.
struct Subscript {
  Operand start;
  Operand count = nullptr;
  Operand stride = nullptr;

  bool is_range() const { return count != nullptr; }
  bool operator==(const Subscript&) const = default;
};

/// A view. At least one subscript is a range; dimensions after the last are taken whole.
struct Slice {
  static constexpr Kind kind = Kind::Slice;
  Operand array;
  std::vector<Subscript> subscripts;
  bool operator==(const Slice&) const = default;
};

/// The same elements in row-major order, in the result's shape. May share memory with `array`.
struct Reshape {
  static constexpr Kind kind = Kind::Reshape;
  Operand array;
  bool operator==(const Reshape&) const = default;
};

/// A view whose dimension `d` is dimension `permutation[d]` of `array`.
struct Rearrange {
  static constexpr Kind kind = Kind::Rearrange;
  Operand array;
  std::vector<int> permutation;
  bool operator==(const Rearrange&) const = default;
};

/// The same array. If `condition` holds, it is read from a copy in which the elements along
/// `dimension` are neighbours in memory. It counts as a view, and is never consumed.
struct Relayout {
  static constexpr Kind kind = Kind::Relayout;
  Operand array;
  int dimension;
  Operand condition;
  bool operator==(const Relayout&) const = default;
};

/// Consumes `array` and gives it back with the subscripted part overwritten. `value` does not
/// share memory with `array`, though the statement that made it may have read `array`.
struct Update {
  static constexpr Kind kind = Kind::Update;
  Operand array;
  std::vector<Subscript> subscripts;
  Operand value;
  bool operator==(const Update&) const = default;
};

/// What a `ThreadStep` does, with its operands. A *cell* is an element of a mutable array, given as
/// the array and its indices, or a mutable scalar. An action with nothing to give gives `()`.
enum class Action : std::uint8_t {
  ThreadIndex,      ///< `axis`: the thread's index in its block.
  BlockIndex,       ///< `axis`
  BlockSize,        ///< `axis`
  GridSize,         ///< `axis`: how many blocks there are.
  Shared,           ///< A new mutable array, of which each block has one.
  Local,            ///< The same for each thread.
  Declare,          ///< `initial`: a new mutable scalar.
  Load,             ///< `cell`
  Store,            ///< `value, cell`
  Atomic,           ///< `value, cell`: applies the operation as one step, and gives the old value.
  Exchange,         ///< `value, cell`: stores as one step, and gives the old value.
  CompareExchange,  ///< `value, expected, cell`: the same, if the cell has the expected bits.
  Barrier,          ///< Waits for all the threads of the block.
  Shuffle,          ///< `value, lane`: the value of that one of the warp's 32 threads.
  Vote,             ///< `condition`: a `u32` with that of each of the warp's threads.
};

/// One step of a thread of an explicit kernel. Such steps have effects, which no pass knows of, so
/// a function that has them goes straight from the tracer to the loop IR.
struct ThreadStep {
  static constexpr Kind kind = Kind::ThreadStep;
  Action action;
  Operands operands;
  Op op = Op::Add;
  bool operator==(const ThreadStep&) const = default;
};

/// Consumes `arrays` and gives them back with the elements or rows at `indices` overwritten by
/// `values`, or if there is a `combine`, by `combine(old..., values...)`. Does nothing if an index
/// is out of range. It is the only way to write to an accumulator of an enclosing `Soac`.
struct Accumulate {
  static constexpr Kind kind = Kind::Accumulate;
  Operands arrays;
  Operands indices;
  Operands values;
  Lambda combine;
  bool in_range = false;  ///< The indices are known to be in range.

  bool overwrites() const { return combine.parameters.empty(); }
  bool operator==(const Accumulate&) const = default;
};

/// A size that differs between the branches is a result, ahead of the arrays whose types use it.
struct If {
  static constexpr Kind kind = Kind::If;
  Operand condition;
  Body then_body;
  Body else_body;
  bool operator==(const If&) const = default;
};

/// Runs `body` once, in one thread of a GPU, while the host goes on. Every result is an array, so a
/// scalar leaves in a *box*: an array of one element. The sizes of the arrays that its statements
/// give are bound outside it.
struct GpuBody {
  static constexpr Kind kind = Kind::GpuBody;
  Body body;
  bool operator==(const GpuBody&) const = default;
};

/// Runs `body` for each `index` from 0 below `bound` (of any one integer type) or, where there is
/// no index, while `condition` gives true. A size that changes is a parameter, ahead of the arrays
/// whose types use it. Consumes the initial value of each parameter that the body consumes, and
/// nothing else from outside.
struct Loop {
  static constexpr Kind kind = Kind::Loop;
  Operands parameters;
  Operands initial;
  Operand index = nullptr;
  Operand bound = nullptr;
  Body condition;
  Body body;
  bool operator==(const Loop&) const = default;
};

struct Call {
  static constexpr Kind kind = Kind::Call;
  Name function;
  Operands arguments;
  bool operator==(const Call&) const = default;
};

/// What a `Soac` does with some of its body's results. In terms of `count`, k:
enum class OutputKind : std::uint8_t {
  /// One value (k = 1) gives one array, with a row from each iteration.
  Collect,
  /// k values give k results, folded with `combiner`.
  Reduce,
  /// A `bool` and k values give a size and k arrays: the values of the iterations that said true.
  Filter,
  /// k arrays with one outer size, which may vary, give a size and their k concatenations.
  Concatenate,
  /// k accumulators, as the body leaves them, give k arrays. In the body the `parameters` stand
  /// for the consumed `initial` arrays. They are never read, only passed through `Accumulate`,
  /// `If`, `Loop` and inner `Soac`s. All updates overwrite, or else all combine with `combiner`,
  /// which applies after `depth` indices.
  Accumulate,
};

struct Output {
  OutputKind kind = OutputKind::Collect;
  int count = 1;
  Combiner combiner;
  Operands parameters;
  Operands initial;
  int depth = 0;
  /// For a `Reduce` of scalars on a GPU: each result stays on the device, as an array of one
  /// element.
  bool is_boxed = false;

  int value_count() const { return count + (kind == OutputKind::Filter ? 1 : 0); }
  int result_count() const {
    return count + (kind == OutputKind::Filter || kind == OutputKind::Concatenate ? 1 : 0);
  }
  bool operator==(const Output&) const = default;
};

enum class Schedule : std::uint8_t {
  Undecided,
  /// May be shared among threads.
  Parallel,
  /// One thread runs it, as a loop that is free to use vector lanes.
  Sequential,
  /// A block of a GPU runs each iteration, and its threads share the `Parallel` SOACs inside.
  Block,
};

/// How a SOAC's iterations are laid onto the machine. None changes what the SOAC means.
enum class Strategy : std::uint8_t {
  Plain,
  /// A plain loop with so short a body that its own branch would limit it, so it is unrolled a
  /// little.
  Unrolled,
  /// Neighbouring iterations run together, one in each vector lane. SOACs inside are plain loops.
  Lanes,
  /// The same, once it has been interchanged with the reduction inside it.
  Columns,
  /// It is the outermost level of a contraction, which is computed in tiles.
  Tiles,
  /// The same, with twice as many rows for each of a GPU's threads.
  TallTiles,
  /// A nest of kernels whose reads are transposed in shared memory.
  Transposed,
};

/// What the last passes decide about a SOAC. An operand that does not apply is null.
struct Plan {
  Strategy strategy = Strategy::Plain;
  /// Of a stream that threads share: whether a chunk folds its prefixes in vector lanes before it
  /// scans them.
  bool carries_in_lanes = false;
  /// Of a SOAC in lanes: whether two gangs of iterations share its inner loops, to hide latency.
  bool in_pairs = false;
  /// Of a SOAC that threads share, in cycles, as `f32`: the estimated cost of all its iterations,
  /// and that of the largest SOAC in one iteration that threads could share instead.
  Operand work = nullptr;
  Operand inner_work = nullptr;
  /// Of a nest of kernels: the threads in each block, and the iterations that each block folds.
  Operand threads = nullptr;
  Operand chunk = nullptr;
  /// Of a nest of kernels: whether its long rows are written by columns, and then transposed.
  Operand by_columns = nullptr;

  auto operands() { return std::array{&work, &inner_work, &threads, &chunk, &by_columns}; }
  auto operands() const { return std::array{&work, &inner_work, &threads, &chunk, &by_columns}; }
  bool operator==(const Plan&) const = default;
};

/// The one array combinator. Runs `body` for each `index` from 0 below `width`, in any order; the
/// `outputs` take the body's results in turn. It has no input arrays: the body indexes whatever
/// it needs. So `iota`, `replicate`, `map`, `reduce`, `scan`, `filter`, `scatter`, `hist` and
/// `flatmap` are all this. Results are fresh. The body consumes nothing from outside.
struct Soac {
  static constexpr Kind kind = Kind::Soac;
  Operand width;
  Operand index;
  Body body;
  std::vector<Output> outputs;
  Schedule schedule = Schedule::Undecided;
  Plan plan;
  bool operator==(const Soac&) const = default;
};

/// The fold of `values` over all iterations up to and including this one. Stands directly in the
/// body of the `Soac` that binds `index`, which is then called a stream. One prefix may depend on
/// another. Array results are fresh.
struct Prefix {
  static constexpr Kind kind = Kind::Prefix;
  Operand index;
  Operands values;
  Combiner combiner;
  bool operator==(const Prefix&) const = default;
};

enum class Derivative : std::uint8_t {
  /// `seeds` are tangents of the arguments; gives the function's results, then their tangents.
  Forward,
  /// `seeds` are adjoints of the results; gives the results, then the arguments' adjoints.
  Reverse,
  /// Gives the results. In reverse mode, `adjoint` takes them and their adjoints, and gives the
  /// arguments' adjoints.
  Custom,
};

/// Applies `function` to `arguments`. Removed before the interpreter or a back end sees it.
struct Differentiate {
  static constexpr Kind kind = Kind::Differentiate;
  Derivative mode;
  Lambda function;
  Operands arguments;
  Operands seeds;
  Lambda adjoint;
  bool operator==(const Differentiate&) const = default;
};

}  // namespace raido::ir
