// What runtime/javascript/library.js needs beside the C API.
#pragma once

#include <emscripten/emscripten.h>

#include "runtime/hosts/library.c"

// All contexts share the threads that were started with the module. Only one JavaScript thread can
// call it, so there is never more than one job.
static rd_crew rd_module_crew;

RD_PRIVATE void rd_run_on_module_crew(int seats, rd_job* job, void* argument) {
  rd_run_job(&rd_module_crew, seats, job, argument);
}

RD_PRIVATE void rd_do_nothing(void* argument RD_UNUSED, int seat RD_UNUSED) {}

// It also starts the crew, while there is still memory for its stacks.
EMSCRIPTEN_KEEPALIVE struct futhark_context_config* rd_new_config(int threads, bool profiling,
                                                                  bool logging) {
  struct futhark_context_config* config = futhark_context_config_new();
  rd_module_crew.stack_size = rd_stack_size(threads);
  rd_run_on_module_crew(threads, rd_do_nothing, NULL);
  if (config) {
    config->threads = threads;
    config->profiling = profiling;
    config->logging = logging;
    config->shared_threads = rd_run_on_module_crew;
  }
  return config;
}

// Unlike the function of the C API, it takes all 64 bits. Says whether the parameter exists.
EMSCRIPTEN_KEEPALIVE bool rd_tune(struct futhark_context_config* config, const char* name,
                                  int64_t value) {
  const int index = rd_tuning_param_named(name);
  if (index >= 0) {
    config->tuning[index] = value;
  }
  return index >= 0;
}

// Gives memory to an array that `futhark_new_raw_*` has made without any, so that JavaScript can
// fill it in place. Gives null on failure.
EMSCRIPTEN_KEEPALIVE rd_object* rd_give_memory(struct futhark_context* ctx, rd_object* array) {
  return rd_with_memory(ctx, array);
}

RD_PRIVATE void rd_copy_shared_leaves(rd_worker* worker, void* argument) {
  rd_object* object = argument;
  for (int leaf = 0; leaf < object->type->leaf_count; leaf++) {
    const rd_leaf shared = object->leaves[leaf];
    if (shared.block && shared.block->references > 1) {
      rd_give_block(worker, &object->leaves[leaf], rd_leaf_bytes(object, leaf, 0));
      rd_fill_leaf(object, leaf, shared.data);
      rd_give_up_block(shared.block);
    }
  }
}

// Gives an object copies of the arrays that it shares with others. Gives the status.
EMSCRIPTEN_KEEPALIVE int rd_unshare(struct futhark_context* ctx, rd_object* object) {
  return rd_enter(ctx, rd_copy_shared_leaves, object);
}

EMSCRIPTEN_KEEPALIVE rd_f16 rd_bits_of_half(double number) {
  return rd_f16_from_f64(number);
}

EMSCRIPTEN_KEEPALIVE float rd_number_of_half(rd_f16 bits) {
  return rd_f32_from_f16(bits);
}
