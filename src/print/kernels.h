#pragma once

#include "print/names.h"

namespace raido::print {

/// The host's definition of `rd_the_device_program`. All GPUs share the text of the kernels
/// in it, since runtime/gpu/device.h maps the dialects.
Code print_device_program(const loops::Program& program, Names& names);

}  // namespace raido::print
