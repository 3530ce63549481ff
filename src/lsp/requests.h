#pragma once

// The requests that are answered at once. Each takes the protocol's parameters and gives its
// result. The work is done in src/editor/, and these only translate.

#include "lsp/project.h"

namespace raido::lsp {

// Finding things (navigation.cpp)
Json definition(Project& project, const Json& parameters);
Json implementation(Project& project, const Json& parameters);
Json references(Project& project, const Json& parameters);
Json document_highlight(Project& project, const Json& parameters);
Json document_symbols(Project& project, const Json& parameters);
Json workspace_symbols(Project& project, const Json& parameters);

// Showing things (assistance.cpp)
Json hover(Project& project, const Json& parameters);
Json completion(Project& project, const Json& parameters);
Json signature_help(Project& project, const Json& parameters);
Json inlay_hints(Project& project, const Json& parameters);
Json semantic_tokens(Project& project, const Json& parameters);
/// The names of the kinds of token that `semantic_tokens` numbers.
Json token_legend();

// Changing things (edits.cpp)
Json prepare_rename(Project& project, const Json& parameters);
Json rename(Project& project, const Json& parameters);
Json formatting(Project& project, const Json& parameters);
Json code_actions(Project& project, const Json& parameters);
Json code_lenses(Project& project, const Json& parameters);

/// The command of a lens. Its arguments are a document's URI and the number of an example in it.
constexpr std::string_view evaluate_command = "raido.evaluate";

}  // namespace raido::lsp
