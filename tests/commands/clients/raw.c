// Makes arrays from buffers of its own on either GPU back end, first as copies and then borrowed.
// The library's entry points are `rest` (\xs -> xs[1:]), `pick` (\xs i -> map (+ xs[i]) xs) and
// `clear`, which consumes its argument and sets the first element to 0.

#include <assert.h>

#include "p.h"

static const int32_t numbers[] = {5, 6, 7};
static struct futhark_context* context;

#ifdef FUTHARK_BACKEND_cuda
typedef CUdeviceptr buffer;
#ifndef CUDA_VERSION
int cuMemAlloc_v2(CUdeviceptr* made, size_t bytes);
int cuMemFree_v2(CUdeviceptr old);
int cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes);
#endif

static buffer allocate(void) {
  buffer made;
  assert(cuMemAlloc_v2(&made, sizeof numbers) == 0);
  return made;
}

static void fill(buffer to, const int32_t* from) {
  assert(cuMemcpyHtoD_v2(to, from, sizeof numbers) == 0);
}

static void release(buffer old) {
  assert(cuMemFree_v2(old) == 0);
}
#else
typedef cl_mem buffer;

static buffer allocate(void) {
  cl_context owner;
  assert(clGetCommandQueueInfo(futhark_context_get_command_queue(context), CL_QUEUE_CONTEXT,
                               sizeof owner, &owner, NULL) == 0);
  return clCreateBuffer(owner, CL_MEM_READ_WRITE, sizeof numbers, NULL, NULL);
}

static void fill(buffer to, const int32_t* from) {
  assert(clEnqueueWriteBuffer(futhark_context_get_command_queue(context), to, true, 0,
                              sizeof numbers, from, 0, NULL, NULL) == 0);
}

static void release(buffer old) {
  cl_uint holders = 0;
  assert(clGetMemObjectInfo(old, CL_MEM_REFERENCE_COUNT, sizeof holders, &holders, NULL) == 0);
  assert(holders >= 1 && clReleaseMemObject(old) == 0);
}
#endif

static int32_t element(struct futhark_i32_1d* array, int index) {
  int32_t values[3];
  assert(futhark_values_i32_1d(context, array, values) == 0 && futhark_context_sync(context) == 0);
  return values[index];
}

static void use_buffers(bool borrows) {
  struct futhark_context_config* config = futhark_context_config_new();
  if (borrows) {
    futhark_context_config_set_borrow_raw(config, 1);
  }
  context = futhark_context_new(config);
  assert(!futhark_context_get_error(context));
  const buffer own = allocate();
  fill(own, numbers);
  struct futhark_i32_1d *whole = futhark_new_raw_i32_1d(context, own, 3), *rest, *sums, *cleared;
  assert((futhark_values_raw_i32_1d(context, whole) == own) == borrows);
  assert(futhark_entry_rest(context, &rest, whole) == 0 && futhark_context_sync(context) == 0);

  // Only a borrowed array sees a later write, and a result never does.
  fill(own, (const int32_t[]){10, 20, 30});
  assert(element(whole, 0) == (borrows ? 10 : 5));
  assert(element(rest, 0) == 6);
  assert(futhark_entry_pick(context, &sums, whole, 9) != 0 || futhark_context_sync(context) != 0);
  assert(futhark_entry_pick(context, &sums, whole, 1) == 0);
  assert(element(sums, 2) == (borrows ? 50 : 13));
  assert(futhark_entry_clear(context, &cleared, whole) == 0);
  futhark_free_i32_1d(context, whole);
  assert(futhark_context_sync(context) == 0);
  fill(own, (const int32_t[]){1, 2, 3});
  assert(element(cleared, 0) == 0 && element(cleared, 1) == (borrows ? 20 : 6));

  // The library neither reuses the buffer nor frees it, even with an array left in the context.
  struct futhark_i32_1d* fresh = futhark_new_i32_1d(context, numbers, 3);
  assert(futhark_values_raw_i32_1d(context, fresh) != own);
  assert(element(futhark_new_raw_i32_1d(context, own, 3), 2) == 3);
  assert(futhark_shape_i32_1d(context, futhark_new_raw_i32_1d(context, own, 0))[0] == 0);
  assert(futhark_context_clear_caches(context) == 0);
#ifdef FUTHARK_BACKEND_cuda
  // A buffer does not outlive CUDA's context.
  release(own);
  futhark_context_free(context);
#else
  futhark_context_free(context);
  release(own);
#endif
  futhark_context_config_free(config);
}

int main(void) {
  use_buffers(false);
  use_buffers(true);
  puts("done");
}
