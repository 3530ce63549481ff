// Implements driver.h with Vulkan, and defines the functions of vulkan_api.h.
#pragma once

#include "runtime/gpu/vulkan_pipelines.c"

struct rd_driver {
  rd_vulkan* vulkan;  // `own`, unless the library that loaded the program shares one.
  rd_vulkan own;
  void* instance;
  rd_shaders shaders;
  rd_inbox inbox;
};

// ---- Choosing a device

// What the kernels need and the device lacks, or null.
RD_PRIVATE const char* rd_missing_feature(const rd_vulkan_traits* traits) {
  const char* basics = rd_vulkan_missing_basics(traits);
  return basics ? basics : rd_unmet_need(traits->has_f64, traits->has_wide_atomics);
}

// Ranks a device; higher is better. Being able to run the kernels counts most.
RD_PRIVATE int rd_merit(const rd_vulkan_traits* traits) {
  return (rd_missing_feature(traits) ? 0 : 4) + (rd_vulkan_is_processor(traits) ? 0 : 2) +
         (traits->basic.kind == RD_VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
}

// Chooses the first of the best devices that match the configuration. Lists them if it is asked to.
RD_PRIVATE void rd_choose_device(rd_worker* worker, struct rd_driver* driver) {
  const rd_device_config* config = &worker->context->config->device;
  rd_vulkan* vulkan = &driver->own;
  rd_vulkan_traits all[RD_VULKAN_MOST_DEVICES];
  driver->instance = rd_vulkan_start(&vulkan->calls);
  const int count = driver->instance ? rd_vulkan_list(&vulkan->calls, driver->instance, all) : 0;
  if (count == 0) {
    rd_fail(worker,
            "There is no Vulkan device. Install Vulkan's loader (libvulkan1 on Debian and Ubuntu) "
            "and your GPU's driver, and check vulkaninfo.\n");
  }
  for (int index = 0, asked = 0; index < count; index++) {
    if (config->lists_devices) {
      printf("%s\n", all[index].basic.name);
    }
    if (rd_is_chosen(config->name, all[index].basic.name, &asked) &&
        (!vulkan->traits.handle || rd_merit(&all[index]) > rd_merit(&vulkan->traits))) {
      vulkan->traits = all[index];
    }
  }
  if (!vulkan->traits.handle) {
    rd_fail(worker, "No Vulkan device matches; see --list-devices.\n");
  }
}

// Vulkan does not tell how many multiprocessors a GPU has, so these are those of a middling one.
RD_PRIVATE void rd_measure_device(struct rd_device* device, const rd_vulkan_traits* traits,
                                  int wanted_threads) {
  enum { RD_USUAL_PROCESSORS = 32 };
  const bool is_processor = rd_vulkan_is_processor(traits);
  snprintf(device->name, sizeof device->name, "%.160s (Vulkan driver %#x)", traits->basic.name,
           traits->basic.driver_version);
  device->memory = (int64_t)traits->memory_bytes;
  device->most_threads = rd_vulkan_most_threads(traits);
  // A processor runs a block's subgroups in turn, so each would fetch the same memory again.
  const int64_t usual_threads = is_processor ? traits->subgroup_size : 256;
  device->block_size = rd_min_i64(wanted_threads > 0 ? wanted_threads : usual_threads,
                                  rd_min_i64(device->most_threads, traits->basic.most_shared_bytes /
                                                                       RD_SHARED_BYTES_PER_THREAD));
  device->processors = is_processor ? rd_available_processors() : RD_USUAL_PROCESSORS;
  // A processor runs one block at a time, and a GPU's multiprocessor several.
  device->blocks = (is_processor ? 1 : 8) * device->processors;
  // A processor runs each thread's loop to its end in turn, so long strides would defeat its cache.
  // A few trips pay for starting the block, and its prefetcher can follow that many streams.
  device->most_blocks = is_processor ? INT32_MAX / device->block_size : 0;
  device->merged_blocks = is_processor ? 12 : 1;
  // Half of shared memory is left for the arrays that reductions and scans declare.
  device->pool_limit = rd_min_i64(traits->basic.most_shared_bytes, 1 << 16) / 2;
}

// ---- The rest of driver.h

RD_PRIVATE rd_vulkan* rd_lock_device(const struct rd_device* device) {
  pthread_mutex_lock(&device->driver->vulkan->lock);
  return device->driver->vulkan;
}

// Fails if a call of the driver's has.
RD_PRIVATE void rd_unlock_device(rd_worker* worker, rd_vulkan* vulkan) {
  const char* failed_call = vulkan->failed_call;
  pthread_mutex_unlock(&vulkan->lock);
  if (failed_call) {
    rd_fail(worker, "The Vulkan call %s failed with error %d.\n", failed_call,
            (int64_t)vulkan->error);
  }
}

RD_PRIVATE void rd_driver_open(rd_worker* worker, struct rd_device* device) {
  const rd_device_config* config = &worker->context->config->device;
  struct rd_driver* driver = device->driver = rd_checked_memory(worker, sizeof *driver);
  pthread_mutex_init(&driver->own.lock, NULL);
  driver->vulkan = config->queue ? config->queue : &driver->own;
  if (!config->queue) {
    rd_choose_device(worker, driver);
  }
  const rd_vulkan_traits* traits = &driver->vulkan->traits;
  if (rd_missing_feature(traits)) {
    rd_fail(worker, "The Vulkan device %s has no %s. Use another device or back end.\n",
            traits->basic.name, rd_missing_feature(traits));
  }
  rd_measure_device(device, traits, config->block_size);
  device->inbox = &driver->inbox;
  if (!config->queue) {
    rd_vulkan_open(rd_lock_device(device));
    rd_unlock_device(worker, driver->vulkan);
  }
}

RD_PRIVATE void rd_driver_unload(struct rd_device* device) {
  rd_vulkan* vulkan = rd_lock_device(device);
  rd_vulkan_wait(vulkan);
  rd_unload_shaders(vulkan, &device->driver->shaders);
  pthread_mutex_unlock(&vulkan->lock);
}

RD_PRIVATE void rd_driver_close(struct rd_device* device) {
  struct rd_driver* driver = device->driver;
  if (!driver) {
    return;
  }
  rd_driver_unload(device);
  rd_vulkan_close(&driver->own);
  if (driver->instance) {
    driver->own.calls.DestroyInstance(driver->instance, NULL);
  }
  pthread_mutex_destroy(&driver->own.lock);
  free(driver);
}

RD_PRIVATE bool rd_driver_load(rd_worker* worker, rd_bytes_read binary) {
  return rd_load_shaders(worker, &worker->context->device->driver->shaders, binary);
}

// Without a binary to make, each shader waits until it is launched.
RD_PRIVATE rd_bytes_read rd_driver_compile(rd_worker* worker, const char* source RD_UNUSED,
                                           bool wants_binary) {
  struct rd_driver* driver = worker->context->device->driver;
  return wants_binary ? rd_dump_shaders(worker, driver->vulkan, &driver->shaders)
                      : (rd_bytes_read){NULL, 0};
}

RD_PRIVATE bool rd_driver_has_block_size(const struct rd_device* device) {
  return device->driver->shaders.loaded_block_size == device->block_size;
}

RD_PRIVATE void* rd_driver_kernel(rd_worker* worker, const char* name) {
  return rd_shader_named(worker, &worker->context->device->driver->shaders, name);
}

RD_PRIVATE int64_t rd_driver_most_threads(rd_worker* worker, void* kernel RD_UNUSED) {
  return worker->context->device->most_threads;
}

RD_PRIVATE uint64_t rd_driver_allocate(rd_worker* worker, size_t bytes) {
  rd_vulkan* vulkan = rd_lock_device(worker->context->device);
  const uint64_t buffer = rd_vulkan_allocate(vulkan, bytes);
  rd_unlock_device(worker, vulkan);
  return buffer;
}

RD_PRIVATE void rd_driver_free(struct rd_device* device, uint64_t buffer) {
  rd_vulkan* vulkan = rd_lock_device(device);
  rd_vulkan_free(vulkan, buffer);
  pthread_mutex_unlock(&vulkan->lock);
}

// Locks the device, once it is clear that it has these bytes. A caller of the raw API may be wrong
// about that.
RD_PRIVATE rd_vulkan* rd_lock_device_with(rd_worker* worker, uint64_t address, size_t bytes) {
  rd_vulkan* vulkan = rd_lock_device(worker->context->device);
  if (!rd_vulkan_arena_of(vulkan, address, bytes)) {
    rd_unlock_device(worker, vulkan);
    rd_fail(worker, "A raw array does not lie in this context's memory.\n");
  }
  return vulkan;
}

RD_PRIVATE void rd_driver_queue_write(rd_worker* worker, uint64_t buffer, size_t offset,
                                      const void* data, size_t bytes) {
  rd_vulkan* vulkan = rd_lock_device_with(worker, buffer + offset, bytes);
  rd_vulkan_transfer(vulkan, buffer + offset, (void*)data, bytes, true);
  rd_unlock_device(worker, vulkan);
}

RD_PRIVATE void rd_driver_queue_read(rd_worker* worker, uint64_t buffer, size_t offset, void* data,
                                     size_t bytes) {
  rd_vulkan* vulkan = rd_lock_device_with(worker, buffer + offset, bytes);
  rd_vulkan_transfer(vulkan, buffer + offset, data, bytes, false);
  rd_unlock_device(worker, vulkan);
}

RD_PRIVATE void rd_driver_clear(rd_worker* worker, uint64_t buffer, size_t bytes) {
  rd_vulkan* vulkan = rd_lock_device_with(worker, buffer, bytes);
  rd_vulkan_clear(vulkan, buffer, bytes);
  rd_unlock_device(worker, vulkan);
}

RD_PRIVATE void rd_driver_copy(rd_worker* worker, uint64_t to, size_t to_offset, uint64_t from,
                               size_t from_offset, size_t bytes) {
  rd_unlock_device(worker, rd_lock_device_with(worker, to + to_offset, bytes));
  rd_vulkan* vulkan = rd_lock_device_with(worker, from + from_offset, bytes);
  rd_vulkan_copy(vulkan, to + to_offset, from + from_offset, bytes);
  rd_unlock_device(worker, vulkan);
}

RD_PRIVATE void rd_driver_launch(rd_worker* worker, void* kernel, rd_grid grid,
                                 const rd_argument* arguments, int count) {
  struct rd_driver* driver = worker->context->device->driver;
  const rd_vk_handle pipeline =
      rd_pipeline_for(worker, driver->vulkan, &driver->shaders, kernel, grid);
  uint64_t words[count];
  for (int index = 0; index < count; index++) {
    words[index] = 0;
    memcpy(&words[index], arguments[index].address, arguments[index].size);
  }
  rd_vulkan* vulkan = rd_lock_device(worker->context->device);
  rd_vulkan_dispatch(vulkan, pipeline, (uint64_t)grid.blocks, words, (size_t)count);
  rd_unlock_device(worker, vulkan);
}

RD_PRIVATE void rd_driver_wait(rd_worker* worker) {
  rd_vulkan* vulkan = rd_lock_device(worker->context->device);
  rd_vulkan_wait(vulkan);
  rd_unlock_device(worker, vulkan);
}

// All launches go in batches, so those of a loop need nothing more.
RD_API void rd_begin_trip(rd_worker* worker RD_UNUSED) {}
RD_API void rd_end_trips(rd_worker* worker RD_UNUSED) {}
