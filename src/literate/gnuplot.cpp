#include "literate/gnuplot.h"

#include <fmt/format.h>

#include "support/file.h"
#include "tools/media_programs.h"

namespace raido::literate {
namespace {

/// Between single quotes, gnuplot substitutes nothing, and a quote is written twice.
std::string gnuplot_string(std::string_view text) {
  std::string quoted = "'";
  for (const char character : text) {
    quoted.append(character == '\'' ? 2 : 1, character);
  }
  return quoted + "'";
}

std::string table_text(const Table& table) {
  std::string text;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      fmt::format_to(std::back_inserter(text), "{} ", table.at(row, column));
    }
    text.back() = '\n';
  }
  return text;
}

std::string_view extension_of_drawing(std::string_view bytes) {
  constexpr std::pair<std::string_view, std::string_view> signatures[] = {
      {"\x89PNG", "png"}, {"<?xml", "svg"}, {"GIF8", "gif"}, {"\xFF\xD8", "jpg"}, {"%PDF", "pdf"}};
  for (const auto& [signature, extension] : signatures) {
    if (bytes.starts_with(signature)) {
      return extension;
    }
  }
  throw UserError(
      "gnuplot gave no PNG, SVG, GIF, JPEG or PDF; the script must plot, and not set the output");
}

}  // namespace

Drawing run_gnuplot(const std::vector<Table>& tables, const std::string& script,
                    const std::string& folder) {
  const ScratchFolder scratch;
  // These stay out of the script's file, so that gnuplot's errors count the user's own lines.
  std::string preamble = "set terminal png; cd " + gnuplot_string(folder.empty() ? "." : folder);
  for (const Table& table : tables) {
    if (!matches("^[A-Za-z_][A-Za-z0-9_]*$", table.name)) {
      throw UserError(fmt::format("the field `{}` cannot name a variable of gnuplot", table.name));
    }
    const std::string path = scratch.path(table.name + ".data");
    write_file(path, table_text(table));
    preamble += fmt::format("; {} = {}", table.name, gnuplot_string(path));
  }
  write_file(scratch.path("script"), script + "\n");
  Drawing drawing;
  try {
    drawing.bytes = tools::run_media_program({"gnuplot", "-e", preamble, scratch.path("script")});
  } catch (const UserError& error) {
    // The message goes into the document, which should not change from run to run.
    std::string message = error.what();
    const std::string temporary = scratch.path("");
    for (std::size_t at = 0; (at = message.find(temporary, at)) != std::string::npos;) {
      message.erase(at, temporary.size());
    }
    throw UserError(message);
  }
  drawing.extension = extension_of_drawing(drawing.bytes);
  return drawing;
}

}  // namespace raido::literate
