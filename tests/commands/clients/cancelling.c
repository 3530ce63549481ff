// Cancels a call that would never end, from a signal handler.
#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "p.h"

static struct futhark_context* context;

static void cancel(int number) {
  (void)number;
  futhark_context_cancel(context);
}

int main(void) {
  struct futhark_context_config* config = futhark_context_config_new();
  context = futhark_context_new(config);
  float total = 0;
  futhark_context_cancel(context);
  assert(futhark_entry_total(context, &total, 1) == FUTHARK_SUCCESS);

  signal(SIGALRM, cancel);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
  assert(futhark_entry_total(context, &total, (int64_t)1 << 57) == FUTHARK_CANCELLED);
  signal(SIGALRM, SIG_IGN);
  char* error = futhark_context_get_error(context);
  assert(strstr(error, "cancelled"));
  free(error);

  assert(futhark_entry_total(context, &total, 100000) == FUTHARK_SUCCESS);
  futhark_context_free(context);
  futhark_context_config_free(config);
  puts("done");
}
