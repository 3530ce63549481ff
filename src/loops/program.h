#pragma once

// A program in the loop IR: functions of typed, structured statements, between core IR and C.
// docs/loop-ir.md shows its text.

#include "loops/statement.h"
#include "support/name.h"
#include "support/remark.h"
#include "target/target.h"

namespace raido::loops {

struct Function {
  enum class Role : std::uint8_t {
    Initialiser,  ///< Computes the globals, once for each context.
    Entry,        ///< Its parameters are the result's leaves, and the arguments.
    Plain,
    Piece,   ///< Cut out of a long function, into which the C compiler must not put it back.
    Task,    ///< Its parameters are the `begin`, `end` and `chunk` of a `Parallel`, then its
             ///< arguments.
    Kernel,  ///< It runs on the device. All others run on the host.
  };

  Role role;
  Expression name;
  Expressions parameters;
  Expressions results;  ///< Mutable variables, which stand for those of the caller.
  Body body;
  Span location;
  /// Of a kernel: the blocks among its parameters that it only reads, and through no other name.
  Expressions inputs;
  bool has_pool = false;  ///< Of a kernel: its launches give each block a pool of shared memory.
};

/// An array of constants.
struct Table {
  Expression name;  ///< A buffer, on the host or in `Space::Constant`.
  std::vector<ir::Constant> elements;
};

/// A place where the host starts a kernel. Several may share one kernel.
struct LaunchSite {
  Expression kernel;
  Span location;
  bool can_fail;
  bool is_numbered;  ///< Its kernel asks for the number of the launch.
};

/// How far through its passes a program is, which decides the statements that it may hold.
enum class Stage : std::uint8_t {
  Lowered,     ///< No vectors, tasks or kernels yet.
  Vectorised,  ///< Vectors, and nothing that only lowering gives, except `Copy`.
  Expanded,    ///< No `Copy` either.
  Outlined,    ///< Tasks and kernels, in place of `Parallel` and `Launch`. It can become C.
};

/// What a program's callers need of it.
struct Callers {
  bool may_cancel = false;
  /// Each result's leaf comes with its shape, and with memory in which it may be built.
  bool offer_places = false;
  /// If there is one, the entry point is an explicit kernel, with blocks of this shape.
  std::optional<target::BlockShape> block;
};

struct Program {
  const target::Target* target = nullptr;
  Callers callers;
  Stage stage = Stage::Lowered;
  std::vector<Function> functions;
  std::vector<Table> tables;
  /// Variables of the initialiser that it exports. Every other function may read them.
  Expressions globals;
  Expressions entry_points;  ///< Their functions, in the order of the core IR's.
  std::vector<LaunchSite> launches;
  /// For a GPU: the format of each check's message. The checks are numbered from 1.
  std::vector<std::string> failures;
  std::vector<Name> tuning_names;
  bool is_recursive = false;
  std::vector<Remark> remarks;
};

}  // namespace raido::loops
