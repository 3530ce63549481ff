#pragma once

// Hints for type errors. Each function recognises a common slip, such as `xs + 1` for
// `map (+ 1) xs`, and words a note that says what to write instead.

#include <span>

#include "check/tree/context.h"

namespace raido::check {

constexpr std::string_view negation_advice =
    "`f -x` subtracts; to pass a negative argument, write `f (-x)`";

/// Hints that follow from the two types alone: a missing conversion or a missing argument. `span`
/// is what has the type `actual`.
std::vector<Diagnostic::Note> advice_on_types(Type* expected, Type* actual, Span span);

/// The note for an array literal that was meant as an index of what comes before it.
Diagnostic::Note advice_on_spaced_index(const Expression& literal);

/// Hints for an argument that does not fit the parameter of `arrow`. `arguments` are all that were
/// written, and `call` holds those that have been accepted, so the faulty one is the next.
std::vector<Diagnostic::Note> advice_on_argument(const Apply& call, const FunctionType& arrow,
                                                 std::span<Expression* const> arguments);

/// What Futhark calls something that other languages call `name`; empty if it is not known.
std::string_view native_name(Name name);

/// Whether the expression names an intrinsic: the one called `name`, or any if `name` is empty.
bool is_built_in(const Expression& function, std::string_view name = {});

}  // namespace raido::check
