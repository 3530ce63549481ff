// Opens and closes a device.
#pragma once

#include "runtime/vulkan/commands.h"

// Turns on all the features that the device has and a shader may use.
RD_VULKAN void rd_vulkan_create_device(rd_vulkan* vulkan) {
  const rd_vulkan_traits* traits = &vulkan->traits;
  rd_vulkan_features features;
  rd_vulkan_link_features(&features);
  features.basic.has_i64 = features.addresses.has_addresses = true;
  features.basic.has_f64 = traits->has_f64;
  features.wide_atomics.in_buffers = features.wide_atomics.in_shared_memory =
      traits->has_wide_atomics;
  features.bytes.in_buffers = traits->stores_bytes;
  features.shorts.in_buffers = traits->stores_shorts;
  const float priority = 1;
  const rd_vk_queue_info queue = {RD_VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                  NULL,
                                  0,
                                  (uint32_t)traits->queue_family,
                                  1,
                                  &priority};
  const rd_vk_device_info info = {RD_VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features.basic, 0, 1,
                                  &queue};
  if (RD_VK(CreateDevice, traits->handle, &info, NULL, &vulkan->device)) {
    vulkan->calls.GetDeviceQueue(vulkan->device, queue.family, 0, &vulkan->queue);
  }
}

RD_VULKAN void rd_vulkan_open_batch(rd_vulkan* vulkan, rd_vulkan_batch* batch) {
  const rd_vk_commands_info commands = {RD_VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                        vulkan->command_pool, 0, 1};
  RD_VK(AllocateCommandBuffers, vulkan->device, &commands, &batch->commands);
  const rd_vk_fence_info fence = {RD_VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  RD_VK(CreateFence, vulkan->device, &fence, NULL, &batch->fence);
  batch->staging.bytes = RD_VULKAN_STAGING_BYTES;
  if (!rd_vulkan_make_arena(
          vulkan, &batch->staging,
          RD_VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | RD_VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
          RD_VK_MEMORY_PROPERTY_HOST_CACHED_BIT)) {
    rd_vulkan_note(vulkan, "vkAllocateMemory", RD_VK_ERROR_OUT_OF_HOST_MEMORY);
  }
  RD_VK(MapMemory, vulkan->device, batch->staging.memory, 0, RD_VULKAN_STAGING_BYTES, 0,
        (void**)&batch->staged);
}

// The state must be zeros but for its `calls`, `traits` and `lock`.
RD_VULKAN void rd_vulkan_open(rd_vulkan* vulkan) {
  rd_vulkan_create_device(vulkan);
  const rd_vk_pool_info pool = {RD_VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                RD_VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                (uint32_t)vulkan->traits.queue_family};
  RD_VK(CreateCommandPool, vulkan->device, &pool, NULL, &vulkan->command_pool);
  const rd_vk_push_range range = {RD_VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                  RD_VULKAN_PUSHED_ARGUMENTS * sizeof(uint64_t)};
  const rd_vk_layout_info layout = {.type = RD_VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                    .push_ranges = {1, &range}};
  RD_VK(CreatePipelineLayout, vulkan->device, &layout, NULL, &vulkan->layout);
  rd_vulkan_open_batch(vulkan, &vulkan->batches[0]);
  rd_vulkan_open_batch(vulkan, &vulkan->batches[1]);
}

// No command may be waiting to run.
RD_VULKAN void rd_vulkan_close(rd_vulkan* vulkan) {
  if (!vulkan->device) {
    return;
  }
  for (size_t index = 0; index < vulkan->arena_count; index++) {
    rd_vulkan_destroy_arena(vulkan, &vulkan->arenas[index]);
  }
  free(vulkan->arenas);
  for (int size_class = 0; size_class < RD_VULKAN_SIZE_CLASSES; size_class++) {
    free(vulkan->free_lists[size_class].addresses);
  }
  for (int index = 0; index < 2; index++) {
    rd_vulkan_destroy_arena(vulkan, &vulkan->batches[index].staging);
    vulkan->calls.DestroyFence(vulkan->device, vulkan->batches[index].fence, NULL);
  }
  vulkan->calls.DestroyPipelineLayout(vulkan->device, vulkan->layout, NULL);
  vulkan->calls.DestroyCommandPool(vulkan->device, vulkan->command_pool, NULL);
  vulkan->calls.DestroyDevice(vulkan->device, NULL);
}
