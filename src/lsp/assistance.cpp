// The requests that show something about the code: hovers, completions, hints and colours.

#include "doc/markdown.h"
#include "editor/call.h"
#include "editor/complete.h"
#include "editor/examples.h"
#include "editor/highlight.h"
#include "editor/hover.h"
#include "editor/type_hints.h"
#include "lsp/requests.h"
#include "support/text.h"

namespace raido::lsp {
namespace {

constexpr std::size_t longest_hint = 48;

/// The protocol's `MarkupContent`.
Json markup(const Client& client, const std::string& code, const std::string& documentation) {
  if (!client.shows_markdown) {
    return {{"kind", "plaintext"}, {"value", trimmed(code + "\n\n" + documentation)}};
  }
  // A longer fence, since a size may call a function in backticks.
  const std::string block = code.empty() ? "" : "````futhark\n" + code + "\n````\n\n";
  const std::string prose = doc::markdown_of(documentation);
  return {{"kind", "markdown"}, {"value", trimmed(block + prose)}};
}

/// The protocol's `CompletionItemKind`.
int completion_kind(editor::Role role) {
  using enum editor::Role;
  static const std::map<editor::Role, int> kinds = {
      {Function, 3},     {Field, 5},    {Variable, 6},      {Signature, 8},
      {Module, 9},       {Keyword, 14}, {File, 17},         {Folder, 19},
      {Constructor, 20}, {Type, 22},    {TypeParameter, 25}};
  return kinds.at(role);
}

/// It is cut between characters, and the editor shows the rest when it is pointed at.
std::string shortened(const std::string& label) {
  std::size_t length = longest_hint;
  while (length < label.size() && (label[length] & 0xC0) == 0x80) {
    ++length;
  }
  return length < label.size() ? label.substr(0, length) + "…" : label;
}

void add_type_hints(const View& view, Span range, Json& hints) {
  constexpr int type_kind = 1;
  for (const editor::TypeHint& each : editor::type_hints(*view.unit, range)) {
    hints.push_back({{"position", view.coordinates.position(each.offset)},
                     {"label", ": " + shortened(each.type)},
                     {"tooltip", each.type},
                     {"kind", type_kind},
                     {"paddingLeft", each.is_result}});
  }
}

/// Puts one hint at the end of each line that has remarks. It has their first few words, and the
/// whole of each is in its tooltip.
void add_explanations(Project& project, const View& view, Span range, Json& hints) {
  std::map<std::uint32_t, std::vector<std::string>> lines;
  for (const Finding* finding : project.findings_in(view.unit->path)) {
    const std::uint32_t end = view.coordinates.end_of_line(finding->begin);
    if (finding->warning.empty() && range.touches(end) &&
        std::ranges::count(lines[end], finding->message) == 0) {
      lines[end].push_back(finding->message);
    }
  }
  for (const auto& [end, messages] : lines) {
    std::vector<std::string_view> verdicts;
    for (const std::string_view message : messages) {
      const std::string_view verdict = trimmed(message.substr(0, message.find_first_of(":(")));
      if (std::ranges::count(verdicts, verdict) == 0) {
        verdicts.push_back(verdict);
      }
    }
    hints.push_back({{"position", view.coordinates.position(end)},
                     {"label", fmt::format("« {} »", fmt::join(verdicts, "; "))},
                     {"tooltip", fmt::format("{}", fmt::join(messages, "\n"))},
                     {"paddingLeft", true}});
  }
}

}  // namespace

Json hover(Project& project, const Json& parameters) {
  const View view = project.view_for(parameters);
  const std::optional<editor::Hover> found =
      editor::hover(*view.unit, view.coordinates.offset(parameters.at("position")));
  if (!found) {
    return nullptr;
  }
  const std::string general = found->general_code.empty() ? "" : "\n\n" + found->general_code;
  return {{"contents", markup(project.client, found->code + general, found->documentation)},
          {"range", view.range(found->span)}};
}

Json completion(Project& project, const Json& parameters) {
  const View view = project.view_for(parameters);
  const editor::Completions found =
      editor::complete(*view.unit, view.coordinates.offset(parameters.at("position")));
  const Json replaced = view.range(found.replaced);
  Json items = Json::array();
  for (const editor::Completion& each : found.items) {
    Json item = {{"label", each.text},
                 {"kind", completion_kind(each.role)},
                 {"sortText", fmt::format("{:04}", items.size())}};
    // An editor's own idea of a word is right for names, and spares a range for each item.
    if (found.replaced.text().find_first_of("#'-. ") != std::string_view::npos) {
      item["textEdit"] = {{"range", replaced}, {"newText", each.text}};
    }
    if (!each.detail.empty()) {
      item["detail"] = each.detail;
    }
    if (!each.documentation.empty()) {
      item["documentation"] = markup(project.client, "", each.documentation);
    }
    items.push_back(std::move(item));
  }
  return {{"isIncomplete", found.is_cut_short}, {"items", std::move(items)}};
}

Json signature_help(Project& project, const Json& parameters) {
  const View view = project.view_for(parameters);
  const std::optional<editor::Call> call =
      editor::call_at(*view.unit, view.coordinates.offset(parameters.at("position")));
  if (!call) {
    return nullptr;
  }
  const Coordinates along(call->signature, project.client.counts_bytes);
  Json labels = Json::array();
  for (const auto& [begin, end] : call->parameters) {
    labels.push_back({{"label", {along.locate(begin).character, along.locate(end).character}}});
  }
  const Json signature = {{"label", call->signature},
                          {"documentation", markup(project.client, "", call->documentation)},
                          {"parameters", std::move(labels)}};
  return {{"signatures", Json::array({signature})},
          {"activeSignature", 0},
          {"activeParameter", call->current}};
}

Json inlay_hints(Project& project, const Json& parameters) {
  const View view = project.view_for(parameters);
  const Span range = view.span(parameters.at("range"));
  Json hints = Json::array();
  if (project.client.wants_type_hints) {
    add_type_hints(view, range, hints);
  }
  add_explanations(project, view, range, hints);
  return hints;
}

Json token_legend() {
  // In the order of `editor::Colour`.
  return {{"tokenTypes",
           {"keyword", "comment", "string", "number", "operator", "variable", "function",
            "namespace", "type", "typeParameter", "interface", "property", "enumMember"}},
          {"tokenModifiers", Json::array({"declaration"})}};
}

Json semantic_tokens(Project& project, const Json& parameters) {
  const View view = project.view_for(parameters);
  std::vector<std::uint32_t> data;
  Coordinates::Position last{0, 0};
  for (const auto& [span, colour, name] : editor::highlights(*view.unit, view.whole())) {
    const Coordinates::Position start = view.coordinates.locate(span.begin);
    const Coordinates::Position end = view.coordinates.locate(span.end);
    if (end.line != start.line) {
      continue;
    }
    data.insert(data.end(), {start.line - last.line,
                             start.character - (start.line == last.line ? last.character : 0),
                             end.character - start.character, static_cast<std::uint32_t>(colour),
                             name != nullptr && name->is_binder ? 1U : 0U});
    last = start;
  }
  return {{"data", data}};
}

}  // namespace raido::lsp
