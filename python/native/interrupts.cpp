// Python's own handler only notes a signal, for the interpreter to find later. So a handler of ours
// stands in front of it. Python replaces that whenever `signal.signal` is called, as Jupyter does
// for each cell, so each call looks whether it is still there.

#include "interrupts.h"

#include <pthread.h>

#include <csignal>

namespace raido::python {
namespace {

namespace nb = nanobind;

volatile std::sig_atomic_t was_interrupted = 0;
struct sigaction pythons_action;

void note_interrupt(int signal) {
  pythons_action.sa_handler(signal);
  was_interrupted = 1;
}

/// The thread that forks is the main one in the child.
unsigned long& main_thread() {
  static auto identity = [] {
    pthread_atfork(nullptr, nullptr, [] { main_thread() = PyThread_get_thread_ident(); });
    return nb::cast<unsigned long>(
        nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  }();
  return identity;
}

/// A handler of the user's may mean to let the work finish.
bool would_raise() {
  const nb::module_ signals = nb::module_::import_("_signal");
  return signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler"));
}

}  // namespace

detail::StopFlag watch_for_interrupt() {
  if (PyThread_get_thread_ident() != main_thread()) {
    return nullptr;
  }
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler != note_interrupt) {
    // Python's handler is the first plain one that we meet. Any later one may call ours in turn.
    const bool is_pythons = pythons_action.sa_handler != nullptr
                                ? action.sa_handler == pythons_action.sa_handler
                                : action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
                                      (action.sa_flags & SA_SIGINFO) == 0;
    if (!is_pythons || !would_raise()) {
      return nullptr;
    }
    pythons_action = action;
    action.sa_handler = note_interrupt;
    sigaction(SIGINT, &action, nullptr);
  }
  was_interrupted = 0;
  // A signal may have come since the interpreter last looked.
  if (PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
  return &was_interrupted;
}

}  // namespace raido::python
