// Implements session.h. A session keeps only source text. To evaluate an expression, it appends a
// definition of it, checks the whole program again, and interprets that definition as an entry
// point.

#include "tools/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "check/check.h"
#include "check/entry_points.h"
#include "check/tree/print.h"
#include "check/tree/size_expressions.h"
#include "driver/pipeline.h"
#include "interpret/interpret.h"
#include "support/file.h"
#include "syntax/parse.h"
#include "tools/records.h"

namespace raido::tools {
namespace {

using interpret::Datum;
using Leaves = std::span<const Datum>;

const std::string definition_start = "def the_expression'' =\n";

/// Writes a value in the syntax of source programs. `leaves` are the scalars and arrays that it is
/// flattened to.
std::string show(const ir::ExternalType& type, Leaves leaves);

/// Shows each member of the type, which takes its own number of leaves from the front.
std::vector<std::string> show_members(const ir::ExternalType& type, Leaves leaves) {
  std::vector<std::string> texts;
  for (const ir::ExternalType& member : type.members) {
    texts.push_back(show(member, leaves.first(member.leaves.size())));
    leaves = leaves.subspan(member.leaves.size());
  }
  return texts;
}

std::string show_rows(Leaves leaves, int rank,
                      const std::function<std::string(Leaves)>& show_element) {
  if (rank == 0) {
    return show_element(leaves);
  }
  std::vector<std::string> rows;
  for (std::int64_t index = 0; index < leaves[0].array->shape[0]; ++index) {
    std::vector<Datum> row;
    for (const Datum& leaf : leaves) {
      row.push_back(leaf.array->row(index));
    }
    rows.push_back(show_rows(row, rank - 1, show_element));
  }
  return fmt::format("[{}]", fmt::join(rows, ", "));
}

std::string show_scalar(Leaves leaves) {
  const std::string text = interpret::text_of(leaves[0]);
  const std::string_view suffix = name_of(leaves[0].scalar.type);
  const std::string bare =
      text.substr(0, text.size() - (text.ends_with(suffix) ? suffix.size() : 0));
  const bool looks_whole = bare.find_first_not_of("-0123456789") == std::string::npos;
  return is_float(leaves[0].scalar.type) && looks_whole ? bare + ".0" : bare;
}

std::string show_sum(const ir::ExternalType& type, Leaves leaves) {
  const auto chosen = type.members.begin() + leaves[0].integer();
  leaves = leaves.subspan(1);
  for (auto other = type.members.begin(); other != chosen; ++other) {
    leaves = leaves.subspan(other->leaves.size());
  }
  std::string text = "#" + chosen->label;
  for (const std::string& part : show_members(*chosen, leaves)) {
    const bool is_compound =
        part.starts_with('-') || (part.starts_with('#') && part.find(' ') != std::string::npos);
    text += is_compound ? " (" + part + ")" : " " + part;
  }
  return text;
}

std::string show(const ir::ExternalType& type, Leaves leaves) {
  switch (type.kind) {
    case ir::ExternalType::Kind::Primitive: return show_rows(leaves, type.rank, show_scalar);
    case ir::ExternalType::Kind::Array:
      return show_rows(leaves, type.rank,
                       [&](Leaves element) { return show(type.members[0], element); });
    case ir::ExternalType::Kind::Sum: return show_sum(type, leaves);
    case ir::ExternalType::Kind::Abstract: return fmt::format("#<{}>", type.name);
    case ir::ExternalType::Kind::Record: break;
  }
  Words labels;
  for (const ir::ExternalType& member : type.members) {
    labels.push_back(member.label);
  }
  return show_record(labels, show_members(type, leaves));
}

const check::Function& last_definition(const check::Program& program) {
  return *program.files.back().structure->declarations.back().function;
}

}  // namespace

Session::Session(const std::string& path, bool warns, bool is_strict)
    : path_(path.empty() ? "<input>" : path),
      source_(path.empty() ? "" : SourceFile(path, read_file(path)).text()),
      is_strict_(is_strict) {
  const check::Program program = check::check_source(path_, source_, {.is_strict = is_strict_});
  for (const Diagnostic& warning : program.warnings) {
    fmt::print(stderr, "{}", warns ? render(warning, "warning") : "");
  }
  learn_names(program);
}

bool Session::is_declaration(const std::string& text) {
  Arena arena;
  return syntax::parse(SourceFile("", text), arena).errors.empty();
}

/// Checks the program with `before`, `text` and `after` at its end. Errors in those are reported as
/// if `text` were a file of its own.
check::Program Session::check(const std::string& before, const std::string& text,
                              const std::string& after) const {
  const std::string start = source_ + "\n" + before;
  try {
    return check::check_source(path_, start + text + "\n" + after, {.is_strict = is_strict_});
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

std::string Session::value_of(const std::string& expression) const {
  check::Program program = check(definition_start, expression, "");
  const check::Function& function = last_definition(program);
  if (check::holds_function(function.result) || !function.scheme.parameters.empty()) {
    return fmt::format("#<{}>", check::Printer().type(function.scheme.type));
  }
  check::Context context(*program.arena);
  program.entry_points = {check::make_entry_point(context, function)};
  const driver::Compilation compiled = driver::compile(program, {});
  const ir::EntryPoint& entry = compiled.program.entry_points.front();
  return show(entry.result.type, interpret::run(compiled.program, entry, {}));
}

}  // namespace raido::tools
