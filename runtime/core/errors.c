// Errors and traces. An error jumps out of generated code, which therefore has no clean-up paths:
// the allocator knows its blocks, and takes back those that nothing exported.
#pragma once

#include "runtime/core/context.h"

// Records an error, and jumps to the innermost `rd_try`. Takes ownership of `message`.
RD_PRIVATE __attribute__((noreturn)) void rd_escape(rd_worker* worker, int status, char* message) {
  worker->status = status;
  worker->error = message;
  longjmp(*(jmp_buf*)worker->escape, 1);
}

// Formats as `printf` does, into a string from `malloc`. Gives null if there is no memory for it.
RD_PRIVATE __attribute__((format(printf, 1, 2))) char* rd_format(const char* format, ...) {
  char* text;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return length < 0 ? NULL : text;
}

RD_PRIVATE __attribute__((noreturn)) void rd_out_of_memory(rd_worker* worker, uint64_t bytes) {
  rd_escape(worker, FUTHARK_OUT_OF_MEMORY,
            bytes == UINT64_MAX
                ? rd_format("Out of memory: an array needs 2^64 bytes or more.\n")
                : rd_format("Out of memory: failed to allocate %" PRIu64 " bytes.\n", bytes));
}

RD_API void rd_fail(rd_worker* worker, const char* format, ...) {
  char* message = NULL;
  size_t size;
  FILE* text = open_memstream(&message, &size);
  va_list arguments;
  va_start(arguments, format);
  for (; text && *format; format++) {
    if (*format != '%') {
      fputc(*format, text);
      continue;
    }
    switch (*++format) {
      case 's': fputs(va_arg(arguments, const char*), text); break;
      case 'd': fprintf(text, "%" PRId64, va_arg(arguments, int64_t)); break;
      case 'u': fprintf(text, "%" PRIu64, (uint64_t)va_arg(arguments, int64_t)); break;
      case 'b': fputs(va_arg(arguments, int64_t) ? "true" : "false", text); break;
      case 'h': rd_print_float(text, RD_F16, va_arg(arguments, double), false); break;
      case 'f': rd_print_float(text, RD_F32, va_arg(arguments, double), false); break;
      case 'g': rd_print_float(text, RD_F64, va_arg(arguments, double), false); break;
      default: fputc(*format, text);
    }
  }
  va_end(arguments);
  if (text) {
    fclose(text);
  }
  rd_escape(worker, FUTHARK_PROGRAM_ERROR, message);
}

RD_API void rd_abandon_call(rd_worker* worker) {
  rd_escape(worker, FUTHARK_CANCELLED, rd_format("The call was cancelled.\n"));
}

RD_API void rd_expect_size(rd_worker* worker, const rd_leaf* place, int64_t dimension,
                           int64_t size) {
  if (place->shape[dimension] != size) {
    rd_fail(worker, "A result has a size of %d, but its type gives %d.\n", size,
            place->shape[dimension]);
  }
}

RD_API void rd_trace(rd_worker* worker, const char* text, rd_element element, int rank,
                     const int64_t* shape, const void* data) {
  FILE* log = worker->context->log;
  flockfile(log);
  fputs(text, log);
  if (data) {
    rd_value value = {element, rank, {0}, (void*)data};
    for (int dimension = 0; dimension < rank; dimension++) {
      value.shape[dimension] = shape[dimension];
    }
    rd_write_text(log, &value);
  }
  funlockfile(log);
}

// Runs `work`, and gives 0 or the status of its error, whose message is then the worker's.
RD_PRIVATE int rd_try(rd_worker* worker, void (*work)(rd_worker*, void*), void* argument) {
  jmp_buf escape;
  void* const outer = worker->escape;
  worker->escape = &escape;
  worker->status = 0;
  if (setjmp(escape) == 0) {
    work(worker, argument);
  }
  worker->escape = outer;
  return worker->status;
}

#ifdef __EMSCRIPTEN__
#include <emscripten/emscripten.h>
#include <emscripten/stack.h>

// Whether the engine's stack has 256 KiB left. A call's arguments lie on it, eight bytes each.
// clang-format off
EM_JS(bool, rd_engine_has_room, (void), {
  try {
    Module.filler = Module.filler || new Array(32768).fill(0);
    Reflect.apply(Function.prototype, null, Module.filler);
    return true;
  } catch (overflow) {
    return false;
  }
})
// clang-format on

RD_API void rd_probe_stack(rd_worker* worker, const char* message) {
  if ((uintptr_t)__builtin_frame_address(0) < worker->stack_limit || !rd_engine_has_room()) {
    rd_fail(worker, "%s", message);
  }
  worker->safe_calls = RD_SAFE_CALLS;
}
#endif

// Sets the worker's stack limit for the calling thread. The last eighth of the stack is a margin
// for large frames and library calls.
RD_PRIVATE void rd_find_stack_limit(rd_worker* worker) {
  static __thread uintptr_t limit;
  if (!limit && rd_the_program.recursive) {
    size_t size = (size_t)512 << 10;
    void* lowest = (char*)__builtin_frame_address(0) - size;
#if defined(__EMSCRIPTEN__)
    lowest = (void*)emscripten_stack_get_end();
    size = emscripten_stack_get_base() - emscripten_stack_get_end();
#elif defined(__linux__)
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &lowest, &size);
      pthread_attr_destroy(&attributes);
    }
#endif
    limit = (uintptr_t)lowest + size / 8;
  }
  worker->stack_limit = limit;
  worker->safe_calls = 0;
}
