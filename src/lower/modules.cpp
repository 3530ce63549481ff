// Evaluates the module language ahead of everything else. It emits no code, and only fills frames:
//
//     module M = F A
//
// makes a frame for the body of `F`, in which the members of its parameter are bound to those of
// `A`. The symbols of `M`'s members are then bound to the definitions in that frame.

#include "lower/modules.h"

namespace raido::lower {
namespace {

using Found = std::optional<Binding>;

/// Makes frames, and lists them in that order.
struct FrameList {
  Arena& arena;
  std::vector<Frame*> all;

  Frame& add(Frame* parent) { return *all.emplace_back(arena.make<Frame>(parent)); }
};

Found look_up(const check::Symbol* symbol, const Frame& frame) {
  if (symbol->kind == check::SymbolKind::Intrinsic) {
    return Binding{.kind = Binding::Kind::Intrinsic, .symbol = symbol};
  }
  const Binding* binding = frame.find(symbol);
  return binding != nullptr ? Found(*binding) : std::nullopt;
}

Found member_of(const Binding& module, Name name, bool is_type) {
  const auto& structure = module.module->as<check::Structure>();
  if (is_type) {
    for (const check::Structure::TypeExport& each : structure.types) {
      if (each.name == name) {
        return Binding{.kind = Binding::Kind::TypeDefinition,
                       .frame = module.frame,
                       .definition = each.definition};
      }
    }
    return std::nullopt;
  }
  for (const check::Structure::Export& each : structure.exports) {
    if (each.name == name) {
      return look_up(each.symbol, *module.frame);
    }
  }
  return std::nullopt;
}

/// Finds what a member stands for by following its path through `module`. One without a path is
/// looked up in `inside`, the frame of the functor's body, and failing that in the module's frame.
Found resolve(const check::Member& member, const Found& module, const Frame& inside) {
  if (member.path.empty()) {
    const Found found = look_up(member.renames, inside);
    return found || !module ? found : look_up(member.renames, *module->frame);
  }
  Found found = module;
  for (const Name& name : member.path) {
    const bool is_type =
        &name == &member.path.back() && member.symbol->kind == check::SymbolKind::AbstractType;
    found = found ? member_of(*found, name, is_type) : std::nullopt;
  }
  return found;
}

void bind_found(const check::Symbol* symbol, const Found& found, Frame& frame) {
  if (symbol != nullptr && found) {
    frame.bindings[symbol] = *found;
  }
}

void bind_members(const std::vector<check::Member>& members, const Found& module,
                  const Frame& inside, Frame& frame) {
  for (const check::Member& member : members) {
    bind_found(member.symbol, resolve(member, module, inside), frame);
  }
}

void bind_definition(const check::Function& function, const check::Symbol* symbol, Frame& frame) {
  frame.bindings[symbol] = {
      .kind = Binding::Kind::Definition, .frame = &frame, .function = &function};
  if (!function.parameters.empty()) {
    return;
  }
  for (const check::Symbol* size : function.existentials) {
    frame.bindings[size] = {.kind = Binding::Kind::ConstantSize,
                            .frame = &frame,
                            .function = &function,
                            .symbol = size};
  }
}

/// Binds in `frame` what the module declares, and gives the structure or functor that it stands
/// for.
Found evaluate(const check::Module& module, Frame& frame, FrameList& frames) {
  if (const auto* reference = module.try_as<check::ModuleReference>()) {
    return look_up(reference->symbol, frame);
  }
  if (const auto* ascription = module.try_as<check::ModuleAscription>()) {
    Found inner = evaluate(*ascription->inner, frame, frames);
    bind_members(ascription->members, inner, frame, frame);
    return inner;
  }
  if (const auto* application = module.try_as<check::Application>()) {
    const Found callee = evaluate(*application->functor, frame, frames);
    const Found argument = evaluate(*application->argument, frame, frames);
    const auto& functor = callee.value().module->as<check::Functor>();
    Frame& inside = frames.add(callee->frame);
    bind_found(functor.parameter, argument, inside);
    bind_members(functor.members, argument, frame, inside);
    Found result = evaluate(*functor.body, inside, frames);
    bind_members(application->members, result, inside, frame);
    return result;
  }
  if (const auto* structure = module.try_as<check::Structure>()) {
    for (const check::Declaration& declaration : structure->declarations) {
      if (declaration.function != nullptr) {
        bind_definition(*declaration.function, declaration.symbol, frame);
      } else {
        bind_found(declaration.symbol, evaluate(*declaration.module, frame, frames), frame);
      }
    }
  }
  return Binding{.kind = Binding::Kind::Module, .frame = &frame, .module = &module};
}

}  // namespace

std::vector<Frame*> evaluate_modules(const check::Program& program, Arena& arena) {
  FrameList frames{arena};
  Frame& top = frames.add(nullptr);
  for (const check::File& file : program.files) {
    bind_found(file.symbol, evaluate(*file.structure, top, frames), top);
  }
  return frames.all;
}

}  // namespace raido::lower
