// Finds out whether the processor has the instructions that this file was compiled for. The
// compiler includes it too, to choose among the levels of `--portable`.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// RD_BASELINE marks a function that must run on any processor of the architecture, whatever
// `-march` says. It may call only other such functions and the C library. It may not call `memset`,
// `printf` or their kin, which _FORTIFY_SOURCE turns into inline functions for the wider target.
#if defined(__x86_64__) && !defined(__clang__)
#define RD_BASELINE __attribute__((target("arch=x86-64")))
#elif defined(__x86_64__)
// Clang's `arch` only adds features. Those of the vector unit all go with SSE3.
#ifdef __APX_F__
#define RD_WITHOUT_APX ",no-apxf"
#else
#define RD_WITHOUT_APX ""
#endif
#define RD_BASELINE \
  __attribute__((   \
      target("no-sse3,no-bmi,no-bmi2,no-gfni,no-lzcnt,no-movbe,no-popcnt,no-tbm" RD_WITHOUT_APX)))
#elif defined(__aarch64__) && !defined(__clang__)
#define RD_BASELINE __attribute__((target("arch=armv8-a")))
#elif defined(__aarch64__)
// Clang cannot take features away here, but unoptimised code on scalars uses none of them.
#define RD_BASELINE __attribute__((optnone, noinline))
#else
#define RD_BASELINE
#endif

// The levels are x86-64, x86-64-v3 and x86-64-v4. Other architectures have only the first.
typedef enum { RD_LEVEL_BASELINE, RD_LEVEL_AVX2, RD_LEVEL_AVX512, RD_NO_LEVEL } rd_level;

typedef struct {
  const char* name;
  bool is_used;    // The C compiler's flags let it use the feature.
  rd_level level;  // The lowest that includes it.
  int word, bit;   // Its place in `rd_processor`.
  uint32_t state;  // The registers that the operating system must save for it, as bits of XCR0.
} rd_feature;

// `macro` is the one that the C compiler defines as 1 if it may use the feature. Any other macro
// gives its own, longer name as its text.
#define RD_TEXT_OF(tokens) #tokens
#define RD_FEATURE(name, macro, level, word, bit, state) \
  {name, sizeof RD_TEXT_OF(macro) == sizeof "1", level, word, bit, state}

typedef struct {
  uint64_t words[8];
  uint32_t state;
} rd_processor;

// The tables have the features that a C compiler uses unasked. Those that only an intrinsic gives,
// such as AES, are left out, since a program runs well without them.
#if defined(__x86_64__)
#include <cpuid.h>

// The results of CPUID: its leaf, its subleaf if that is not 0, and the register.
enum { RD_1_C, RD_7_B, RD_7_C, RD_7_D, RD_7_1_A, RD_7_1_D, RD_EXTENDED_1_C };
enum { RD_YMM = 0x6, RD_ZMM = 0xE6, RD_APX_REGISTERS = 1 << 19 };

static const rd_feature rd_features[] = {
    RD_FEATURE("SSE3", __SSE3__, RD_LEVEL_AVX2, RD_1_C, 0, 0),
    RD_FEATURE("SSSE3", __SSSE3__, RD_LEVEL_AVX2, RD_1_C, 9, 0),
    RD_FEATURE("SSE4.1", __SSE4_1__, RD_LEVEL_AVX2, RD_1_C, 19, 0),
    RD_FEATURE("SSE4.2", __SSE4_2__, RD_LEVEL_AVX2, RD_1_C, 20, 0),
    RD_FEATURE("POPCNT", __POPCNT__, RD_LEVEL_AVX2, RD_1_C, 23, 0),
    RD_FEATURE("LAHF", __LAHF_SAHF__, RD_LEVEL_AVX2, RD_EXTENDED_1_C, 0, 0),
    RD_FEATURE("AVX", __AVX__, RD_LEVEL_AVX2, RD_1_C, 28, RD_YMM),
    RD_FEATURE("AVX2", __AVX2__, RD_LEVEL_AVX2, RD_7_B, 5, RD_YMM),
    RD_FEATURE("FMA", __FMA__, RD_LEVEL_AVX2, RD_1_C, 12, RD_YMM),
    RD_FEATURE("F16C", __F16C__, RD_LEVEL_AVX2, RD_1_C, 29, RD_YMM),
    RD_FEATURE("BMI1", __BMI__, RD_LEVEL_AVX2, RD_7_B, 3, 0),
    RD_FEATURE("BMI2", __BMI2__, RD_LEVEL_AVX2, RD_7_B, 8, 0),
    RD_FEATURE("LZCNT", __LZCNT__, RD_LEVEL_AVX2, RD_EXTENDED_1_C, 5, 0),
    RD_FEATURE("MOVBE", __MOVBE__, RD_LEVEL_AVX2, RD_1_C, 22, 0),
    RD_FEATURE("AVX512F", __AVX512F__, RD_LEVEL_AVX512, RD_7_B, 16, RD_ZMM),
    RD_FEATURE("AVX512BW", __AVX512BW__, RD_LEVEL_AVX512, RD_7_B, 30, RD_ZMM),
    RD_FEATURE("AVX512CD", __AVX512CD__, RD_LEVEL_AVX512, RD_7_B, 28, RD_ZMM),
    RD_FEATURE("AVX512DQ", __AVX512DQ__, RD_LEVEL_AVX512, RD_7_B, 17, RD_ZMM),
    RD_FEATURE("AVX512VL", __AVX512VL__, RD_LEVEL_AVX512, RD_7_B, 31, RD_ZMM),
    RD_FEATURE("AVX512BF16", __AVX512BF16__, RD_NO_LEVEL, RD_7_1_A, 5, RD_ZMM),
    RD_FEATURE("AVX512BITALG", __AVX512BITALG__, RD_NO_LEVEL, RD_7_C, 12, RD_ZMM),
    RD_FEATURE("AVX512ER", __AVX512ER__, RD_NO_LEVEL, RD_7_B, 27, RD_ZMM),
    RD_FEATURE("AVX512FP16", __AVX512FP16__, RD_NO_LEVEL, RD_7_D, 23, RD_ZMM),
    RD_FEATURE("AVX512IFMA", __AVX512IFMA__, RD_NO_LEVEL, RD_7_B, 21, RD_ZMM),
    RD_FEATURE("AVX512VBMI", __AVX512VBMI__, RD_NO_LEVEL, RD_7_C, 1, RD_ZMM),
    RD_FEATURE("AVX512VBMI2", __AVX512VBMI2__, RD_NO_LEVEL, RD_7_C, 6, RD_ZMM),
    RD_FEATURE("AVX512VNNI", __AVX512VNNI__, RD_NO_LEVEL, RD_7_C, 11, RD_ZMM),
    RD_FEATURE("AVX512VPOPCNTDQ", __AVX512VPOPCNTDQ__, RD_NO_LEVEL, RD_7_C, 14, RD_ZMM),
    RD_FEATURE("AVX-IFMA", __AVXIFMA__, RD_NO_LEVEL, RD_7_1_A, 23, RD_YMM),
    RD_FEATURE("AVX-VNNI", __AVXVNNI__, RD_NO_LEVEL, RD_7_1_A, 4, RD_YMM),
    RD_FEATURE("AVX-VNNI-INT8", __AVXVNNIINT8__, RD_NO_LEVEL, RD_7_1_D, 4, RD_YMM),
    RD_FEATURE("APX", __APX_F__, RD_NO_LEVEL, RD_7_1_D, 21, RD_APX_REGISTERS),
    RD_FEATURE("GFNI", __GFNI__, RD_NO_LEVEL, RD_7_C, 8, 0),
    RD_FEATURE("SSE4A", __SSE4A__, RD_NO_LEVEL, RD_EXTENDED_1_C, 6, 0),
    RD_FEATURE("FMA4", __FMA4__, RD_NO_LEVEL, RD_EXTENDED_1_C, 16, RD_YMM),
    RD_FEATURE("XOP", __XOP__, RD_NO_LEVEL, RD_EXTENDED_1_C, 11, RD_YMM),
    RD_FEATURE("TBM", __TBM__, RD_NO_LEVEL, RD_EXTENDED_1_C, 21, 0),
    {NULL, false, RD_NO_LEVEL, 0, 0, 0}};

RD_BASELINE static __attribute__((unused)) void rd_examine_processor(rd_processor* processor) {
  enum { HAS_XGETBV = 1 << 27 };
  uint64_t* words = processor->words;
  uint32_t leaves, a, b, c, d;
  __cpuid(0, leaves, b, c, d);
  __cpuid(0x80000001, a, b, c, d);
  words[RD_EXTENDED_1_C] = c;
  __cpuid(1, a, b, c, d);
  words[RD_1_C] = c;
  processor->state = 0;
  if (c & HAS_XGETBV) {
    __asm__ volatile("xgetbv" : "=a"(processor->state), "=d"(d) : "c"(0));
  }
  words[RD_7_B] = words[RD_7_C] = words[RD_7_D] = words[RD_7_1_A] = words[RD_7_1_D] = 0;
  uint32_t last_subleaf = 0;
  if (leaves >= 7) {
    __cpuid_count(7, 0, last_subleaf, b, c, d);
    words[RD_7_B] = b;
    words[RD_7_C] = c;
    words[RD_7_D] = d;
  }
  if (last_subleaf >= 1) {
    __cpuid_count(7, 1, a, b, c, d);
    words[RD_7_1_A] = a;
    words[RD_7_1_D] = d;
  }
}
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

// The bits are those of the kernel's <asm/hwcap.h>, of which an older copy lacks some.
enum { RD_HWCAP, RD_HWCAP2 };

static const rd_feature rd_features[] = {
    RD_FEATURE("LSE", __ARM_FEATURE_ATOMICS, RD_NO_LEVEL, RD_HWCAP, 8, 0),
    RD_FEATURE("FP16", __ARM_FEATURE_FP16_SCALAR_ARITHMETIC, RD_NO_LEVEL, RD_HWCAP, 9, 0),
    RD_FEATURE("RDM", __ARM_FEATURE_QRDMX, RD_NO_LEVEL, RD_HWCAP, 12, 0),
    RD_FEATURE("FCMA", __ARM_FEATURE_COMPLEX, RD_NO_LEVEL, RD_HWCAP, 14, 0),
    RD_FEATURE("RCPC", __ARM_FEATURE_RCPC, RD_NO_LEVEL, RD_HWCAP, 15, 0),
    RD_FEATURE("SHA3", __ARM_FEATURE_SHA3, RD_NO_LEVEL, RD_HWCAP, 17, 0),
    RD_FEATURE("DOTPROD", __ARM_FEATURE_DOTPROD, RD_NO_LEVEL, RD_HWCAP, 20, 0),
    RD_FEATURE("SVE", __ARM_FEATURE_SVE, RD_NO_LEVEL, RD_HWCAP, 22, 0),
    RD_FEATURE("SVE2", __ARM_FEATURE_SVE2, RD_NO_LEVEL, RD_HWCAP2, 1, 0),
    RD_FEATURE("I8MM", __ARM_FEATURE_MATMUL_INT8, RD_NO_LEVEL, RD_HWCAP2, 13, 0),
    RD_FEATURE("CSSC", __ARM_FEATURE_CSSC, RD_NO_LEVEL, RD_HWCAP2, 34, 0),
    RD_FEATURE("MOPS", __ARM_FEATURE_MOPS, RD_NO_LEVEL, RD_HWCAP2, 43, 0),
    {NULL, false, RD_NO_LEVEL, 0, 0, 0}};

RD_BASELINE static __attribute__((unused)) void rd_examine_processor(rd_processor* processor) {
  processor->words[RD_HWCAP] = getauxval(AT_HWCAP);
  processor->words[RD_HWCAP2] = getauxval(AT_HWCAP2);
  processor->state = 0;
}
#else
static const rd_feature rd_features[] = {{NULL, false, RD_NO_LEVEL, 0, 0, 0}};

static __attribute__((unused)) void rd_examine_processor(rd_processor* processor) {
  processor->state = 0;
}
#endif

RD_BASELINE static __attribute__((unused)) bool rd_has_feature(const rd_processor* processor,
                                                               const rd_feature* feature) {
  return (processor->words[feature->word] >> feature->bit & 1) != 0 &&
         (processor->state & feature->state) == feature->state;
}

// The highest level whose features this processor has.
RD_BASELINE static __attribute__((unused)) rd_level rd_best_level(void) {
  int best = RD_LEVEL_BASELINE;
#ifdef __x86_64__
  rd_processor processor;
  rd_examine_processor(&processor);
  best = RD_LEVEL_AVX512;
  for (const rd_feature* feature = rd_features; feature->name; feature++) {
    if ((int)feature->level <= best && !rd_has_feature(&processor, feature)) {
      best = feature->level - 1;
    }
  }
#endif
  return (rd_level)best;
}

// Adds to a text from `malloc`, which may be null. If memory runs out, the text stays as it was.
RD_BASELINE static __attribute__((unused)) void rd_append_text(char** text, const char* more) {
  const size_t length = *text ? strlen(*text) : 0;
  const size_t added = strlen(more) + 1;
  char* longer = (char*)realloc(*text, length + added);
  if (longer) {
    for (size_t index = 0; index < added; index++) {
      longer[length + index] = more[index];
    }
    *text = longer;
  }
}

// Gives null if this code can run here, and otherwise a message from `malloc` that says why not.
RD_BASELINE static __attribute__((unused)) char* rd_missing_features(void) {
  rd_processor processor;
  rd_examine_processor(&processor);
  char* message = NULL;
  for (const rd_feature* feature = rd_features; feature->name; feature++) {
    if (feature->is_used && !rd_has_feature(&processor, feature)) {
      rd_append_text(&message, message ? ", "
                                       : "This program was compiled for a processor with features "
                                         "that this one lacks: ");
      rd_append_text(&message, feature->name);
    }
  }
  if (message) {
    rd_append_text(&message, ".\n");
  }
  return message;
}
