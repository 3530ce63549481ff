#pragma once

// The handshake: what the client can do and wants, and what the server offers.

#include "lsp/protocol.h"

namespace raido::lsp {

/// Reads the parameters of `initialize`. Throws a UserError for an option with a wrong value.
Client client_from(const Json& parameters);

/// The paths of the folders that those parameters name.
std::vector<std::string> roots_from(const Json& parameters);

Json server_capabilities(const Client& client);

}  // namespace raido::lsp
