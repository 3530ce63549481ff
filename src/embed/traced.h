#pragma once

// Traces a whole function into a program with one entry point.

#include "embed/tracer.h"

namespace raido::embed {

ir::Program trace_program(Tracer& tracer, const detail::Slots& parameters, Callback body);

/// The program's key in the cache. Of its source locations only those of checks count, since their
/// messages name them. So a function that has no checks keeps its key when it moves to other lines.
std::string key_of(const ir::Program& program);

}  // namespace raido::embed
