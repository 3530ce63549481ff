// Turns Ctrl-C into the cancellation of one call. Both C99 and C++.
//
// Python's own handler only notes a signal, for the interpreter to find later. So while a call
// runs, a handler of ours stands in front of it. Only one thread may use these functions.
#pragma once

#include <signal.h>
#include <string.h>

static volatile sig_atomic_t rd_was_interrupted;
static struct sigaction rd_outer_action;

static void rd_note_interrupt(int number, siginfo_t* information, void* state) {
  if (rd_outer_action.sa_flags & SA_SIGINFO) {
    rd_outer_action.sa_sigaction(number, information, state);
  } else if (rd_outer_action.sa_handler != SIG_DFL && rd_outer_action.sa_handler != SIG_IGN) {
    rd_outer_action.sa_handler(number);
  }
  rd_was_interrupted = 1;
}

// Gives the flag that SIGINT sets from now on.
static const volatile int* rd_catch_interrupts(void) {
  struct sigaction action, outer;
  memset(&action, 0, sizeof action);
  action.sa_sigaction = rd_note_interrupt;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  rd_was_interrupted = 0;
  sigaction(SIGINT, &action, &outer);
  // The child of another thread's `fork` inherits our handler.
  if (outer.sa_sigaction != rd_note_interrupt) {
    rd_outer_action = outer;
  }
  return &rd_was_interrupted;
}

static void rd_stop_catching_interrupts(void) {
  sigaction(SIGINT, &rd_outer_action, NULL);
}
