// Lowers a program for debugging.

#include "debug/debuggee.h"

namespace raido::debug {

Debuggee::Debuggee(const check::Program& source, check::Options options, std::size_t typed_from)
    : source(source),
      options(std::move(options)),
      typed_from(typed_from),
      evaluator(source, context, {.sites = &sites}) {
  context.watches_nans = true;
  for (const check::EntryPoint& entry : source.entry_points) {
    evaluator.add_entry_point(entry);
  }
  program = evaluator.program;
  const Temporarily same_slots(context.keeps_ids, true);
  lower::finish(program, context);
}

Span Debuggee::as_shown(Span span) const {
  if (span.file != source.files.back().source || span.begin < typed_from) {
    return span;
  }
  const std::string_view line = span.file->line(span.file->position(span.begin).line);
  const auto start = static_cast<std::uint32_t>(line.data() - span.file->text().data());
  const auto end = std::min(span.end - start, static_cast<std::uint32_t>(line.size()));
  return {keep_for_good({"<input>", std::string(line)}), span.begin - start, end};
}

}  // namespace raido::debug
