// The main function of an executable: reads arguments, calls an entry point, prints its result.
#pragma once

#include "runtime/hosts/command_line.c"

// Whether values of the type can be read and printed. Scalars, arrays of scalars, and tuples of
// those can.
RD_PRIVATE bool rd_has_external_form(const rd_type* type) {
  bool all = type->kind == RD_PRIMITIVE || rd_is_tuple(type);
  for (int member = 0; all && member < type->member_count; member++) {
    all = rd_has_external_form(rd_type_at(type->members[member].type));
  }
  return all;
}

RD_PRIVATE void rd_require_external_form(const rd_type* type) {
  if (!rd_has_external_form(type)) {
    rd_exit("Values of type %s have no external representation; use --server or --library.\n",
            type->name);
  }
}

// Reads one argument. A tuple is written as its fields in turn, so the empty one takes no input.
RD_PRIVATE rd_object* rd_read_argument(struct futhark_context* ctx, rd_reader* reader,
                                       const rd_type* type) {
  if (type->kind == RD_PRIMITIVE) {
    return rd_read_object(ctx, reader, type);
  }
  rd_object* tuple = rd_blank_object(ctx, type);
  for (int member = 0; tuple && member < type->member_count; member++) {
    rd_object* field = rd_read_argument(ctx, reader, rd_type_at(type->members[member].type));
    if (!field) {
      rd_free_object(ctx, tuple);
      return NULL;
    }
    rd_share_leaves(ctx, tuple, type->members[member].first_leaf, field, 0,
                    field->type->leaf_count);
    rd_free_object(ctx, field);
  }
  return tuple;
}

RD_PRIVATE void rd_read_arguments(struct futhark_context* ctx, const rd_entry* entry,
                                  rd_object** arguments) {
  rd_reader reader;
  if (entry->parameter_count == 0 && isatty(STDIN_FILENO)) {
    return;
  }
  rd_reader_open(&reader, stdin);
  for (int index = 0; index < entry->parameter_count; index++) {
    const rd_parameter* parameter = &entry->parameters[index];
    const rd_type* type = rd_type_at(parameter->type);
    rd_require_external_form(type);
    if (!(arguments[index] = rd_read_argument(ctx, &reader, type))) {
      rd_exit("Cannot read argument %d of %s (%s%s%s): %s", index + 1, entry->name, parameter->name,
              *parameter->name ? ": " : "", type->name, futhark_context_get_error(ctx));
    }
  }
  if (!isatty(STDIN_FILENO) && !rd_reader_at_end(&reader)) {
    rd_exit("%s takes %d argument%s, but there is more input at line %ld, column %ld.\n",
            entry->name, entry->parameter_count, entry->parameter_count == 1 ? "" : "s",
            reader.word_line, reader.word_column);
  }
}

RD_PRIVATE void rd_print_result(struct futhark_context* ctx, const rd_object* result,
                                rd_data_format format) {
  if (result->type->kind == RD_PRIMITIVE) {
    rd_write_object(stdout, result, format);
  }
  for (int member = 0; member < result->type->member_count; member++) {
    rd_object* field = rd_project(ctx, result, member);
    if (!field) {
      rd_exit_with_error(ctx);
    }
    rd_print_result(ctx, field, format);
    rd_free_object(ctx, field);
  }
}

RD_PRIVATE rd_object* rd_duplicate(struct futhark_context* ctx, const rd_object* original) {
  rd_object* copy = rd_blank_object(ctx, original->type);
  for (int leaf = 0; copy && leaf < original->type->leaf_count; leaf++) {
    rd_fetch_leaf(original, leaf);
    copy = rd_with_leaf(ctx, copy, leaf, original->leaves[leaf].shape, original->leaves[leaf].data);
  }
  if (!copy) {
    rd_exit_with_error(ctx);
  }
  return copy;
}

// Calls the entry point, on copies of the arguments it consumes unless this is the last call.
RD_PRIVATE rd_object* rd_timed_call(struct futhark_context* ctx, const rd_entry* entry,
                                    rd_object** arguments, bool is_last, FILE* times) {
  rd_object* passed[entry->parameter_count + 1];
  rd_object* result = NULL;
  passed[entry->parameter_count] = NULL;
  for (int index = 0; index < entry->parameter_count; index++) {
    const bool keep = entry->parameters[index].unique && !is_last;
    passed[index] = keep ? rd_duplicate(ctx, arguments[index]) : arguments[index];
  }
  const int64_t start = rd_microseconds();
  if (rd_call_entry(ctx, entry, passed, true, &result) != 0) {
    rd_exit_with_error(ctx);
  }
  if (times) {
    fprintf(times, "%" PRId64 "\n", rd_microseconds() - start);
  }
  for (int index = 0; index < entry->parameter_count; index++) {
    if (passed[index] != arguments[index] || is_last) {
      rd_free_object(ctx, passed[index]);
    }
  }
  return result;
}

RD_PRIVATE void* rd_execute(void* argument) {
  rd_session* session = argument;
  const rd_entry* entry = rd_entry_named(session->entry);
  if (!entry) {
    fprintf(stderr, "Error: There is no entry point `%s`. Choose one with -e:\n", session->entry);
    for (entry = rd_the_program.entries; entry->name; entry++) {
      fprintf(stderr, "  %s\n", entry->name);
    }
    exit(1);
  }
  FILE* times = session->runtime_path ? fopen(session->runtime_path, "w") : NULL;
  if (session->runtime_path && !times) {
    rd_exit("Cannot write %s: %s.\n", session->runtime_path, strerror(errno));
  }
  struct futhark_context* ctx = rd_open_context(session);
  rd_object* arguments[entry->parameter_count + 1];
  rd_read_arguments(ctx, entry, arguments);
  for (long run = 0; run < session->runs; run++) {
    rd_free_object(ctx, rd_timed_call(ctx, entry, arguments, false, run > 0 ? times : NULL));
  }
  rd_object* result = rd_timed_call(ctx, entry, arguments, true, times);
  if (times && fclose(times) != 0) {
    rd_exit("Cannot write %s: %s.\n", session->runtime_path, strerror(errno));
  }
  if (!session->silent) {
    rd_require_external_form(result->type);
    rd_print_result(ctx, result, session->format);
    if (ctx->error) {
      rd_exit_with_error(ctx);
    }
  }
  rd_free_object(ctx, result);
  if (session->config->profiling) {
    char* report = futhark_context_report(ctx);
    fprintf(stderr, "%s\n", report ? report : "");
    free(report);
  }
  return NULL;
}

RD_BASELINE int main(int argc, char** argv) {
  rd_require_features();
  return rd_run_session(argc, argv, RD_OPTIONS, rd_execute);
}
