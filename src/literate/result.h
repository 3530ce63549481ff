#pragma once

#include <cstdio>

#include "literate/directive.h"
#include "literate/media_folder.h"
#include "tools/server.h"

namespace raido::literate {

/// What a directive runs in.
struct Surroundings {
  tools::Server& server;
  MediaFolder& media;
  std::string folder;  ///< The program's, from which paths start. It is empty or ends in a slash.
  std::FILE* log;      ///< For what the program logs and traces; may be null.
};

/// Runs a directive, and gives the Markdown that shows its result. Throws a UserError.
std::string result_of(const Directive& directive, const Surroundings& surroundings);

}  // namespace raido::literate
