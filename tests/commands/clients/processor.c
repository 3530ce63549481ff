// A client of shapes.fut that prints its context's error, or else a result. It is itself compiled
// for any processor.

#include <stdlib.h>

#include "p.h"

int main(void) {
  struct futhark_context_config* config = futhark_context_config_new();
  futhark_context_config_set_debugging(config, 0);
  futhark_context_config_set_cache_file(config, "kernels");
  futhark_context_config_set_num_threads(config, 2);
  futhark_context_config_set_tuning_param(config, "absent", 1);
#ifdef FUTHARK_BACKEND_opencl
  futhark_context_config_set_device(config, "#0");
  futhark_context_config_add_build_option(config, "-w");
#endif
  struct futhark_context* context = futhark_context_new(config);
  char* error = futhark_context_get_error(context);
  if (error) {
    printf("refused: %s", error);
    free(error);
  } else {
    int32_t numbers[] = {5, 6, 7}, picked = 0;
    futhark_entry_pick(context, &picked, futhark_new_i32_1d(context, numbers, 3), 1);
    printf("%d\n", picked);
  }
  futhark_context_free(context);
  futhark_context_config_free(config);
}
