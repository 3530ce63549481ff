// Reads Futhark's binary data format, which `rd_write_binary` describes. Both C99 and C++.
#pragma once

#include "runtime/values/reader.h"

// Reads the bytes of a value whose type and shape are known.
static inline bool rd_read_elements(rd_reading* reading) {
  rd_reader* reader = reading->reader;
  rd_value* value = reading->value;
  const rd_element element = value->element;
  int64_t bytes = (int64_t)rd_element_size(element);
  for (int dimension = 0; dimension < value->rank; dimension++) {
    bytes = value->shape[dimension] == 0 ? 0 : bytes;
  }
  for (int dimension = 0; dimension < value->rank; dimension++) {
    const int64_t size = value->shape[dimension];
    if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes) || (uint64_t)bytes > SIZE_MAX / 2) {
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
  return rd_read_elements(reading);
}
