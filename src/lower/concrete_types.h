#pragma once

// The types that the debugger shows values by. They hide nothing: inside `def f 't (xs: []t)`,
// called with pairs, the concrete type of `xs` is `[](i32, bool)`. An abstract type likewise gives
// way to its definition. This needs the `type_arguments` of frames, which only debugging sets.

#include "lower/evaluator.h"

namespace raido::lower {

/// Each dimension is an `Array` of its own. Only a function or an accumulator is `Abstract`, and
/// only those have a name.
ir::ExternalType concrete_type(Evaluator& evaluator, ScopedType type);

using Shapes = std::span<const std::vector<std::int64_t>>;

/// A concrete type in the syntax of source programs. Its sizes are left blank, unless there is a
/// shape for each leaf.
std::string spell(const ir::ExternalType& type, Shapes shapes = {});

/// The concrete types that `type_arguments` gives to the scheme's parameters, as one text.
std::string spell_type_arguments(Evaluator& evaluator, const check::Scheme& scheme,
                                 const Frame& type_arguments);

}  // namespace raido::lower
