#include "interrupts.h"

#include <nanobind/nanobind.h>
#include <pthread.h>

#include "runtime/hosts/interrupts.h"

namespace raido::python {
namespace {

namespace nb = nanobind;

unsigned long main_thread = 0;
// These are never released, since that would be after Python has ended.
nb::handle get_handler;
nb::handle default_handler;

}  // namespace

void prepare_for_interrupts() {
  const nb::module_ threading = nb::module_::import_("threading");
  main_thread = nb::cast<unsigned long>(threading.attr("main_thread")().attr("ident"));
  // The thread that forks is the main one in the child.
  pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
  // `signal.getsignal` wraps this one, and would double the time of a small call.
  const nb::module_ signals = nb::module_::import_("_signal");
  get_handler = nb::object(signals.attr("getsignal")).release();
  default_handler = nb::object(signals.attr("default_int_handler")).release();
}

InterruptWatch::InterruptWatch() {
  // A handler of the user's may mean to let the work finish.
  if (PyThread_get_thread_ident() != main_thread || !get_handler(SIGINT).is(default_handler)) {
    return;
  }
  // A signal may have come since the interpreter last looked.
  if (PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
  flag_ = rd_catch_interrupts();
}

InterruptWatch::~InterruptWatch() {
  if (flag_ != nullptr) {
    rd_stop_catching_interrupts();
  }
}

}  // namespace raido::python
