#include "literate/directive.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "tools/script_syntax.h"

namespace raido::literate {
namespace {

using Kind = Directive::Kind;

struct DirectiveForm {
  std::string_view name;
  Kind kind;
  std::string_view usual_extension;
  std::string_view parameters;
};

constexpr DirectiveForm plain_form = {"", Kind::Value, "", ""};
constexpr DirectiveForm named_forms[] = {
    {":img", Kind::Image, "png", "file"},
    {":video", Kind::Video, "webm", "file format fps repeat loop autoplay"},
    {":audio", Kind::Audio, "wav", "file codec sampling_frequency"},
    {":plot2d", Kind::Plot, "svg", "file size"},
    {":gnuplot", Kind::Gnuplot, "", ""}};

/// Removes the words such as `:brief` and `:img` from the start of `text`, and gives them.
Words take_keywords(std::string_view& text) {
  Words keywords;
  while ((text = trimmed(text)).starts_with(':')) {
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789", 1);
    keywords.emplace_back(text.substr(0, end));
    text.remove_prefix(keywords.back().size());
  }
  return keywords;
}

const DirectiveForm& form_named(const Words& keywords) {
  if (keywords.empty()) {
    return plain_form;
  }
  const auto* form = std::ranges::find(named_forms, keywords[0], &DirectiveForm::name);
  if (form == std::end(named_forms) || keywords.size() > 1) {
    throw UserError(fmt::format(
        "there is no directive `{}`; choose one of :img, :video, :audio, :plot2d and :gnuplot",
        fmt::join(keywords, " ")));
  }
  return *form;
}

/// Where the first semicolon outside a string is, or else the end of the text.
std::size_t end_of_expression(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != ';') {
    end += text[end] == '"' ? length_of_string(text.substr(end)) : 1;
  }
  return end;
}

bool truth_value(const std::string& key, const std::string& value) {
  if (value != "true" && value != "false") {
    throw UserError(fmt::format("`{}` should be true or false, but is `{}`", key, value));
  }
  return value == "true";
}

std::int64_t number_up_to(std::int64_t most, const std::string& key, const std::string& value) {
  const std::int64_t number = whole_number(value, fmt::format("`{}`", key), 1);
  if (number > most) {
    throw UserError(fmt::format("`{}` should be at most {}, but is {}", key, most, number));
  }
  return number;
}

void set_size(Directive& directive, const std::string& value, bool has_height_first) {
  const std::size_t comma = value.find(',');
  if (!value.starts_with('(') || !value.ends_with(')') || comma == std::string::npos) {
    throw UserError(fmt::format("`size` should be a pair such as (640, 400), but is `{}`", value));
  }
  const auto side = [&](std::size_t begin, std::size_t end) {
    return number_up_to(20'000, "size", std::string(trimmed(value.substr(begin, end - begin))));
  };
  directive.width = side(1, comma);
  directive.height = side(comma + 1, value.size() - 1);
  if (has_height_first) {
    std::swap(directive.width, directive.height);
  }
}

/// Applies a line `key: value` or `key=value`.
void set_parameter(Directive& directive, const DirectiveForm& form, std::string_view line) {
  const std::size_t sign = line.find_first_of(":=");
  const std::string key(trimmed(line.substr(0, sign)));
  const Words keys = words_of(form.parameters);
  if (keys.empty()) {
    throw UserError("a directive that shows a value has no parameters");
  }
  if (sign == std::string_view::npos || std::ranges::find(keys, key) == keys.end()) {
    throw UserError(fmt::format("expected `NAME: VALUE` or an empty line; the names for {} are {}",
                                form.name, fmt::join(keys, ", ")));
  }
  const std::string value(trimmed(line.substr(sign + 1)));
  if (key == "file") {
    if (!matches("^[^/[:space:]]+$", value) || value == "." || value == "..") {
      throw UserError(fmt::format("`{}` is not a file's name without folders or spaces", value));
    }
    directive.file = value;
  } else if (key == "format") {
    if (value != "webm" && value != "gif" && value != "mp4") {
      throw UserError(fmt::format("there is no format `{}`; choose webm, gif or mp4", value));
    }
    directive.extension = value;
  } else if (key == "codec") {
    if (!matches("^[a-z0-9]+$", value)) {
      throw UserError(fmt::format("`{}` is not a codec such as wav, ogg, flac or mp3", value));
    }
    directive.extension = value;
  } else if (key == "fps") {
    directive.frames_a_second = number_up_to(1000, key, value);
  } else if (key == "repeat" || key == "loop") {
    directive.repeats = truth_value(key, value);
  } else if (key == "autoplay") {
    directive.starts_at_once = truth_value(key, value);
  } else if (key == "sampling_frequency") {
    directive.sampling_frequency = number_up_to(INT32_MAX, key, value);
  } else {
    // Futhark's manual has `size=(height,width)`, but its command reads `size: (width,height)`.
    set_size(directive, value, line[sign] == '=');
  }
}

/// Unless a parameter has named the format, the file's name does, or else it is the usual one.
void choose_extension(Directive& directive, const DirectiveForm& form) {
  const std::size_t dot = directive.file.rfind('.');
  if (directive.extension.empty() && dot != std::string::npos) {
    for (const unsigned char letter : directive.file.substr(dot + 1)) {
      directive.extension += static_cast<char>(std::tolower(letter));
    }
  }
  if (directive.extension.empty()) {
    directive.extension = form.usual_extension;
  }
  if (directive.kind == Kind::Plot && !directive.file.empty() &&
      !directive.file.ends_with(".svg")) {
    throw UserError("a plot is drawn as SVG, so its file's name must end in .svg");
  }
}

/// As `parse_directive`, but throws a UserError, and leaves the line at fault in `place`.
Directive read_directive(const std::vector<Span>& lines, Span& place) {
  std::string text;
  for (const Span line : lines) {
    text.append(line.text()).push_back('\n');
  }
  const std::size_t end = end_of_expression(text);
  std::string_view expression = std::string_view(text).substr(1, end - 1);
  Words keywords = take_keywords(expression);
  const bool is_brief = std::erase(keywords, ":brief") > 0;
  const bool is_covert = std::erase(keywords, ":covert") > 0;
  const DirectiveForm& form = form_named(keywords);

  Directive directive{.kind = form.kind, .span = lines[0], .expression = std::string(expression)};
  directive.functions = tools::Script(expression).functions();
  if (is_brief && !is_covert) {
    directive.shown = fmt::format("{} {}", fmt::join(Words{">"} + keywords, " "), expression);
  } else if (!is_covert) {
    directive.shown = trimmed(text);
  }

  const std::string_view rest = std::string_view(text).substr(std::min(end + 1, text.size()));
  if (form.kind == Kind::Gnuplot) {
    directive.gnuplot_script = trimmed(rest);
    if (directive.gnuplot_script.empty()) {
      throw UserError(":gnuplot needs a semicolon after its expression, and then a script");
    }
    return directive;
  }
  std::size_t number = std::ranges::count(text.substr(0, end), '\n');
  for (const std::string_view line : lines_of(rest)) {
    place = lines[number++];
    if (!trimmed(line).empty()) {
      set_parameter(directive, form, line);
    }
  }
  place = lines[0];
  choose_extension(directive, form);
  return directive;
}

}  // namespace

Directive parse_directive(const std::vector<Span>& lines) {
  Span place = lines[0];
  try {
    return read_directive(lines, place);
  } catch (const UserError& error) {
    throw CompileError(Diagnostic{"malformed-directive", place, error.what()});
  }
}

}  // namespace raido::literate
