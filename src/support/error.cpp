#include "support/error.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/render.h"

namespace raido {
namespace {

/// Escape codes, or nothing for plain text.
struct Palette {
  std::string_view severity;
  std::string_view note;
  std::string_view bold;
  std::string_view plain;
};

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
std::string excerpt(Span span, std::string_view colour, const Palette& palette) {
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
  marks.append(colour).append(std::max(1, stop - begin), '^').append(palette.plain);
  return fmt::format("{:>5} | {}\n      | {}\n", start.line, shown, marks);
}

/// A note may go on over several lines, of which one may be carets.
std::string note_text(std::string_view message, const Palette& palette) {
  const std::size_t last = message.rfind('\n') + 1;
  const bool has_marks = last > 0 && message.find_first_not_of(" ^", last) == std::string::npos;
  std::string text;
  for (std::size_t at = 0; at < message.size(); ++at) {
    text += has_marks && at == last ? palette.severity : "";
    text += message[at] == '\n' ? "\n      " : message.substr(at, 1);
  }
  return text.append(has_marks ? palette.plain : "");
}

std::string heading(Span span, std::string_view label, std::string_view colour,
                    const Palette& palette) {
  return fmt::format("{}{}{}{}:{}", palette.bold,
                     span.file != nullptr ? span.describe() + ": " : "", colour, label,
                     palette.plain);
}

std::string render(const Diagnostic& diagnostic, std::string_view severity,
                   const Palette& palette) {
  std::string text = fmt::format("{} {}{}{} [{}]\n{}",
                                 heading(diagnostic.span, severity, palette.severity, palette),
                                 palette.bold, diagnostic.message, palette.plain, diagnostic.name,
                                 excerpt(diagnostic.span, palette.severity, palette));
  for (const Diagnostic::Note& note : diagnostic.notes) {
    text +=
        fmt::format("{} {}\n{}", heading(note.span, "note", palette.note, palette),
                    note_text(note.message, palette), excerpt(note.span, palette.note, palette));
  }
  return text;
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
  return render(diagnostic, severity, {});
}

std::string render_in_colour(const Diagnostic& diagnostic, std::string_view severity) {
  return render(diagnostic, severity,
                {.severity = severity == "error" ? "\x1b[1;31m" : "\x1b[1;33m",
                 .note = "\x1b[1;36m",
                 .bold = "\x1b[1m",
                 .plain = "\x1b[0m"});
}

CompileError::CompileError(Diagnostic diagnostic)
    : CompileError(std::vector<Diagnostic>{std::move(diagnostic)}) {}

CompileError::CompileError(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(render_all(diagnostics)), diagnostics_(std::move(diagnostics)) {}

}  // namespace raido
