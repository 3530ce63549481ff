// An OpenCL client of shapes.fut, which shares its own queue and buffer with the library.

#include <assert.h>

#include "p.h"

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  assert(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
  assert(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
  cl_context owner = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(owner, device, 0, NULL);
  int32_t numbers[] = {5, 6, 7}, first = 0;
  cl_mem buffer = clCreateBuffer(owner, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);

  struct futhark_context_config* config = futhark_context_config_new();
  futhark_context_config_set_command_queue(config, queue);
  struct futhark_context* context = futhark_context_new(config);
  assert(!futhark_context_get_error(context));
  assert(futhark_context_get_command_queue(context) == queue);
  assert(futhark_context_get_program(context));

  struct futhark_i32_1d *whole = futhark_new_raw_i32_1d(context, buffer, 3), *rest;
  assert(futhark_values_raw_i32_1d(context, whole) != buffer);
  assert(futhark_entry_rest(context, &rest, whole) == 0);
  futhark_free_i32_1d(context, whole);
  cl_mem sliced = futhark_values_raw_i32_1d(context, rest);
  assert(clEnqueueReadBuffer(queue, sliced, true, 0, sizeof first, &first, 0, NULL, NULL) == 0);
  assert(first == 6);

  // A kernel's failure is reported by the next wait, and only once.
  struct futhark_i32_1d* spread;
  assert(futhark_entry_spread(context, &spread, rest, 100, 7) == 0);
  assert(futhark_context_sync(context) == FUTHARK_PROGRAM_ERROR);
  assert(futhark_context_sync(context) == 0);
  futhark_free_i32_1d(context, spread);
  futhark_free_i32_1d(context, rest);
  futhark_context_free(context);
  futhark_context_config_free(config);

  // The buffer and the queue are still the client's.
  assert(clEnqueueReadBuffer(queue, buffer, true, 0, sizeof first, &first, 0, NULL, NULL) == 0);
  assert(first == 5);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(owner);
  puts("done");
}
