// What executables and servers share: their options, their context, and reading values.
#pragma once

#include <getopt.h>

#include "runtime/values/storing.c"
#include "runtime/values/value_reader.h"

// What the command line asked for, and the context that was made from it.
typedef struct {
  const char* program;
  struct futhark_context_config* config;
  struct futhark_context* context;
  // Not for servers:
  const char *entry, *runtime_path;
  long runs;  // 0 where there is one run and no warm-up.
  rd_data_format format;
  bool silent;
} rd_session;

RD_PRIVATE __attribute__((noreturn, format(printf, 1, 2))) void rd_exit(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("Error: ", stderr);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  exit(1);
}

RD_PRIVATE __attribute__((noreturn)) void rd_exit_with_error(struct futhark_context* ctx) {
  const char* error = ctx ? futhark_context_get_error(ctx) : NULL;
  rd_exit("%s", error ? error : "Out of memory.\n");
}

RD_PRIVATE bool rd_parse_number(const char* text, int64_t* number) {
  char* end;
  errno = 0;
  *number = strtoll(text, &end, 10);
  return end != text && end[strspn(end, " \t\r\n")] == 0 && errno == 0;
}

RD_PRIVATE int64_t rd_number_option(const char* option, const char* text, int64_t least) {
  int64_t number;
  if (!rd_parse_number(text, &number) || number < least || number > INT32_MAX) {
    rd_exit("%s needs a whole number from %" PRId64 " to %d, not `%s`.\n", option, least, INT32_MAX,
            text);
  }
  return number;
}

RD_PRIVATE void rd_assign_param(rd_session* session, char* assignment) {
  char* equals = strrchr(assignment, '=');
  int64_t value;
  if (!equals || !rd_parse_number(equals + 1, &value) || value < 0) {
    rd_exit("`%s` is not of the form NAME=NUMBER.\n", assignment);
  }
  *equals = 0;
  const int index = rd_tuning_param_named(assignment);
  if (index < 0) {
    rd_exit("There is no tuning parameter `%s`; see --print-params.\n", assignment);
  }
  session->config->tuning[index] = value;
}

// Tuning files also name the thresholds of other back ends, which are passed over.
RD_PRIVATE void rd_load_tuning(rd_session* session, const char* path) {
  FILE* file = fopen(path, "r");
  if (!file) {
    rd_exit("Cannot read %s: %s.\n", path, strerror(errno));
  }
  char* line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, file) >= 0;) {
    char* assignment = line + (strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    assignment[strcspn(assignment, "\r\n")] = 0;
    char* equals = strrchr(assignment, '=');
    char* name = equals ? strndup(assignment, (size_t)(equals - assignment)) : NULL;
    if (name && rd_tuning_param_named(name) < 0) {
      fprintf(stderr, "Warning: there is no tuning parameter `%s`.\n", name);
    } else if (*assignment) {
      rd_assign_param(session, assignment);
    }
    free(name);
  }
  free(line);
  fclose(file);
}

enum { RD_CACHE_FILE = 256, RD_PARAM, RD_PRINT_PARAMS, RD_TUNING, RD_NUM_THREADS, RD_NPY_OUTPUT };
#ifndef RD_GPU
#define RD_DEVICE_OPTIONS
enum { RD_DEVICE_OPTION_COUNT = 0 };
#define rd_apply_device_option(config, code) false
#endif
// A server accepts the first RD_SERVER_OPTIONS of the table, and an executable all of them.
enum { RD_SERVER_OPTIONS = RD_DEVICE_OPTION_COUNT + 9, RD_OPTIONS = RD_SERVER_OPTIONS + 6 };

static const struct {
  int code;
  const char *name, *argument, *help;
} rd_options[RD_OPTIONS] = {
    RD_DEVICE_OPTIONS  //
    {'h', "help", NULL, "Print this help."},
    {'D', "debugging", NULL, "Log and profile."},
    {'L', "log", NULL, "Log to standard error."},
    {'P', "profile", NULL, "Record the times of calls and kernels."},
    {RD_CACHE_FILE, "cache-file", "FILE", "Keep compiled GPU kernels in this file."},
    {RD_PARAM, "param", "NAME=NUMBER", "Set a tuning parameter."},
    {RD_PRINT_PARAMS, "print-params", NULL, "List the tuning parameters."},
    {RD_TUNING, "tuning", "FILE", "Read a tuning parameter from each line of the file."},
    {RD_NUM_THREADS, "num-threads", "NUMBER", "Threads for multicore code; 0 for one a core."},
    {'e', "entry-point", "NAME", "The entry point to run, by default main."},
    {'b', "binary-output", NULL, "Print the result in the binary data format."},
    {RD_NPY_OUTPUT, "npy-output", NULL, "Print the result in NumPy's .npy format."},
    {'n', "no-print-result", NULL, "Do not print the result."},
    {'r', "runs", "NUMBER", "Run this many times, after one warm-up run."},
    {'t', "write-runtime-to", "FILE", "Write each run's microseconds to the file."}};

RD_PRIVATE void rd_print_help(const rd_session* session, int option_count) {
  printf("Usage: %s [options] < input\n\nOptions:\n", session->program);
  for (int index = 0; index < option_count; index++) {
    const int code = rd_options[index].code;
    const char* argument = rd_options[index].argument;
    printf(code < 256 ? "  -%c, " : "      ", code);
    const int width = printf("--%s %s", rd_options[index].name, argument ? argument : "");
    printf("%*s  %s\n", 34 - width, "", rd_options[index].help);
  }
}

RD_PRIVATE void rd_apply_option(rd_session* session, int code, int option_count) {
  struct futhark_context_config* config = session->config;
  switch (code) {
    case 'h': rd_print_help(session, option_count); exit(0);
    case 'D': futhark_context_config_set_debugging(config, 1); break;
    case 'L': futhark_context_config_set_logging(config, 1); break;
    case 'P': futhark_context_config_set_profiling(config, 1); break;
    case 'e': session->entry = optarg; break;
    case 'b': session->format = RD_BINARY; break;
    case RD_NPY_OUTPUT: session->format = RD_NPY; break;
    case 'n': session->silent = true; break;
    case 'r': session->runs = (long)rd_number_option("--runs", optarg, 1); break;
    case 't': session->runtime_path = optarg; break;
    case RD_CACHE_FILE: futhark_context_config_set_cache_file(config, optarg); break;
    case RD_PARAM: rd_assign_param(session, optarg); break;
    case RD_TUNING: rd_load_tuning(session, optarg); break;
    case RD_NUM_THREADS:
      futhark_context_config_set_num_threads(
          config, (int)rd_number_option("--num-threads", optarg, INT32_MIN));
      break;
    case RD_PRINT_PARAMS:
      for (int index = 0; index < futhark_get_tuning_param_count(); index++) {
        printf("%s (%s)\n", futhark_get_tuning_param_name(index),
               futhark_get_tuning_param_class(index));
      }
      exit(0);
    default:
      if (!rd_apply_device_option(config, code)) {
        rd_exit("See `%s --help`.\n", session->program);
      }
  }
}

// Parses the command line, accepting the first `option_count` options of the table. Then calls
// `work` with the session, on a thread with a deep stack if the program is recursive.
RD_PRIVATE int rd_run_session(int argc, char** argv, int option_count, void* (*work)(void*)) {
  rd_session session = {argv[0], futhark_context_config_new(), NULL, "main", NULL, 0, RD_TEXT,
                        false};
  struct option options[RD_OPTIONS + 1] = {{0}};
  char letters[2 * RD_OPTIONS + 1] = "";
  if (!session.config) {
    rd_exit_with_error(NULL);
  }
#ifdef __EMSCRIPTEN__
  // Each read or write is a call into JavaScript, and may be a message to another thread.
  static char buffers[2][1 << 16];
  setvbuf(stdin, buffers[0], _IOFBF, sizeof *buffers);
  setvbuf(stdout, buffers[1], _IOFBF, sizeof *buffers);
#endif
  for (int index = 0; index < option_count; index++) {
    const int code = rd_options[index].code;
    const bool has_argument = rd_options[index].argument != NULL;
    options[index] = (struct option){rd_options[index].name, has_argument, NULL, code};
    if (code < 256) {
      sprintf(letters + strlen(letters), has_argument ? "%c:" : "%c", code);
    }
  }
  for (int code; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
    rd_apply_option(&session, code, option_count);
  }
  if (optind < argc) {
    rd_exit("Unexpected argument `%s`; values are read from standard input.\n", argv[optind]);
  }
  pthread_t thread;
  if (rd_the_program.recursive && rd_start_thread(&thread, rd_stack_size(1), work, &session)) {
    pthread_join(thread, NULL);
  } else {
    work(&session);
  }
  futhark_context_free(session.context);
  futhark_context_config_free(session.config);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    rd_exit("Cannot write the output: %s.\n", strerror(errno));
  }
  return 0;
}

// Exits if the processor cannot run the rest of the program.
RD_BASELINE RD_PRIVATE void rd_require_features(void) {
  char* message = rd_missing_features();
  if (message) {
    fputs(message, stderr);
    fputs("Compile it on this machine, or with --portable.\n", stderr);
    free(message);
    exit(1);
  }
}

// Makes the context, or exits with its error. Also exits if the only job was to list devices or
// dump kernels, which making the context does.
RD_PRIVATE struct futhark_context* rd_open_context(rd_session* session) {
  session->context = futhark_context_new(session->config);
  if (!session->context || session->context->error) {
    rd_exit_with_error(session->context);
  }
  if (session->config->device.lists_devices || session->config->device.binary_to) {
    exit(0);
  }
  return session->context;
}

RD_PRIVATE const rd_entry* rd_entry_named(const char* name) {
  const rd_entry* entry = rd_the_program.entries;
  while (entry->name && strcmp(entry->name, name) != 0) {
    entry++;
  }
  return entry->name ? entry : NULL;
}

RD_PRIVATE bool rd_is_tuple(const rd_type* type) {
  return type->kind == RD_RECORD && (!type->member_count || !strcmp(type->members[0].label, "0"));
}

// Reads a value for each leaf. Gives null on failure, and leaves the message in the context.
RD_PRIVATE rd_object* rd_read_object(struct futhark_context* ctx, rd_reader* reader,
                                     const rd_type* type) {
  rd_object* object = rd_blank_object(ctx, type);
  for (int leaf = 0; object && leaf < type->leaf_count; leaf++) {
    rd_value value;
    if (!rd_read_value(reader, rd_stored_element(type->leaves[leaf].element),
                       type->leaves[leaf].rank, &value)) {
      rd_refuse(ctx, rd_format("%s.\n", reader->error));
      rd_free_object(ctx, object);
      return NULL;
    }
    object = rd_with_leaf(ctx, object, leaf, value.shape, value.data);
    free(value.data);
  }
  return rd_if_consistent(ctx, object);
}
