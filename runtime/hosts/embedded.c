// Implements embedded.h, for a program that is loaded as a shared object. Arguments stay in the
// caller's memory where they can, and each array result gets a block of its own unless it may share
// an argument's memory.
#pragma once

#include "runtime/hosts/embedded.h"
#include "runtime/threads/context.c"

#ifdef RD_GPU
#include "runtime/gpu/driver.h"
#endif

// One leaf of an argument, as it is lent to generated code.
typedef struct {
  rd_leaf* leaf;
  uint64_t bytes;
  rd_block* copy;  // Holds the elements if they had to be copied; otherwise null.
} rd_loan;

typedef struct {
  const rd_entry* entry;
  const rd_exchange* arguments;
  rd_exchange* results;
  const rd_call_options* options;
  rd_loan* loans;
  int loan_count;
  rd_block** stand_ins;  // For each argument or result in a device's buffer; from `malloc`.
} rd_embedded_call;

RD_PRIVATE const rd_type* rd_parameter_type(const rd_entry* entry, int parameter) {
  return &rd_the_program.types[entry->parameters[parameter].type];
}

RD_PRIVATE uint64_t rd_array_bytes(rd_leaf_type type, const int64_t* shape) {
  uint64_t bytes = rd_element_size(type.element);
  for (int dimension = 0; dimension < type.rank; dimension++) {
    bytes = rd_bytes(bytes, shape[dimension]);
  }
  return bytes;
}

// ---- Where arrays live

#ifdef RD_GPU
RD_PRIVATE rd_block* rd_copy_of_leaf(rd_worker* worker, const rd_leaf* leaf, uint64_t bytes) {
  rd_block* copy = rd_device_allocate(worker, (int64_t)bytes, 1);
  rd_device_copy(worker, copy, 0, leaf->block, rd_leaf_offset(leaf), (int64_t)bytes);
  return copy;
}

RD_PRIVATE rd_block* rd_copy_of_host(rd_worker* worker, void* data, uint64_t bytes) {
  rd_block* copy = rd_device_allocate(worker, (int64_t)bytes, 1);
  if (bytes > 0) {
    rd_driver_write(worker, copy->buffer, 0, data, bytes);
  }
  return copy;
}

// Makes the loan refer to the caller's device buffer, through a block that no allocator knows. Like
// any other, that block has host bytes to stage transfers.
RD_PRIVATE void rd_refer(rd_worker* worker, const rd_exchange* argument, rd_loan* loan,
                         rd_block** stand_in) {
  const uint64_t capacity = argument->offset + loan->bytes;
  rd_block* block = *stand_in = malloc(RD_HEADER_BYTES + capacity);
  if (!block) {
    rd_out_of_memory(worker, capacity);
  }
  *block = (rd_block){.references = 1,
                      .owner = worker,
                      .capacity = capacity,
                      .exported = true,
                      .buffer = argument->buffer};
  loan->leaf->block = block;
  loan->leaf->data = (char*)rd_data(block) + argument->offset;
}

RD_PRIVATE void rd_locate_result(const rd_leaf* leaf, rd_exchange* result) {
  result->buffer = leaf->block->buffer;
  result->offset = (uint64_t)rd_leaf_offset(leaf);
}

RD_PRIVATE void rd_load_scalar(rd_worker* worker, const rd_exchange* place, rd_leaf* leaf,
                               uint64_t bytes) {
  if (place->buffer) {
    rd_driver_read(worker, place->buffer, place->offset, &leaf->scalar, bytes);
  } else {
    memcpy(&leaf->scalar, place->data, bytes);
  }
}

// Writes a result to its place, unless it was built there.
RD_PRIVATE void rd_fill_place(rd_worker* worker, const rd_exchange* place, const rd_leaf* leaf,
                              int rank, uint64_t bytes) {
  if (rank == 0) {
    rd_driver_write(worker, place->buffer, place->offset, &leaf->scalar, bytes);
    return;
  }
  const uint64_t offset = (uint64_t)rd_leaf_offset(leaf);
  if (leaf->block->buffer != place->buffer || offset != place->offset) {
    rd_driver_copy(worker, place->buffer, place->offset, leaf->block->buffer, offset, bytes);
  }
}

RD_PRIVATE void rd_complete(rd_worker* worker) {
  rd_finish(worker);
}

RD_PRIVATE const char* rd_kernel_source(void) {
  return rd_the_device_program.source;
}
#else
RD_PRIVATE rd_block* rd_copy_of_leaf(rd_worker* worker, const rd_leaf* leaf, uint64_t bytes) {
  rd_block* copy = rd_allocate(worker, bytes);
  if (bytes > 0) {
    rd_copy_bytes(worker, rd_data(copy), leaf->data, bytes);
  }
  return copy;
}

RD_PRIVATE rd_block* rd_copy_of_host(rd_worker* worker, void* data, uint64_t bytes) {
  const rd_leaf leaf = {NULL, data};
  return rd_copy_of_leaf(worker, &leaf, bytes);
}

RD_PRIVATE void rd_refer(rd_worker* worker, const rd_exchange* argument, rd_loan* loan,
                         rd_block** stand_in) {
  loan->leaf->data = argument->data;
}

RD_PRIVATE void rd_locate_result(const rd_leaf* leaf, rd_exchange* result) {
  result->data = leaf->data;
}

RD_PRIVATE void rd_load_scalar(rd_worker* worker, const rd_exchange* place, rd_leaf* leaf,
                               uint64_t bytes) {
  memcpy(&leaf->scalar, place->data, bytes);
}

RD_PRIVATE void rd_fill_place(rd_worker* worker, const rd_exchange* place, const rd_leaf* leaf,
                              int rank, uint64_t bytes) {
  if (rank == 0 || leaf->data != place->data) {
    rd_copy_bytes(worker, place->data, rank == 0 ? &leaf->scalar : leaf->data, bytes);
  }
}

RD_PRIVATE void rd_complete(rd_worker* worker) {}

RD_PRIVATE const char* rd_kernel_source(void) {
  return NULL;
}
#endif

// ---- Calls

// Points the loan's leaf at the argument's elements, or at a copy if the access asks for one.
RD_PRIVATE void rd_lend(rd_worker* worker, const rd_exchange* argument, rd_loan* loan,
                        rd_block** stand_in) {
  if (argument->access == RD_COPY && !argument->buffer) {
    loan->copy = rd_copy_of_host(worker, argument->data, loan->bytes);
  } else {
    rd_refer(worker, argument, loan, stand_in);
    loan->copy =
        argument->access == RD_COPY ? rd_copy_of_leaf(worker, loan->leaf, loan->bytes) : NULL;
  }
  if (loan->copy) {
    loan->leaf->block = loan->copy;
    loan->leaf->data = rd_data(loan->copy);
  }
}

// The argument that a result is a part of, or -1.
RD_PRIVATE int rd_find_lender(const rd_embedded_call* call, const rd_leaf* leaf, uint64_t bytes) {
  for (int index = 0; index < call->loan_count; index++) {
    const rd_loan* loan = &call->loans[index];
    if (bytes > 0 && bytes <= loan->bytes &&
        (uintptr_t)leaf->data - (uintptr_t)loan->leaf->data <= loan->bytes - bytes) {
      return index;
    }
  }
  return -1;
}

// Hands the result's leaves to the caller. The caller may write to a result, so one that shares a
// block, as with a constant, is copied.
RD_PRIVATE void rd_deliver(rd_worker* worker, const rd_embedded_call* call, const rd_type* type,
                           rd_leaf* leaves) {
  uint64_t bytes[type->leaf_count];
  for (int index = 0; index < type->leaf_count; index++) {
    rd_leaf* leaf = &leaves[index];
    const rd_leaf_type leaf_type = type->leaves[index];
    bytes[index] = leaf_type.rank > 0 ? rd_array_bytes(leaf_type, leaf->shape) : 0;
    const int lender = rd_find_lender(call, leaf, bytes[index]);
    call->results[index].lender =
        lender >= 0 && call->arguments[lender].access == RD_SHARE ? lender : -1;
    if (lender >= 0 && !leaf->block) {
      leaf->block = rd_retain(call->loans[lender].copy);
    }
  }
  for (int index = 0; index < call->loan_count; index++) {
    rd_release(call->loans[index].copy);
  }
  for (int index = 0; index < type->leaf_count; index++) {
    rd_leaf* leaf = &leaves[index];
    if (type->leaves[index].rank > 0 && call->results[index].lender < 0 &&
        (!leaf->block || leaf->block->references > 1)) {
      rd_block* copy = rd_copy_of_leaf(worker, leaf, bytes[index]);
      rd_release(leaf->block);
      leaf->block = copy;
      leaf->data = rd_data(copy);
    }
  }
  rd_complete(worker);
  for (int index = 0; index < type->leaf_count; index++) {
    rd_exchange* result = &call->results[index];
    if (type->leaves[index].rank == 0) {
      memcpy(&result->scalar, &leaves[index].scalar, sizeof result->scalar);
      continue;
    }
    rd_locate_result(&leaves[index], result);
    if (result->lender < 0) {
      rd_export(leaves[index].block);
      result->block = leaves[index].block;
    }
  }
}

// Runs an operator, which builds its results in their places where it can, and copies the rest.
RD_PRIVATE void rd_run_with_places(rd_worker* worker, const rd_embedded_call* call,
                                   const rd_type* type, rd_object* const* objects) {
  rd_leaf leaves[type->leaf_count];
  int64_t shapes[type->leaf_count][RD_MAX_RANK];
  for (int index = 0; index < type->leaf_count; index++) {
    const rd_exchange* place = &call->results[index];
    leaves[index] = (rd_leaf){NULL, NULL, shapes[index]};
    rd_loan loan = {&leaves[index], rd_array_bytes(type->leaves[index], place->shape)};
    if (type->leaves[index].rank > 0) {
      memcpy(shapes[index], place->shape, (size_t)type->leaves[index].rank * sizeof(int64_t));
      rd_refer(worker, place, &loan, &call->stand_ins[call->loan_count + index]);
    }
  }
  call->entry->function(worker, leaves, objects);
  for (int index = 0; index < type->leaf_count; index++) {
    const rd_leaf_type leaf_type = type->leaves[index];
    const uint64_t bytes = rd_array_bytes(leaf_type, shapes[index]);
    if (bytes > 0) {
      rd_fill_place(worker, &call->results[index], &leaves[index], leaf_type.rank, bytes);
    }
    rd_release(leaves[index].block);
  }
  rd_complete(worker);
}

RD_PRIVATE void rd_run_embedded(rd_worker* worker, void* argument) {
  const rd_embedded_call* call = argument;
  worker->context->stream = call->options->stream;
  worker->stop = call->options->stop ? call->options->stop : worker->stop;
  rd_poll(worker);
  const int count = call->entry->parameter_count;
  // The arguments' objects are built on the stack, one after another.
  uint64_t room[(count * sizeof(rd_object) + call->loan_count * sizeof(rd_leaf)) / 8 + 1];
  rd_object* objects[count + 1];
  char* next = memset(room, 0, sizeof room);
  for (int parameter = 0, index = 0; parameter < count; parameter++) {
    rd_object* object = objects[parameter] = (rd_object*)next;
    const rd_type* type = object->type = rd_parameter_type(call->entry, parameter);
    next += sizeof(rd_object) + type->leaf_count * sizeof(rd_leaf);
    for (int leaf = 0; leaf < type->leaf_count; leaf++, index++) {
      const rd_exchange* given = &call->arguments[index];
      rd_loan* loan = &call->loans[index];
      *loan = (rd_loan){&object->leaves[leaf]};
      loan->leaf->shape = given->shape;
      memcpy(&loan->leaf->scalar, &given->scalar, sizeof given->scalar);
      if (type->leaves[leaf].rank > 0) {
        loan->bytes = rd_array_bytes(type->leaves[leaf], given->shape);
        rd_lend(worker, given, loan, &call->stand_ins[index]);
      } else if (call->options->has_places) {
        rd_load_scalar(worker, given, loan->leaf, rd_element_size(type->leaves[leaf].element));
      }
    }
  }
  const rd_type* type = rd_parameter_type(call->entry, count);
  if (call->options->has_places) {
    rd_run_with_places(worker, call, type, objects);
    return;
  }
  rd_leaf leaves[type->leaf_count];
  for (int index = 0; index < type->leaf_count; index++) {
    leaves[index] = (rd_leaf){NULL, NULL, call->results[index].shape};
  }
  call->entry->function(worker, leaves, objects);
  rd_deliver(worker, call, type, leaves);
}

RD_PRIVATE int rd_embedded_run(void* context, int entry_index, const rd_exchange* arguments,
                               rd_exchange* results, const rd_call_options* options, char** error) {
  const rd_entry* entry = &rd_the_program.entries[entry_index];
  int count = 0;
  for (int parameter = 0; parameter < entry->parameter_count; parameter++) {
    count += rd_parameter_type(entry, parameter)->leaf_count;
  }
  rd_loan loans[count + 1];
  const int stand_in_count = count + rd_parameter_type(entry, entry->parameter_count)->leaf_count;
  rd_block* stand_ins[stand_in_count];
  memset(stand_ins, 0, sizeof stand_ins);
  rd_embedded_call call = {entry, arguments, results, options, loans, count, stand_ins};
  const int status = rd_enter(context, rd_run_embedded, &call);
  ((struct futhark_context*)context)->stream = NULL;
  for (int index = 0; index < stand_in_count; index++) {
    free(stand_ins[index]);
  }
  *error = status != 0 ? futhark_context_get_error(context) : NULL;
  return status;
}

// ---- Contexts

RD_PRIVATE void rd_embedded_close(void* context) {
  struct futhark_context_config* config = ((struct futhark_context*)context)->config;
  futhark_context_free(context);
  futhark_context_config_free(config);
}

RD_PRIVATE void* rd_embedded_open(const rd_embedded_options* options, char** error) {
  struct futhark_context_config* config = futhark_context_config_new();
  *error = NULL;
  if (!config) {
    return NULL;
  }
  config->threads = options->threads;
  // Recursion needs far larger stacks than the shared threads have.
  config->shared_threads = rd_the_program.recursive ? NULL : options->shared_threads;
  config->device.name = strdup(options->device);
  config->device.queue = options->queue;
  config->device.is_embedded = true;
  struct futhark_context* context = futhark_context_new(config);
  if (!context) {
    futhark_context_config_free(config);
  } else if ((*error = futhark_context_get_error(context))) {
    rd_embedded_close(context);
    return NULL;
  }
  return context;
}

// The caller sees to it that no call is running.
RD_PRIVATE void rd_embedded_release(void* context, void* block) {
  rd_give_up_block(block);
}

RD_PRIVATE uint64_t rd_embedded_cached_bytes(void* context) {
  const struct futhark_context* ctx = context;
  uint64_t bytes = 0;
  for (int index = 0; index < ctx->worker_count; index++) {
    bytes += ctx->workers[index].cached_bytes;
  }
  return bytes;
}

RD_PRIVATE void rd_embedded_clear_caches(void* context) {
  futhark_context_clear_caches(context);
}

__attribute__((visibility("default"))) const rd_embedding raido_embedding = {
    rd_embedded_open,         rd_embedded_close,        rd_embedded_run, rd_embedded_release,
    rd_embedded_cached_bytes, rd_embedded_clear_caches, rd_kernel_source};
