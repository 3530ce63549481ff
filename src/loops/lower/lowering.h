#pragma once

// The state that all parts of lowering share, private to this folder.

#include <map>
#include <optional>
#include <set>

#include "loops/lower/scope.h"
#include "loops/lower/site.h"
#include "loops/program.h"
#include "schedule/flow.h"
#include "support/temporarily.h"

namespace raido::loops {

using ir::Operand;
using ir::Operands;
using ir::OperandSpan;

/// For each result of a body, the array to build it in, if it has one.
using Destinations = std::vector<std::optional<Value>>;

struct BodyOptions {
  Destinations destinations;
  /// Whether the caller keeps the arrays that the body gives, rather than copies them.
  bool results_escape = false;
  /// Arrays whose references the body takes over.
  Operands owned;
  /// If these are not null, they are called before and after each statement.
  std::function<void(const ir::Statement&)> before;
  std::function<void(const ir::Statement&)> after;
};

/// Values by the statements that they belong to.
using ValuesByStatement = std::unordered_map<const ir::Statement*, Values>;

class Lowering {
 public:
  using Finish = std::function<void(const Values& results)>;

  Lowering(const ir::Program& source, ir::Context& context, Program& program)
      : flow(source), context(context), program(program), target(*program.target) {}

  const schedule::Flow flow;
  ir::Context& context;
  Program& program;
  const target::Target& target;
  Builder builder;

  Site* site = nullptr;      ///< Where the current code runs.
  HostSite* host = nullptr;  ///< Where the current function, or task, does.
  Scope* scope = nullptr;
  int soac_depth = 0;
  std::map<Name, Expression> functions;
  ir::OperandMap<Value> placements;  ///< Where fresh arrays are to be built.
  ir::OperandSet joined;             ///< Operands that have been built inside their `Concat`.
  ValuesByStatement known;    ///< The results of statements that are computed in another way.
  ValuesByStatement carries;  ///< The state of each `Prefix`.

  Value value(Operand operand) const;
  Values values(OperandSpan operands) const;
  Expression scalar(Operand operand) const { return value(operand).scalar; }
  Expressions scalars(OperandSpan operands) const;
  Expressions shape_of(Operand array) const { return scalars(array->type.shape); }
  void bind(Operand variable, Value value) { bindings_[variable] = std::move(value); }
  void bind(OperandSpan variables, const Values& values);

  /// Lowers the statement as the current site wants, and binds its results.
  void lower(const ir::Statement& statement);
  /// The same, in the way that suits any site.
  void lower_plainly(const ir::Statement& statement);
  /// Lowers the statements, and then calls `finish` while the results are alive.
  void lower_body(const ir::Body& body, const BodyOptions& options, const Finish& finish);
  /// For a body that gives scalars.
  Values evaluate(const ir::Body& body);

  /// Releases at its end the arrays that `contents` makes.
  void in_scope(const Builder::Emit& contents);
  void release(const Expressions& blocks);

  /// The buffer of a table with these elements. Equal tables are made once. Null if a GPU's
  /// constant memory has no room for it.
  Expression table(std::string_view name, Space space, const std::vector<ir::Constant>& elements);
  /// Adds a remark, unless one with the same `key` has been made.
  void remark_once(std::string key, Remark remark);

 private:
  ir::OperandMap<Value> bindings_;
  std::unordered_map<std::string, Expression> tables_;
  std::int64_t constant_bytes_ = 0;
  std::set<std::string> remarked_;
};

/// Makes the results of some statements known, until the end of the scope.
class Knowing {
 public:
  explicit Knowing(Lowering& lowering) : known_(lowering.known) {}
  Knowing(const Knowing&) = delete;
  ~Knowing() {
    for (const ir::Statement* statement : added_) {
      known_.erase(statement);
    }
  }

  void add(const ir::Statement* statement, Values results) {
    if (known_.try_emplace(statement, std::move(results)).second) {
      added_.push_back(statement);
    }
  }

 private:
  ValuesByStatement& known_;
  std::vector<const ir::Statement*> added_;
};

}  // namespace raido::loops
