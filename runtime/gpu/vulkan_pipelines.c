// A program's shaders and their pipelines. The threads of a block and the size of its pool are
// constants of a pipeline, so each shader gets one for each shape that it is launched with, when
// that first happens. What the driver compiles for those is kept in the cache.
#pragma once

#include "runtime/gpu/glslang.c"
#include "runtime/gpu/launch.c"
#include "runtime/vulkan/device.h"

typedef struct rd_pipeline {
  uint32_t shape[2];  // Threads, and bytes of the pool.
  rd_vk_handle handle;
  struct rd_pipeline* next;
} rd_pipeline;

typedef struct rd_shader {
  char name[56];
  rd_bytes_read spirv;  // Null until it is needed.
  rd_vk_handle module;
  rd_pipeline* pipelines;
  struct rd_shader* next;
} rd_shader;

typedef struct {
  rd_shader* first;
  rd_vk_handle cache;
  char* cache_path;
  uint64_t cache_key;
  bool has_new_pipelines;
  int64_t loaded_block_size;  // That of the binary, if the shaders came from one.
} rd_shaders;

// Adds a shader if there is none of this name.
RD_PRIVATE rd_shader* rd_shader_named(rd_worker* worker, rd_shaders* shaders, const char* name) {
  rd_shader** link = &shaders->first;
  while (*link && strcmp((*link)->name, name) != 0) {
    link = &(*link)->next;
  }
  if (!*link) {
    *link = rd_checked_memory(worker, sizeof(rd_shader));
    snprintf((*link)->name, sizeof(*link)->name, "%s", name);
  }
  return *link;
}

RD_PRIVATE void rd_need_spirv(rd_worker* worker, const rd_vulkan* vulkan, rd_shader* shader) {
  if (!shader->spirv.bytes) {
    shader->spirv = rd_compile_shader(worker, &vulkan->traits, shader->name);
  }
}

// ---- A *binary* has a record for each shader, followed by its SPIR-V.

typedef struct {
  char name[56];
  uint32_t block_size, bytes;
} rd_shader_record;

RD_PRIVATE rd_bytes_read rd_dump_shaders(rd_worker* worker, const rd_vulkan* vulkan,
                                         rd_shaders* shaders) {
  for (const rd_kernel* kernel = rd_the_device_program.kernels; kernel->name; kernel++) {
    rd_need_spirv(worker, vulkan, rd_shader_named(worker, shaders, kernel->name));
  }
  rd_bytes_read binary = {NULL, 0};
  FILE* file = open_memstream(&binary.bytes, &binary.size);
  if (!file) {
    rd_out_of_memory(worker, BUFSIZ);
  }
  for (const rd_shader* shader = shaders->first; shader; shader = shader->next) {
    rd_shader_record record = {.block_size = (uint32_t)rd_block_size(worker),
                               .bytes = (uint32_t)shader->spirv.size};
    memcpy(record.name, shader->name, sizeof record.name);
    fwrite(&record, sizeof record, 1, file);
    fwrite(shader->spirv.bytes, 1, record.bytes, file);
  }
  fclose(file);
  return binary;
}

// Says whether it is a binary.
RD_PRIVATE bool rd_load_shaders(rd_worker* worker, rd_shaders* shaders, rd_bytes_read binary) {
  const uint32_t spirv_mark = 0x07230203;
  rd_shader_record record;
  for (size_t at = 0; at < binary.size; at += sizeof record + record.bytes) {
    if (binary.size - at < sizeof record + sizeof spirv_mark) {
      return false;
    }
    memcpy(&record, binary.bytes + at, sizeof record);
    const char* spirv = binary.bytes + at + sizeof record;
    if (record.bytes > binary.size - at - sizeof record || record.bytes % 4 != 0 ||
        record.name[sizeof record.name - 1] != 0 ||
        memcmp(spirv, &spirv_mark, sizeof spirv_mark) != 0) {
      return false;
    }
    shaders->loaded_block_size = record.block_size;
    rd_shader* shader = rd_shader_named(worker, shaders, record.name);
    if (!shader->spirv.bytes) {
      shader->spirv = (rd_bytes_read){
          memcpy(rd_checked_memory(worker, record.bytes), spirv, record.bytes), record.bytes};
    }
  }
  return true;
}

// ---- Pipelines

RD_PRIVATE void rd_open_pipeline_cache(rd_vulkan* vulkan, rd_shaders* shaders) {
  const rd_device_config usual = {0};
  const rd_vk_basic_properties* device = &vulkan->traits.basic;
  const char* source = rd_the_device_program.source;
  shaders->cache_key = rd_hash(rd_hash(2, (const char*)device->cache_id, sizeof device->cache_id),
                               source, strlen(source));
  shaders->cache_path = rd_cache_path(&usual, shaders->cache_key);
  const rd_bytes_read saved = shaders->cache_path
                                  ? rd_read_cached(shaders->cache_path, shaders->cache_key)
                                  : (rd_bytes_read){NULL, 0};
  const rd_vk_data_info info = {RD_VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, NULL, 0,
                                saved.size, saved.bytes};
  if (vulkan->calls.CreatePipelineCache(vulkan->device, &info, NULL, &shaders->cache) < 0) {
    shaders->cache = 0;
  }
  free(saved.bytes);
}

RD_PRIVATE void rd_close_pipeline_cache(rd_vulkan* vulkan, rd_shaders* shaders) {
  rd_bytes_read data = {NULL, 0};
  if (shaders->has_new_pipelines && shaders->cache && shaders->cache_path &&
      vulkan->calls.GetPipelineCacheData(vulkan->device, shaders->cache, &data.size, NULL) == 0 &&
      (data.bytes = malloc(data.size)) &&
      vulkan->calls.GetPipelineCacheData(vulkan->device, shaders->cache, &data.size, data.bytes) ==
          0) {
    rd_write_cached(shaders->cache_path, shaders->cache_key, data);
  }
  free(data.bytes);
  free(shaders->cache_path);
  vulkan->calls.DestroyPipelineCache(vulkan->device, shaders->cache, NULL);
}

// No command may be waiting to run.
RD_PRIVATE void rd_unload_shaders(rd_vulkan* vulkan, rd_shaders* shaders) {
  for (rd_shader* shader; (shader = shaders->first); free(shader)) {
    shaders->first = shader->next;
    for (rd_pipeline* pipeline; (pipeline = shader->pipelines); free(pipeline)) {
      shader->pipelines = pipeline->next;
      vulkan->calls.DestroyPipeline(vulkan->device, pipeline->handle, NULL);
    }
    vulkan->calls.DestroyShaderModule(vulkan->device, shader->module, NULL);
    free(shader->spirv.bytes);
  }
  if (shaders->cache_key) {
    rd_close_pipeline_cache(vulkan, shaders);
  }
  *shaders = (rd_shaders){0};
}

// Gives the status.
RD_PRIVATE int rd_make_pipeline(rd_vulkan* vulkan, rd_vk_handle cache, rd_shader* shader,
                                rd_pipeline* pipeline) {
  const rd_vk_data_info code = {RD_VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                shader->spirv.size, shader->spirv.bytes};
  const int status = shader->module ? 0
                                    : vulkan->calls.CreateShaderModule(vulkan->device, &code, NULL,
                                                                       &shader->module);
  if (status < 0) {
    return status;
  }
  const rd_vk_constant_place places[] = {{0, 0, sizeof(uint32_t)},
                                         {1, sizeof(uint32_t), sizeof(uint32_t)}};
  const rd_vk_constants constants = {{2, places}, sizeof pipeline->shape, pipeline->shape};
  const rd_vk_pipeline_info info = {
      .type = RD_VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {RD_VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0,
                RD_VK_SHADER_STAGE_COMPUTE_BIT, shader->module, "main", &constants},
      .layout = vulkan->layout};
  return vulkan->calls.CreateComputePipelines(vulkan->device, cache, 1, &info, NULL,
                                              &pipeline->handle);
}

// Pools are rounded up to a power of two, so that sizes which change need few pipelines.
RD_PRIVATE rd_vk_handle rd_pipeline_for(rd_worker* worker, rd_vulkan* vulkan, rd_shaders* shaders,
                                        rd_shader* shader, rd_grid grid) {
  rd_pipeline wanted = {{(uint32_t)grid.threads, 256}, 0, shader->pipelines};
  while (wanted.shape[1] < grid.pool) {
    wanted.shape[1] *= 2;
  }
  wanted.shape[1] = (uint32_t)rd_max_i64(
      grid.pool, rd_min_i64(wanted.shape[1],
                            rd_max_i64(rd_pool_limit(worker), RD_SMALL_HISTOGRAM_BYTES) + 16));
  for (const rd_pipeline* known = shader->pipelines; known; known = known->next) {
    if (memcmp(known->shape, wanted.shape, sizeof wanted.shape) == 0) {
      return known->handle;
    }
  }
  rd_need_spirv(worker, vulkan, shader);
  if (!shaders->cache_key) {
    rd_open_pipeline_cache(vulkan, shaders);
  }
  const int status = rd_make_pipeline(vulkan, shaders->cache, shader, &wanted);
  if (status < 0) {
    rd_fail(worker, "The Vulkan driver cannot compile a kernel (error %d).\n", (int64_t)status);
  }
  shaders->has_new_pipelines = true;
  shader->pipelines = memcpy(rd_checked_memory(worker, sizeof wanted), &wanted, sizeof wanted);
  return wanted.handle;
}
