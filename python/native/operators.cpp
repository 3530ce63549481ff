#include "operators.h"

#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "buffers.h"
#include "interrupts.h"
#include "xla.h"

namespace raido::python {
namespace {

using Steps = std::vector<std::tuple<int, std::vector<bool>, std::vector<bool>>>;
/// The address, the shape and whether it is on the GPU, for each.
using Tensors = std::vector<std::tuple<std::uint64_t, detail::Sizes, bool>>;

void make_operator(Operator* self, const Device& host, const detail::Source& source,
                   const std::string& entry, const Steps& steps, bool has_narrow_integers) {
  detail::Derivation derivation{entry, {}, has_narrow_integers};
  for (const auto& [kind, arguments, results] : steps) {
    derivation.steps.push_back({static_cast<detail::Step::Kind>(kind), arguments, results});
  }
  new (self) Operator(host, source, std::move(derivation));
}

std::vector<detail::Place> places_of(const Tensors& tensors) {
  std::vector<detail::Place> places;
  places.reserve(tensors.size());
  for (const auto& [address, shape, is_on_gpu] : tensors) {
    places.push_back({address, shape, is_on_gpu});
  }
  return places;
}

void fill(Operator& self, const Tensors& arguments, const Tensors& results, int gpu,
          std::uintptr_t stream) {
  const InterruptWatch watch;
  const nb::gil_scoped_release released;
  detail::fill(
      self.module_for(gpu),
      {places_of(arguments), places_of(results), reinterpret_cast<void*>(stream), watch.flag()},
      nowhere);
}

}  // namespace

detail::Module& Operator::module_for(int gpu) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<detail::Module>& module = modules_[gpu];
  if (module == nullptr) {
    const Device device = gpu == on_host ? host_ : Device(Backend::Cuda, gpu, nowhere);
    module = detail::load_operator(device, source_, derivation_, nowhere);
  }
  return *module;
}

void define_operators(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  using detail::ShapeRule;
  const nb::class_<detail::Source> opaque_source(module, "Source");
  nb::class_<ShapeRule>(module, "ShapeRule")
      .def("__init__",
           [](ShapeRule* self, const detail::Source& source, const std::string& entry) {
             new (self) ShapeRule(detail::shape_rule(source, entry, nowhere));
           })
      .def_ro("is_size", &ShapeRule::is_size)
      .def_ro("equal_inputs", &ShapeRule::equal_inputs)
      .def_ro("constants", &ShapeRule::constants)
      .def("dimensions", [](const ShapeRule& self, const detail::Sizes& inputs) {
        return self.dimensions(inputs);
      });
  nb::class_<Operator>(module, "Operator")
      .def("__init__", make_operator)
      .def(
          "kernel_source",
          [](Operator& self, int gpu) {
            return detail::kernel_source(self.module_for(gpu), nowhere);
          },
          Unlocked())
      .def("fill", fill)
      .def("offer_to_xla", offer_to_xla);
  module.def("xla_handler", [](bool is_for_cuda) { return nb::capsule(xla_handler(is_for_cuda)); });
}

}  // namespace raido::python
