// Chooses an OpenCL device that can run the program's kernels.
#pragma once

#include "runtime/gpu/opencl_calls.h"

RD_PRIVATE bool rd_has_extension(rd_worker* worker, struct rd_driver* cl, void* device,
                                 const char* name) {
  size_t size = 0;
  RD_CL(GetDeviceInfo, device, RD_CL_EXTENSIONS, 0, NULL, &size);
  char extensions[size + 1];
  extensions[size] = 0;
  RD_CL(GetDeviceInfo, device, RD_CL_EXTENSIONS, size, extensions, NULL);
  return strstr(extensions, name) != NULL;
}

// What the kernels need and the device lacks, or null.
RD_PRIVATE const char* rd_missing_feature(rd_worker* worker, struct rd_driver* cl, void* device) {
  uint64_t double_support = 0;
  cl->GetDeviceInfo(device, RD_CL_DOUBLE_SUPPORT, sizeof double_support, &double_support, NULL);
  return rd_unmet_need(double_support != 0,
                       rd_has_extension(worker, cl, device, "cl_khr_int64_base_atomics"));
}

// Ranks a device; higher is better. Being able to run the kernels counts most, and then not being a
// CPU.
RD_PRIVATE int rd_merit(rd_worker* worker, struct rd_driver* cl, void* device) {
  uint64_t type = 0;
  RD_CL(GetDeviceInfo, device, RD_CL_DEVICE_TYPE, sizeof type, &type, NULL);
  return (rd_missing_feature(worker, cl, device) ? 0 : 2) + (type == RD_CL_TYPE_CPU ? 0 : 1);
}

// Chooses the first of the best devices that match the configuration. Lists them if it is asked to.
RD_PRIVATE void rd_choose_device(rd_worker* worker, struct rd_driver* cl) {
  const rd_device_config* config = &worker->context->config->device;
  void *platforms[RD_CL_MOST_LISTED], *devices[RD_CL_MOST_LISTED];
  uint32_t platform_count = 0;
  int platforms_asked = 0, devices_asked = 0, devices_listed = 0;
  if (cl->GetPlatformIDs(RD_CL_MOST_LISTED, platforms, &platform_count) != 0) {
    platform_count = 0;
  }
  for (uint32_t platform = 0; platform < rd_min_u32(platform_count, RD_CL_MOST_LISTED);
       platform++) {
    char platform_name[256] = "", name[256] = "";
    uint32_t count = 0;
    RD_CL(GetPlatformInfo, platforms[platform], RD_CL_PLATFORM_NAME, sizeof platform_name,
          platform_name, NULL);
    if (!rd_is_chosen(config->platform, platform_name, &platforms_asked) ||
        cl->GetDeviceIDs(platforms[platform], 0xFFFFFFFF, RD_CL_MOST_LISTED, devices, &count) !=
            0) {
      continue;
    }
    for (uint32_t index = 0; index < rd_min_u32(count, RD_CL_MOST_LISTED); index++) {
      RD_CL(GetDeviceInfo, devices[index], RD_CL_DEVICE_NAME, sizeof name, name, NULL);
      if (config->asks_for_device) {
        printf("%d. ", devices_listed++);
      }
      if (config->lists_devices || config->asks_for_device) {
        printf("%s: %s\n", platform_name, name);
      }
      if (rd_is_chosen(config->name, name, &devices_asked) &&
          (!cl->device ||
           rd_merit(worker, cl, devices[index]) > rd_merit(worker, cl, cl->device))) {
        cl->device = devices[index];
      }
    }
  }
  if (!cl->device) {
    rd_fail(worker, config->name || config->platform
                        ? "No OpenCL device matches; see --list-devices.\n"
                        : "There is no OpenCL device. Install your GPU's OpenCL driver, or PoCL to "
                          "run on the processor.\n");
  }
}

RD_PRIVATE void rd_ask_for_device(rd_worker* worker, struct rd_driver* cl) {
  rd_device_config* config = &worker->context->config->device;
  char answer[32] = "#";
  rd_choose_device(worker, cl);
  printf("Which device? ");
  fflush(stdout);
  if (!fgets(answer + 1, sizeof answer - 1, stdin) || answer[1] < '0' || answer[1] > '9') {
    rd_fail(worker, "The answer is not the number of a device.\n");
  }
  rd_set_text(&config->name, answer);
  config->asks_for_device = false;
  cl->device = NULL;
}

RD_PRIVATE void rd_adopt_queue(rd_worker* worker, struct rd_driver* cl, void* queue) {
  RD_CL(GetCommandQueueInfo, queue, RD_CL_QUEUE_DEVICE, sizeof cl->device, &cl->device, NULL);
  RD_CL(GetCommandQueueInfo, queue, RD_CL_QUEUE_CONTEXT, sizeof cl->context, &cl->context, NULL);
  cl->RetainContext(cl->context);
  cl->RetainCommandQueue(cl->queue = queue);
}
