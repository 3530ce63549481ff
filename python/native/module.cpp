// raido._native: devices, programs and calls. The package turns Python's values into leaves.

#include "raido/detail/module.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "buffers.h"
#include "interrupts.h"
#include "operators.h"

namespace raido::python {
namespace {

using detail::Element;
using detail::Leaf;
using Files = std::vector<std::pair<nb::bytes, nb::bytes>>;

std::string string_of(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

nb::bytes bytes_of(const std::string& text) {
  return nb::bytes(text.data(), text.size());
}

/// Messages and comments quote files, which may be in any encoding.
nb::object text_of(const std::string& text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::Cancelled) {
      // Python's handler has seen the signal too, and raises the exception.
      if (PyErr_CheckSignals() == 0) {
        PyErr_SetNone(PyExc_KeyboardInterrupt);
      }
      return;
    }
    const char* name = error.kind() == Error::Kind::Compile ? "CompileError"
                       : error.kind() == Error::Kind::Run   ? "RunError"
                                                            : "Error";
    const nb::object type = error.kind() == Error::Kind::OutOfMemory
                                ? nb::borrow(PyExc_MemoryError)
                                : nb::module_::import_("raido._errors").attr(name);
    PyErr_SetObject(type.ptr(), text_of(error.message()).ptr());
  }
}

/// Integers have been checked against their type's range.
Leaf scalar_leaf(Element element, nb::handle value) {
  Leaf leaf{element};
  switch (element) {
    case Element::Unit: break;
    case Element::F16: leaf.scalar = Half(nb::cast<double>(value)).bits; break;
    case Element::F32:
      leaf.scalar = std::bit_cast<std::uint32_t>(static_cast<float>(nb::cast<double>(value)));
      break;
    case Element::F64: leaf.scalar = std::bit_cast<std::uint64_t>(nb::cast<double>(value)); break;
    case Element::U64: leaf.scalar = nb::cast<std::uint64_t>(value); break;
    case Element::Bool: leaf.scalar = nb::cast<bool>(value) ? 1 : 0; break;
    default: leaf.scalar = nb::cast<std::int64_t>(value);
  }
  return leaf;
}

nb::object scalar_of(const Leaf& leaf) {
  const std::uint64_t bits = leaf.scalar;
  switch (leaf.element) {
    case Element::I8: return nb::int_(int{static_cast<std::int8_t>(bits)});
    case Element::I16: return nb::int_(static_cast<std::int16_t>(bits));
    case Element::I32: return nb::int_(static_cast<std::int32_t>(bits));
    case Element::I64: return nb::int_(static_cast<std::int64_t>(bits));
    case Element::U8: return nb::int_(bits & 0xFF);
    case Element::U16: return nb::int_(bits & 0xFFFF);
    case Element::U32: return nb::int_(bits & 0xFFFFFFFF);
    case Element::U64: return nb::int_(bits);
    case Element::F16:
      return nb::float_(static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits))));
    case Element::F32: return nb::float_(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    case Element::F64: return nb::float_(std::bit_cast<double>(bits));
    case Element::Bool: return nb::bool_((bits & 0xFF) != 0);
    case Element::Unit: break;
  }
  return nb::none();
}

nb::tuple describe(const detail::Type& type) {
  nb::list members;
  nb::list leaves;
  for (const detail::Type& member : type.members) {
    members.append(describe(member));
  }
  for (const detail::Type::Leaf leaf : type.leaves) {
    leaves.append(nb::make_tuple(static_cast<int>(leaf.element), leaf.rank));
  }
  return nb::make_tuple(static_cast<int>(type.kind), text_of(type.name), text_of(type.label),
                        type.rank, members, leaves);
}

nb::tuple describe(const detail::Parameter& value) {
  return nb::make_tuple(text_of(value.name), text_of(value.written), describe(value.type),
                        value.is_consumed);
}

class Program {
 public:
  Program(const Device& device, const nb::bytes& path, const nb::bytes& text, const Files& imports,
          std::vector<std::string> entry_points)
      : device_(device), source_{string_of(path), string_of(text), {}, std::move(entry_points)} {
    for (const auto& [name, contents] : imports) {
      source_.imports[string_of(name)] = string_of(contents);
    }
    const nb::gil_scoped_release released;
    module_ = detail::load_module(device, source_, nowhere);
  }

  Files imports() const {
    Files files;
    for (const auto& [name, contents] : source_.imports) {
      files.emplace_back(bytes_of(name), bytes_of(contents));
    }
    return files;
  }

  nb::list entry_points() const {
    nb::list all;
    for (const detail::EntryPoint& entry : detail::entry_points(*module_)) {
      nb::list parameters;
      for (const detail::Parameter& parameter : entry.parameters) {
        parameters.append(describe(parameter));
      }
      all.append(nb::make_tuple(text_of(entry.name), text_of(entry.documentation), parameters,
                                describe(entry.result)));
    }
    return all;
  }

  nb::list warnings() const {
    std::vector<detail::Warning> found;
    {
      const nb::gil_scoped_release released;
      found = detail::warnings(*module_, nowhere);
    }
    nb::list all;
    for (const auto& [file, line, message] : found) {
      all.append(nb::make_tuple(bytes_of(file), line, text_of(message)));
    }
    return all;
  }

  nb::object explain(const std::string& entry) const {
    return text_of(detail::explain(device_, source_, entry, nowhere));
  }

  detail::Source source() const { return source_; }
  void build_for_any_processor(const nb::bytes& folder) const {
    detail::build_for_any_processor(*module_, string_of(folder), nowhere);
  }
  void prepare() const { detail::prepare(*module_, nowhere); }
  std::string kernel_source() const { return detail::kernel_source(*module_, nowhere); }

  nb::list call(int index, const nb::list& values) const {
    std::vector<HostArray> borrowed;
    borrowed.reserve(values.size());
    detail::Leaves leaves = to_leaves(detail::entry_points(*module_).at(index), values, borrowed);
    {
      const InterruptWatch watch;
      const nb::gil_scoped_release released;
      leaves = detail::call(*module_, index, std::move(leaves), nowhere, watch.flag());
    }
    nb::list results;
    for (Leaf& leaf : leaves) {
      results.append(leaf.shape.empty() ? scalar_of(leaf) : nb::cast(Buffer{std::move(leaf)}));
    }
    return results;
  }

 private:
  /// An array is a NumPy array, a `Buffer`, or a tuple of one `Buffer` that is given up.
  static detail::Leaves to_leaves(const detail::EntryPoint& entry, const nb::list& values,
                                  std::vector<HostArray>& borrowed) {
    detail::Leaves leaves;
    std::vector<Buffer*> given;
    leaves.reserve(values.size());
    for (const detail::Parameter& parameter : entry.parameters) {
      for (const auto [element, rank] : parameter.type.leaves) {
        const nb::object value = values[leaves.size()];
        if (rank == 0) {
          leaves.push_back(scalar_leaf(element, value));
        } else if (nb::isinstance<nb::tuple>(value)) {
          leaves.push_back(given.emplace_back(&nb::cast<Buffer&>(value[0]))->held());
        } else if (nb::isinstance<Buffer>(value)) {
          leaves.push_back(nb::cast<Buffer&>(value).held());
        } else {
          leaves.push_back(borrow(borrowed.emplace_back(nb::cast<HostArray>(value, false))));
        }
        if (leaves.back().element != element || std::ssize(leaves.back().shape) != rank) {
          throw nb::type_error("an array does not fit its parameter");
        }
      }
    }
    for (Buffer* buffer : given) {
      buffer->leaf.storage.reset();
    }
    return leaves;
  }

  Device device_;
  detail::Source source_;
  std::shared_ptr<detail::Module> module_;
};

void define_devices(nb::module_& module) {
  nb::class_<Device>(module, "Device")
      .def("__init__",
           [](Device* self, int backend, int index, int threads) {
             new (self) Device(Device(static_cast<Backend>(backend), index, nowhere)
                                   .with_threads(threads, nowhere));
           })
      .def("describe", [](const Device& self) {
        const DeviceInfo& info = self.info();
        return nb::make_tuple(backend_name(info.backend), info.index, text_of(info.name),
                              text_of(info.platform), text_of(info.version), info.is_gpu,
                              info.has_f64, info.compute_units, info.max_block_size,
                              info.memory_bytes, info.local_memory_bytes);
      });
  module.def("devices", [] { return devices(); });
}

}  // namespace
}  // namespace raido::python

NB_MODULE(_native, module) {
  using namespace raido::python;
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  nb::set_leak_warnings(false);  // Daemon threads, such as Dask's, keep programs until the end.
  nb::register_exception_translator(raise_in_python);
  prepare_for_interrupts();
  define_devices(module);
  define_buffers(module);
  define_operators(module);
  nb::class_<Program>(module, "Program")
      .def(nb::init<const raido::Device&, const nb::bytes&, const nb::bytes&, const Files&,
                    std::vector<std::string>>())
      .def("imports", &Program::imports)
      .def("entry_points", &Program::entry_points)
      .def("warnings", &Program::warnings)
      .def("explain", &Program::explain)
      .def("source", &Program::source)
      .def("build_for_any_processor", &Program::build_for_any_processor)
      .def("prepare", &Program::prepare, Unlocked())
      .def("kernel_source", &Program::kernel_source, Unlocked())
      .def("call", &Program::call);
}
