// Compiles only if the run-time system's declarations agree with Vulkan's own header.

#include <vulkan/vulkan_core.h>

#include "runtime/vulkan/calls.h"

// clang-format off
#define SAME_CONSTANT(name, value) _Static_assert((int)RD_VK_##name == (int)VK_##name, #name);
#define SAME_SIZE(ours, theirs) _Static_assert(sizeof(rd_vk_##ours) == sizeof(Vk##theirs), #ours);
// For most structures, the place of the last field says that those before it are right.
#define SAME(ours, field, theirs, their_field) SAME_SIZE(ours, theirs) \
  _Static_assert(offsetof(rd_vk_##ours, field) == offsetof(Vk##theirs, their_field), #ours "." #field);

RD_VK_CONSTANTS(SAME_CONSTANT)
SAME(basic_properties, cache_id, PhysicalDeviceProperties, pipelineCacheUUID)
SAME(basic_properties, most_shared_bytes, PhysicalDeviceProperties, limits.maxComputeSharedMemorySize)
SAME(basic_properties, most_threads_along, PhysicalDeviceProperties, limits.maxComputeWorkGroupSize)
SAME(properties, basic, PhysicalDeviceProperties2, properties)
SAME(subgroup_properties, size, PhysicalDeviceSubgroupProperties, subgroupSize)
SAME(allocation_properties, most_bytes, PhysicalDeviceMaintenance3Properties, maxMemoryAllocationSize)
SAME(float_properties, keeps_special, PhysicalDeviceFloatControlsProperties, shaderSignedZeroInfNanPreserveFloat16)
SAME(float_properties, keeps_subnormal, PhysicalDeviceFloatControlsProperties, shaderDenormPreserveFloat16)
SAME(features, has_f64, PhysicalDeviceFeatures2, features.shaderFloat64)
SAME(features, has_i64, PhysicalDeviceFeatures2, features.shaderInt64)
SAME(byte_features, in_buffers, PhysicalDevice8BitStorageFeatures, storageBuffer8BitAccess)
SAME(short_features, in_buffers, PhysicalDevice16BitStorageFeatures, storageBuffer16BitAccess)
SAME(wide_atomic_features, in_shared_memory, PhysicalDeviceShaderAtomicInt64Features, shaderSharedInt64Atomics)
SAME(address_features, has_addresses, PhysicalDeviceBufferDeviceAddressFeatures, bufferDeviceAddress)
SAME(queue_family, flags, QueueFamilyProperties, queueFlags)
SAME(memory_properties, heaps, PhysicalDeviceMemoryProperties, memoryHeaps)
SAME(memory_needs, types, MemoryRequirements, memoryTypeBits)
SAME(application, api_version, ApplicationInfo, apiVersion)
SAME(instance_info, extensions.items, InstanceCreateInfo, ppEnabledExtensionNames)
SAME(queue_info, priorities, DeviceQueueCreateInfo, pQueuePriorities)
SAME(device_info, features, DeviceCreateInfo, pEnabledFeatures)
SAME(buffer_info, families.items, BufferCreateInfo, pQueueFamilyIndices)
SAME(memory_info, memory_type, MemoryAllocateInfo, memoryTypeIndex)
SAME(memory_flags, devices, MemoryAllocateFlagsInfo, deviceMask)
SAME(address_info, buffer, BufferDeviceAddressInfo, buffer)
SAME(pool_info, family, CommandPoolCreateInfo, queueFamilyIndex)
SAME(commands_info, count, CommandBufferAllocateInfo, commandBufferCount)
SAME(begin_info, inheritance, CommandBufferBeginInfo, pInheritanceInfo)
SAME(fence_info, flags, FenceCreateInfo, flags)
SAME(submission, commands.items, SubmitInfo, pCommandBuffers)
SAME(barrier, later, MemoryBarrier, dstAccessMask)
SAME(copy, to, BufferCopy, dstOffset)
SAME(data_info, data, ShaderModuleCreateInfo, pCode)
SAME(data_info, data, PipelineCacheCreateInfo, pInitialData)
SAME(push_range, bytes, PushConstantRange, size)
SAME(layout_info, push_ranges.items, PipelineLayoutCreateInfo, pPushConstantRanges)
SAME(constant_place, bytes, SpecializationMapEntry, size)
SAME(constants, values, SpecializationInfo, pData)
SAME(stage_info, constants, PipelineShaderStageCreateInfo, pSpecializationInfo)
SAME(pipeline_info, base_index, ComputePipelineCreateInfo, basePipelineIndex)
// clang-format on
