// Programs as the library sees them. The templates and the Python package both stand on this.
#pragma once

#include <map>

#include "raido/cancellation.hpp"
#include "raido/detail/leaves.hpp"

namespace raido::detail {

/// A program for one device. It is compiled, or taken from the cache, when it is first needed.
class Module;
/// An entry point of a module, with the mapping between its leaves and those of a C++ signature.
struct Callable;

/// A type of a `.fut` file, and how it maps to leaves. See `ir::ExternalType`.
struct Type {
  enum class Kind : std::uint8_t { Primitive, Record, Sum, Array, Abstract };
  struct Leaf {
    Element element;
    int rank;

    bool operator==(const Leaf&) const = default;
  };

  Kind kind = Kind::Primitive;
  std::string name;
  std::string label;
  int rank = 0;
  std::vector<Type> members;
  std::vector<Leaf> leaves;
};

struct Parameter {
  std::string name;     ///< May be empty.
  std::string written;  ///< The type with its sizes.
  Type type;
  bool is_consumed = false;
};

struct EntryPoint {
  std::string name;
  std::string documentation;
  std::vector<Parameter> parameters;
  Parameter result;
};

struct Warning {
  std::string file;
  int line = 0;
  std::string message;
};

/// A call is cancelled once this is not 0. It may be null.
using StopFlag = const volatile int*;

/// All that a `.fut` program is made from.
struct Source {
  std::string path;
  std::string text;
  std::map<std::string, std::string> imports;  ///< By path. Others are read from the disk.
  std::vector<std::string> extra_entry_points;
};

RAIDO_EXPORT std::string read_source(const std::string& path, Location where = {});
/// Checks the program, and adds each file that it imports to `source`.
RAIDO_EXPORT std::shared_ptr<Module> load_module(const Device& device, Source& source,
                                                 Location where = {});
RAIDO_EXPORT const std::vector<EntryPoint>& entry_points(const Module& module);
RAIDO_EXPORT void prepare(Module& module, Location where = {});
RAIDO_EXPORT std::string kernel_source(Module& module, Location where = {});
RAIDO_EXPORT std::vector<Warning> warnings(Module& module, Location where = {});
/// Writes a shared object for each level of processor, named `0.so` and up, and `loader.so`, which
/// is runtime/hosts/prebuilt.c. The module must be for a CPU back end.
RAIDO_EXPORT void build_for_any_processor(Module& module, const std::string& folder,
                                          Location where = {});
/// What `--explain` says about one entry point.
RAIDO_EXPORT std::string explain(const Device& device, const Source& source,
                                 const std::string& entry, Location where = {});
/// Takes the leaves of all arguments in turn, which must have the entry point's types.
RAIDO_EXPORT Leaves call(Module& module, int entry, Leaves arguments, Location where = {},
                         StopFlag stop = nullptr);
/// Keeps the last few modules that it is given from being unloaded.
RAIDO_EXPORT void keep_loaded(const std::shared_ptr<Module>& module);

/// A leaf of a C++ type.
struct Slot {
  std::string path;                 ///< The fields that lead to it, such as `.position.x` or `.0`.
  Element element = Element::Unit;  ///< `Unit` for an opaque value.
  int rank = 0;
  bool is_zipped = false;  ///< It is of the same array as the leaf before.
};

using Slots = std::vector<Slot>;

struct Binding {
  std::shared_ptr<Module> module;
  std::shared_ptr<const Callable> callable;
  std::optional<Cancellation> cancellation = std::nullopt;

  StopFlag stop() const { return cancellation ? cancellation->flag_.get() : nullptr; }
};

/// `values` has the slots of each parameter, and then of the result. Throws unless they fit.
RAIDO_EXPORT Binding bind_entry(const std::shared_ptr<Module>& module, const std::string& name,
                                const std::vector<Slots>& values, Location where);
RAIDO_EXPORT Leaves call(const Binding& binding, Leaves arguments, Location where);

}  // namespace raido::detail
