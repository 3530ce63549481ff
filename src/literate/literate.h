#pragma once

// Turns a program whose comments are Markdown into a document, with the results that it asks for.
//
//     document.h       splits the program into prose, code and directives
//     directive.h      parses a directive
//     result.h         runs one, with pixels.h, video.h, audio.h, plot.h or gnuplot.h
//     media_folder.h   keeps the files that they make

#include <functional>

#include "tools/harness.h"

namespace raido::literate {

struct Options {
  std::string program;
  std::string output;  ///< If it is empty, the program's path with `.md` for `.fut`.
  tools::HarnessOptions harness;
  bool is_compiled = false;  ///< The server is beside the program already.
  bool stops_on_error = false;
  bool is_verbose = false;
  std::function<void(const Diagnostic&)> on_failure;  ///< Told of each directive that fails.
};

/// Compiles the program, runs its directives, and writes the document and its media. Nothing is
/// written until every directive has run. Gives whether they all succeeded. Throws a CompileError
/// or a UserError if the program or a directive is malformed, or the files cannot be written.
bool write_document(const Options& options);

}  // namespace raido::literate
