// What a Python package that was built ahead of time needs besides its program. It runs on any
// processor, and `python/raido/_prebuilt.py` loads it.
#pragma once

#include "runtime/core/features.h"
#include "runtime/hosts/embedded.h"
#include "runtime/hosts/interrupts.h"

#define RD_EXPORTED __attribute__((visibility("default")))

RD_EXPORTED int raido_best_level(void) {
  return (int)rd_best_level();
}

RD_EXPORTED int raido_call(const rd_embedding* program, void* context, int entry,
                           const rd_exchange* arguments, rd_exchange* results,
                           bool is_interruptible, char** error) {
  const rd_call_options options = {is_interruptible ? rd_catch_interrupts() : NULL, NULL, false};
  const int status = program->call(context, entry, arguments, results, &options, error);
  if (is_interruptible) {
    rd_stop_catching_interrupts();
  }
  return status;
}

RD_EXPORTED void raido_free(char* error) {
  free(error);
}
