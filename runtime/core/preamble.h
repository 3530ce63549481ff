// Comes before any other header.
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

// Conversions and vector maths add and subtract constants in order to round. Flags such as
// -ffast-math would let the C compiler cancel those.
#ifdef __clang__
#pragma clang fp reassociate(off)
#elif defined(__ASSOCIATIVE_MATH__) || defined(__FAST_MATH__)
#pragma GCC optimize("no-unsafe-math-optimizations,no-associative-math")
#endif

// Generated code binds values that it may not use, and compares whatever the program does.
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Woverlength-strings"
#pragma GCC diagnostic ignored "-Winfinite-recursion"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
