// Compiles a program's GLSL to SPIR-V with Khronos's glslangValidator.
//
// The source has a common head, and then a *section* for each kernel, which is a shader of its own.
// A shader takes a tenth of a second, and a run may need few of them, so each is compiled when it
// is first launched, and cached by itself.
#pragma once

#include <errno.h>
#include <spawn.h>
#include <sys/wait.h>

#include "runtime/gpu/gpu.c"
#include "runtime/vulkan/traits.h"

#define RD_SECTION_MARK "\n#ifdef RD_KERNEL_"

extern char** environ;

// The compiler's options, a line each, from `malloc`. runtime/shaders/head.glsl says what the
// macros mean.
RD_PRIVATE char* rd_shader_options(rd_worker* worker, const rd_vulkan_traits* traits,
                                   const char* name) {
  const rd_vk_float_properties* floats = &traits->floats;
  // A device may need the same treatment of subnormal numbers in both widths.
  const bool keeps_subnormal =
      floats->keeps_subnormal[1] && (floats->keeps_subnormal[2] || !traits->has_f64);
  const char* given = worker->context->config->device.options;
  return rd_format(
      "glslangValidator\n--stdin\n-S\ncomp\n--target-env\nvulkan1.2\n-o\n/dev/fd/"
      "3\n-DRD_KERNEL_%s\n"
      "-DRD_BLOCK_SIZE=%" PRId64
      "\n-DRD_STORES_BYTES=%d\n-DRD_STORES_SHORTS=%d\n-DRD_KEEPS_SPECIAL_32=%d\n"
      "-DRD_KEEPS_SPECIAL_64=%d\n-DRD_KEEPS_SUBNORMAL=%d\n-DRD_ON_LAVAPIPE=%d\n%s",
      name, worker->context->device->block_size, traits->stores_bytes, traits->stores_shorts,
      (int)floats->keeps_special[1], (int)floats->keeps_special[2], keeps_subnormal,
      rd_vulkan_is_lavapipe(traits), given ? given : "");
}

// The head and one kernel's section, from `malloc`.
RD_PRIVATE char* rd_shader_source(const char* source, const char* name) {
  char mark[sizeof RD_SECTION_MARK + strlen(name) + 1];
  sprintf(mark, RD_SECTION_MARK "%s\n", name);
  const char* section = strstr(source, mark);
  if (!section) {
    return strdup(source);
  }
  const char* next = strstr(section + 1, RD_SECTION_MARK);
  return rd_format("%.*s%.*s", (int)(strstr(source, RD_SECTION_MARK) - source), source,
                   (int)(next ? (size_t)(next - section) : strlen(section)), section);
}

// The temporary files that a compiler's process reads and writes.
enum { RD_SHADER_INPUT, RD_SHADER_LOG, RD_SHADER_OUTPUT, RD_SHADER_FILES };

// Gives 0, or why the compiler could not be started. It cuts the options into words.
RD_PRIVATE int rd_run_glslang(char* options, FILE* const files[RD_SHADER_FILES]) {
  char* words[strlen(options) + 1];
  char* rest = NULL;
  for (size_t count = 0; (words[count] = strtok_r(count == 0 ? options : NULL, "\n", &rest));) {
    count++;
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(files[RD_SHADER_INPUT]), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(files[RD_SHADER_LOG]), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(files[RD_SHADER_LOG]), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(files[RD_SHADER_OUTPUT]), 3);
  pid_t process;
  const int error = posix_spawnp(&process, words[0], &actions, NULL, words, environ);
  posix_spawn_file_actions_destroy(&actions);
  while (error == 0 && waitpid(process, NULL, 0) < 0 && errno == EINTR) {
  }
  return error;
}

RD_PRIVATE rd_bytes_read rd_read_temporary(FILE* file) {
  char path[32];
  sprintf(path, "/dev/fd/%d", fileno(file));
  return rd_read_file(path);
}

// Gives the SPIR-V, or else null bytes and a message.
RD_PRIVATE rd_bytes_read rd_translate_shader(const char* text, char* options, char** message) {
  FILE* const files[RD_SHADER_FILES] = {tmpfile(), tmpfile(), tmpfile()};
  rd_bytes_read spirv = {NULL, 0};
  int error = 0;
  if (!files[0] || !files[1] || !files[2] || fputs(text, files[RD_SHADER_INPUT]) < 0 ||
      fseek(files[RD_SHADER_INPUT], 0, SEEK_SET) != 0) {
    *message = rd_format("Cannot write a temporary file: %s.\n", strerror(errno));
  } else if ((error = rd_run_glslang(options, files)) != 0) {
    *message = rd_format(
        "Cannot run glslangValidator, which compiles the kernels: %s. Install it (glslang-tools on "
        "Debian and Ubuntu), or load SPIR-V that was dumped elsewhere.\n",
        strerror(error));
  } else if ((spirv = rd_read_temporary(files[RD_SHADER_OUTPUT])).size == 0) {
    char* log = rd_read_temporary(files[RD_SHADER_LOG]).bytes;
    *message = rd_format("glslangValidator cannot compile a kernel:\n%s\n", log ? log : "");
    free(log);
    free(spirv.bytes);
    spirv.bytes = NULL;
  }
  for (int index = 0; index < RD_SHADER_FILES; index++) {
    if (files[index]) {
      fclose(files[index]);
    }
  }
  return spirv;
}

// Gives the SPIR-V of a kernel, from the cache if it is there.
RD_PRIVATE rd_bytes_read rd_compile_shader(rd_worker* worker, const rd_vulkan_traits* traits,
                                           const char* name) {
  const rd_device_config usual = {0};
  char* text = rd_shader_source(futhark_context_config_get_program(worker->context->config), name);
  char* options = rd_shader_options(worker, traits, name);
  char* message = NULL;
  rd_bytes_read spirv = {NULL, 0};
  if (text && options) {
    const uint64_t key = rd_hash(rd_hash(1, text, strlen(text) + 1), options, strlen(options));
    char* path = rd_cache_path(&usual, key);
    if (path && (spirv = rd_read_cached(path, key)).bytes) {
      utime(path, NULL);
    } else if ((spirv = rd_translate_shader(text, options, &message)).bytes && path) {
      rd_write_cached(path, key, spirv);
    }
    free(path);
  }
  free(text);
  free(options);
  if (!spirv.bytes) {
    rd_escape(worker, FUTHARK_PROGRAM_ERROR, message);
  }
  return spirv;
}
