#pragma once

// Scans whose elements are arrays, in terms of SOACs that kernels can run.

#include "schedule/gpu/nests.h"

namespace raido::schedule::gpu {

/// Whether the SOAC does nothing but scan some rows of arrays.
bool is_plain_array_scan(const ir::Soac& soac);

/// For such a scan: whether its operator only maps one on scalars over its operands.
bool scans_by_columns(ir::Builder& builder, const ir::Soac& soac);

/// Emits such a scan, and gives its results. If it goes by columns, each of those is a scan of
/// scalars. Otherwise a loop combines rows that are ever further apart, and then ever closer, as
/// Brent and Kung's adder does. That applies the operator twice as often, in 2 log n maps.
Operands scan_arrays(ir::Builder& builder, const ir::Soac& soac);

}  // namespace raido::schedule::gpu
