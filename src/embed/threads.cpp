#include "embed/threads.h"

#include <atomic>

#include "runtime/threads/crew.h"
#include "runtime/threads/stack_size.h"

namespace raido::embed {
namespace {

rd_crew shared_crew;
std::atomic_flag crew_is_taken;

/// The child has none of the threads. Their seats are not freed, since another thread of the parent
/// may have been adding one.
void start_child_without_crew() {
  shared_crew = {};
  crew_is_taken.clear();
}

[[maybe_unused]] const int crew_watches_forks =
    pthread_atfork(nullptr, nullptr, start_child_without_crew);

}  // namespace

void run_on_shared_threads(int seats, rd_job* job, void* argument) {
  if (crew_is_taken.test_and_set(std::memory_order_acquire)) {
    job(argument, 0);
    return;
  }
  if (shared_crew.first == nullptr) {
    shared_crew.stack_size = rd_affordable_stack(RD_PLAIN_STACK, seats);
  }
  rd_run_job(&shared_crew, seats, job, argument);
  crew_is_taken.clear(std::memory_order_release);
}

}  // namespace raido::embed
