// The start of an executable that `--portable` made. It holds the whole program once for each
// level of x86-64, with `main` renamed and every other symbol hidden, and runs one of them.
#pragma once

#include <stdio.h>

#include "runtime/core/features.h"

int rd_main_baseline(int argc, char** argv);
int rd_main_avx2(int argc, char** argv);
int rd_main_avx512(int argc, char** argv);

// The highest level that RAIDO_LEVEL allows.
static rd_level rd_allowed_level(const char* program) {
  static const char* const names[] = {"baseline", "avx2", "avx512"};
  const char* given = getenv("RAIDO_LEVEL");
  if (!given || !*given) {
    return RD_LEVEL_AVX512;
  }
  for (int level = 0; level < RD_NO_LEVEL; level++) {
    if (strcmp(given, names[level]) == 0) {
      return (rd_level)level;
    }
  }
  fprintf(stderr, "%s: RAIDO_LEVEL is `%s`; choose baseline, avx2 or avx512.\n", program, given);
  exit(1);
}

int main(int argc, char** argv) {
  const rd_level best = rd_best_level();
  const rd_level allowed = rd_allowed_level(argv[0]);
  switch (best < allowed ? best : allowed) {
    case RD_LEVEL_AVX512: return rd_main_avx512(argc, argv);
    case RD_LEVEL_AVX2: return rd_main_avx2(argc, argv);
    default: return rd_main_baseline(argc, argv);
  }
}
