#pragma once

// The work of the server's jobs. Each prints its outcome, since it runs in another process.

#include "lsp/project.h"
#include "target/target.h"

namespace raido::lsp {

/// Compiles a program as far as C, and prints its findings for `read_findings`. Without a target,
/// it goes only as far as finding the warnings.
void print_findings(const std::shared_ptr<const check::Unit>& unit, const target::Target* target);
std::vector<Finding> read_findings(const std::string& printed);

/// Prints the value of an expression in the scope of an open document, or else why it has none.
void print_value(const Project& project, const std::string& path, const std::string& expression);

}  // namespace raido::lsp
