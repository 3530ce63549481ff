// The main function of a server, which answers the commands of Futhark's server protocol, one to a
// line. Each command is a function `rd_serve_<name>`. An answer ends with a line of `%%% OK`:
//
//     restore in.data xs []f32      Reads the variable xs from a file.
//     call main total xs            Calls main on xs, and names the result total.
//     store out.data total          Writes total to a file.
#pragma once

#include "runtime/hosts/server_variables.c"

// ---- Entry points and variables

RD_PRIVATE const rd_type* rd_result_type(const rd_entry* entry) {
  return rd_type_at(entry->parameters[entry->parameter_count].type);
}

// How many results the entry point has in the protocol of Futhark 0.25, where each field of a tuple
// is a result of its own.
RD_PRIVATE int rd_output_count(const rd_entry* entry) {
  const rd_type* type = rd_result_type(entry);
  return rd_is_tuple(type) && type->member_count > 0 ? type->member_count : 1;
}

// The number of words tells whether the client names the whole result or each of its fields.
RD_PRIVATE void rd_serve_call(rd_server* server) {
  const rd_entry* entry = rd_entry_at(server, 0);
  const bool spread = server->count == 1 + rd_output_count(entry) + entry->parameter_count;
  const int outputs = spread ? rd_output_count(entry) : 1;
  rd_object** arguments = server->scratch;
  rd_expect_count(server, 1 + outputs + entry->parameter_count);
  rd_expect_new(server, 1, outputs, 1);
  for (int index = 0; index < entry->parameter_count; index++) {
    arguments[index] =
        rd_typed_object_at(server, 1 + outputs + index, entry->parameters[index].type);
  }
  rd_object* result = NULL;
  const int64_t start = rd_microseconds();
  rd_expect_success(server, rd_call_entry(server->context, entry, arguments, true, &result) == 0);
  printf("runtime: %" PRId64 "\n", rd_microseconds() - start);
  if (outputs == 1) {
    rd_define(server, 1, result);
  } else {
    rd_define_parts(server, 1, server->made = result, 0);
  }
}

RD_PRIVATE void rd_open_file(rd_server* server, const char* mode) {
  if (!(server->file = fopen(server->words[0], mode))) {
    rd_decline(server, "Cannot open %s: %s\n", server->words[0], strerror(errno));
  }
}

// Defines all the variables or none.
RD_PRIVATE void rd_serve_restore(rd_server* server) {
  const int count = server->count / 2;
  rd_object** objects = server->scratch;
  rd_expect_count(server, 1 + 2 * count);
  rd_expect_new(server, 1, count, 2);
  for (int index = 0; index < count; index++) {
    rd_type_named_at(server, 2 + 2 * index);
  }
  rd_open_file(server, "rb");
  rd_reader reader;
  rd_reader_open(&reader, server->file);
  int done = 0;
  while (done < count && (objects[done] = rd_read_object(server->context, &reader,
                                                         rd_type_named_at(server, 2 + 2 * done)))) {
    done++;
  }
  const bool complete = done == count && rd_reader_at_end(&reader);
  for (int index = 0; index < done; index++) {
    if (complete) {
      rd_define(server, 1 + 2 * index, objects[index]);
    } else {
      rd_free_object(server->context, objects[index]);
    }
  }
  if (done < count) {
    rd_decline(server, "Cannot restore %s from %s: %s", server->words[1 + 2 * done],
               server->words[0],
               server->context->error ? server->context->error : "out of memory.\n");
  }
  if (!complete) {
    rd_decline(server, "%s holds more than %d values.\n", server->words[0], count);
  }
}

RD_PRIVATE void rd_serve_store(rd_server* server) {
  for (int word = 1; word < server->count; word++) {
    rd_object_at(server, word);
  }
  rd_open_file(server, "wb");
  for (int word = 1; word < server->count; word++) {
    rd_write_object(server->file, rd_object_at(server, word), RD_BINARY);
  }
  if (fflush(server->file) != 0 || ferror(server->file)) {
    rd_decline(server, "Cannot write %s: %s\n", server->words[0], strerror(errno));
  }
}

RD_PRIVATE void rd_serve_free(rd_server* server) {
  for (int word = 0; word < server->count; word++) {
    rd_object_at(server, word);
    rd_free_object(server->context, rd_undefine(server, rd_find_variable(server, word)));
  }
}

RD_PRIVATE void rd_serve_rename(rd_server* server) {
  rd_object_at(server, 0);
  rd_expect_new(server, 1, 1, 1);
  rd_define(server, 1, rd_undefine(server, rd_find_variable(server, 0)));
}

// ---- Questions

RD_PRIVATE void rd_print_type(int type, bool unique) {
  printf("%s%s\n", unique ? "*" : "", rd_type_at(type)->name);
}

RD_PRIVATE void rd_serve_types(rd_server* server RD_UNUSED) {
  for (const rd_type* type = rd_the_program.types; type->name; type++) {
    puts(type->name);
  }
}

RD_PRIVATE void rd_serve_entry_points(rd_server* server RD_UNUSED) {
  for (const rd_entry* entry = rd_the_program.entries; entry->name; entry++) {
    puts(entry->name);
  }
}

RD_PRIVATE void rd_serve_inputs(rd_server* server) {
  const rd_entry* entry = rd_entry_at(server, 0);
  for (int index = 0; index < entry->parameter_count; index++) {
    rd_print_type(entry->parameters[index].type, entry->parameters[index].unique);
  }
}

RD_PRIVATE void rd_serve_output(rd_server* server) {
  const rd_entry* entry = rd_entry_at(server, 0);
  const rd_parameter* result = &entry->parameters[entry->parameter_count];
  rd_print_type(result->type, result->unique);
}

RD_PRIVATE void rd_serve_outputs(rd_server* server) {
  const rd_entry* entry = rd_entry_at(server, 0);
  if (rd_output_count(entry) == 1) {
    rd_serve_output(server);
    return;
  }
  for (int index = 0; index < rd_output_count(entry); index++) {
    rd_print_type(rd_result_type(entry)->members[index].type,
                  entry->parameters[entry->parameter_count].unique);
  }
}

RD_PRIVATE void rd_serve_attributes(rd_server* server) {
  fputs(rd_entry_at(server, 0)->attributes, stdout);
}

RD_PRIVATE void rd_serve_kind(rd_server* server) {
  static const char* const kinds[] = {"primitive", "record", "sum", "array", "opaque"};
  const rd_type* type = rd_type_named_at(server, 0);
  puts(kinds[type->rank > 0 ? RD_ARRAY : type->kind]);
}

RD_PRIVATE void rd_serve_type(rd_server* server) {
  puts(rd_object_at(server, 0)->type->name);
}

// ---- The context

RD_PRIVATE void rd_serve_clear(rd_server* server) {
  futhark_context_clear_caches(server->context);
}

RD_PRIVATE void rd_serve_pause_profiling(rd_server* server) {
  futhark_context_pause_profiling(server->context);
}

RD_PRIVATE void rd_serve_unpause_profiling(rd_server* server) {
  futhark_context_unpause_profiling(server->context);
}

RD_PRIVATE void rd_serve_report(rd_server* server) {
  char* report = futhark_context_report(server->context);
  rd_expect_success(server, report != NULL);
  puts(report);
  free(report);
}

RD_PRIVATE int rd_tuning_param_at(rd_server* server, int word) {
  const int index = rd_tuning_param_named(server->words[word]);
  if (index < 0) {
    rd_decline(server, "Unknown tuning parameter: %s\n", server->words[word]);
  }
  return index;
}

RD_PRIVATE void rd_serve_set_tuning_param(rd_server* server) {
  const int index = rd_tuning_param_at(server, 0);
  server->context->config->tuning[index] = rd_number_at(server, 1);
}

RD_PRIVATE void rd_serve_tuning_params(rd_server* server) {
  rd_entry_at(server, 0);
  for (int index = 0; index < futhark_get_tuning_param_count(); index++) {
    printf("%s %s\n", futhark_get_tuning_param_name(index), futhark_get_tuning_param_class(index));
  }
}

RD_PRIVATE void rd_serve_tuning_param_class(rd_server* server) {
  puts(futhark_get_tuning_param_class(rd_tuning_param_at(server, 0)));
}

// ---- Arrays

RD_PRIVATE void rd_serve_rank(rd_server* server) {
  printf("%d\n", rd_expect_array(server, rd_type_named_at(server, 0))->rank);
}

RD_PRIVATE void rd_serve_elemtype(rd_server* server) {
  rd_print_type(rd_expect_array(server, rd_type_named_at(server, 0))->element_type, false);
}

RD_PRIVATE void rd_serve_shape(rd_server* server) {
  const rd_object* array = rd_object_at(server, 0);
  for (int dimension = 0; dimension < rd_expect_array(server, array->type)->rank; dimension++) {
    printf("%" PRId64 "\n", array->leaves[0].shape[dimension]);
  }
}

RD_PRIVATE void rd_serve_new_array(rd_server* server) {
  const rd_type* type = rd_expect_array(server, rd_type_named_at(server, 1));
  rd_object** elements = server->scratch;
  int64_t shape[RD_MAX_RANK];
  uint64_t count = 1;
  if (server->count < 2 + type->rank) {
    rd_expect_count(server, 2 + type->rank);
  }
  rd_numbers_at(server, 2, type->rank, shape);
  for (int dimension = 0; dimension < type->rank; dimension++) {
    count = rd_bytes(count, shape[dimension]);
  }
  rd_expect_count(server, 2 + type->rank + (int64_t)rd_min_u64(count, INT64_MAX / 2));
  rd_expect_new(server, 0, 1, 1);
  for (int index = 0; index < (int)count; index++) {
    elements[index] = rd_typed_object_at(server, 2 + type->rank + index, type->element_type);
  }
  rd_define(server, 0, rd_array_of(server->context, type, elements, shape));
}

RD_PRIVATE void rd_serve_set(rd_server* server) {
  rd_object* array = rd_object_at(server, 0);
  rd_expect_count(server, 2 + rd_expect_array(server, array->type)->rank);
  const rd_object* element = rd_typed_object_at(server, 1, array->type->element_type);
  rd_numbers_at(server, 2, array->type->rank, server->scratch);
  const int64_t position = rd_locate(server->context, array, server->scratch);
  rd_expect_success(server, rd_set_element(server->context, array, position, element) == 0);
}

RD_PRIVATE void rd_serve_index(rd_server* server) {
  const rd_object* array = rd_object_at(server, 1);
  rd_expect_count(server, 2 + rd_expect_array(server, array->type)->rank);
  rd_expect_new(server, 0, 1, 1);
  rd_numbers_at(server, 2, array->type->rank, server->scratch);
  rd_define(server, 0, rd_get_element(server->context, array, server->scratch));
}

// ---- Records and sums. `zip` is `new` for an array of records.

RD_PRIVATE void rd_serve_fields(rd_server* server) {
  const rd_type* type = rd_expect_fields(server, rd_type_named_at(server, 0));
  for (int member = 0; member < type->member_count; member++) {
    printf("%s %s\n", type->members[member].label, rd_type_at(type->members[member].type)->name);
  }
}

RD_PRIVATE void rd_serve_new(rd_server* server) {
  rd_define_whole(server, rd_expect_fields(server, rd_type_named_at(server, 1)), 0, 2);
}

RD_PRIVATE void rd_serve_project(rd_server* server) {
  const rd_object* record = rd_object_at(server, 1);
  const rd_type* type = rd_expect_fields(server, record->type);
  rd_expect_new(server, 0, 1, 1);
  for (int member = 0; member < type->member_count; member++) {
    if (strcmp(type->members[member].label, server->words[2]) == 0) {
      rd_define(server, 0, rd_project(server->context, record, member));
      return;
    }
  }
  rd_decline(server, "The type %s has no field %s.\n", type->name, server->words[2]);
}

RD_PRIVATE void rd_take_apart(rd_server* server, const rd_object* whole, int variant) {
  rd_expect_count(server, 1 + rd_count_members(whole->type, variant));
  rd_expect_new(server, 1, server->count - 1, 1);
  rd_define_parts(server, 1, whole, variant);
}

RD_PRIVATE void rd_serve_unzip(rd_server* server) {
  rd_expect_fields(server, rd_object_at(server, 0)->type);
  rd_take_apart(server, rd_object_at(server, 0), 0);
}

RD_PRIVATE void rd_serve_variants(rd_server* server) {
  const rd_type* type = rd_expect_sum(server, rd_type_named_at(server, 0));
  for (int variant = 0, member = 0; type->variants[variant]; variant++) {
    puts(type->variants[variant]);
    for (; member < type->member_count && type->members[member].variant == variant; member++) {
      printf("- %s\n", rd_type_at(type->members[member].type)->name);
    }
  }
}

RD_PRIVATE void rd_serve_construct(rd_server* server) {
  const rd_type* type = rd_expect_sum(server, rd_type_named_at(server, 1));
  for (int variant = 0; type->variants[variant]; variant++) {
    if (strcmp(type->variants[variant], server->words[2]) == 0) {
      rd_define_whole(server, type, variant, 3);
      return;
    }
  }
  rd_decline(server, "The type %s has no variant %s.\n", type->name, server->words[2]);
}

RD_PRIVATE void rd_serve_destruct(rd_server* server) {
  rd_expect_sum(server, rd_object_at(server, 0)->type);
  rd_take_apart(server, rd_object_at(server, 0), rd_variant(rd_object_at(server, 0)));
}

RD_PRIVATE void rd_serve_variant(rd_server* server) {
  const rd_object* sum = rd_object_at(server, 0);
  puts(rd_expect_sum(server, sum->type)->variants[rd_variant(sum)]);
}

// ---- Reading commands

#define RD_COMMAND(name, least, exact) {#name, rd_serve_##name, least, exact}
static const struct {
  const char* name;
  void (*serve)(rd_server*);
  int least_arguments;
  bool exactly;
} rd_commands[] = {
    // clang-format off
    RD_COMMAND(types, 0, true), RD_COMMAND(entry_points, 0, true), RD_COMMAND(call, 1, false),
    RD_COMMAND(restore, 1, false), RD_COMMAND(store, 1, false), RD_COMMAND(free, 0, false),
    RD_COMMAND(rename, 2, true), RD_COMMAND(inputs, 1, true), RD_COMMAND(output, 1, true),
    RD_COMMAND(outputs, 1, true), RD_COMMAND(attributes, 1, true), RD_COMMAND(kind, 1, true),
    RD_COMMAND(type, 1, true), RD_COMMAND(clear, 0, true), RD_COMMAND(report, 0, true),
    RD_COMMAND(pause_profiling, 0, true), RD_COMMAND(unpause_profiling, 0, true),
    RD_COMMAND(set_tuning_param, 2, true), RD_COMMAND(tuning_params, 1, true),
    RD_COMMAND(tuning_param_class, 1, true), RD_COMMAND(rank, 1, true),
    RD_COMMAND(elemtype, 1, true), RD_COMMAND(shape, 1, true), RD_COMMAND(new_array, 2, false),
    RD_COMMAND(set, 2, false), RD_COMMAND(index, 2, false), {"zip", rd_serve_new, 2, false},
    RD_COMMAND(unzip, 1, false), RD_COMMAND(fields, 1, true), RD_COMMAND(new, 2, false),
    RD_COMMAND(project, 3, true), RD_COMMAND(variants, 1, true), RD_COMMAND(construct, 3, false),
    RD_COMMAND(destruct, 1, false), RD_COMMAND(variant, 1, true)
    // clang-format on
};

// Cuts the line into words, in place. Gives the first, which is the command's name, or null if
// there is none. The rest go into `server->words`.
RD_PRIVATE const char* rd_split_words(rd_server* server, char* line) {
  const char* name = NULL;
  server->count = 0;
  while (*(line += strspn(line, " \t\r\n"))) {
    const bool quoted = *line == '"';
    char* word = line + quoted;
    line = word + strcspn(word, quoted ? "\"" : " \t\r\n");
    if (quoted && !*line) {
      rd_decline(server, "A quotation is not closed.\n");
    }
    if (*line) {
      *line++ = 0;
    }
    if (name) {
      server->words[server->count++] = word;
    } else {
      name = word;
    }
  }
  return name;
}

RD_PRIVATE void rd_dispatch(rd_server* server, char* line) {
  const char* name = rd_split_words(server, line);
  for (size_t index = 0; name && index < sizeof rd_commands / sizeof rd_commands[0]; index++) {
    if (strcmp(rd_commands[index].name, name) == 0) {
      if (rd_commands[index].exactly || server->count < rd_commands[index].least_arguments) {
        rd_expect_count(server, rd_commands[index].least_arguments);
      }
      rd_commands[index].serve(server);
      return;
    }
  }
  if (name) {
    rd_decline(server, "Unknown command: %s\n", name);
  }
}

// Runs one command, and cleans up after it whether or not it failed.
RD_PRIVATE void rd_answer(rd_server* server, char* line) {
  const size_t most_words = strlen(line) / 2 + 1;
  server->words = calloc(most_words, sizeof(char*));
  server->scratch = calloc(most_words, sizeof(int64_t));
  server->made = NULL;
  server->file = NULL;
  if (setjmp(server->failure) == 0) {
    rd_expect_success(server, server->words && server->scratch);
    rd_dispatch(server, line);
  }
  if (server->file) {
    fclose(server->file);
  }
  rd_free_object(server->context, server->made);
  free(futhark_context_get_error(server->context));
  free(server->words);
  free(server->scratch);
}

RD_PRIVATE void* rd_serve_commands(void* session) {
  rd_server server = {0};
  server.context = rd_open_context(session);
  futhark_context_set_logging_file(server.context, stdout);
  char* line = NULL;
  size_t capacity = 0;
  while (puts("%%% OK"), fflush(stdout), getline(&line, &capacity, stdin) >= 0) {
    rd_answer(&server, line);
  }
  free(line);
  while (server.variables) {
    rd_free_object(server.context, rd_undefine(&server, *(rd_variable**)server.variables));
  }
  return NULL;
}

RD_BASELINE int main(int argc, char** argv) {
  rd_require_features();
  return rd_run_session(argc, argv, RD_SERVER_OPTIONS, rd_serve_commands);
}
