// Asks Vulkan's devices what they have.
#pragma once

#include <string.h>

#include "runtime/vulkan/calls.h"

enum {
  RD_VULKAN_MOST_DEVICES = 16,
  RD_VULKAN_LEAST_SHARED_BYTES = 32 << 10,
  // Old versions of Mesa's driver for processors silently end a shader's loops after 65,535 trips.
  // This is the earliest that is known not to.
  RD_VULKAN_LEAST_LAVAPIPE = 26
};

typedef struct {
  void* handle;
  rd_vk_basic_properties basic;
  rd_vk_memory_properties memory;
  rd_vk_float_properties floats;
  uint64_t memory_bytes, most_allocated_bytes;
  uint32_t subgroup_size;
  int queue_family;  // One that computes, or -1.
  bool has_addresses, has_i64, has_f64, has_wide_atomics;
  bool stores_bytes, stores_shorts;  // Otherwise a shader changes the word around them.
} rd_vulkan_traits;

// The features that shaders may use, linked as Vulkan takes them.
typedef struct {
  rd_vk_features basic;
  rd_vk_address_features addresses;
  rd_vk_wide_atomic_features wide_atomics;
  rd_vk_byte_features bytes;
  rd_vk_short_features shorts;
} rd_vulkan_features;

RD_VULKAN void rd_vulkan_link_features(rd_vulkan_features* features) {
  memset(features, 0, sizeof *features);
  features->basic.type = RD_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  features->basic.next = &features->addresses;
  features->addresses.type = RD_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES;
  features->addresses.next = &features->wide_atomics;
  features->wide_atomics.type = RD_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES;
  features->wide_atomics.next = &features->bytes;
  features->bytes.type = RD_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES;
  features->bytes.next = &features->shorts;
  features->shorts.type = RD_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES;
}

RD_VULKAN void rd_vulkan_ask_for_features(const rd_vk_calls* calls, rd_vulkan_traits* traits) {
  rd_vulkan_features features;
  rd_vulkan_link_features(&features);
  calls->GetPhysicalDeviceFeatures2(traits->handle, &features.basic);
  traits->has_addresses = features.addresses.has_addresses;
  traits->has_i64 = features.basic.has_i64;
  traits->has_f64 = features.basic.has_f64;
  traits->has_wide_atomics =
      features.wide_atomics.in_buffers && features.wide_atomics.in_shared_memory;
  traits->stores_bytes = features.bytes.in_buffers;
  traits->stores_shorts = features.shorts.in_buffers;
}

RD_VULKAN void rd_vulkan_ask_for_limits(const rd_vk_calls* calls, rd_vulkan_traits* traits) {
  traits->floats.type = RD_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES;
  rd_vk_subgroup_properties subgroups = {RD_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
                                         &traits->floats};
  rd_vk_allocation_properties allocations = {
      RD_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES, &subgroups};
  rd_vk_properties properties = {RD_VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &allocations};
  calls->GetPhysicalDeviceProperties2(traits->handle, &properties);
  traits->subgroup_size = subgroups.size;
  traits->most_allocated_bytes = allocations.most_bytes;
}

// The first of the allowed types of memory that has these flags, or -1. Drivers list the fastest
// first.
RD_VULKAN int rd_vulkan_memory_type(const rd_vulkan_traits* traits, uint32_t allowed,
                                    uint32_t flags) {
  for (uint32_t type = 0; type < traits->memory.type_count; type++) {
    if (allowed >> type & 1 && (traits->memory.types[type].flags & flags) == flags) {
      return (int)type;
    }
  }
  return -1;
}

RD_VULKAN void rd_vulkan_describe(const rd_vk_calls* calls, void* handle,
                                  rd_vulkan_traits* traits) {
  memset(traits, 0, sizeof *traits);
  traits->handle = handle;
  calls->GetPhysicalDeviceProperties(handle, &traits->basic);
  calls->GetPhysicalDeviceMemoryProperties(handle, &traits->memory);
  const int own_type =
      rd_vulkan_memory_type(traits, UINT32_MAX, RD_VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  traits->memory_bytes = traits->memory.heaps[traits->memory.types[own_type].heap].bytes;
  rd_vk_queue_family families[16];
  uint32_t count = sizeof families / sizeof *families;
  calls->GetPhysicalDeviceQueueFamilyProperties(handle, &count, families);
  traits->queue_family = (int)count - 1;
  while (traits->queue_family >= 0 &&
         !(families[traits->queue_family].flags & RD_VK_QUEUE_COMPUTE_BIT)) {
    traits->queue_family--;
  }
  if (traits->basic.api_version >= RD_VK_API_VERSION_1_2) {
    rd_vulkan_ask_for_features(calls, traits);
    rd_vulkan_ask_for_limits(calls, traits);
  }
}

// Describes the instance's devices, and gives their number.
RD_VULKAN int rd_vulkan_list(const rd_vk_calls* calls, void* instance,
                             rd_vulkan_traits all[RD_VULKAN_MOST_DEVICES]) {
  void* handles[RD_VULKAN_MOST_DEVICES];
  uint32_t count = RD_VULKAN_MOST_DEVICES;
  if (calls->EnumeratePhysicalDevices(instance, &count, handles) < 0) {
    return 0;
  }
  for (uint32_t index = 0; index < count; index++) {
    rd_vulkan_describe(calls, handles[index], &all[index]);
  }
  return (int)count;
}

RD_VULKAN bool rd_vulkan_is_processor(const rd_vulkan_traits* traits) {
  return traits->basic.kind == RD_VK_PHYSICAL_DEVICE_TYPE_CPU;
}

RD_VULKAN bool rd_vulkan_is_lavapipe(const rd_vulkan_traits* traits) {
  return traits->basic.vendor == RD_VK_VENDOR_ID_MESA && rd_vulkan_is_processor(traits);
}

// What every program needs and the device lacks, or null.
RD_VULKAN const char* rd_vulkan_missing_basics(const rd_vulkan_traits* traits) {
  if (traits->basic.api_version < RD_VK_API_VERSION_1_2 || traits->queue_family < 0) {
    return "compute shaders of Vulkan 1.2";
  }
  if (!traits->has_addresses) {
    return "addresses for its buffers (bufferDeviceAddress)";
  }
  if (!traits->has_i64) {
    return "64-bit integers (shaderInt64), which indices need";
  }
  if (traits->basic.most_shared_bytes < RD_VULKAN_LEAST_SHARED_BYTES) {
    return "32 KiB of shared memory (maxComputeSharedMemorySize)";
  }
  if (rd_vulkan_is_lavapipe(traits) &&
      traits->basic.driver_version >> 22 < RD_VULKAN_LEAST_LAVAPIPE) {
    return "loops of more than 65,535 trips, which need lavapipe 26 or later";
  }
  return NULL;
}

RD_VULKAN uint32_t rd_vulkan_most_threads(const rd_vulkan_traits* traits) {
  const rd_vk_basic_properties* basic = &traits->basic;
  return basic->most_threads < basic->most_threads_along[0] ? basic->most_threads
                                                            : basic->most_threads_along[0];
}
