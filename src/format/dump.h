#pragma once

#include <string>

#include "syntax/modules.h"

namespace raido::format {

/// The syntax tree as text, with a line for each declaration of the file. It has no positions and
/// no comments, so two files give the same text exactly when their trees are the same.
///
///     def y = f x    =>    (def [] (function y [] [] _ (apply (variable [f]) [(variable [x])])))
std::string dumped(const syntax::File& file);

}  // namespace raido::format
