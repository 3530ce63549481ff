#pragma once

// Arithmetic on sizes. A size is read as a polynomial over the built-in `+`, `-` and `*`:
//
//     (n - 1) - 1       is   n - 2
//     (n / 2 + 1) * m   is   m * u + m, where `u` is the unknown `n / 2`
//
// Any other expression is an unknown. Two unknowns are the same if they apply one operation to
// equal operands. So is an operation whose result would be past the limits of `Polynomial`.

#include <string>

#include "check/tree/print.h"
#include "check/tree/size_expressions.h"

namespace raido::check {

/// When two sizes count as the same.
enum class SizeRule : std::uint8_t {
  Spelling,    ///< They are the same expression. This is Futhark's rule.
  Arithmetic,  ///< They are the same polynomial.
};

/// Whether the sizes are the same under the rule, whatever their open variables turn out to be.
bool same_size(Size left, Size right, SizeRule rule);

/// Rewrites the size without the `unwanted` symbols if they cancel, so that `(i + 3) - i` becomes
/// `3`. Otherwise gives it as it is.
Size cancel(Context& context, Size size, const SymbolPredicate& unwanted);
Type* cancel(Context& context, Type* type, const SymbolPredicate& unwanted);

/// Whether the size mentions a variable that has no solution yet.
bool is_open(Size size);

/// The note for two sizes that did not unify: how they differ, and what to do about it.
std::string describe_difference(Context& context, Printer& printer, Size left, Size right);

}  // namespace raido::check
