// Prints a file again and again until it settles, and checks that the program is still the same.

#include "format/format.h"

#include "format/dump.h"
#include "format/print.h"
#include "syntax/parse.h"

namespace raido::format {
namespace {

/// The style takes its line breaks from the input, so printing can change what the next printing
/// sees: a body whose lines were joined then fits after its `=`. Such changes happen at all depths
/// at once, so the number of rounds does not grow with the program.
constexpr int most_rounds = 6;

std::string printed(const SourceFile& source, const syntax::File& file) {
  const Original original(source);
  Page page(original);
  print(page, file);
  return page.finish();
}

}  // namespace

std::string formatted(const SourceFile& source) {
  std::string text;
  std::string tree;
  {
    Arena arena;
    syntax::ParseResult parsed = syntax::parse(source, arena);
    if (!parsed.errors.empty()) {
      throw CompileError(std::move(parsed.errors));
    }
    text = printed(source, parsed.file);
    if (text == source.text()) {
      return text;
    }
    tree = dumped(parsed.file);
  }
  for (int round = 1; round < most_rounds; ++round) {
    Arena arena;
    const SourceFile draft(source.path(), std::move(text));
    const syntax::ParseResult parsed = syntax::parse(draft, arena);
    // The text is about to replace the user's only copy, so a fault here must not pass unseen.
    if (!parsed.errors.empty() || dumped(parsed.file) != tree) {
      throw InternalError("formatting would change the meaning of " + source.path());
    }
    text = printed(draft, parsed.file);
    if (text == draft.text()) {
      return text;
    }
  }
  throw InternalError("the layout of " + source.path() + " does not settle");
}

}  // namespace raido::format
