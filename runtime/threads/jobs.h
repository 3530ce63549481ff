// How work is handed to threads, whoever owns them. Both C99 and C++.
#pragma once

// One thread's part in a job. The caller has seat 0.
typedef void rd_job(void* argument, int seat);

// Runs the job on the calling thread, and on any other threads that are free to take one of the
// remaining `seats`. Returns when all that have begun it are done.
typedef void rd_job_runner(int seats, rd_job* job, void* argument);
