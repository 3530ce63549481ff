#pragma once

// The threads that all the programs of a process share.

#include "runtime/threads/jobs.h"

namespace raido::embed {

/// An `rd_job_runner`. While the threads work on one job, the caller of another does it alone.
void run_on_shared_threads(int seats, rd_job* job, void* argument);

}  // namespace raido::embed
