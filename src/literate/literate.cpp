#include "literate/literate.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "check/check.h"
#include "driver/products.h"
#include "literate/document.h"
#include "literate/markdown.h"
#include "literate/result.h"
#include "support/file.h"

namespace raido::literate {
namespace {

/// The path of the document. Refuses a bad one now, rather than after the work.
std::string output_path(const Options& options) {
  const std::string& program = options.program;
  if (!program.ends_with(".fut")) {
    throw UserError(fmt::format("{} does not end in .fut", program));
  }
  const std::string output =
      options.output.empty() ? program.substr(0, program.size() - 4) + ".md" : options.output;
  if (driver::is_same_file(output, program) || real_path(output).ends_with(".fut")) {
    throw UserError(fmt::format("the output would replace a program, since it is {}", output));
  }
  if (!std::filesystem::is_directory(std::filesystem::absolute(output).parent_path())) {
    throw UserError(fmt::format("cannot write {}: its folder does not exist", output));
  }
  return output;
}

/// The functions that the directives name, each with the first directive that does.
std::map<std::string, Span> functions_named(const std::vector<Block>& blocks) {
  std::map<std::string, Span> functions;
  for (const Block& block : blocks) {
    for (const std::string& function : block.directive.functions) {
      functions.try_emplace(function, block.directive.span);
    }
  }
  return functions;
}

/// Throws the program's type errors, if it has any. The compiler cannot say why a definition that
/// is unfit to be an entry point had to be one, so a note shows the directive.
void explain_compile_failure(const Options& options, const std::map<std::string, Span>& functions) {
  check::Options checking{.is_strict = options.harness.is_strict};
  for (const auto& [function, place] : functions) {
    checking.extra_entry_points.push_back(function);
  }
  try {
    check::check_program(options.program, checking);
  } catch (const CompileError& error) {
    std::vector<Diagnostic> errors = error.diagnostics();
    for (Diagnostic& each : errors) {
      const auto use = functions.find(std::string(each.span.text()));
      if (each.name.ends_with("-entry-point") && use != functions.end()) {
        each.notes.push_back({use->second, "it is an entry point because this directive names it"});
      }
    }
    throw CompileError(std::move(errors));
  }
}

/// The first line of the error is the message, and the rest, such as a backtrace, is a note.
Diagnostic failure_at(Span span, std::string_view error) {
  const std::string_view first = error.substr(0, error.find('\n'));
  Diagnostic failure{"failed-directive", span, std::string(first)};
  if (const std::string_view rest = trimmed(error.substr(first.size())); !rest.empty()) {
    failure.notes.push_back({{}, std::string(rest)});
  }
  return failure;
}

/// Makes the Markdown of each block in turn.
class Weaver {
 public:
  Weaver(const Options& options, tools::Harness& harness, MediaFolder& media)
      : options_(options), harness_(harness), media_(media) {}

  std::string markdown_of(const Block& block) {
    if (block.kind == Block::Kind::Directive) {
      const std::string& shown = block.directive.shown;
      return (shown.empty() ? "" : fenced(shown)) + "\n" + run(block.directive);
    }
    const bool has_fence = block.kind == Block::Kind::Code && !block.text.empty();
    return has_fence ? fenced(block.text, "futhark") : block.text;
  }

  bool has_failed() const { return has_failed_; }

 private:
  std::string run(const Directive& directive) {
    if (options_.is_verbose) {
      fmt::print(stderr, "{}: {}\n", directive.span.describe(), directive.span.text());
    }
    try {
      // If an earlier directive has crashed the server, this starts another.
      tools::Server& server = harness_.server();
      server.free_since(0);
      const std::string folder = options_.program.substr(0, options_.program.rfind('/') + 1);
      return result_of(directive, {server, media_, folder, options_.is_verbose ? stdout : nullptr});
    } catch (const UserError& error) {
      const std::string_view message = trimmed(error.what());
      has_failed_ = true;
      options_.on_failure(failure_at(directive.span, message));
      return "**FAILED**\n" + fenced(message);
    }
  }

  const Options& options_;
  tools::Harness& harness_;
  MediaFolder& media_;
  bool has_failed_ = false;
};

void compile_program(const Options& options, const tools::Harness& harness,
                     const std::map<std::string, Span>& functions) {
  if (options.is_verbose) {
    fmt::print(stderr, "Compiling {}\n", options.program);
  }
  try {
    const std::string warnings = harness.compile();
    fmt::print(stderr, "{}", options.is_verbose ? warnings : "");
  } catch (const UserError&) {
    explain_compile_failure(options, functions);
    throw;
  }
}

}  // namespace

bool write_document(const Options& options) {
  const SourceFile* source = keep_for_good({options.program, read_file(options.program)});
  const std::string output = output_path(options);
  const std::vector<Block> blocks = split_into_blocks(*source);

  const std::map<std::string, Span> functions = functions_named(blocks);
  tools::HarnessOptions harness_options = options.harness;
  for (const auto& [function, place] : functions) {
    harness_options.compiler_options.push_back("--entry-point=" + function);
  }
  tools::Harness harness(harness_options, options.program, {},
                         tools::executable_beside(options.program));
  if (!options.is_compiled) {
    compile_program(options, harness, functions);
  }
  // A server that cannot start is no fault of a directive, and should not spoil the document.
  harness.server();

  MediaFolder media(output);
  Weaver weaver(options, harness, media);
  Words parts;
  for (const Block& block : blocks) {
    parts.push_back(weaver.markdown_of(block));
    if (weaver.has_failed() && options.stops_on_error) {
      return false;
    }
  }
  harness.finish();
  media.publish();
  write_file(output, fmt::format("{}", fmt::join(parts, "\n")));
  // What a failed directive made last time may be the only copy.
  if (!weaver.has_failed()) {
    media.remove_unused();
  }
  return !weaver.has_failed();
}

}  // namespace raido::literate
