#include "buffers.h"

#include <nanobind/stl/vector.h>

#include <array>
#include <map>

namespace raido::python {
namespace {

using detail::Element;
using detail::Hold;
using detail::Leaf;
using detail::Sizes;
using Code = nb::dlpack::dtype_code;
using Foreign = nb::ndarray<nb::ro>;

/// In the order of `Element`, without `Unit`.
constexpr std::array<std::pair<Code, std::uint8_t>, 12> dlpack_types = {{{Code::Int, 8},
                                                                         {Code::Int, 16},
                                                                         {Code::Int, 32},
                                                                         {Code::Int, 64},
                                                                         {Code::UInt, 8},
                                                                         {Code::UInt, 16},
                                                                         {Code::UInt, 32},
                                                                         {Code::UInt, 64},
                                                                         {Code::Float, 16},
                                                                         {Code::Float, 32},
                                                                         {Code::Float, 64},
                                                                         {Code::Bool, 8}}};

nb::dlpack::dtype dtype_of(Element element) {
  const auto [code, bits] = dlpack_types.at(static_cast<std::size_t>(element));
  return {static_cast<std::uint8_t>(code), bits, 1};
}

/// `Unit` if there is none.
Element element_of(nb::dlpack::dtype dtype) {
  auto element = Element::I8;
  while (element != Element::Unit && dtype_of(element) != dtype) {
    element = static_cast<Element>(static_cast<int>(element) + 1);
  }
  return element;
}

template <class Array>
Sizes shape_of(const Array& array) {
  return {array.shape_ptr(), array.shape_ptr() + array.ndim()};
}

/// Keeps the memory of a dense array that is given up.
///
/// A result may lie in that memory, and be given up in turn. If each kept the one before, a loop
/// would build a chain without end, so all keep the first array that was given up there.
detail::Keeper keep_given(const Foreign& array) {
  static auto& firsts = *new std::map<const char*, std::weak_ptr<Foreign>, std::greater<>>();
  static std::size_t size_to_sweep = 0;
  const auto end_of = [](const Foreign& each) {
    return static_cast<const char*>(each.data()) + each.nbytes();
  };
  if (firsts.size() >= size_to_sweep) {
    std::erase_if(firsts, [](const auto& each) { return each.second.expired(); });
    size_to_sweep = 2 * firsts.size() + 16;
  }
  const auto* start = static_cast<const char*>(array.data());
  std::shared_ptr<Foreign> first;
  for (auto below = firsts.lower_bound(start); below != firsts.end() && !first;) {
    first = below->second.lock();
    below = first ? below : firsts.erase(below);
  }
  if (!first || array.nbytes() == 0 || end_of(*first) < end_of(array)) {
    firsts[start] = first = std::make_shared<Foreign>(array);
  }
  // A keeper of its own, since the library overwrites only memory whose keeper is not shared.
  return std::make_shared<detail::Keeper>(std::move(first));
}

/// An array that another library holds on a CUDA or HIP device. That library may let go while its
/// own streams still use the memory, so the device must be idle before the memory can be reused.
class GpuLoan {
 public:
  GpuLoan(Leaf leaf, const Device& device) : leaf_(std::move(leaf)), device_(device) {}
  GpuLoan(const GpuLoan&) = delete;

  ~GpuLoan() {
    try {
      detail::wait_for_all_streams(device_);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call reports a lost device.
    }
  }

  void* address() const { return reinterpret_cast<void*>(detail::gpu_address(device_, leaf_)); }

 private:
  Leaf leaf_;
  Device device_;
};

/// An array for `Framework` like the leaf, which keeps `holder` alive.
template <class Framework, class Holder>
nb::object share(const Leaf& leaf, std::unique_ptr<Holder> holder, void* data, int device_type,
                 int device_index) {
  const std::vector<std::size_t> shape(leaf.shape.begin(), leaf.shape.end());
  const nb::dlpack::dtype dtype = dtype_of(leaf.element);
  const nb::capsule owner(holder.release(),
                          [](void* kept) noexcept { delete static_cast<Holder*>(kept); });
  return nb::cast(nb::ndarray<Framework>(data, shape.size(), shape.data(), owner, nullptr, dtype,
                                         device_type, device_index));
}

nb::object take_numpy(Buffer& buffer) {
  Leaf leaf = std::move(buffer.held());
  if (static const Device host(Backend::C); detail::is_on(host, leaf)) {
    leaf = detail::unshared_on_host(std::move(leaf), nowhere);
  } else {
    const nb::gil_scoped_release released;
    leaf = detail::unshared_on_host(std::move(leaf), nowhere);
  }
  void* data = detail::host_data(leaf, nowhere);
  return share<nb::numpy>(leaf, std::make_unique<Leaf>(leaf), data, nb::device::cpu::value, 0);
}

nb::object share_on_gpu(Buffer& buffer, const Device& device) {
  const Leaf leaf = buffer.held();
  auto loan = std::make_unique<GpuLoan>(leaf, device);
  void* address = nullptr;
  {
    const nb::gil_scoped_release released;
    address = loan->address();
  }
  const int kind =
      device.backend() == Backend::Hip ? nb::device::rocm::value : nb::device::cuda::value;
  return share<nb::array_api>(leaf, std::move(loan), address, kind, device.info().index);
}

/// Another library's array on a CUDA or HIP device, with any strides.
struct GpuTensor {
  Foreign array;
  bool is_writable = false;

  explicit GpuTensor(nb::handle capsule) {
    nb::ndarray<> writable;
    is_writable = nb::try_cast(capsule, writable, false);
    array = is_writable ? Foreign(writable) : nb::cast<Foreign>(capsule, false);
  }

  /// The dense array of this shape that starts `first` elements from the tensor's data.
  Buffer view(std::int64_t first, Sizes shape, bool is_given) const {
    const bool is_kept = is_given && is_writable;
    const auto address = reinterpret_cast<std::uintptr_t>(array.data()) + first * array.itemsize();
    const Backend backend =
        array.device_type() == nb::device::rocm::value ? Backend::Hip : Backend::Cuda;
    return {detail::gpu_leaf(element_of(array.dtype()), std::move(shape),
                             Device(backend, array.device_id(), nowhere), address,
                             is_kept ? Hold::Given : Hold::Borrowed,
                             is_kept ? keep_given(array) : std::make_shared<Foreign>(array))};
  }
};

}  // namespace

Leaf& Buffer::held() {
  if (leaf.storage == nullptr) {
    throw nb::value_error("this value was given up with raido.give, and cannot be used again");
  }
  return leaf;
}

Leaf borrow(const HostArray& array) {
  return detail::host_leaf(element_of(array.dtype()), shape_of(array), array.data(),
                           Hold::Borrowed);
}

void define_buffers(nb::module_& module) {
  nb::class_<Buffer>(module, "Buffer")
      .def_prop_ro("element",
                   [](const Buffer& self) { return static_cast<int>(self.leaf.element); })
      .def_prop_ro("shape", [](Buffer& self) { return self.held().shape; })
      .def("share", [](Buffer& self) { return Buffer{self.held()}; })
      .def("take_numpy", take_numpy)
      .def("share_on_gpu", share_on_gpu)
      .def("place_on",
           [](Buffer& self, const Device& device) {
             const Leaf leaf = self.held();
             const nb::gil_scoped_release released;
             detail::place_on(device, leaf, nowhere);
           })
      .def("reshape", [](Buffer& self, Sizes shape) {
        detail::check_shape(shape, detail::element_count(self.held().shape), nowhere);
        self.leaf.shape = std::move(shape);
      });

  module.def("adopt", [](nb::ndarray<nb::c_contig, nb::device::cpu> array) {
    return Buffer{detail::host_leaf(element_of(array.dtype()), shape_of(array), array.data(),
                                    Hold::Given, keep_given(Foreign(array)))};
  });
  module.def("blank", [](int element, Sizes shape) {
    return Buffer{detail::new_leaf(static_cast<Element>(element), std::move(shape))};
  });

  nb::class_<GpuTensor>(module, "GpuTensor")
      .def(nb::init<nb::handle>())
      .def_prop_ro(
          "element",
          [](const GpuTensor& self) { return static_cast<int>(element_of(self.array.dtype())); })
      .def_prop_ro("shape", [](const GpuTensor& self) { return shape_of(self.array); })
      .def_prop_ro("strides",
                   [](const GpuTensor& self) {
                     return Sizes(self.array.stride_ptr(),
                                  self.array.stride_ptr() + self.array.ndim());
                   })
      .def("view", &GpuTensor::view);
}

}  // namespace raido::python
