#include "support/error.h"

#include <fmt/format.h>

#include <algorithm>

namespace raido {
namespace {

std::vector<std::string_view> characters(std::string_view line) {
  std::vector<std::string_view> result;
  for (std::size_t at = 0; at < line.size();) {
    std::size_t end = at + 1;
    while (end < line.size() && (line[end] & 0xC0) == 0x80) {
      ++end;
    }
    result.push_back(line.substr(at, end - at));
    at = end;
  }
  return result;
}

/// The first line of the span with carets beneath. A very long line is cut to a window.
std::string excerpt(Span span) {
  if (span.file == nullptr) {
    return "";
  }
  constexpr int window = 160;
  const Position start = span.file->position(span.begin);
  const Position end = span.file->position(span.end);
  const std::vector<std::string_view> line = characters(span.file->line(start.line));
  const int length = static_cast<int>(line.size());
  const int begin = std::min(start.column - 1, length);
  const int first = begin < window ? 0 : begin - window / 4;
  const int last = std::min(length, first + window);
  const int stop = std::min(last, end.line == start.line ? end.column - 1 : length);

  std::string shown;
  std::string marks;
  for (int column = first; column < last; ++column) {
    const bool is_control = std::iscntrl(static_cast<unsigned char>(line[column][0])) != 0;
    shown += is_control && line[column] != "\t" ? "?" : line[column];
    if (column < begin) {
      marks += line[column] == "\t" ? '\t' : ' ';
    }
  }
  marks.append(std::max(1, stop - begin), '^');
  return fmt::format("{:>5} | {}\n      | {}\n", start.line, shown, marks);
}

std::string place(Span span) {
  return span.file != nullptr ? span.describe() + ": " : "";
}

std::string render_all(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    text += render(diagnostic);
  }
  return text;
}

}  // namespace

std::string render(const Diagnostic& diagnostic, std::string_view severity) {
  std::string text = fmt::format("{}{}: {} [{}]\n{}", place(diagnostic.span), severity,
                                 diagnostic.message, diagnostic.name, excerpt(diagnostic.span));
  for (const Diagnostic::Note& note : diagnostic.notes) {
    text += fmt::format("{}note: {}\n{}", place(note.span), note.message, excerpt(note.span));
  }
  return text;
}

CompileError::CompileError(Diagnostic diagnostic)
    : CompileError(std::vector<Diagnostic>{std::move(diagnostic)}) {}

CompileError::CompileError(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(render_all(diagnostics)), diagnostics_(std::move(diagnostics)) {}

}  // namespace raido
