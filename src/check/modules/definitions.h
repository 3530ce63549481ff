#pragma once

// Runs the checker's phases on one definition.

#include "check/types/environment.h"

namespace raido::check {

/// Fills in `function`, whose symbol is set already, or throws. It tries Futhark's rule for sizes,
/// and uses arithmetic only if that fails. Arithmetic makes some inferred types more precise, which
/// could change the meaning of a definition that did not need it, or break its users.
void check_definition(Context& context, Scope& scope, const syntax::Function& written,
                      Function& function);

/// The type of a definition whose body has an error, if its header states that type in full;
/// otherwise null. With it, the definition's users can be checked all the same.
const Scheme* stated_scheme(Context& context, Scope& scope, const syntax::Function& written);

}  // namespace raido::check
