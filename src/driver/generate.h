#pragma once

// The second half of the pipeline: from planned core IR, through the loop IR, to C.

#include "api/product.h"
#include "driver/pipeline.h"

namespace raido::driver {

/// Lowers the program to loops, runs the passes over those that the options choose, and calls `use`
/// with the result, which lasts only that long.
void with_loops(const Compilation& compilation, const PipelineOptions& options,
                const std::function<void(const loops::Program&)>& use,
                api::Product product = api::Product::Executable);

/// Its remarks are only those of the second half.
api::Generated generate(const Compilation& compilation, const PipelineOptions& pipeline,
                        const api::Options& options);

/// The remarks of both halves that have a place and a message, in the order of the source.
std::vector<Remark> placed_remarks(const Compilation& compilation, const api::Generated& generated);

/// What `--explain` prints: a line for each of those remarks, without repeats.
std::string explanation(const Compilation& compilation, const api::Generated& generated);

}  // namespace raido::driver
