// Finds the frames of a stop. The machine knows the calls of IR functions that are in progress, and
// the site of each of those statements knows the calls that lowering expanded in place.

#include "debug/stop.h"

#include <fmt/format.h>

#include "tools/session.h"

namespace raido::debug {
namespace {

constexpr std::size_t most_frames_shown = 20;

std::string function_of(const lower::Site& site) {
  const check::Symbol* symbol = site.function->symbol;
  if (symbol == nullptr) {
    return "  in a lambda";
  }
  return symbol->name == tools::Session::expression_name ? "" : "  in " + symbol->name.str();
}

}  // namespace

Stop::Stop(Debuggee& debuggee, interpret::Machine& machine, Reason reason, std::string message,
           Span place)
    : reason(reason),
      message(std::move(message)),
      place(place),
      debuggee_(debuggee),
      machine_(machine) {
  const std::vector<const ir::Statement*> statements = machine.statements();
  for (std::size_t depth = statements.size(); depth-- > 0;) {
    const ir::Statement* statement = statements[depth];
    for (const lower::Site* site = statement != nullptr ? debuggee.sites.of(*statement) : nullptr;
         site != nullptr; site = site->caller) {
      frames_.push_back({site, depth});
    }
  }
}

bool Stop::is_in_typed_expression() const {
  return frames_.size() == 1 && function_of(*frames_[0].site).empty();
}

void Stop::select(std::int64_t frame) {
  if (frame < 0 || frame >= std::ssize(frames_)) {
    throw UserError(
        fmt::format("there is no frame {}; they go from 0 to {}", frame, frames_.size() - 1));
  }
  selected_ = frame;
  inspector_.reset();
}

Inspector& Stop::inspector() {
  if (!inspector_) {
    inspector_.emplace(debuggee_, machine_, *frames_[selected_].site, frames_[selected_].depth);
  }
  return *inspector_;
}

std::string Stop::backtrace() const {
  const std::size_t first = selected_ - selected_ % most_frames_shown;
  const std::size_t end = std::min(frames_.size(), first + most_frames_shown);
  std::string text = first > 0 ? fmt::format("   ({} inner frames)\n", first) : "";
  for (std::size_t frame = first; frame < end; ++frame) {
    const lower::Site& site = *frames_[frame].site;
    text += fmt::format("{} #{}  {}{}\n", frame == selected_ ? "->" : "  ", frame,
                        debuggee_.as_shown(site.span).describe(), function_of(site));
  }
  return end < frames_.size() ? text + fmt::format("   (and {} more)\n", frames_.size() - end)
                              : text;
}

std::string Stop::excerpt() const {
  return excerpt_of(debuggee_.as_shown(frames_[selected_].site->span));
}

std::string excerpt_of(Span span) {
  const std::string text = render({.span = span});
  return text.substr(text.find('\n') + 1);
}

}  // namespace raido::debug
