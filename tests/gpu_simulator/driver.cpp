// Stands in for the CUDA driver and for NVRTC, for tests on machines with no GPU. "Machine code" is
// a shared library, which the C++ compiler makes of the kernels and device.h.

#include <dlfcn.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

namespace {

constexpr int invalid_value = 1;
constexpr int out_of_memory = 2;
constexpr int launch_failed = 719;
constexpr int shared_memory = 48 << 10;
constexpr std::size_t device_memory = std::size_t{4} << 30;

struct Program {
  std::string source;
  std::string image;  ///< The library, after its size.
};

/// A file in memory, which child processes can open by its path.
struct MemoryFile {
  int descriptor = memfd_create("kernels", 0);

  explicit MemoryFile(std::string_view contents) {
    if (write(descriptor, contents.data(), contents.size()) < 0) {
      std::abort();
    }
  }
  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor); }
};

std::string with_launchers(const std::string& source) {
  const std::string marker = "\nRD_KERNEL ";
  const std::string pool = "extern __shared__ uint64_t pool[];";
  std::string text = source;
  text.replace(text.find(pool), pool.size(),
               "__shared__ uint64_t pool[" + std::to_string(shared_memory / 8) + "];");
  for (std::size_t at = 0; (at = source.find(marker, at)) != std::string::npos;) {
    at += marker.size();
    text += "SIMULATED_KERNEL(" + source.substr(at, source.find('(', at) - at) + ")\n";
  }
  return text;
}

template <class T>
int give(T* place, std::type_identity_t<T> value) {
  *place = value;
  return 0;
}

int copy(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
  return 0;
}

}  // namespace

extern "C" {

int nvrtcCreateProgram(Program** program, const char* source, const char* /*name*/, int /*headers*/,
                       const char** /*texts*/, const char** /*names*/) {
  return give(program, new Program{source});
}

int nvrtcCompileProgram(Program* program, int count, const char** options) {
  const MemoryFile source(with_launchers(program->source));
  const MemoryFile library("");
  const std::string input = source.path();
  const std::string output = library.path();
  std::vector<const char*> command = {SIMULATOR_COMPILER,
                                      "-std=c++17",
                                      "-w",
                                      "-pipe",
                                      "-fsanitize=alignment",
                                      "-fsanitize-undefined-trap-on-error",
                                      "-fcf-protection=none",
                                      "-shared",
                                      "-fPIC",
                                      "-include",
                                      SIMULATOR_HEADER,
                                      "-x",
                                      "c++",
                                      input.c_str(),
                                      "-o",
                                      output.c_str()};
  for (int index = 0; index < count; ++index) {
    if (std::strncmp(options[index], "-D", 2) == 0) {
      command.push_back(options[index]);
    }
  }
  command.push_back(nullptr);
  pid_t child = 0;
  int status = 1;
  if (posix_spawn(&child, command[0], nullptr, nullptr, const_cast<char**>(command.data()),
                  environ) != 0 ||
      waitpid(child, &status, 0) < 0 || status != 0) {
    return invalid_value;
  }
  const std::uint64_t size = lseek(library.descriptor, 0, SEEK_END);
  program->image.assign(sizeof size + size, '\0');
  std::memcpy(program->image.data(), &size, sizeof size);
  return pread(library.descriptor, program->image.data() + sizeof size, size, 0) < 0 ? invalid_value
                                                                                     : 0;
}

// clang-format off
int nvrtcDestroyProgram(Program** program) { delete *program; return 0; }
int nvrtcGetProgramLogSize(Program*, std::size_t* size) { return give(size, 1); }
int nvrtcGetProgramLog(Program*, char* log) { return give(log, '\0'); }
int nvrtcGetCUBINSize(Program* program, std::size_t* size) { return give(size, program->image.size()); }
int nvrtcGetCUBIN(Program* program, char* image) { return copy(image, program->image.data(), program->image.size()); }
int nvrtcGetPTXSize(Program*, std::size_t*) { return invalid_value; }
int nvrtcGetPTX(Program*, char*) { return invalid_value; }

int cuInit(unsigned) { return 0; }
int cuGetErrorString(int code, const char** text) { return give(text, code == launch_failed ? "threads miss a barrier" : "invalid value"); }
int cuDeviceGetCount(int* count) { return give(count, 1); }
int cuDeviceGet(int* device, int index) { return give(device, index); }
int cuDeviceGetName(char* name, int size, int) { std::strncpy(name, "Simulator", size); return 0; }
int cuDevicePrimaryCtxRetain(void** context, int) { return give(context, &environ); }
int cuDevicePrimaryCtxRelease_v2(int) { return 0; }
int cuCtxSetCurrent(void* context) { return context == &environ ? 0 : invalid_value; }
int cuCtxSynchronize() { return 0; }
int cuDeviceTotalMem_v2(std::size_t* bytes, int) { return give(bytes, device_memory); }
int cuModuleUnload(void* module) { return dlclose(module); }
int cuMemFree_v2(void* buffer) { std::free(buffer); return 0; }
int cuMemcpyHtoD_v2(void* to, const void* from, std::size_t bytes) { return copy(to, from, bytes); }
int cuMemcpyDtoH_v2(void* to, const void* from, std::size_t bytes) { return copy(to, from, bytes); }
int cuMemcpyDtoDAsync_v2(void* to, const void* from, std::size_t bytes, void*) { return copy(to, from, bytes); }
// clang-format on

/// A small device, so that modest tests already need several blocks and several trips in each.
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  switch (attribute) {
    case 1: return give(value, 64);  // Threads in a block.
    case 8: return give(value, shared_memory);
    case 16: return give(value, 3);    // Multiprocessors.
    case 39: return give(value, 128);  // Threads on each.
    case 75: return give(value, 8);
    case 76: return give(value, 0);
    default: return invalid_value;
  }
}

int cuMemAlloc_v2(void** buffer, std::size_t bytes) {
  *buffer = bytes <= device_memory ? std::malloc(bytes) : nullptr;
  return *buffer != nullptr ? 0 : out_of_memory;
}

int cuModuleLoadData(void** module, const char* image) {
  std::uint64_t size = 0;
  std::memcpy(&size, image, sizeof size);
  if (std::strncmp(image + sizeof size, "\177ELF", 4) != 0) {
    return invalid_value;
  }
  *module = dlopen(MemoryFile({image + sizeof size, size}).path().c_str(), RTLD_NOW);
  return *module != nullptr ? 0 : invalid_value;
}

int cuModuleGetFunction(void** function, void* module, const char* name) {
  *function = dlsym(module, (std::string("launch_") + name).c_str());
  return *function != nullptr ? 0 : invalid_value;
}

int cuLaunchKernel(bool (*kernel)(unsigned, unsigned, void**), unsigned blocks, unsigned /*y*/,
                   unsigned /*z*/, unsigned threads, unsigned /*y*/, unsigned /*z*/,
                   unsigned shared, void* /*stream*/, void** arguments, void** /*extra*/) {
  return blocks == 0 || threads % 32 != 0 || shared > shared_memory ? invalid_value
         : kernel(blocks, threads, arguments)                       ? 0
                                                                    : launch_failed;
}
}
