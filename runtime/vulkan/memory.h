// The device's memory. A buffer is known by its address, which is how shaders reach it, so no limit
// on descriptors or their ranges applies. A driver may allow only 4096 allocations, so small
// buffers are cut from shared ones.
#pragma once

#include <stdlib.h>

#include "runtime/vulkan/state.h"

enum { RD_VULKAN_SMALLEST_BUFFER = 256, RD_VULKAN_SLAB_BYTES = 2 << 20 };

RD_VULKAN void rd_vulkan_destroy_arena(rd_vulkan* vulkan, const rd_vulkan_arena* arena) {
  vulkan->calls.DestroyBuffer(vulkan->device, arena->buffer, NULL);
  vulkan->calls.FreeMemory(vulkan->device, arena->memory, NULL);
}

// Gives the status. The memory has the `needed` flags, and if possible the `wanted` ones.
RD_VULKAN int rd_vulkan_back_buffer(rd_vulkan* vulkan, rd_vulkan_arena* arena, uint32_t needed,
                                    uint32_t wanted) {
  rd_vk_memory_needs needs;
  vulkan->calls.GetBufferMemoryRequirements(vulkan->device, arena->buffer, &needs);
  int type = rd_vulkan_memory_type(&vulkan->traits, needs.types, needed | wanted);
  type = type >= 0 ? type : rd_vulkan_memory_type(&vulkan->traits, needs.types, needed);
  rd_vk_memory_flags flags = {RD_VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                              RD_VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const rd_vk_memory_info info = {RD_VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.bytes,
                                  (uint32_t)type};
  rd_vk_handle memory = 0;
  const int code = vulkan->calls.AllocateMemory(vulkan->device, &info, NULL, &memory);
  arena->memory = code < 0 ? 0 : memory;
  return code < 0 ? code : vulkan->calls.BindBufferMemory(vulkan->device, arena->buffer, memory, 0);
}

// Gives false if the device is full.
RD_VULKAN bool rd_vulkan_make_arena(rd_vulkan* vulkan, rd_vulkan_arena* arena, uint32_t needed,
                                    uint32_t wanted) {
  if (vulkan->failed_call || arena->bytes > vulkan->traits.most_allocated_bytes ||
      arena->bytes > vulkan->traits.memory_bytes) {
    return false;
  }
  const rd_vk_buffer_info info = {.type = RD_VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .bytes = arena->bytes,
                                  .usage = RD_VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                           RD_VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                           RD_VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                           RD_VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  int code = vulkan->calls.CreateBuffer(vulkan->device, &info, NULL, &arena->buffer);
  if (code == RD_VK_SUCCESS && (code = rd_vulkan_back_buffer(vulkan, arena, needed, wanted)) < 0) {
    rd_vulkan_destroy_arena(vulkan, arena);
  }
  if (code < 0) {
    const bool is_full = code == RD_VK_ERROR_OUT_OF_DEVICE_MEMORY ||
                         code == RD_VK_ERROR_OUT_OF_HOST_MEMORY ||
                         code == RD_VK_ERROR_TOO_MANY_OBJECTS;
    rd_vulkan_note(vulkan, "vkAllocateMemory", is_full ? RD_VK_SUCCESS : code);
    arena->buffer = arena->memory = 0;
    return false;
  }
  const rd_vk_address_info subject = {RD_VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                      arena->buffer};
  arena->address = vulkan->calls.GetBufferDeviceAddress(vulkan->device, &subject);
  return true;
}

// How many arenas start at or before the address.
RD_VULKAN size_t rd_vulkan_arenas_up_to(const rd_vulkan* vulkan, uint64_t address) {
  size_t low = 0, high = vulkan->arena_count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (vulkan->arenas[middle].address <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// The arena that holds these bytes, or null.
RD_VULKAN rd_vulkan_arena* rd_vulkan_arena_of(const rd_vulkan* vulkan, uint64_t address,
                                              uint64_t bytes) {
  const size_t count = rd_vulkan_arenas_up_to(vulkan, address);
  rd_vulkan_arena* arena = count > 0 ? &vulkan->arenas[count - 1] : NULL;
  return arena && address - arena->address + bytes <= arena->bytes ? arena : NULL;
}

// Makes an array from `malloc` hold `count` items, and says whether there was memory for that.
RD_VULKAN bool rd_vulkan_reserve(void* array, size_t* capacity, size_t count, size_t item_bytes) {
  void* larger = count <= *capacity ? NULL : realloc(*(void**)array, 2 * count * item_bytes);
  if (larger) {
    *(void**)array = larger;
    *capacity = 2 * count;
  }
  return count <= *capacity;
}

// Gives the address of a new arena in the device's own memory, or 0.
RD_VULKAN uint64_t rd_vulkan_add_arena(rd_vulkan* vulkan, uint64_t bytes, int size_class) {
  rd_vulkan_arena arena = {.bytes = bytes, .size_class = size_class};
  if (!rd_vulkan_reserve(&vulkan->arenas, &vulkan->arena_capacity, vulkan->arena_count + 1,
                         sizeof arena) ||
      !rd_vulkan_make_arena(vulkan, &arena, 0, RD_VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)) {
    return 0;
  }
  const size_t place = rd_vulkan_arenas_up_to(vulkan, arena.address);
  memmove(&vulkan->arenas[place + 1], &vulkan->arenas[place],
          (vulkan->arena_count++ - place) * sizeof arena);
  vulkan->arenas[place] = arena;
  return arena.address;
}

// Fills an empty free list from a new arena. The list gets room for all the buffers of its size
// that there are, so that freeing cannot fail.
RD_VULKAN void rd_vulkan_refill(rd_vulkan* vulkan, int size_class) {
  rd_vulkan_free_list* list = &vulkan->free_lists[size_class];
  const size_t bytes = (size_t)RD_VULKAN_SMALLEST_BUFFER << size_class;
  size_t slabs = 1;
  for (size_t index = 0; index < vulkan->arena_count; index++) {
    slabs += vulkan->arenas[index].size_class == size_class;
  }
  if (!rd_vulkan_reserve(&list->addresses, &list->capacity, slabs * (RD_VULKAN_SLAB_BYTES / bytes),
                         sizeof(uint64_t))) {
    return;
  }
  const uint64_t slab = rd_vulkan_add_arena(vulkan, RD_VULKAN_SLAB_BYTES, size_class);
  for (size_t offset = 0; slab && offset < RD_VULKAN_SLAB_BYTES; offset += bytes) {
    list->addresses[list->count++] = slab + offset;
  }
}

// Gives a buffer of whole words, or 0 if the device is full.
RD_VULKAN uint64_t rd_vulkan_take_buffer(rd_vulkan* vulkan, uint64_t bytes) {
  for (int size_class = 0; size_class < RD_VULKAN_SIZE_CLASSES; size_class++) {
    rd_vulkan_free_list* list = &vulkan->free_lists[size_class];
    if (bytes <= (uint64_t)RD_VULKAN_SMALLEST_BUFFER << size_class) {
      if (list->count == 0) {
        rd_vulkan_refill(vulkan, size_class);
      }
      return list->count > 0 ? list->addresses[--list->count] : 0;
    }
  }
  return rd_vulkan_add_arena(vulkan, (bytes + 3) / 4 * 4, -1);
}

// A small buffer can be used again at once, since commands run in order.
RD_VULKAN void rd_vulkan_free(rd_vulkan* vulkan, uint64_t address) {
  rd_vulkan_arena* arena = rd_vulkan_arena_of(vulkan, address, 1);
  if (arena->size_class < 0) {
    arena->is_freed = true;
    vulkan->freed_bytes += arena->bytes;
  } else {
    rd_vulkan_free_list* list = &vulkan->free_lists[arena->size_class];
    list->addresses[list->count++] = address;
  }
}

// No command may be waiting to run.
RD_VULKAN void rd_vulkan_destroy_freed(rd_vulkan* vulkan) {
  size_t kept = 0;
  for (size_t index = 0; index < vulkan->arena_count; index++) {
    if (vulkan->arenas[index].is_freed) {
      rd_vulkan_destroy_arena(vulkan, &vulkan->arenas[index]);
    } else {
      vulkan->arenas[kept++] = vulkan->arenas[index];
    }
  }
  vulkan->arena_count = kept;
  vulkan->freed_bytes = 0;
}
