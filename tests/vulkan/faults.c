// Stands in front of Vulkan's loader, which it finds at REAL_LOADER, and makes its devices poorer.
// The environment's LACKS names what they lack: f64, i64, addresses, wide_atomics, narrow_stores,
// or large_grids. With `barriers`, those are dropped, which the validation layers must notice.

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define REAL(name) ((PFN_##name)dlsym(dlopen(REAL_LOADER, RTLD_NOW), #name))

static int lacks(const char* what) {
  const char* all = getenv("LACKS");
  return all && strstr(all, what);
}

void vkGetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
  REAL(vkGetPhysicalDeviceFeatures2)(device, features);
  features->features.shaderFloat64 &= !lacks("f64");
  features->features.shaderInt64 &= !lacks("i64");
  for (VkBaseOutStructure* each = features->pNext; each; each = each->pNext) {
    VkBool32* first = (VkBool32*)(each + 1);
    switch (each->sType) {
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES:
        *first &= !lacks("addresses");
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES:
        *first &= !lacks("wide_atomics");
        break;
      default: *first &= !lacks("narrow_stores");
    }
  }
}

void vkGetPhysicalDeviceProperties(VkPhysicalDevice device,
                                   VkPhysicalDeviceProperties* properties) {
  REAL(vkGetPhysicalDeviceProperties)(device, properties);
  if (lacks("large_grids")) {
    properties->limits.maxComputeWorkGroupCount[0] = 3;
  }
}

void vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  if (lacks("large_grids") && x > 3) {
    abort();
  }
  REAL(vkCmdDispatch)(commands, x, y, z);
}

void vkCmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags earlier,
                          VkPipelineStageFlags later, VkDependencyFlags flags, uint32_t count,
                          const VkMemoryBarrier* barriers, uint32_t buffer_count,
                          const VkBufferMemoryBarrier* buffers, uint32_t image_count,
                          const VkImageMemoryBarrier* images) {
  if (!lacks("barriers")) {
    REAL(vkCmdPipelineBarrier)(commands, earlier, later, flags, count, barriers, buffer_count,
                               buffers, image_count, images);
  }
}
