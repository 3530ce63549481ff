// As much of Vulkan 1.2's interface as Raido uses, so that a program is built without Vulkan's
// headers. tests/vulkan/types.c compares it with those. The files of this folder are
// both C99 and C++, since the library that loads programs shares one device among them.
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RD_VULKAN static inline __attribute__((unused))

// What Vulkan calls non-dispatchable. The other handles are pointers.
typedef uint64_t rd_vk_handle;

// clang-format off
// Each is the constant whose name has VK in place of RD_VK.
#define RD_VK_CONSTANTS(X) \
  X(API_VERSION_1_2, 1 << 22 | 2 << 12) X(ERROR_OUT_OF_HOST_MEMORY, -1) X(ERROR_OUT_OF_DEVICE_MEMORY, -2) \
  X(ERROR_TOO_MANY_OBJECTS, -10) X(PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, 2) X(PHYSICAL_DEVICE_TYPE_CPU, 4) \
  X(VENDOR_ID_MESA, 0x10005) X(QUEUE_COMPUTE_BIT, 2) X(MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 1) \
  X(MEMORY_PROPERTY_HOST_VISIBLE_BIT, 2) X(MEMORY_PROPERTY_HOST_COHERENT_BIT, 4) \
  X(MEMORY_PROPERTY_HOST_CACHED_BIT, 8) X(MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 2) \
  X(BUFFER_USAGE_TRANSFER_SRC_BIT, 1) X(BUFFER_USAGE_TRANSFER_DST_BIT, 2) \
  X(BUFFER_USAGE_STORAGE_BUFFER_BIT, 0x20) X(BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, 0x20000) \
  X(COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, 2) X(COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, 1) \
  X(PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0x800) X(PIPELINE_STAGE_TRANSFER_BIT, 0x1000) \
  X(PIPELINE_STAGE_HOST_BIT, 0x4000) X(ACCESS_MEMORY_READ_BIT, 0x8000) X(ACCESS_MEMORY_WRITE_BIT, 0x10000) \
  X(SHADER_STAGE_COMPUTE_BIT, 0x20) X(PIPELINE_BIND_POINT_COMPUTE, 1) \
  X(STRUCTURE_TYPE_APPLICATION_INFO, 0) X(STRUCTURE_TYPE_INSTANCE_CREATE_INFO, 1) \
  X(STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, 2) X(STRUCTURE_TYPE_DEVICE_CREATE_INFO, 3) \
  X(STRUCTURE_TYPE_SUBMIT_INFO, 4) X(STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, 5) X(STRUCTURE_TYPE_FENCE_CREATE_INFO, 8) \
  X(STRUCTURE_TYPE_BUFFER_CREATE_INFO, 12) X(STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, 16) \
  X(STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, 17) X(STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, 18) \
  X(STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, 29) X(STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, 30) \
  X(STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, 39) X(STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, 40) \
  X(STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, 42) X(STRUCTURE_TYPE_MEMORY_BARRIER, 46) \
  X(STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, 1000059000) X(STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, 1000059001) \
  X(STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, 1000060000) \
  X(STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, 1000083000) \
  X(STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, 1000094000) \
  X(STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES, 1000168000) \
  X(STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, 1000177000) \
  X(STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES, 1000180000) \
  X(STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES, 1000197000) \
  X(STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, 1000244001) \
  X(STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, 1000257000)
#define RD_VK_ENUMERATOR(name, value) RD_VK_##name = (value),
enum { RD_VK_CONSTANTS(RD_VK_ENUMERATOR) RD_VK_SUCCESS = 0 };

// How most structures start: with their kind, and a link to another that extends them.
#define RD_VK_HEAD int type; void* next

// ---- What a device has. Runs of fields that Raido does not read are arrays.

typedef struct {
  uint32_t api_version, driver_version, vendor, model, kind;
  char name[256];
  uint8_t cache_id[16];
  uint32_t earlier_limits[55], most_shared_bytes, most_blocks[3], most_threads, most_threads_along[3];
  uint64_t later_limits[35];
} rd_vk_basic_properties;
typedef struct { RD_VK_HEAD; rd_vk_basic_properties basic; } rd_vk_properties;
typedef struct { RD_VK_HEAD; uint32_t size, others[3]; } rd_vk_subgroup_properties;
typedef struct { RD_VK_HEAD; uint32_t descriptors; uint64_t most_bytes; } rd_vk_allocation_properties;
// For 16, 32 and 64 bits. The special values are infinities, NaNs and the sign of zero.
typedef struct { RD_VK_HEAD; uint32_t independence[2], keeps_special[3], keeps_subnormal[3], others[9]; } rd_vk_float_properties;
typedef struct { RD_VK_HEAD; uint32_t earlier[39], has_f64, has_i64, later[14]; } rd_vk_features;
typedef struct { RD_VK_HEAD; uint32_t in_buffers, others[2]; } rd_vk_byte_features;
typedef struct { RD_VK_HEAD; uint32_t in_buffers, others[3]; } rd_vk_short_features;
typedef struct { RD_VK_HEAD; uint32_t in_buffers, in_shared_memory; } rd_vk_wide_atomic_features;
typedef struct { RD_VK_HEAD; uint32_t has_addresses, others[2]; } rd_vk_address_features;
typedef struct { uint32_t flags, others[5]; } rd_vk_queue_family;
typedef struct {
  uint32_t type_count;
  struct { uint32_t flags, heap; } types[32];
  uint32_t heap_count;
  struct { uint64_t bytes; uint32_t flags; } heaps[16];
} rd_vk_memory_properties;
typedef struct { uint64_t bytes, alignment; uint32_t types; } rd_vk_memory_needs;

// ---- How to make things

typedef struct { RD_VK_HEAD; const char* name; uint32_t version; const char* engine; uint32_t engine_version, api_version; } rd_vk_application;
typedef struct { uint32_t count; const void* items; } rd_vk_list;
typedef struct { RD_VK_HEAD; uint32_t flags; const rd_vk_application* application; rd_vk_list layers, extensions; } rd_vk_instance_info;
typedef struct { RD_VK_HEAD; uint32_t flags, family, count; const float* priorities; } rd_vk_queue_info;
typedef struct { RD_VK_HEAD; uint32_t flags, queue_count; const rd_vk_queue_info* queues; rd_vk_list layers, extensions; const void* features; } rd_vk_device_info;
typedef struct { RD_VK_HEAD; uint32_t flags; uint64_t bytes; uint32_t usage, sharing; rd_vk_list families; } rd_vk_buffer_info;
typedef struct { RD_VK_HEAD; uint64_t bytes; uint32_t memory_type; } rd_vk_memory_info;
typedef struct { RD_VK_HEAD; uint32_t flags, devices; } rd_vk_memory_flags;
typedef struct { RD_VK_HEAD; rd_vk_handle buffer; } rd_vk_address_info;
typedef struct { RD_VK_HEAD; uint32_t flags, family; } rd_vk_pool_info;
typedef struct { RD_VK_HEAD; rd_vk_handle pool; uint32_t level, count; } rd_vk_commands_info;
typedef struct { RD_VK_HEAD; uint32_t flags; const void* inheritance; } rd_vk_begin_info;
typedef struct { RD_VK_HEAD; uint32_t flags; } rd_vk_fence_info;
typedef struct { RD_VK_HEAD; rd_vk_list waits; const void* stages; rd_vk_list commands, signals; } rd_vk_submission;
typedef struct { RD_VK_HEAD; uint32_t earlier, later; } rd_vk_barrier;
typedef struct { uint64_t from, to, bytes; } rd_vk_copy;
// For a module of SPIR-V, or for a cache of pipelines.
typedef struct { RD_VK_HEAD; uint32_t flags; size_t bytes; const void* data; } rd_vk_data_info;
typedef struct { uint32_t stages, offset, bytes; } rd_vk_push_range;
typedef struct { RD_VK_HEAD; uint32_t flags, set_count; const void* sets; rd_vk_list push_ranges; } rd_vk_layout_info;
typedef struct { uint32_t number, offset; size_t bytes; } rd_vk_constant_place;
typedef struct { rd_vk_list places; size_t bytes; const void* values; } rd_vk_constants;
typedef struct { RD_VK_HEAD; uint32_t flags, stage; rd_vk_handle module; const char* entry; const rd_vk_constants* constants; } rd_vk_stage_info;
typedef struct { RD_VK_HEAD; uint32_t flags; rd_vk_stage_info stage; rd_vk_handle layout, base; int32_t base_index; } rd_vk_pipeline_info;

// ---- Functions

#define RD_VK_MAKES(X, thing) \
  X(int, Create##thing, (void*, const void*, const void*, rd_vk_handle*)) X(void, Destroy##thing, (void*, rd_vk_handle, const void*))
#define RD_VK_FUNCTIONS(X) \
  X(int, CreateInstance, (const void*, const void*, void**)) X(void, DestroyInstance, (void*, const void*)) \
  X(int, EnumeratePhysicalDevices, (void*, uint32_t*, void**)) X(void, GetPhysicalDeviceProperties, (void*, void*)) \
  X(void, GetPhysicalDeviceProperties2, (void*, void*)) X(void, GetPhysicalDeviceFeatures2, (void*, void*)) \
  X(void, GetPhysicalDeviceMemoryProperties, (void*, void*)) \
  X(void, GetPhysicalDeviceQueueFamilyProperties, (void*, uint32_t*, void*)) \
  X(int, CreateDevice, (void*, const void*, const void*, void**)) X(void, DestroyDevice, (void*, const void*)) \
  X(void, GetDeviceQueue, (void*, uint32_t, uint32_t, void**)) \
  RD_VK_MAKES(X, Buffer) RD_VK_MAKES(X, CommandPool) RD_VK_MAKES(X, Fence) RD_VK_MAKES(X, ShaderModule) \
  RD_VK_MAKES(X, PipelineLayout) RD_VK_MAKES(X, PipelineCache) \
  X(void, GetBufferMemoryRequirements, (void*, rd_vk_handle, void*)) \
  X(int, AllocateMemory, (void*, const void*, const void*, rd_vk_handle*)) X(void, FreeMemory, (void*, rd_vk_handle, const void*)) \
  X(int, BindBufferMemory, (void*, rd_vk_handle, rd_vk_handle, uint64_t)) \
  X(int, MapMemory, (void*, rd_vk_handle, uint64_t, uint64_t, uint32_t, void**)) \
  X(uint64_t, GetBufferDeviceAddress, (void*, const void*)) X(int, AllocateCommandBuffers, (void*, const void*, void**)) \
  X(int, BeginCommandBuffer, (void*, const void*)) X(int, EndCommandBuffer, (void*)) \
  X(int, QueueSubmit, (void*, uint32_t, const void*, rd_vk_handle)) \
  X(int, WaitForFences, (void*, uint32_t, const rd_vk_handle*, uint32_t, uint64_t)) \
  X(int, ResetFences, (void*, uint32_t, const rd_vk_handle*)) \
  X(void, CmdPipelineBarrier, (void*, uint32_t, uint32_t, uint32_t, uint32_t, const void*, uint32_t, const void*, uint32_t, const void*)) \
  X(void, CmdCopyBuffer, (void*, rd_vk_handle, rd_vk_handle, uint32_t, const void*)) \
  X(void, CmdFillBuffer, (void*, rd_vk_handle, uint64_t, uint64_t, uint32_t)) \
  X(void, CmdBindPipeline, (void*, int, rd_vk_handle)) \
  X(void, CmdPushConstants, (void*, rd_vk_handle, uint32_t, uint32_t, uint32_t, const void*)) \
  X(void, CmdDispatch, (void*, uint32_t, uint32_t, uint32_t)) \
  X(int, CreateComputePipelines, (void*, rd_vk_handle, uint32_t, const void*, const void*, rd_vk_handle*)) \
  X(void, DestroyPipeline, (void*, rd_vk_handle, const void*)) \
  X(int, GetPipelineCacheData, (void*, rd_vk_handle, size_t*, void*))
#define RD_VK_MEMBER(result, name, parameters) result (*name) parameters;
#define RD_VK_LOAD(result, name, parameters) has_all &= (*(void**)&calls->name = dlsym(loader, "vk" #name)) != NULL;

typedef struct { RD_VK_FUNCTIONS(RD_VK_MEMBER) } rd_vk_calls;
// clang-format on

// Gives null if there is no loader for Vulkan 1.2, or no driver. Otherwise gives a new instance.
RD_VULKAN void* rd_vulkan_start(rd_vk_calls* calls) {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  if (!loader) {
    return NULL;
  }
  bool has_all = true;
  RD_VK_FUNCTIONS(RD_VK_LOAD)
  const rd_vk_application application = {.type = RD_VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .engine = "Raido",
                                         .api_version = RD_VK_API_VERSION_1_2};
  const rd_vk_instance_info info = {.type = RD_VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .application = &application};
  void* instance = NULL;
  return has_all && calls->CreateInstance(&info, NULL, &instance) == RD_VK_SUCCESS ? instance
                                                                                   : NULL;
}
