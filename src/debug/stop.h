#pragma once

#include <optional>

#include "debug/inspector.h"

namespace raido::debug {

/// A program that has stopped, and the frame of it that the user is looking at. A *frame* is a call
/// of one of the user's functions or lambdas. They are numbered from 0, which is the innermost.
class Stop {
 public:
  enum class Reason : std::uint8_t { Breakpoint, Nan, Failure };

  /// `place` is where the cause is, which inside a derivative is not the place of a frame.
  Stop(Debuggee& debuggee, interpret::Machine& machine, Reason reason, std::string message,
       Span place);

  const Reason reason;
  const std::string message;
  const Span place;

  std::size_t frame_count() const { return frames_.size(); }
  /// Whether it is in an expression that the user typed, and not in anything that this calls.
  bool is_in_typed_expression() const;
  std::size_t selected() const { return selected_; }
  /// Throws a UserError if there is no such frame.
  void select(std::int64_t frame);
  /// Of the selected frame.
  Inspector& inspector();

  /// A line for each of the frames near the selected one.
  std::string backtrace() const;
  /// The selected frame's line of source, with its place marked.
  std::string excerpt() const;

 private:
  struct Frame {
    const lower::Site* site;
    std::size_t depth;  ///< Its position among the machine's `statements`.
  };

  Debuggee& debuggee_;
  interpret::Machine& machine_;
  std::vector<Frame> frames_;
  std::size_t selected_ = 0;
  std::optional<Inspector> inspector_;
};

/// The first line of the span, with its number, and marks beneath it.
std::string excerpt_of(Span span);

}  // namespace raido::debug
