// What NVRTC and hiprtc have in common: where a vendor's libraries are looked for, and how the
// user's options and the compiler's output are passed.
#pragma once

#include <glob.h>

#include "runtime/gpu/driver.h"

// A library, and the places where it may be. The lists end with null.
typedef struct {
  const char* const* names;      // For the dynamic loader.
  const char* const* variables;  // Of the environment, which may name a toolkit's folder.
  const char* usual_folder;
  const char* pattern;  // The library's paths in such a folder, as `glob` takes them.
  // Loads the library at this path if it suits, and says whether it did.
  bool (*accept)(void* state, const char* path);
  void* state;
} rd_library_search;

// Looks in the folder whose path is the first `length` bytes of `root`.
RD_PRIVATE bool rd_search_toolkit(const rd_library_search* search, const char* root,
                                  size_t length) {
  const size_t rest = strlen(search->pattern) + 1;
  char pattern[2 * length + rest];
  char* end = pattern;
  for (size_t at = 0; at < length; at++) {
    if (strchr("\\*?[]{},", root[at])) {
      *end++ = '\\';
    }
    *end++ = root[at];
  }
  memcpy(end, search->pattern, rest);
  glob_t matches = {0};
  bool is_found = false;
  glob(pattern, GLOB_BRACE, NULL, &matches);
  for (size_t index = 0; index < matches.gl_pathc && !is_found; index++) {
    is_found = search->accept(search->state, matches.gl_pathv[index]);
  }
  globfree(&matches);
  return is_found;
}

// Tries the loader's own path, the folders that the environment names, and then the usual one.
RD_PRIVATE bool rd_find_library(const rd_library_search* search) {
  for (const char* const* name = search->names; *name; name++) {
    if (search->accept(search->state, *name)) {
      return true;
    }
  }
  for (const char* const* variable = search->variables; *variable; variable++) {
    const char* root = getenv(*variable);
    if (root && *root && rd_search_toolkit(search, root, strlen(root))) {
      return true;
    }
  }
  // A toolkit or an environment whose `bin` is on the PATH.
  for (const char* entry = getenv("PATH"); entry && *entry; entry += strspn(entry, ":")) {
    const size_t length = strcspn(entry, ":");
    if (length > 4 && memcmp(entry + length - 4, "/bin", 4) == 0 &&
        rd_search_toolkit(search, entry, length - 4)) {
      return true;
    }
    entry += length;
  }
  return rd_search_toolkit(search, search->usual_folder, strlen(search->usual_folder));
}

// Whether one of the user's options for the kernel compiler contains the text.
RD_PRIVATE bool rd_has_option(rd_worker* worker, const char* text) {
  const char* given = worker->context->config->device.options;
  return given && strstr(given, text);
}

// Compiles with the device's sizes, the option `architecture` unless it is null, and then the
// user's options. Gives the compiler's status.
RD_PRIVATE int rd_run_compiler(rd_worker* worker, int (*compile)(void*, int, const char**),
                               void* program, const char* architecture) {
  const struct rd_device* device = worker->context->device;
  const char* configured = worker->context->config->device.options;
  const size_t length = configured ? strlen(configured) : 0;
  char block_size[48], warp[32], given[length + 1];
  snprintf(block_size, sizeof block_size, "-DRD_BLOCK_SIZE=%" PRId64, device->block_size);
  snprintf(warp, sizeof warp, "-DRD_WARP=%d", device->warp);
  memcpy(given, configured ? configured : "", length + 1);
  const char* options[4 + length / 2];
  int count = 0;
  options[count++] = "-w";
  options[count++] = block_size;
  options[count++] = warp;
  if (architecture) {
    options[count++] = architecture;
  }
  for (char *rest, *option = strtok_r(given, "\n", &rest); option;
       option = strtok_r(NULL, "\n", &rest)) {
    options[count++] = option;
  }
  return compile(program, count, options);
}

RD_PRIVATE rd_bytes_read rd_compiler_output(rd_worker* worker, void* program,
                                            int (*get_size)(void*, size_t*),
                                            int (*get)(void*, char*)) {
  rd_bytes_read output = {NULL, 0};
  get_size(program, &output.size);
  output.bytes = rd_checked_memory(worker, output.size);
  if (output.size > 0) {
    get(program, output.bytes);
  }
  return output;
}

// Fails with the compiler's log, which it frees.
RD_PRIVATE __attribute__((noreturn)) void rd_report_log(rd_worker* worker, const char* compiler,
                                                        int code, rd_bytes_read log) {
  char* message =
      rd_format("%s cannot compile the kernels (error %d):\n%s\n", compiler, code, log.bytes);
  free(log.bytes);
  rd_escape(worker, FUTHARK_PROGRAM_ERROR, message);
}
