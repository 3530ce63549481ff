// The part of driver.h that CUDA and HIP share. All work goes to one stream: the caller's for the
// time of an operator's call, and otherwise the default one.
#pragma once

#include "runtime/gpu/streams.h"

// ---- Devices

// Chooses the device, and writes its name. `advice` says what to check if there is none at all.
RD_PRIVATE void rd_choose_device(rd_worker* worker, const char* vendor, const char* advice,
                                 char chosen[200]) {
  const rd_device_config* config = &worker->context->config->device;
  struct rd_driver* driver = worker->context->device->driver;
  int count = 0, asked = 0;
  const int code = driver->init(0);
  // Without a device, some versions of HIP fail to start with another status than this one.
  const bool is_alone = code == RD_NO_DEVICE || driver->count_devices(&count) == RD_NO_DEVICE;
  rd_check(worker, driver->init_name, is_alone ? 0 : code);
  *chosen = 0;
  for (int index = 0; index < count; index++) {
    char name[200] = "";
    int handle = 0;
    RD_ASK(get_device, &handle, index);
    RD_ASK(get_name, name, (int)sizeof name, handle);
    if (config->lists_devices) {
      printf("%s: %s\n", vendor, name);
    }
    if (rd_is_chosen(config->name, name, &asked) && !*chosen) {
      snprintf(chosen, sizeof name, "%s", *name ? name : vendor);
      driver->device = handle;
    }
  }
  if (!*chosen && count > 0) {
    rd_fail(worker, "No %s device matches; see --list-devices.\n", vendor);
  } else if (!*chosen) {
    rd_fail(worker, "There is no %s device. Check %s.\n", vendor, advice);
  }
}

RD_PRIVATE int rd_attribute(rd_worker* worker, int attribute) {
  struct rd_driver* driver = worker->context->device->driver;
  int value = 0;
  RD_ASK(get_attribute, &value, attribute, driver->device);
  return value;
}

RD_PRIVATE void rd_measure_device(rd_worker* worker, rd_attribute_numbers numbers) {
  struct rd_device* device = worker->context->device;
  struct rd_driver* driver = device->driver;
  const int given = worker->context->config->device.block_size;
  const int warp = device->warp = rd_attribute(worker, numbers.warp);
  // Shuffles need whole warps.
  const int wanted = given > 0 ? rd_max_i32(warp, given / warp * warp) : 256;
  device->most_threads = rd_attribute(worker, numbers.threads_per_block);
  device->block_size = rd_min_i64(wanted, device->most_threads);
  device->processors = rd_attribute(worker, numbers.processors);
  // An eighth of shared memory is left for the arrays that reductions and scans declare.
  device->pool_limit = rd_attribute(worker, numbers.shared_memory_per_block) / 8 * 7;
  device->blocks =
      device->processors *
      rd_max_i64(1, rd_attribute(worker, numbers.threads_per_processor) / device->block_size);
  size_t memory = 0;
  RD_ASK(get_memory, &memory, driver->device);
  device->memory = (int64_t)memory;
  device->caches_kernels = true;
  // A read into memory that is not pinned would wait for the device by itself.
  RD_ON_DEVICE(allocate_pinned, (void**)&device->inbox, sizeof(rd_inbox), 0);
}

// Gives back what `rd_measure_device` and the kernels took.
RD_PRIVATE void rd_release_device(struct rd_device* device) {
  struct rd_driver* driver = device->driver;
  int status;
  rd_driver_unload(device);
  if (device->inbox) {
    (void)RD_TRY_ON_DEVICE(status, release_pinned, device->inbox);
  }
}

// ---- Kernels

RD_PRIVATE void rd_driver_unload(struct rd_device* device) {
  struct rd_driver* driver = device->driver;
  int status;
  if (driver->module) {
    (void)RD_TRY_ON_DEVICE(status, unload_module, driver->module);
    driver->module = NULL;
  }
}

// Loads the image, and gives `kept`. That is freed if the driver refuses the image.
RD_PRIVATE rd_bytes_read rd_load_compiled(rd_worker* worker, rd_bytes_read image,
                                          rd_bytes_read kept) {
  struct rd_driver* driver = worker->context->device->driver;
  int status;
  (void)RD_TRY_ON_DEVICE(status, load_module, &driver->module, image.bytes);
  if (image.bytes != kept.bytes) {
    free(image.bytes);
  }
  if (status != 0) {
    free(kept.bytes);
    rd_check(worker, driver->load_module_name, status);
  }
  return kept;
}

RD_PRIVATE bool rd_driver_load(rd_worker* worker, rd_bytes_read binary) {
  struct rd_driver* driver = worker->context->device->driver;
  int status;
  return RD_TRY_ON_DEVICE(status, load_module, &driver->module, binary.bytes) == 0;
}

RD_PRIVATE bool rd_driver_has_block_size(const struct rd_device* device) {
  struct rd_driver* driver = device->driver;
  char name[40];
  rd_block_size_mark(device, name);
  void* mark;
  int status;
  return RD_TRY_ON_DEVICE(status, get_function, &mark, driver->module, name) == 0;
}

RD_PRIVATE void* rd_driver_kernel(rd_worker* worker, const char* name) {
  struct rd_driver* driver = worker->context->device->driver;
  void* kernel = NULL;
  RD_ON_DEVICE(get_function, &kernel, driver->module, name);
  return kernel;
}

// Launch bounds make the compiler fit each kernel to the block size.
RD_PRIVATE int64_t rd_driver_most_threads(rd_worker* worker, void* kernel RD_UNUSED) {
  return worker->context->device->block_size;
}

RD_PRIVATE void rd_launch_now(rd_worker* worker, void* kernel, rd_grid grid,
                              const rd_argument* arguments, int count) {
  struct rd_driver* driver = worker->context->device->driver;
  void* addresses[count];
  for (int index = 0; index < count; index++) {
    addresses[index] = (void*)arguments[index].address;
  }
  RD_ON_DEVICE(launch, kernel, (unsigned)grid.blocks, 1, 1, (unsigned)grid.threads, 1, 1,
               (unsigned)grid.pool, worker->context->stream, addresses, NULL);
}

// ---- Memory

RD_PRIVATE uint64_t rd_driver_allocate(rd_worker* worker, size_t bytes) {
  struct rd_driver* driver = worker->context->device->driver;
  uint64_t buffer = 0;
  int status;
  (void)RD_TRY_ON_DEVICE(status, allocate, &buffer, bytes);
  rd_check(worker, driver->allocate_name, status == RD_DEVICE_IS_FULL ? 0 : status);
  return status == 0 ? buffer : 0;
}

RD_PRIVATE void rd_driver_free(struct rd_device* device, uint64_t buffer) {
  struct rd_driver* driver = device->driver;
  int status;
  (void)RD_TRY_ON_DEVICE(status, release, buffer);
}

RD_PRIVATE void rd_driver_queue_write(rd_worker* worker, uint64_t buffer, size_t offset,
                                      const void* data, size_t bytes) {
  struct rd_driver* driver = worker->context->device->driver;
  RD_ON_DEVICE(write, buffer + offset, data, bytes, worker->context->stream);
}

RD_PRIVATE void rd_driver_queue_read(rd_worker* worker, uint64_t buffer, size_t offset, void* data,
                                     size_t bytes) {
  struct rd_driver* driver = worker->context->device->driver;
  RD_ON_DEVICE(read, data, buffer + offset, bytes, worker->context->stream);
}

RD_PRIVATE void rd_driver_copy(rd_worker* worker, uint64_t to, size_t to_offset, uint64_t from,
                               size_t from_offset, size_t bytes) {
  struct rd_driver* driver = worker->context->device->driver;
  RD_ON_DEVICE(copy, to + to_offset, from + from_offset, bytes, worker->context->stream);
}

RD_PRIVATE void rd_driver_clear(rd_worker* worker, uint64_t buffer, size_t bytes) {
  struct rd_driver* driver = worker->context->device->driver;
  RD_ON_DEVICE(clear, buffer, 0, bytes, worker->context->stream);
}

RD_PRIVATE void rd_driver_wait(rd_worker* worker) {
  struct rd_driver* driver = worker->context->device->driver;
  RD_ON_DEVICE(wait, worker->context->stream);
}
