// Kernels that are written thread by thread. The manual is docs/kernels.md.
#pragma once

#include "raido/buffer.hpp"
#include "raido/function.hpp"
#include "raido/thread.hpp"

namespace raido {
namespace detail {

/// What a launch takes for a parameter, which is given as the host's type.
template <class Parameter>
struct Passed : KernelArgument {
  template <class Given>
    requires(!std::is_same_v<std::remove_cvref_t<Given>, Passed>)
  Passed(Given&& given) : KernelArgument{Argument<Parameter>(std::forward<Given>(given)).leaves} {}
};

template <class T, int Rank>
struct Passed<Buffer<T, Rank>> : KernelArgument {
  Passed(Buffer<T, Rank>& given) : KernelArgument{{}, &given.leaves_} {}
};

/// How a kernel's parameter is traced.
template <class Parameter>
struct KernelParameter {
  using Traced = Parameter;
  using OnHost = Host<Parameter>;

  static Parameter from(const Traced& value) { return value; }
};

template <class T, int Rank>
struct KernelParameter<Mutable<T, Rank>> {
  using Traced = Tensor<T, Rank>;
  using OnHost = Buffer<T, Rank>;

  static Mutable<T, Rank> from(const Traced& array) { return Mutable<T, Rank>(array.nodes()); }
};

}  // namespace detail

/// A kernel for one device. Its parameters are the host's types: numbers, structs, `Array` and
/// `Buffer`. Copies of it share the code, and any thread may launch it.
template <class... Parameters>
class Kernel {
 public:
  explicit Kernel(std::shared_ptr<detail::TracedKernel> traced) : traced_(std::move(traced)) {}

  /// Runs a grid of blocks, and waits for it. The first launch with each shape of block compiles
  /// it.
  void operator()(Extent3 grid, Extent3 block, detail::Passed<Parameters>... arguments,
                  Location where = {}) const {
    std::vector<detail::KernelArgument> all;
    (all.push_back(std::move(arguments)), ...);
    detail::launch(traced(where), grid, block, std::move(all), where);
  }

  /// The generated code for a shape of block, as `Function::kernel_source` gives it.
  std::string kernel_source(Extent3 block, Location where = {}) const {
    return detail::kernel_source(traced(where), block, where);
  }

 private:
  detail::TracedKernel& traced(Location where) const {
    if (traced_ == nullptr) {
      throw Error(Error::Kind::Usage, "The kernel has been moved from.", where);
    }
    return *traced_;
  }

  std::shared_ptr<detail::TracedKernel> traced_;
};

namespace detail {

template <class Body, class First, class... Parameters>
auto make_kernel(const Device& device, const Body& body,
                 const std::tuple<First, Parameters...>* /*types*/, Location where) {
  static_assert(std::is_same_v<First, Thread>,
                "raido: a kernel's first parameter is a raido::Thread");
  using Arguments = std::tuple<typename KernelParameter<Parameters>::Traced...>;
  const auto on_nodes = [&](const Nodes& nodes) {
    const auto run = [&](const auto&... values) {
      body(Thread(), KernelParameter<Parameters>::from(values)...);
    };
    std::apply(run, value_of<Arguments>(nodes));
    return Nodes();
  };
  return Kernel<typename KernelParameter<Parameters>::OnHost...>(
      trace_kernel(device, slots_of<Host<Arguments>>(), on_nodes, where));
}

}  // namespace detail

/// Traces `body` now, which takes a `Thread` and then the kernel's parameters, and gives nothing.
template <class Body>
auto kernel(const Device& device, const Body& body, Location where = {}) {
  static_assert(
      requires { std::function(body); }, "raido: name the types of a kernel's parameters");
  using Types = decltype(detail::parameters_of(std::function(body)));
  return detail::make_kernel(device, body, static_cast<Types*>(nullptr), where);
}

}  // namespace raido
