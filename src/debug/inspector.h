#pragma once

#include "debug/fragment.h"
#include "debug/probe.h"
#include "support/text.h"

namespace raido::debug {

/// Answers questions about one frame of a program that has stopped. Each function throws a
/// UserError for bad text.
///
/// `variables` and `value_of` leave the debuggee and the machine unfit to go on, since they add to
/// the one's IR and may update the other's arrays. Call them in a copy of the process.
class Inspector {
 public:
  /// `depth` is the frame's position among the machine's `statements`.
  Inspector(Debuggee& debuggee, interpret::Machine& machine, const lower::Site& site,
            std::size_t depth)
      : debuggee_(debuggee), machine_(machine), place_(debuggee, site), depth_(depth) {}

  Words names() const;
  /// A line for each name, with its type and the start of its value.
  std::string variables();
  /// Throws a RunError if a check fails.
  std::string value_of(const std::string& expression);
  std::string type_of(const std::string& expression);
  /// Takes a `let` or a `def`, which later expressions in this frame see.
  void declare(const std::string& text);

 private:
  /// Which of an expression's variables have their concrete types, in place of those in the source.
  enum class Revealed : std::uint8_t { None, Opaque, All };
  /// A probe, and the arguments for the variables that are revealed.
  struct Question {
    Probe probe;
    std::vector<lower::Value> arguments;
  };

  Question ask(const std::string& expression);
  /// Whether to reveal the variable for this text.
  static bool is_wanted(const Local& local, Revealed revealed, const std::string& text);
  /// Gives the probe a parameter that hides the variable, and an argument for it, if that can be.
  void reveal(const Local& local, ProbeText& text, std::vector<lower::Value>& arguments);
  ir::ExternalType concrete_type(const check::Type& type);
  /// The type with the sizes that the value has.
  std::string spell(const ir::ExternalType& type, const lower::Value& value);
  std::string describe(const Local& local);
  std::string describe_size(const lower::Binding& binding);
  /// Lowers something, and runs it on the frame's values.
  Data compute(const std::function<lower::Value()>& lower);
  /// Whether the machine has set any variable that the statement binds, at any depth.
  bool has_begun(const ir::Statement& statement);
  interpret::Datum read(ir::Operand operand);

  Debuggee& debuggee_;
  interpret::Machine& machine_;
  Place place_;
  std::size_t depth_;
  std::string bindings_;  ///< What has been declared, as `let`s.
};

}  // namespace raido::debug
