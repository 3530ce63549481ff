// How the C compiler is to treat the functions of a generated program.

// A large program is compiled as several files, which define this as `extern`.
#ifndef RD_FUNCTION
#define RD_FUNCTION static
#endif

// These passes of GCC take a quarter of its time, and find next to nothing that Raido has not done.
// Before version 12, the pragma would also undo options from the command line.
#if defined(RD_LINKED) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC optimize("no-code-hoisting,no-crossjumping,no-cse-follow-jumps,no-dse,no-gcse")
#pragma GCC optimize("no-ipa-bit-cp,no-ipa-cp,no-ipa-icf,no-ipa-modref,no-ipa-sra,no-ipa-vrp")
#pragma GCC optimize("no-partial-inlining,no-rerun-cse-after-loop,no-schedule-insns2")
#pragma GCC optimize("no-store-merging,no-tree-bit-ccp,no-tree-dse,no-tree-pre,no-tree-pta")
#pragma GCC optimize("no-tree-slsr,no-tree-tail-merge,no-tree-vrp,ira-region=one")
// This one moves a selection's operands into branches, which data such as flags make unpredictable.
#pragma GCC optimize("no-tree-sink")
// For a function that only sets up the work of others, once in each call from outside.
#define RD_UNOPTIMISED __attribute__((optimize("O0")))
#else
#define RD_UNOPTIMISED
#endif
