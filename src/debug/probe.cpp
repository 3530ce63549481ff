// Implements probe.h.

#include "debug/probe.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/tree/print.h"

namespace raido::debug {
namespace {

constexpr std::string_view probe_name = "probe''";

std::size_t module_of(const Debuggee& debuggee, const lower::Site& site) {
  const std::vector<lower::Frame*>& modules = debuggee.evaluator.module_frames;
  const lower::Frame* frame = site.frame;
  while (std::ranges::find(modules, frame) == modules.end()) {
    frame = frame->parent;
  }
  return std::ranges::find(modules, frame) - modules.begin();
}

/// A file with an expression written into it, between `before` and `after`.
struct Insertion {
  const SourceFile& file;
  std::uint32_t offset;
  std::string before;
  const std::string& expression;
  std::string after;
  const std::string& typed;  ///< See `ProbeText`.

  std::string text() const {
    return fmt::format("{}{}{}{}{}", file.text().substr(0, offset), before, expression, after,
                       file.text().substr(offset));
  }

  /// Moves a span of the new text to the old file, or to `input`, which holds just the expression.
  Span restored(Span span, const SourceFile& input) const {
    if (span.file == nullptr || span.file->path() != file.path()) {
      return span;
    }
    const auto start = static_cast<std::uint32_t>(offset + before.size());
    const auto end = static_cast<std::uint32_t>(start + expression.size());
    const auto added = static_cast<std::uint32_t>(end + after.size() - offset);
    if (span.begin >= offset && span.begin < offset + added) {
      return {&input, std::clamp(span.begin, start, end) - start,
              std::clamp(span.end, start, end) - start};
    }
    const auto moved = [&](std::uint32_t at) { return at >= offset + added ? at - added : at; };
    return {&file, moved(span.begin), moved(span.end)};
  }
};

ProbeError report_of(const CompileError& error, const Insertion& insertion,
                     const Debuggee& debuggee) {
  const SourceFile input("<input>", insertion.typed);
  Diagnostic first = error.diagnostics().front();
  first.span = debuggee.as_shown(insertion.restored(first.span, input));
  for (Diagnostic::Note& note : first.notes) {
    note.span = debuggee.as_shown(insertion.restored(note.span, input));
  }
  return {render(first), first.span.file == &input ? first.span.begin + 1 : 0};
}

/// Checks the program as it was when it started, whatever its files hold now.
check::Program check_again(const Debuggee& debuggee, const Insertion& insertion) {
  const auto text_of = [&](const SourceFile& file) {
    return &file == &insertion.file ? insertion.text() : std::string(file.text());
  };
  const SourceFile& root = *debuggee.source.files.back().source;
  check::Options options = debuggee.options;
  for (const check::File& file : debuggee.source.files) {
    if (!file.is_built_in && file.source != &root) {
      options.imports[file.source->path()] = text_of(*file.source);
    }
  }
  try {
    return check::check_source(root.path(), text_of(root), options);
  } catch (const CompileError& error) {
    throw report_of(error, insertion, debuggee);
  }
}

/// Inference takes the probe into account, so it may give the program's variables other types than
/// their values have: after `let k = 3`, the probe `xs[k:]` would make `k` an `i64`.
void require_same_types(const std::vector<Local>& old, const std::vector<Local>& now) {
  const auto is_same = [](const Local& first, const Local& second) {
    if (first.symbol->kind != second.symbol->kind || first.symbol->name != second.symbol->name) {
      return false;
    }
    return first.type == nullptr ||
           check::Printer(false).type(first.type) == check::Printer(false).type(second.type);
  };
  if (!std::ranges::equal(old, now, is_same)) {
    throw ProbeError("this expression would change the types that were inferred for the program",
                     0);
  }
}

/// Binds in `bridge` each new symbol as the frames of the site bind the old one.
void bind_counterparts(const std::vector<Local>& old, const std::vector<Local>& now,
                       const lower::Site& site, lower::Frame& bridge) {
  for (std::size_t position = 0; position < old.size(); ++position) {
    const check::Symbol* symbol = old[position].symbol;
    if (const lower::Binding* binding = site.frame->find(symbol)) {
      bridge.bindings[now[position].symbol] = *binding;
    }
    for (const lower::Frame* frame = site.frame; frame != nullptr; frame = frame->parent) {
      if (frame->type_arguments != nullptr && frame->type_arguments->bindings.contains(symbol)) {
        bridge.type_arguments->bindings.try_emplace(now[position].symbol,
                                                    frame->type_arguments->bindings.at(symbol));
      }
    }
  }
}

}  // namespace

Place::Place(const Debuggee& debuggee, const lower::Site& site)
    : site(site),
      module(module_of(debuggee, site)),
      definition(definition_at(*debuggee.evaluator.module_frames[module], site.span.file->path(),
                               site.span.begin)),
      scope(scope_at(definition, site.span)) {}

Probe check_probe(Debuggee& debuggee, const Place& place, const ProbeText& text) {
  const Span body = place.scope.body->span;
  const std::string before = fmt::format(" let {} () {} = ({}{}\n", probe_name, text.parameters,
                                         text.bindings, text.bindings.empty() ? "" : "in");
  const Insertion insertion{*body.file, body.begin, before, text.expression, "\n) in ", text.typed};
  Probe probe{check_again(debuggee, insertion)};

  lower::Evaluator& evaluator = debuggee.evaluator;
  lower::Frame* module = evaluator.load(probe.program)[place.module];
  const Binders old = binders_of(place.definition, probe_name);
  const Binders now =
      binders_of(definition_at(*module, body.file->path(), body.begin + 1), probe_name);
  require_same_types(old.locals, now.locals);
  lower::Frame* bridge = evaluator.new_frame(module);
  bridge->type_arguments = evaluator.new_frame(module);
  bind_counterparts(old.locals, now.locals, place.site, *bridge);
  probe.function = {now.omitted, bridge};
  return probe;
}

}  // namespace raido::debug
