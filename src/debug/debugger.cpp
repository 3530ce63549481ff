// Watches the machine that runs a debuggee.
//
// Differentiation rewrites a whole program beyond recognition, so the debuggee has not been through
// it. At a derivative, the machine first runs the function itself, where breakpoints and variables
// work as anywhere else. Then that one statement is differentiated, and run as a fragment.

#include "debug/debugger.h"

#include <fmt/format.h>

#include <set>

namespace raido::debug {
namespace {

class Debugger final : interpret::Watcher {
 public:
  Debugger(Debuggee& debuggee, const std::function<bool(Stop::Reason, Span)>& wants_stop,
           const std::function<void(Stop&)>& at_stop)
      : debuggee_(debuggee),
        wants_stop_(wants_stop),
        at_stop_(at_stop),
        machine_(interpret::make_machine(debuggee.program, this, stdout)) {}

  Data run(const ir::EntryPoint& entry, const Data& arguments) {
    try {
      return machine_->run_entry_point(entry, arguments);
    } catch (const RunError& error) {
      Stop stop(debuggee_, *machine_, Stop::Reason::Failure, headline_of(error), {});
      if (stop.frame_count() == 0) {
        throw;
      }
      std::string report = stop.message + "\n\nBacktrace:\n" + stop.backtrace();
      report.pop_back();
      if (wants_stop_(Stop::Reason::Failure, {})) {
        at_stop_(stop);
      }
      throw RunError(report);
    }
  }

 private:
  void see_opaque(const ir::Statement& statement) override {
    if (debuggee_.sites.is_breakpoint(statement)) {
      stop(Stop::Reason::Breakpoint, "Stopped at a breakpoint.", statement.location);
    }
  }

  void see_nan(const ir::Statement& statement, const std::string& description) override {
    const Span place = statement.location;
    const std::pair key(place.file, place.begin);
    if (!is_in_derivative_) {
      nan_places_.insert(key);
      stop(Stop::Reason::Nan, description, place);
    } else if (!nan_places_.contains(key)) {
      const Span shown = debuggee_.as_shown(place);
      stop(Stop::Reason::Nan,
           fmt::format("{} It is in the derivative of {}:\n{}", description, shown.describe(),
                       excerpt_of(shown)),
           place);
    }
  }

  void stop(Stop::Reason reason, const std::string& message, Span place) {
    if (wants_stop_(reason, place)) {
      Stop stop(debuggee_, *machine_, reason, message, place);
      if (stop.frame_count() != 0) {
        at_stop_(stop);
      }
    }
  }

  Data differentiate(const ir::Statement& statement) override {
    const ir::Differentiate& operation = *statement.as<ir::Differentiate>();
    const Temporarily own_places(nan_places_, {});
    Data results = machine_->apply(operation.function, operation.arguments);
    if (operation.mode == ir::Derivative::Custom) {
      return results;
    }
    std::unique_ptr<Fragment>& derivative = derivatives_[&statement];
    if (derivative == nullptr) {
      // Its traces have just been printed.
      derivative = std::make_unique<Fragment>(debuggee_.context, debuggee_.program.functions,
                                              ir::Body{{&statement}, statement.results},
                                              static_cast<Watcher*>(this), nullptr);
    }
    const Temporarily inside(is_in_derivative_, true);
    return derivative->run(
        [&](ir::Operand input) { return machine_->read(input, SIZE_MAX).datum; });
  }

  Debuggee& debuggee_;
  const std::function<bool(Stop::Reason, Span)>& wants_stop_;
  const std::function<void(Stop&)>& at_stop_;
  std::unique_ptr<interpret::Machine> machine_;
  std::unordered_map<const ir::Statement*, std::unique_ptr<Fragment>> derivatives_;
  bool is_in_derivative_ = false;
  /// Where the function that is being differentiated has made NaNs. Its derivative runs that code
  /// again, and they are not reported twice.
  std::set<std::pair<const SourceFile*, std::uint32_t>> nan_places_;
};

}  // namespace

Data run_debugged(Debuggee& debuggee, const ir::EntryPoint& entry, const Data& arguments,
                  const std::function<bool(Stop::Reason, Span)>& wants_stop,
                  const std::function<void(Stop&)>& at_stop) {
  return Debugger(debuggee, wants_stop, at_stop).run(entry, arguments);
}

}  // namespace raido::debug
