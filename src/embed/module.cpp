// Implements module.h, and the functions of raido/detail/module.hpp that run a module.

#include "embed/module.h"

#include <fmt/format.h>
#include <link.h>

#include <deque>

#include "driver/c_compiler.h"
#include "driver/c_flags.h"
#include "driver/cache.h"
#include "driver/generate.h"
#include "embed/archive.h"
#include "embed/errors.h"
#include "print/runtime.h"
#include "support/file.h"
#include "support/stack.h"

// The linker defines it as the start of this library.
extern "C" const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

namespace raido {
namespace {

detail::Type describe(const ir::ExternalType& type) {
  detail::Type made{static_cast<detail::Type::Kind>(type.kind), type.name, type.label, type.rank};
  for (const ir::ExternalType& member : type.members) {
    made.members.push_back(describe(member));
  }
  for (const ir::ExternalType::Leaf leaf : type.leaves) {
    made.leaves.push_back({leaf.element, leaf.rank});
  }
  return made;
}

detail::Parameter describe(const ir::EntryValue& value) {
  return {value.name, value.written, describe(value.type), value.unique};
}

detail::Warning describe(const Diagnostic& warning) {
  const SourceFile* file = warning.span.file;
  std::string message = fmt::format("{} [{}]", warning.message, warning.name);
  for (const Diagnostic::Note& note : warning.notes) {
    message += "\nnote: " + note.message;
  }
  return {file != nullptr ? file->path() : "",
          file != nullptr ? file->position(warning.span.begin).line : 0, message};
}

}  // namespace

const target::Target* embed::target_of(Backend backend) {
  switch (backend) {
    case Backend::C: return &target::c;
    case Backend::Multicore: return &target::multicore;
    case Backend::OpenCL: return &target::opencl;
    case Backend::Cuda: return &target::cuda;
    case Backend::Hip: return &target::hip;
    case Backend::Vulkan: return &target::vulkan;
    default: return nullptr;
  }
}

std::vector<detail::EntryPoint> embed::describe_entry_points(const ir::Program& program) {
  std::vector<detail::EntryPoint> all;
  for (const ir::EntryPoint& entry : program.entry_points) {
    all.push_back({entry.name.str(), entry.documentation, {}, describe(entry.result)});
    for (const ir::EntryValue& parameter : entry.parameters) {
      all.back().parameters.push_back(describe(parameter));
    }
  }
  return all;
}

/// Hashes the library's ELF notes, which hold its build ID.
const std::string& embed::compiler_identity() {
  static const std::string identity = [] {
    const auto* start = reinterpret_cast<const char*>(&__ehdr_start);
    const auto* first = reinterpret_cast<const ElfW(Phdr)*>(start + __ehdr_start.e_phoff);
    std::string notes;
    for (const auto& segment : std::span(first, __ehdr_start.e_phnum)) {
      notes.append(start + segment.p_vaddr, segment.p_type == PT_NOTE ? segment.p_memsz : 0);
    }
    return driver::fingerprint(notes);
  }();
  return identity;
}

std::shared_ptr<detail::Module> embed::find_module(const Device& device, Recipe recipe) {
  static std::mutex mutex;
  static auto& loaded = *new std::map<std::string, std::weak_ptr<detail::Module>>();
  const std::string key = fmt::format("{} {} {} {}", recipe.key, backend_name(device.backend()),
                                      device.info().index, device.threads());
  const std::lock_guard lock(mutex);
  std::shared_ptr<detail::Module> module = loaded[key].lock();
  if (module == nullptr) {
    std::erase_if(loaded, [](const auto& each) { return each.second.expired(); });
    loaded[key] = module = std::make_shared<detail::Module>(device, std::move(recipe));
  }
  return module;
}

namespace detail {

driver::PipelineOptions Module::options() const {
  return {.target = embed::target_of(device_.backend()),
          .is_operator = recipe_.is_operator,
          .block = recipe_.block};
}

driver::Compilation Module::compile() {
  if (failure_ == nullptr) {
    try {
      driver::Compilation compilation = std::exchange(recipe_.compile, nullptr)(options());
      for (const Diagnostic& warning : compilation.warnings) {
        // C++ and Python call an entry point by a string, so any name will do.
        if (warning.name != "entry-point-name") {
          warnings_.push_back(describe(warning));
        }
      }
      return compilation;
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
  std::rethrow_exception(failure_);
}

const api::Generated& Module::generate() {
  if (!generated_) {
    run_on_large_stack([&] {
      const driver::Compilation compilation = compile();
      try {
        generated_ = driver::generate(compilation, options(), {api::Product::Embedded});
      } catch (...) {
        failure_ = std::current_exception();
        throw;
      }
    });
  }
  return *generated_;
}

embed::Executor& Module::executor() {
  if (!is_ready_) {
    const std::lock_guard lock(mutex_);
    if (executor_ == nullptr && device_.backend() == Backend::Interpreter) {
      run_on_large_stack([&] {
        executor_ = recipe_.block ? embed::make_kernel_interpreter(compile(), *recipe_.block)
                                  : embed::make_interpreter(compile());
      });
    } else if (executor_ == nullptr) {
      executor_ = embed::load_native(device_, embed::compiler_identity() + recipe_.key,
                                     [&]() -> const api::Generated& { return generate(); });
    }
    is_ready_ = true;
  }
  return *executor_;
}

std::string Module::kernel_source() {
  if (device_.backend() != Backend::C && device_.backend() != Backend::Multicore) {
    return executor().kernel_source();
  }
  const std::lock_guard lock(mutex_);
  return generate().code;
}

/// They are cached, since a program whose machine code is in the cache is not compiled.
std::vector<Warning> Module::warnings() {
  if (device_.backend() == Backend::Interpreter) {
    executor();
    return warnings_;
  }
  const std::lock_guard lock(mutex_);
  std::vector<Warning> found;
  driver::CacheEntry("warnings", "bin",
                     embed::compiler_identity() + backend_name(device_.backend()) + recipe_.key)
      .fetch(
          [&](const std::string& path) {
            generate();
            found = warnings_;
            write_file(path, store(found));
          },
          [&](std::string_view stored) {
            Archive{stored}(found);
            return true;
          });
  if (const std::optional<std::string> about_flags = driver::c_flags_warning()) {
    found.push_back({"CFLAGS", 0, *about_flags});
  }
  return found;
}

void Module::build_for_any_processor(const std::string& folder) {
  using driver::CCompiler;
  const std::lock_guard lock(mutex_);
  const ScratchFolder scratch;
  write_file(scratch.path("program.c"), generate().source);
  for (const driver::Level level : CCompiler::levels()) {
    CCompiler(CCompiler::Output::SharedObject, {.level = level})
        .build(generate(), scratch.path("program.c"),
               fmt::format("{}/{}.so", folder, static_cast<int>(level)));
  }
  print::RuntimePaster runtime;
  std::string loader = runtime.paste("core/preamble.h");
  loader += runtime.paste("hosts/prebuilt.c");
  CCompiler(CCompiler::Output::SharedObject, {.level = driver::Level::Baseline})
      .link({}, loader, folder + "/loader.so");
}

void build_for_any_processor(Module& module, const std::string& folder, Location where) {
  embed::guarded(where, [&] { module.build_for_any_processor(folder); });
}

std::vector<Warning> warnings(Module& module, Location where) {
  return embed::guarded(where, [&] { return module.warnings(); });
}

const std::vector<EntryPoint>& entry_points(const Module& module) {
  return module.entry_points();
}

void prepare(Module& module, Location where) {
  embed::guarded(where, [&] { module.executor(); });
}

std::string kernel_source(Module& module, Location where) {
  return embed::guarded(where, [&] { return module.kernel_source(); });
}

Leaves call(Module& module, int entry, Leaves arguments, Location where, StopFlag stop) {
  return embed::guarded(where, [&] {
    return module.executor().call(entry, module.entry_points()[entry], arguments, stop);
  });
}

void keep_loaded(const std::shared_ptr<Module>& module) {
  constexpr std::size_t most_kept = 32;
  static std::mutex mutex;
  // Never freed, since a GPU's driver may be gone before this would be.
  static auto& recent = *new std::deque<std::shared_ptr<Module>>();
  const std::lock_guard lock(mutex);
  std::erase(recent, module);
  recent.push_front(module);
  recent.resize(std::min(recent.size(), most_kept));
}

}  // namespace detail
}  // namespace raido
