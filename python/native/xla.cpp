#include "xla.h"

#include <cfenv>
#include <shared_mutex>
#include <unordered_map>

#include "buffers.h"
#include "xla_api.h"

namespace raido::python {
namespace {

struct Offered {
  std::shared_mutex mutex;
  std::unordered_map<std::int64_t, Operator*> operators;
};

/// Never freed, since XLA's threads may outlast the static objects.
Offered& offered() {
  static auto& all = *new Offered();
  return all;
}

Operator& operator_of(const xla::CallFrame& frame) {
  const std::shared_lock lock(offered().mutex);
  const auto found =
      frame.attributes.count == 1
          ? offered().operators.find(*static_cast<std::int64_t*>(frame.attributes.items[0]->value))
          : offered().operators.end();
  if (found == offered().operators.end()) {
    throw std::runtime_error("This Raido operator was traced in another process.");
  }
  return *found->second;
}

std::vector<detail::Place> places_in(const xla::Buffers& buffers, bool is_on_gpu) {
  std::vector<detail::Place> places;
  places.reserve(buffers.count);
  for (const xla::Buffer* buffer : std::span(buffers.items, buffers.count)) {
    places.push_back({reinterpret_cast<std::uintptr_t>(buffer->data),
                      std::span(buffer->dimensions, buffer->rank), is_on_gpu});
  }
  return places;
}

/// XLA's threads flush subnormal numbers to zero, and Raido's do not. A result must not depend on
/// which thread computes it.
class OrdinaryArithmetic {
 public:
  OrdinaryArithmetic() {
    fegetmode(&saved_);
    fesetmode(FE_DFL_MODE);
  }
  OrdinaryArithmetic(const OrdinaryArithmetic&) = delete;
  ~OrdinaryArithmetic() { fesetmode(&saved_); }

 private:
  femode_t saved_{};
};

xla::Error* error_for(const xla::CallFrame& frame, const char* message, xla::Code code) {
  xla::NewError error{{sizeof error}, message, code};
  return frame.api->create_error(&error);
}

xla::Error* run(const xla::CallFrame& frame, int gpu, void* stream) {
  const bool is_on_gpu = gpu != Operator::on_host;
  const OrdinaryArithmetic arithmetic;
  try {
    detail::fill(
        operator_of(frame).module_for(gpu),
        {places_in(frame.arguments, is_on_gpu), places_in(frame.results, is_on_gpu), stream},
        nowhere);
    return nullptr;
  } catch (const Error& error) {
    return error_for(frame, error.what(),
                     error.kind() == Error::Kind::Run           ? xla::InvalidArgument
                     : error.kind() == Error::Kind::OutOfMemory ? xla::ResourceExhausted
                                                                : xla::Internal);
  } catch (const std::exception& error) {
    return error_for(frame, error.what(), xla::Internal);
  }
}

xla::Error* run_on_cuda(const xla::CallFrame& frame) {
  xla::Question<std::int32_t> device{{sizeof device}, frame.context, 0};
  xla::Question<void*> stream{{sizeof stream}, frame.context, nullptr};
  xla::Error* error = frame.api->get_device_ordinal(&device);
  error = error != nullptr ? error : frame.api->get_stream(&stream);
  return error != nullptr ? error : run(frame, device.answer, stream.answer);
}

/// XLA's first call of a handler only asks which version of the interface it knows.
template <bool is_for_cuda>
xla::Error* handle(xla::CallFrame* frame) {
  const xla::Extension* extension = frame->header.extensions;
  if (extension != nullptr && extension->kind == xla::metadata_extension) {
    extension->metadata->version = {{sizeof(xla::Version)}, xla::major_version, xla::minor_version};
    extension->metadata->traits = 0;
    return nullptr;
  }
  return is_for_cuda ? run_on_cuda(*frame) : run(*frame, Operator::on_host, nullptr);
}

}  // namespace

void offer_to_xla(Operator& made, std::int64_t key) {
  nb::find(made).release();
  const std::unique_lock lock(offered().mutex);
  offered().operators[key] = &made;
}

void* xla_handler(bool is_for_cuda) {
  return reinterpret_cast<void*>(is_for_cuda ? handle<true> : handle<false>);
}

}  // namespace raido::python
