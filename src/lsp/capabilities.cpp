#include "lsp/capabilities.h"

#include "lsp/compiling.h"
#include "lsp/requests.h"
#include "lsp/uri.h"

namespace raido::lsp {
namespace {

bool lists(const Json& list, std::string_view word) {
  return list.is_array() && std::find(list.begin(), list.end(), word) != list.end();
}

bool switch_option(const Json& options, const char* pointer, bool usual) {
  const Json value = optional_member(options, pointer);
  if (!value.is_null() && !value.is_boolean()) {
    throw UserError(fmt::format("the option `{}` must be true or false", pointer + 1));
  }
  return value.is_null() ? usual : value.get<bool>();
}

std::string explain_option(const Json& options, const std::string& usual) {
  const Json value = optional_member(options, "/explain");
  if (value.is_null() || value.is_boolean()) {
    return value == false ? "" : usual;
  }
  if (!value.is_string() || target::target_named(value.get<std::string>()) == nullptr) {
    throw UserError("the option `explain` must be a back end, such as multicore, or false");
  }
  return value;
}

}  // namespace

Client client_from(const Json& parameters) {
  const Json able = optional_member(parameters, "/capabilities");
  const auto can = [&](const char* pointer) { return optional_member(able, pointer) == true; };
  Client client{
      .counts_bytes = lists(optional_member(able, "/general/positionEncodings"), "utf-8"),
      .shows_markdown =
          lists(optional_member(able, "/textDocument/hover/contentFormat"), "markdown"),
      .nests_symbols = can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
      .refreshes_hints = can("/workspace/inlayHint/refreshSupport"),
      .watches_files = can("/workspace/didChangeWatchedFiles/dynamicRegistration")};
  const Json options = optional_member(parameters, "/initializationOptions");
  client.is_strict = switch_option(options, "/strict", client.is_strict);
  client.wants_type_hints = switch_option(options, "/typeHints", client.wants_type_hints);
  client.explained_back_end = explain_option(options, client.explained_back_end);
  return client;
}

std::vector<std::string> roots_from(const Json& parameters) {
  std::vector<std::string> roots;
  for (const Json& folder : optional_member(parameters, "/workspaceFolders")) {
    roots.push_back(path_of(folder.at("uri").get<std::string>()));
  }
  if (const Json root = optional_member(parameters, "/rootUri");
      roots.empty() && root.is_string()) {
    roots.push_back(path_of(root.get<std::string>()));
  }
  return roots;
}

Json server_capabilities(const Client& client) {
  constexpr int incremental = 2;
  return {
      {"positionEncoding", client.counts_bytes ? "utf-8" : "utf-16"},
      {"textDocumentSync", {{"openClose", true}, {"change", incremental}, {"save", true}}},
      {"hoverProvider", true},
      {"definitionProvider", true},
      {"implementationProvider", true},
      {"referencesProvider", true},
      {"documentHighlightProvider", true},
      {"documentSymbolProvider", true},
      {"workspaceSymbolProvider", true},
      {"renameProvider", {{"prepareProvider", true}}},
      {"completionProvider", {{"triggerCharacters", {".", "#", "/", "\""}}}},
      {"signatureHelpProvider", {{"triggerCharacters", Json::array({" "})}}},
      {"inlayHintProvider", true},
      {"semanticTokensProvider", {{"legend", token_legend()}, {"full", true}}},
      {"documentFormattingProvider", true},
      {"codeActionProvider", {{"codeActionKinds", Json::array({"quickfix", "refactor.rewrite"})}}},
      {"codeLensProvider", {{"resolveProvider", false}}},
      {"executeCommandProvider", {{"commands", Json::array({evaluate_command})}}},
      {"workspace", {{"workspaceFolders", {{"supported", true}, {"changeNotifications", true}}}}}};
}

}  // namespace raido::lsp
