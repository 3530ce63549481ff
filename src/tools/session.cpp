// Implements session.h. A session keeps only source text. To evaluate an expression, it appends a
// definition of it, checks the whole program again, and interprets that definition as an entry
// point.

#include "tools/session.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/check.h"
#include "check/entry_points.h"
#include "check/tree/print.h"
#include "check/tree/size_expressions.h"
#include "driver/pipeline.h"
#include "interpret/interpret.h"
#include "support/file.h"
#include "syntax/parse.h"
#include "tools/show_value.h"

namespace raido::tools {
namespace {

const std::string definition_start = fmt::format("def {} =\n", Session::expression_name);

const check::Function& last_definition(const check::Program& program) {
  return *program.files.back().structure->declarations.back().function;
}

/// Makes a backtrace say `<input>` for the lines that were added to the end of a file.
std::string with_input_lines(std::string message, const std::string& path,
                             std::int64_t lines_before) {
  const std::string start = "  " + path + ":";
  for (std::size_t at = 0; (at = message.find(start, at)) != std::string::npos; ++at) {
    char* end = nullptr;
    const std::int64_t line = std::strtol(message.c_str() + at + start.size(), &end, 10);
    if (line > lines_before) {
      message.replace(at, end - &message[at], fmt::format("  <input>:{}", line - lines_before));
    }
  }
  return message;
}

}  // namespace

Session::Session(const std::string& path, bool warns, bool is_strict)
    : Session(path.empty() ? "<input>" : path, path.empty() ? "" : read_file(path),
              {.is_strict = is_strict}, warns) {}

Session Session::of_text(const std::string& path, std::string text, check::Options options) {
  return {path, std::move(text), std::move(options), false};
}

Session::Session(const std::string& path, std::string text, check::Options options, bool warns)
    : path_(path),
      source_(SourceFile(path, std::move(text)).text()),
      file_size_(source_.size()),
      options_(std::move(options)) {
  const check::Program program = check::check_source(path_, source_, options_);
  for (const Diagnostic& warning : program.warnings) {
    fmt::print(stderr, "{}", warns ? render(warning, "warning") : "");
  }
  learn_names(program);
}

bool Session::is_declaration(const std::string& text) {
  Arena arena;
  return syntax::parse(SourceFile("", text), arena).errors.empty();
}

check::Program Session::check(const std::string& before, const std::string& text,
                              const std::string& after) const {
  const std::string start = source_ + "\n" + before;
  try {
    return check::check_source(path_, start + text + "\n" + after, options_);
  } catch (const CompileError& error) {
    const SourceFile input("<input>", text);
    const auto move = [&](Span& span) {
      if (span.file != nullptr && span.file->path() == path_ && span.end > source_.size()) {
        const auto offset = [&](std::size_t at) {
          return static_cast<std::uint32_t>(
              std::clamp(at, start.size(), start.size() + text.size()) - start.size());
        };
        span = {&input, offset(span.begin), offset(span.end)};
      }
    };
    std::string message;
    for (Diagnostic diagnostic : error.diagnostics()) {
      move(diagnostic.span);
      for (Diagnostic::Note& note : diagnostic.notes) {
        move(note.span);
      }
      message += render(diagnostic);
    }
    message.pop_back();
    throw UserError(message);
  }
}

void Session::learn_names(const check::Program& program) {
  names_.clear();
  for (const check::File& file : program.files) {
    if (&file == &program.files.back() || file.source->path() == "/prelude/prelude.fut") {
      for (const check::Structure::Export& exported : file.structure->exports) {
        names_.push_back(exported.name.str());
      }
    }
  }
  std::ranges::sort(names_);
  names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
}

std::vector<std::string> Session::members_of(const std::string& module) const {
  const check::Program program = check("module the_module'' = { open ", module, "}");
  const check::Module& opened = *program.files.back().structure->declarations.back().module;
  std::vector<std::string> names;
  for (const check::Structure::Export& exported : opened.as<check::Structure>().exports) {
    names.push_back(module + "." + exported.name.str());
  }
  std::ranges::sort(names);
  return names;
}

void Session::declare(const std::string& text) {
  // Inside a module of its own, a declaration may repeat a name. Imports and entry points must
  // stay at the top level.
  const bool is_wrapped =
      !text.starts_with("import") && !text.starts_with("entry") && !text.starts_with("local");
  const std::string before = is_wrapped ? "open {\n" : "";
  const std::string after = is_wrapped ? "}" : "";
  learn_names(check(before, text, after));
  source_ += "\n" + before + text + "\n" + after;
}

std::string Session::type_of(const std::string& expression) const {
  const check::Program program = check(definition_start, expression, "");
  return check::Printer().type(last_definition(program).scheme.type);
}

std::string Session::value_of(const std::string& expression, std::FILE* traces) const {
  return value_by(expression, [&](const check::Program& program) {
    const driver::Compilation compiled = driver::compile(program, {});
    const ir::EntryPoint& entry = compiled.program.entry_points.front();
    try {
      return show_value(entry.result.type, interpret::run(compiled.program, entry, {}, traces));
    } catch (const RunError& error) {
      const auto lines_before = std::ranges::count(source_ + "\n" + definition_start, '\n');
      throw RunError(with_input_lines(error.what(), path_, lines_before));
    }
  });
}

std::string Session::value_by(const std::string& expression,
                              const std::function<std::string(const check::Program&)>& run) const {
  check::Program program = check(definition_start, expression, "");
  const check::Function& function = last_definition(program);
  if (check::holds_function(function.result) || !function.scheme.parameters.empty()) {
    return fmt::format("#<{}>", check::Printer().type(function.scheme.type));
  }
  check::Context context(*program.arena);
  program.entry_points = {check::make_entry_point(context, function)};
  return run(program);
}

}  // namespace raido::tools
