#pragma once

#include "ir/program.h"
#include "loops/builder.h"
#include "loops/lower/value.h"

namespace raido::loops {

class Lowering;

/// The variables through which a dense array leaves a branch, goes round a loop or crosses a call.
struct Carrier {
  Value view;
  Expressions variables;
};

/// One `Accumulate`, as far as it is the same everywhere.
struct ElementUpdate {
  const ir::Accumulate& operation;
  Expression in_range;
  Values places;
  Values values;
};

/// Where code runs: on a processor, in its vector lanes, on a GPU's host, in one of its threads or
/// in a whole block. A site decides where an array's memory comes from, how a failure leaves, and
/// how a SOAC is shared. The rest of lowering is the same for all.
class Site {
 public:
  explicit Site(Lowering& lowering);
  Site(const Site&) = default;
  virtual ~Site() = default;

  /// Lowers the statement and gives true, if this site has its own way to do so.
  virtual bool take(const ir::Statement& statement) = 0;
  /// Emits what happens when the check has failed.
  virtual void fail(const ir::Assert& check) = 0;
  /// By default, updates the elements as if no one else did.
  virtual void accumulate(const ElementUpdate& update);

  // ---- Memory

  /// A fresh, dense array. If it `escapes`, it must outlast the body that makes it.
  virtual Value allocate(Scalar element, const Expressions& shape, std::string_view name,
                         bool escapes) = 0;
  virtual void release(Expression block);
  /// Runs `contents`, and then frees what it allocated, if no block does that.
  virtual void temporarily(const Builder::Emit& contents) { contents(); }
  /// The buffer of a table of constants, or null if it is not worth having one.
  virtual Expression table(std::string_view name, const std::vector<ir::Constant>& elements) = 0;

  virtual Expression load(const Value& place) { return place.first(); }
  virtual void store(const Value& place, Expression scalar);
  virtual void copy(const Value& to, const Value& from) = 0;
  /// Runs code that writes single elements.
  virtual void in_one_thread(const Builder::Emit& contents) { contents(); }

  /// Whether a fresh array is best built in the place where it will end up. If it `is_updated`, it
  /// may be read and written there many times first.
  virtual bool may_build_in(const Value& /*place*/, bool /*is_updated*/) const { return true; }
  /// Whether memory may be set aside early, for arrays that will be joined or written into another.
  virtual bool builds_ahead() const { return false; }

  // ---- Arrays that are passed by reference

  /// Whether a result of a branch, or a parameter of a loop, is passed by reference. If not, it has
  /// a place of its own, and each new value is copied there.
  virtual bool passes_by_reference(const ir::Statement& statement, ir::Operand array) const = 0;
  /// Whether the lanes that are still in a loop agree on this scalar, though they leave it at
  /// different times.
  virtual bool counts_in_step(const ir::Loop& /*loop*/, ir::Operand /*parameter*/) const {
    return false;
  }
  virtual Carrier new_carrier(Scalar element, const Expressions& shape, std::string_view name,
                              bool is_mutable) const = 0;
  /// Whether the array lies as a carrier needs it to.
  virtual bool is_carriable(const Value& array) const { return array.is_dense(); }
  /// What a carrier's variables are for the array: with a reference of its own if it `is_kept`.
  virtual Expressions carried_parts(const Value& array, bool is_kept) const = 0;

  /// These three let a site without blocks free a loop's memory after each trip. The first gives a
  /// mark, the second secures an array of the next state, and the last may move those arrays.
  virtual Expression mark_memory() { return {}; }
  virtual Value secure(const Value& array);
  virtual void free_to_mark(Expression /*mark*/, Values& /*secured*/) {}

 protected:
  Lowering& lowering_;
  Builder& builder_;
};

/// A site at which functions stand.
class HostSite : public Site {
 public:
  using Site::Site;

  /// Notes that the variables made from here on belong to a new function.
  virtual void begin_function() {}
  /// The array that an entry point is given in a leaf.
  virtual Value argument(Expression leaf, Scalar element, const Expressions& shape,
                         std::string_view name) = 0;
  /// What an entry point does once its results are dense, and before it gives them.
  virtual void finish_call() {}
  /// Hands a dense array, with a reference, to the caller of an entry point.
  virtual void give(Expression leaf, const Value& array) = 0;
  /// A buffer on the host with the elements of a dense array.
  virtual Expression readable(const Value& array) = 0;

  bool builds_ahead() const override { return true; }
  bool passes_by_reference(const ir::Statement& /*statement*/,
                           ir::Operand /*array*/) const override {
    return true;
  }
};

}  // namespace raido::loops
