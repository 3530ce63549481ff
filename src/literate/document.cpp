#include "literate/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "support/error.h"

namespace raido::literate {
namespace {

using Lines = std::span<const std::string_view>;

bool is_comment(std::string_view line) {
  return line.starts_with("--");
}

std::string_view without_marker(std::string_view comment) {
  return comment.substr(comment.starts_with("-- ") ? 3 : 2);
}

/// `-- >>>` is not one: it starts an example in a doc comment.
bool starts_directive(std::string_view line) {
  return line.starts_with("-- >") && !line.starts_with("-- >>");
}

/// Inside prose, a line that starts with `>` is a quotation. Only after a directive is it another.
bool continues_block(std::string_view first, std::string_view line) {
  return is_comment(line) == is_comment(first) &&
         !(starts_directive(first) && starts_directive(line));
}

Block code_block(Lines lines) {
  while (!lines.empty() && trimmed(lines.front()).empty()) {
    lines = lines.subspan(1);
  }
  while (!lines.empty() && trimmed(lines.back()).empty()) {
    lines = lines.first(lines.size() - 1);
  }
  Block block{Block::Kind::Code};
  for (const std::string_view line : lines) {
    block.text.append(line).push_back('\n');
  }
  return block;
}

Block prose_block(Lines lines) {
  Block block{Block::Kind::Prose};
  for (const std::string_view line : lines) {
    block.text.append(without_marker(line)).push_back('\n');
  }
  return block;
}

Block directive_block(Lines lines, const SourceFile& source) {
  std::vector<Span> spans;
  for (const std::string_view line : lines) {
    const std::string_view text = without_marker(line);
    const auto begin = static_cast<std::uint32_t>(text.data() - source.text().data());
    spans.push_back({&source, begin, static_cast<std::uint32_t>(begin + text.size())});
  }
  return {Block::Kind::Directive, "", parse_directive(spans)};
}

Block block_of(Lines lines, const SourceFile& source) {
  if (!is_comment(lines[0]) || trimmed(lines[0]) == "-- ==") {
    return code_block(lines);
  }
  return starts_directive(lines[0]) ? directive_block(lines, source) : prose_block(lines);
}

/// One picture would replace the other.
void find_shared_files(const std::vector<Block>& blocks, std::vector<Diagnostic>& errors) {
  std::map<std::string, Span> writers;
  for (const Block& block : blocks) {
    const Directive& directive = block.directive;
    const auto [first, is_new] = writers.try_emplace(directive.file, directive.span);
    if (!is_new && !directive.file.empty()) {
      errors.push_back({"malformed-directive",
                        directive.span,
                        fmt::format("two directives write the file {}", directive.file),
                        {{first->second, "this is the first"}}});
    }
  }
}

}  // namespace

std::vector<Block> split_into_blocks(const SourceFile& source) {
  const std::vector<std::string_view> lines = lines_of(source.text());
  std::vector<Block> blocks;
  std::vector<Diagnostic> errors;
  auto first = lines.begin();
  while (first != lines.end()) {
    const auto end = std::find_if(first + 1, lines.end(), [&](std::string_view line) {
      return !continues_block(*first, line);
    });
    try {
      blocks.push_back(block_of({first, end}, source));
    } catch (const CompileError& error) {
      errors.push_back(error.diagnostics().front());
    }
    first = end;
  }
  find_shared_files(blocks, errors);
  if (!errors.empty()) {
    throw CompileError(std::move(errors));
  }
  return blocks;
}

}  // namespace raido::literate
