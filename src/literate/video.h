#pragma once

#include <cstdio>

#include "literate/directive.h"
#include "tools/script_value.h"

namespace raido::literate {

/// Writes a video with ffmpeg. The value is an array of pictures, or a triple of a function from a
/// state to a picture and the next state, the first state, and a number of frames. Only one frame
/// of a triple exists at a time. What the function logs is written to `log`, unless that is null.
void write_video(tools::Server& server, const tools::ScriptValue& value, const Directive& directive,
                 const std::string& path, std::FILE* log);

}  // namespace raido::literate
