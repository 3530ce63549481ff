#pragma once

// The translation of IR to host code and kernels, private to this folder. One translation serves
// both sides: an array is a named memory and an offset, and a variable of the host that a kernel
// mentions becomes its parameter under the same name.

#include <utility>

#include "codegen/c/writer.h"
#include "codegen/emit/functions.h"
#include "codegen/plan/flow.h"
#include "support/temporarily.h"

namespace raido::codegen::gpu {

using ir::Operand;
using ir::OperandSpan;
using ir::Statement;

/// A scalar, or a view of memory. A view with no dimensions is a scalar that stays on the device.
struct Value {
  Scalar element = Scalar::Unit;
  Code text = "0";  ///< The scalar, or the offset of the first element.
  Code memory;
  Codes shape;
  Codes strides;
  bool is_typed = false;      ///< `memory` is a C array in a kernel, not bytes.
  bool is_contended = false;  ///< An accumulator that other threads update too.
  /// For an accumulator that each block may have a copy of: whether it has, that copy, and the
  /// offset that the copy starts at.
  Code has_copy, copy, copy_start;

  bool is_array() const { return !shape.empty(); }
  bool is_dense() const;
  Value row(const Code& index) const;
  Value row(const Codes& indices) const;
  /// The element at this view's offset, in a kernel.
  Code place() const;
};

using Values = std::vector<Value>;

/// A row-major view whose elements are `unit` apart.
Value dense_view(Scalar element, Code memory, Code offset, Codes shape, Code unit = "1");
/// Saturates, so that an allocation fails rather than wraps.
Code element_count(const Codes& shape);

/// The kernel that is being written.
struct Kernel {
  std::string declarations;
  Code leave;  ///< The label that a thread goes to when it fails.
  /// Each allocation from the thread's heap, in elements.
  Codes allocations;
  bool accumulates = false;
};

class Emitter {
 public:
  explicit Emitter(const ir::Program& program);
  Functions run();

 private:
  friend class Nest;
  friend class Tiling;
  using Finish = std::function<void(const Values&)>;

  // ---- functions.cpp: functions, calls and the program's tables
  std::string signature(const ir::Function& function, bool binds);
  void define_function(const std::function<std::string()>& contents);
  void emit_function(const ir::Function& function);
  void emit_constants();
  Code emit_entry_point(const ir::EntryPoint& entry);
  void find_host_uses(const ir::Body& body);
  void emit(const Statement& statement, const ir::Call& call);
  void emit(const Statement& statement, const ir::Tuning& tuning);

  // ---- statements.cpp: scalars and control flow
  Value value(Operand operand) const;
  Values values(OperandSpan operands) const;
  Code text(Operand operand) const;
  Codes texts(OperandSpan operands) const;
  void bind(OperandSpan variables, const Values& values);
  void bind(Operand variable, Value value) { bindings_[variable] = std::move(value); }
  void emit(const Statement& statement);
  /// Emits the statements, then `finish` while the results are alive. Opens no C block.
  void emit_body(const ir::Body& body, const Finish& finish);
  Value named(Scalar type, std::string_view hint, const Code& code);
  Value declare(Scalar type, const Code& initial = "0");
  void assign(const Values& variables, const Values& scalars);
  /// `variables = combine(left, right)`, for scalars.
  void combine(const ir::Lambda& combine, const Values& variables, const Values& left,
               const Values& right);
  void emit(const Statement& statement, const ir::Primitive& primitive);
  void emit(const Statement& statement, const ir::Assert& check);
  void emit(const Statement& statement, const ir::Alias& alias);
  void emit(const Statement& statement, const ir::Opaque& opaque);
  void emit(const Statement& statement, const ir::Trace& trace);
  void emit(const Statement& statement, const ir::Differentiate& differentiate);
  void emit(const Statement& statement, const ir::Prefix& prefix);
  void emit(const Statement& statement, const ir::Soac& soac);
  /// Runs the body for one index and stores its rows. Gives the values to reduce to `reduce`.
  void emit_iteration(const Statement& soac, const Code& index, const Values& targets,
                      const Finish& reduce);

  // ---- control.cpp: branches and loops
  void emit(const Statement& statement, const ir::If& branch);
  void emit(const Statement& statement, const ir::Loop& loop);
  Value declare_result(Operand result, OperandSpan siblings);
  void set_result(const Value& variable, const Value& given, Operand result, OperandSpan siblings);
  void set_state(const Statement& statement, const Values& state, const Values& given,
                 const Code& mark);
  bool runs_on_device(const Statement& statement) const;
  void emit_on_device(const Statement& statement);

  // ---- arrays.cpp: views, allocation and copies
  Value allocate(Scalar element, const Codes& shape);
  Value allocate_on_heap(Scalar element, const Codes& shape);
  Value storage_for(Operand variable);
  Value slice(Value array, const std::vector<ir::Subscript>& subscripts) const;
  Value read(const Value& place, std::string_view hint = "");
  void write(const Value& place, const Value& value);
  void copy(const Value& to, const Value& from);
  Value densely(const Value& array);
  void emit(const Statement& statement, const ir::ArrayLiteral& literal);
  void emit(const Statement& statement, const ir::Scratch& scratch);
  void emit(const Statement& statement, const ir::Copy& duplicate);
  void emit(const Statement& statement, const ir::Concat& concat);
  void emit(const Statement& statement, const ir::Index& index);
  void emit(const Statement& statement, const ir::Slice& slice);
  void emit(const Statement& statement, const ir::Reshape& reshape);
  void emit(const Statement& statement, const ir::Rearrange& rearrange);
  void emit(const Statement& statement, const ir::Update& update);

  // ---- atomics.cpp: accumulators
  void emit(const Statement& statement, const ir::Accumulate& accumulate);
  void update_in_place(const ir::Lambda& combine, const Values& places, const Values& given);
  void update_atomically(const ir::Lambda& combine, const Value& place, const Value& given,
                         bool is_local);

  // ---- kernels.cpp: launches
  /// Writes a kernel, and its launch with a block for each `blocks`, or as many as are useful.
  void launch(std::string_view purpose, Span location, const Code& blocks,
              const std::function<void()>& contents);
  /// Runs code in a thread that has not failed. A failure leaves just this code, so that the
  /// thread still reaches its barriers.
  void guarded(const std::function<void()>& contents);
  /// In a kernel: runs code for each index below `count`, in some thread.
  void for_each_in_grid(const Code& count, const std::function<void(const Code&)>& contents);
  Codes unflatten(Code flat, const Codes& shape);

  const ir::Program& program_;
  const Flow flow_;
  Writer out_;
  Functions made_;
  std::string device_source_;
  Codes kernel_rows_;
  Codes failure_formats_;

  ir::OperandMap<Value> bindings_;
  ir::OperandMap<Value> placements_;                     ///< Where fresh arrays are to be built.
  std::unordered_map<const Statement*, Values> totals_;  ///< Of each `Prefix`.
  bool totals_are_final_ = false;                        ///< A block has scanned them already.
  const Statement* finished_ = nullptr;  ///< A SOAC whose results a block has bound already.
  std::map<Name, Code> function_names_;
  std::map<Name, Code> tuning_values_;
  std::map<Code, std::string> global_types_;
  ir::OperandSet host_uses_;
  /// The host's references in the current body, each with the position of its last use.
  std::vector<std::pair<Code, int>>* owned_ = nullptr;
  Kernel* kernel_ = nullptr;
};

/// Writes the kernels for a nest of `Parallel` SOACs, and binds its results.
void emit_nest(Emitter& emitter, const Statement& soac);

}  // namespace raido::codegen::gpu
