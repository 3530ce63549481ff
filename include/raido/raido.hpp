// Parallel arrays in C++, compiled at run time. The manual is docs/cpp.md.
#pragma once

#include "raido/array.hpp"
#include "raido/control.hpp"
#include "raido/device.hpp"
#include "raido/error.hpp"
#include "raido/expression.hpp"
#include "raido/folds.hpp"
#include "raido/function.hpp"
#include "raido/kernel.hpp"
#include "raido/maps.hpp"
#include "raido/maths.hpp"
#include "raido/program.hpp"
#include "raido/shapes.hpp"
#include "raido/skeletons.hpp"
#include "raido/stencil.hpp"
#include "raido/tensor.hpp"
