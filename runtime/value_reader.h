// Reads scalars and arrays in Futhark's text and binary data formats. Both C99 and C++.
#pragma once

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "values.h"

enum { RD_MAX_WORD = 512 };

typedef struct {
  FILE* file;
  long line, column;            // Of the next character, in the text that has been read.
  long word_line, word_column;  // Where the latest word or bracket began.
  char error[1024];
} rd_reader;

// ---- Characters and words

static inline int rd_peek(rd_reader* reader) {
  return ungetc(getc(reader->file), reader->file);
}

static inline int rd_take(rd_reader* reader) {
  const int character = getc(reader->file);
  if (character == '\n') {
    reader->line++;
    reader->column = 1;
  } else if ((character & 0xC0) != 0x80) {
    reader->column++;
  }
  return character;
}

// Starts to read at the file's position, past a byte-order mark.
static inline void rd_reader_open(rd_reader* reader, FILE* file) {
  reader->file = file;
  reader->line = reader->column = reader->word_line = reader->word_column = 1;
  reader->error[0] = 0;
  for (const char* mark = "\xEF\xBB\xBF"; *mark && rd_peek(reader) == (*mark & 0xFF); mark++) {
    getc(file);
  }
}

// Gives the next character that is neither space nor comment, without taking it.
static inline int rd_skip_space(rd_reader* reader) {
  for (;;) {
    int next = rd_peek(reader);
    reader->word_line = reader->line;
    reader->word_column = reader->column;
    if (next == '-') {
      getc(reader->file);
      if (rd_peek(reader) != '-') {
        return ungetc('-', reader->file);  // A second character of push-back, as POSIX libcs give.
      }
      while (next != '\n' && next != EOF) {
        next = rd_take(reader);
      }
    } else if (next != EOF && isspace(next)) {
      rd_take(reader);
    } else {
      return next;
    }
  }
}

static inline bool rd_reader_at_end(rd_reader* reader) {
  return rd_skip_space(reader) == EOF;
}

// Records what is wrong at the latest word, and gives false.
static inline bool rd_reject(rd_reader* reader, const char* format, ...) {
  const int start = snprintf(reader->error, sizeof reader->error,
                             "line %ld, column %ld: ", reader->word_line, reader->word_column);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reader->error + start, sizeof reader->error - (size_t)start, format, arguments);
  va_end(arguments);
  return false;
}

static inline bool rd_reject_next(rd_reader* reader, const char* expected) {
  const int next = rd_skip_space(reader);
  if (next == EOF) {
    return rd_reject(reader, "expected %s, but the input ends", expected);
  }
  if (next == 0xFF || next == 0xFE) {
    return rd_reject(reader, "expected %s, but the input looks like UTF-16; save it as UTF-8",
                     expected);
  }
  return rd_reject(reader, isprint(next) ? "expected %s, found `%c`" : "expected %s, found byte %d",
                   expected, next);
}

static inline bool rd_take_if(rd_reader* reader, int character) {
  return rd_skip_space(reader) == character && rd_take(reader) == character;
}

static inline bool rd_read_word(rd_reader* reader, char word[RD_MAX_WORD], const char* expected) {
  int length = 0;
  for (int next = rd_skip_space(reader); next != EOF; next = rd_peek(reader)) {
    const bool sign = (next == '-' || next == '+') && (!length || strchr("eEpP", word[length - 1]));
    if (!sign && !isalnum(next) && next != '.' && next != '_') {
      break;
    }
    if (length == RD_MAX_WORD - 1) {
      return rd_reject(reader, "a number is limited to %d characters", length);
    }
    word[length++] = (char)rd_take(reader);
  }
  word[length] = 0;
  return length > 0 || rd_reject_next(reader, expected);
}

// ---- Scalars

// RD_UNIT if there is no such type.
static inline rd_element rd_element_named(const char* name) {
  int element = RD_I8;
  while (element < RD_UNIT && strcmp(name, rd_element_name((rd_element)element)) != 0) {
    element++;
  }
  return (rd_element)element;
}

// A literal taken apart.
typedef struct {
  char digits[RD_MAX_WORD];  // Without sign, underscores or suffix.
  bool negative, fractional;
  int base;
  rd_element suffix;  // RD_UNIT if there is none.
} rd_literal;

static inline void rd_split_literal(const char* word, rd_literal* literal) {
  literal->negative = word[0] == '-';
  word += word[0] == '-' || word[0] == '+';
  char* digits = literal->digits;
  size_t length = 0;
  for (; *word; word++) {
    digits[length] = *word;
    length += *word != '_';
  }
  digits[length] = 0;
  const int marker = digits[0] == '0' ? tolower(digits[1]) : 0;
  literal->base = marker == 'x' ? 16 : marker == 'b' ? 2 : 10;
  literal->fractional = strpbrk(digits, literal->base == 16 ? ".pP" : ".eE") != NULL;
  literal->suffix = RD_UNIT;
  if (length == 7 && digits[0] == 'f' && digits[3] == '.' &&
      (strcmp(digits + 4, "inf") == 0 || strcmp(digits + 4, "nan") == 0)) {
    digits[3] = 0;
    literal->suffix = rd_element_named(digits);
    memmove(digits, digits + 4, 4);
    return;
  }
  for (size_t size = 2; size <= 3 && size < length && literal->suffix == RD_UNIT; size++) {
    char* suffix = digits + length - size;
    const bool is_hexadecimal_digit = *suffix == 'f' && literal->base == 16 && !literal->fractional;
    if (isalpha(*suffix) && !is_hexadecimal_digit &&
        (literal->suffix = rd_element_named(suffix)) != RD_UNIT) {
      *suffix = 0;
    }
  }
}

static inline bool rd_parse_integer(rd_reader* reader, const char* word, const rd_literal* literal,
                                    rd_element element, void* out) {
  const char* digits = literal->digits + (literal->base == 10 ? 0 : 2);
  char* end;
  errno = 0;
  const uint64_t magnitude = strtoull(digits, &end, literal->base);
  if (!isxdigit(*digits) || *end) {
    return rd_reject(reader, "expected a value of type %s, found `%s`", rd_element_name(element),
                     word);
  }
  const bool is_signed = element <= RD_I64;
  const uint64_t highest = UINT64_MAX >> (64 - 8 * rd_element_size(element) + is_signed);
  const uint64_t below_zero = is_signed ? highest + 1 : 0;
  if (errno == ERANGE || magnitude > (literal->negative ? below_zero : highest)) {
    return rd_reject(reader, "%s is outside the range of %s, which is %s%" PRIu64 " to %" PRIu64,
                     word, rd_element_name(element), is_signed ? "-" : "", below_zero, highest);
  }
  const uint64_t bits = literal->negative ? 0 - magnitude : magnitude;
  memcpy(out, &bits, rd_element_size(element));
  return true;
}

static inline bool rd_parse_float(rd_reader* reader, const char* word, const rd_literal* literal,
                                  rd_element element, void* out) {
  char* end;
  double number = literal->base == 2  ? (double)strtoull(literal->digits + 2, &end, 2)
                  : element == RD_F32 ? (double)strtof(literal->digits, &end)
                                      : strtod(literal->digits, &end);
  if (end == literal->digits || *end) {
    return rd_reject(reader, "expected a value of type %s, found `%s`", rd_element_name(element),
                     word);
  }
  number = literal->negative ? -number : number;
  if (element == RD_F16) {
    const rd_f16 half = rd_f16_from_f64(number);
    memcpy(out, &half, sizeof half);
  } else if (element == RD_F32) {
    const float single = (float)number;
    memcpy(out, &single, sizeof single);
  } else {
    memcpy(out, &number, sizeof number);
  }
  return true;
}

// Where `*element` is RD_UNIT, the literal decides it.
static inline bool rd_parse_scalar(rd_reader* reader, const char* word, rd_element* element,
                                   void* out) {
  rd_literal literal;
  rd_split_literal(word, &literal);
  const bool is_truth = strcmp(word, "true") == 0 || strcmp(word, "false") == 0;
  const rd_element written = is_truth ? RD_BOOL : literal.suffix;
  if (*element == RD_UNIT) {
    *element = written != RD_UNIT ? written : literal.fractional ? RD_F64 : RD_I32;
  }
  if (written != *element && (written != RD_UNIT || *element == RD_BOOL)) {
    return rd_reject(reader, "expected a value of type %s, found `%s`", rd_element_name(*element),
                     word);
  }
  if (is_truth) {
    *(bool*)out = word[0] == 't';
    return true;
  }
  return *element <= RD_U64 ? rd_parse_integer(reader, word, &literal, *element, out)
                            : rd_parse_float(reader, word, &literal, *element, out);
}

// ---- Arrays

// A value that is being read. Unknown parts of it are RD_UNIT or -1.
typedef struct {
  rd_reader* reader;
  rd_value* value;
  size_t size, capacity;
} rd_reading;

static inline bool rd_make_room(rd_reading* reading, size_t capacity) {
  void* data = realloc(reading->value->data, capacity);
  if (!data) {
    return rd_reject(reading->reader, "out of memory for a value of %zu bytes", capacity);
  }
  reading->value->data = data;
  reading->capacity = capacity;
  return true;
}

static inline bool rd_append_word(rd_reading* reading, const char* word) {
  rd_value* value = reading->value;
  if (reading->size + 8 > reading->capacity && !rd_make_room(reading, 2 * reading->capacity)) {
    return false;
  }
  if (!rd_parse_scalar(reading->reader, word, &value->element,
                       (char*)value->data + reading->size)) {
    return false;
  }
  reading->size += rd_element_size(value->element);
  return true;
}

// Writes a type such as `[][]f32`, cut short if it is long.
static inline const char* rd_type_text(char text[80], rd_element element, int rank) {
  int length = 0;
  for (; rank > 0 && length < 70; rank--) {
    length += sprintf(text + length, "[]");
  }
  strcpy(text + length, element == RD_UNIT ? "t" : rd_element_name(element));
  return text;
}

// Learns the value's type, which must agree with what is known of it.
static inline bool rd_settle_type(rd_reading* reading, rd_element element, int rank) {
  rd_value* value = reading->value;
  if ((value->element != RD_UNIT && value->element != element) ||
      (value->rank >= 0 && value->rank != rank)) {
    char expected[80], found[80];
    return rd_reject(reading->reader, "expected a value of type %s, found one of type %s",
                     rd_type_text(expected, value->element, value->rank),
                     rd_type_text(found, element, rank));
  }
  value->element = element;
  value->rank = rank;
  return true;
}

static inline bool rd_settle_size(rd_reading* reading, int depth, int64_t size) {
  int64_t* known = &reading->value->shape[depth];
  if (*known >= 0 && *known != size) {
    return rd_reject(reading->reader,
                     "irregular array: this row has length %" PRId64
                     ", but those before it have length %" PRId64,
                     size, *known);
  }
  *known = size;
  return true;
}

// Reads what follows the word `empty`.
static inline bool rd_read_empty(rd_reading* reading, int depth) {
  rd_reader* reader = reading->reader;
  char word[RD_MAX_WORD];
  bool is_empty = false;
  if (!rd_take_if(reader, '(')) {
    return rd_reject_next(reader, "`(`");
  }
  for (; depth < RD_MAX_RANK && rd_take_if(reader, '['); depth++) {
    rd_element size_type = RD_I64;
    int64_t size = 0;
    if (!rd_read_word(reader, word, "a size") ||
        !rd_parse_scalar(reader, word, &size_type, &size) ||
        !(size >= 0 || rd_reject(reader, "a size cannot be negative")) ||
        !rd_settle_size(reading, depth, size) ||
        !(rd_take_if(reader, ']') || rd_reject_next(reader, "`]`"))) {
      return false;
    }
    is_empty |= size == 0;
  }
  return rd_read_word(reader, word, "a type") &&
         (rd_element_named(word) != RD_UNIT || rd_reject(reader, "`%s` is not a type", word)) &&
         (is_empty || rd_reject(reader, "an empty array needs a size of 0")) &&
         rd_settle_type(reading, rd_element_named(word), depth) &&
         (rd_take_if(reader, ')') || rd_reject_next(reader, "`)`"));
}

// Reads a string, whose opening quote has been taken, as its bytes.
static inline bool rd_read_string(rd_reading* reading, int depth) {
  int64_t length = 0;
  for (int next; (next = rd_take(reading->reader)) != '"'; length++) {
    if (next == EOF) {
      return rd_reject(reading->reader, "this string is never closed");
    }
    if (reading->size == reading->capacity && !rd_make_room(reading, 2 * reading->capacity)) {
      return false;
    }
    ((unsigned char*)reading->value->data)[reading->size++] = (unsigned char)next;
  }
  return rd_settle_type(reading, RD_U8, depth + 1) && rd_settle_size(reading, depth, length);
}

static inline bool rd_read_text(rd_reading* reading, int depth) {
  rd_reader* reader = reading->reader;
  rd_value* value = reading->value;
  const bool may_nest = depth != value->rank && depth < RD_MAX_RANK;
  if (may_nest && rd_take_if(reader, '"')) {
    return rd_read_string(reading, depth);
  }
  if (!may_nest || !rd_take_if(reader, '[')) {
    char word[RD_MAX_WORD];
    if (!rd_read_word(reader, word, value->rank > depth ? "an array" : "a scalar")) {
      return false;
    }
    if (strcmp(word, "empty") == 0) {
      return rd_read_empty(reading, depth);
    }
    if (value->rank > depth) {
      return rd_reject(reader, "expected an array, found `%s`", word);
    }
    value->rank = depth;
    return rd_append_word(reading, word);
  }
  const long line = reader->word_line, column = reader->word_column;
  if (rd_skip_space(reader) == ']') {
    return rd_reject(reader, "an empty array is written with its type, as in `empty([0]i32)`");
  }
  int64_t length = 0;
  do {
    if (!rd_read_text(reading, depth + 1)) {
      return false;
    }
    length++;
  } while (rd_take_if(reader, ',') && rd_skip_space(reader) != ']');
  if (!rd_take_if(reader, ']')) {
    return rd_reject_next(reader, "`,` or `]`");
  }
  reader->word_line = line;
  reader->word_column = column;
  return rd_settle_size(reading, depth, length);
}

static inline bool rd_read_binary(rd_reading* reading) {
  rd_reader* reader = reading->reader;
  rd_value* value = reading->value;
  char header[8] = {0};
  if (fread(header, 1, 7, reader->file) != 7 || header[1] != 2) {
    return rd_reject(reader, "expected a value, or a binary header of version 2");
  }
  const rd_element element = rd_element_named(header + 3 + strspn(header + 3, " "));
  if (element == RD_UNIT) {
    return rd_reject(reader, "the binary value has an unknown element type");
  }
  if (!rd_settle_type(reading, element, header[2] & 0xFF)) {
    return false;
  }
  if (fread(value->shape, 8, (size_t)value->rank, reader->file) != (size_t)value->rank) {
    return rd_reject(reader, "the binary value ends within its shape");
  }
  int64_t bytes = (int64_t)rd_element_size(element);
  for (int dimension = 0; dimension < value->rank; dimension++) {
    bytes = value->shape[dimension] == 0 ? 0 : bytes;
  }
  for (int dimension = 0; dimension < value->rank; dimension++) {
    const int64_t size = value->shape[dimension];
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes)) {
      return rd_reject(reader,
                       "the binary value's shape is impossibly large, with size %" PRIu64
                       " in dimension %d",
                       (uint64_t)size, dimension + 1);
    }
  }
  // Memory is taken as the data arrives, so a false shape costs nothing.
  for (size_t total = (size_t)bytes; reading->size < total;) {
    const size_t wanted = total / 4 < reading->capacity ? total : 4 * reading->capacity;
    if (!rd_make_room(reading, wanted)) {
      return false;
    }
    reading->size +=
        fread((char*)value->data + reading->size, 1, wanted - reading->size, reader->file);
    if (reading->size < wanted) {
      return rd_reject(reader, "the binary value needs %zu bytes, but the input ends after %zu",
                       total, reading->size);
    }
  }
  for (size_t index = 0; element == RD_BOOL && index < reading->size; index++) {
    ((char*)value->data)[index] = ((char*)value->data)[index] != 0;
  }
  return true;
}

// Reads one value of the given type, or gives false and sets `reader->error`. An `element` of
// RD_UNIT or a `rank` of -1 accepts any. The caller frees `value->data`.
static inline bool rd_read_value(rd_reader* reader, rd_element element, int rank, rd_value* value) {
  value->element = element;
  value->rank = rank;
  value->data = NULL;
  memset(value->shape, -1, sizeof value->shape);
  rd_reading reading = {reader, value, 0, 0};
  if (rd_make_room(&reading, 64) &&
      (rd_skip_space(reader) == 'b' ? rd_read_binary(&reading) : rd_read_text(&reading, 0))) {
    return true;
  }
  free(value->data);
  value->data = NULL;
  return false;
}
