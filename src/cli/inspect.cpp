// The commands that describe a program's source: `check-syntax`, `defs`, `imports` and `hash`.

#include <fmt/format.h>
#include <xxhash.h>

#include "check/check.h"
#include "cli/command.h"
#include "cli/report.h"
#include "support/file.h"
#include "syntax/lexer.h"
#include "syntax/parse.h"

namespace raido::cli {
namespace {

std::string program_argument(int argc, char** argv) {
  return only_program(parse_options(argc, argv, "PROGRAM", {}));
}

check::Program checked_argument(int argc, char** argv) {
  check::Options options;
  const std::string path = only_program(
      parse_options(argc, argv, "[options] PROGRAM", {strict_option(options.is_strict)}));
  return check::check_program(path, options);
}

/// The declarations live as long as the process.
syntax::File parse_file(const std::string& path) {
  static Arena arena;
  syntax::ParseResult parsed = syntax::parse(*arena.make<SourceFile>(path, read_file(path)), arena);
  if (!parsed.errors.empty()) {
    throw CompileError(std::move(parsed.errors));
  }
  return parsed.file;
}

void list_definitions(const std::vector<const syntax::Declaration*>& declarations,
                      const std::string& prefix);

void list_definitions(const syntax::Module& module, const std::string& prefix) {
  if (const auto* structure = module.try_as<syntax::StructureModule>()) {
    list_definitions(structure->declarations, prefix);
  } else if (const auto* parenthesised = module.try_as<syntax::ParenthesisedModule>()) {
    list_definitions(*parenthesised->inner, prefix);
  } else if (const auto* ascribed = module.try_as<syntax::AscribedModule>()) {
    list_definitions(*ascribed->inner, prefix);
  } else if (const auto* functor = module.try_as<syntax::FunctorModule>()) {
    list_definitions(*functor->function.body, prefix);
  }
}

void list_definitions(const std::vector<const syntax::Declaration*>& declarations,
                      const std::string& prefix) {
  const auto print = [&](std::string_view kind, const syntax::Identifier& name) {
    fmt::print("{} {}{} {}\n", kind, prefix, name.name.text(), name.span.describe());
  };
  for (const syntax::Declaration* declaration : declarations) {
    if (const auto* value = declaration->try_as<syntax::ValueDeclaration>()) {
      print("value", value->function.name);
    } else if (const auto* type = declaration->try_as<syntax::TypeDeclaration>()) {
      print("type", type->binding.name);
    } else if (const auto* signature = declaration->try_as<syntax::SignatureDeclaration>()) {
      print("module type", signature->name);
    } else if (const auto* module = declaration->try_as<syntax::ModuleDeclaration>()) {
      print("module", module->name);
      list_definitions(*module->function.body, prefix + module->name.name.str() + ".");
    } else if (const auto* opened = declaration->try_as<syntax::OpenDeclaration>()) {
      list_definitions(*opened->module, prefix);
    }
  }
}

int check_syntax(int argc, char** argv) {
  parse_file(only_program(parse_options(argc, argv, "[options] PROGRAM", {error_format_option()})));
  return 0;
}

int defs(int argc, char** argv) {
  list_definitions(parse_file(program_argument(argc, argv)).declarations, "");
  return 0;
}

int imports(int argc, char** argv) {
  const check::Program program = checked_argument(argc, argv);
  for (const check::File& file : program.files) {
    if (!file.is_built_in && &file != &program.files.back()) {
      fmt::print("{}\n", file.source->path());
    }
  }
  return 0;
}

int hash(int argc, char** argv) {
  const check::Program program = checked_argument(argc, argv);
  std::string tokens;
  for (const check::File& file : program.files) {
    if (file.is_built_in) {
      continue;
    }
    for (const syntax::Token& token : syntax::tokenise(*file.source).tokens) {
      // Space matters in one place: `a[i]` is an index, and `a [i]` a call.
      const bool may_index =
          token.kind == syntax::TokenKind::LeftBracket && token.is_attached && !tokens.empty() &&
          std::string_view("([{,:=").find(tokens.back()) == std::string_view::npos;
      tokens.append(may_index ? "" : "\n").append(token.span.text());
    }
  }
  const XXH128_hash_t digest = XXH3_128bits(tokens.data(), tokens.size());
  fmt::print("{:016x}{:016x}\n", digest.high64, digest.low64);
  return 0;
}

const Command syntax_command("check-syntax", "Check only the syntax of a program.", check_syntax);
const Command defs_command("defs", "List a program's definitions and their places.", defs);
const Command imports_command("imports", "List the files that a program imports.", imports);
const Command hash_command("hash", "Hash a program and its imports, but not their layout.", hash);

}  // namespace
}  // namespace raido::cli
