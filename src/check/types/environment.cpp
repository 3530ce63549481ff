// Looks up names, and suggests what was meant when a lookup fails.

#include "check/types/environment.h"

#include <numeric>
#include <utility>

#include "check/tree/advice.h"
#include "check/types/source_index.h"

namespace raido::check {
namespace {

/// The number of insertions, deletions, replacements and swaps of neighbours between two words.
std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> before;
  std::vector<std::size_t> previous(right.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (std::size_t i = 1; i <= left.size(); ++i) {
    std::vector<std::size_t> row(right.size() + 1, i);
    for (std::size_t j = 1; j <= right.size(); ++j) {
      const std::size_t replaced = previous[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1);
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
    before = std::move(previous);
    previous = std::move(row);
  }
  return previous.back();
}

template <class T>
void add_names(const Table<T>& table, std::vector<Name>& names) {
  for (const auto& entry : table) {
    names.push_back(entry.first);
  }
}

/// The module's member of that name, or an error. `what` is "type", for example.
template <class T>
T member(const Environment& members, Table<T> Environment::* table,
         const syntax::Identifier& module, const syntax::Identifier& name, std::string_view what) {
  if (const T* found = (members.*table).find(name.name)) {
    return *found;
  }
  if (members.is_incomplete) {
    throw FollowOnError();
  }
  std::vector<Name> candidates;
  add_names(members.*table, candidates);
  fail("unknown-member", name.span,
       fmt::format("the module `{}` has no {} `{}`", module.name.text(), what, name.name.text()),
       suggest(name, candidates));
}

/// Searches the text after a use of the name for a top-level declaration of it. The span is empty
/// if there is none.
Span later_declaration(const syntax::Identifier& name) {
  const std::string_view text = name.span.file->text();
  for (const std::string_view keyword : {"def", "entry", "type", "module"}) {
    const std::string start = fmt::format("\n{} {} ", keyword, name.name.text());
    if (const std::size_t found = text.find(start, name.span.end); found != std::string::npos) {
      const auto end = static_cast<std::uint32_t>(found + start.size() - 1);
      return {name.span.file, end - static_cast<std::uint32_t>(name.name.text().size()), end};
    }
  }
  return {};
}

Diagnostic::Note offer(const syntax::Identifier& name, std::string_view other) {
  Diagnostic::Note note{{}, fmt::format("did you mean `{}`?", other)};
  if (name.name == name.span.text()) {
    note.fixes = {{name.span, std::string(other)}};
  }
  return note;
}

std::vector<Diagnostic::Note> suggest_in_scope(const syntax::Identifier& name,
                                               const std::vector<Name>& candidates) {
  if (const Span later = later_declaration(name); later.file != nullptr) {
    return {{later, "it is declared here, but a declaration must come before its uses"}};
  }
  if (const std::string_view native = native_name(name.name); !native.empty()) {
    return {offer(name, native)};
  }
  return suggest(name, candidates);
}

}  // namespace

std::vector<Diagnostic::Note> suggest(const syntax::Identifier& name,
                                      const std::vector<Name>& candidates) {
  constexpr std::size_t longest_compared = 64;
  const std::string_view text = name.name.text();
  std::size_t least = text.size() <= longest_compared ? text.size() / 3 + 1 : 0;
  Name nearest;
  for (const Name candidate : candidates) {
    if (candidate.text().size() < text.size() + least && least > 0) {
      if (const std::size_t distance = edit_distance(text, candidate.text()); distance < least) {
        least = distance;
        nearest = candidate;
      }
    }
  }
  if (nearest.empty()) {
    return {};
  }
  return {offer(name, nearest.text())};
}

Span Meaning::definition() const {
  if (term.symbol != nullptr) {
    return term.symbol->span;
  }
  if (type != nullptr) {
    return type->span;
  }
  return signature != nullptr ? signature->span : Span();
}

void Environment::include(const Environment& other) {
  for (const auto& [name, term] : other.terms) {
    terms.set(name, term);
  }
  for (const auto& [name, definition] : other.types) {
    types.set(name, definition);
  }
  for (const auto& [name, signature] : other.signatures) {
    signatures.set(name, signature);
  }
  is_incomplete |= other.is_incomplete;
}

Scope::Block::Block(Scope& scope, Span region)
    : scope_(scope),
      layers_(scope.layers_.size()),
      locals_(scope.locals_.size()),
      outer_region_(std::exchange(scope.region_, region)) {}

Scope::Block::~Block() {
  scope_.region_ = outer_region_;
  scope_.layers_.resize(layers_);
  for (; scope_.locals_.size() > locals_; scope_.locals_.pop_back()) {
    scope_.newest_[scope_.locals_.back().name] = scope_.locals_.back().shadowed;
  }
}

void Scope::open(const Environment& environment) {
  layers_.push_back(&environment);
  if (context_.index != nullptr) {
    context_.index->layers.push_back({.region = region_, .environment = &environment});
  }
}

template <class T>
T Scope::noted(const syntax::Identifier& name, T found) const {
  if (context_.index != nullptr) {
    context_.index->add_use(name, Meaning(found));
  }
  return found;
}

void Scope::require_complete() const {
  if (std::ranges::any_of(layers_, &Environment::is_incomplete)) {
    throw FollowOnError();
  }
}

void Scope::bind(Name name, Term term) {
  if (context_.index != nullptr && !name.empty()) {
    context_.index->layers.push_back({.region = region_, .name = name, .term = term});
    context_.index->add_binder({name, term.symbol->span}, Meaning(term));
  }
  std::size_t& newest = newest_[name];
  locals_.push_back({name, term, layers_.size(), newest});
  newest = locals_.size();
}

const Term* Scope::find_term(Name name) const {
  const auto newest = newest_.find(name);
  const Local* local =
      newest != newest_.end() && newest->second != 0 ? &locals_[newest->second - 1] : nullptr;
  // Only the environments that were opened after the local was bound can shadow it.
  for (std::size_t layer = layers_.size(); layer > (local != nullptr ? local->layers : 0);
       --layer) {
    if (const Term* found = layers_[layer - 1]->terms.find(name)) {
      return found;
    }
  }
  return local != nullptr ? &local->term : nullptr;
}

void Scope::fail_unknown_term(const syntax::Identifier& name) const {
  require_complete();
  std::vector<Name> candidates;
  for (auto local = locals_.rbegin(); local != locals_.rend(); ++local) {
    candidates.push_back(local->name);
  }
  std::vector<std::string> qualified;
  std::vector<Edit> fixes;
  for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
    add_names((*layer)->terms, candidates);
    for (const auto& [module, term] : (*layer)->terms) {
      const bool is_structure = term.module != nullptr && term.module->members != nullptr &&
                                term.symbol->kind != SymbolKind::Intrinsic;
      if (is_structure && term.module->members->terms.find(name.name) != nullptr) {
        qualified.push_back(fmt::format("`{}.{}`", module.text(), name.name.text()));
        fixes.push_back({name.span, fmt::format("{}.{}", module.text(), name.name.text())});
      }
    }
  }
  std::vector<Diagnostic::Note> notes = suggest_in_scope(name, candidates);
  if (!qualified.empty()) {
    notes = {{{}, fmt::format("it needs a module: {}", fmt::join(qualified, ", ")), fixes}};
  }
  fail("unknown-name", name.span, fmt::format("nothing called `{}` is in scope", name.name.text()),
       std::move(notes));
}

const Environment& Scope::members_of(const ModuleType& module, Span span) {
  if (module.members == nullptr) {
    fail("module-is-parametric", span,
         fmt::format("`{}` is a parametric module, and has no members until it is applied",
                     span.text()));
  }
  return *module.members;
}

Term Scope::term(const syntax::Path& path, std::size_t& length) const {
  const Term* first = find_term(path.front().name);
  if (first == nullptr) {
    fail_unknown_term(path.front());
  }
  Term found = noted(path.front(), *first);
  for (length = 1; length < path.size() && found.module != nullptr; ++length) {
    const syntax::Identifier& outer = path[length - 1];
    const Environment& members = members_of(*found.module, outer.span);
    found =
        noted(path[length], member(members, &Environment::terms, outer, path[length], "member"));
  }
  if (found.is_faulty) {
    throw FollowOnError();
  }
  return found;
}

Term Scope::module(const syntax::Path& path) const {
  std::size_t length = 0;
  const Term found = term(path, length);
  if (found.module == nullptr) {
    fail("not-a-module", path[length - 1].span,
         fmt::format("`{}` is a value, not a module", path[length - 1].name.text()));
  }
  return found;
}

template <class T>
T Scope::find_static(const syntax::Path& path, Table<T> Environment::* table,
                     std::string_view error, std::string_view what) const {
  const syntax::Identifier& name = path.back();
  if (path.size() > 1) {
    const syntax::Path outer(path.begin(), path.end() - 1);
    const Environment& members = members_of(*module(outer).module, outer.back().span);
    return noted(name, member(members, table, outer.back(), name, what));
  }
  for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
    if (const T* found = ((*layer)->*table).find(name.name)) {
      return *found != nullptr ? noted(name, *found) : throw FollowOnError();
    }
  }
  require_complete();
  std::vector<Name> candidates;
  for (const Environment* layer : layers_) {
    add_names(layer->*table, candidates);
  }
  fail(error, name.span, fmt::format("no {} called `{}` is in scope", what, name.name.text()),
       suggest_in_scope(name, candidates));
}

const TypeDefinition& Scope::type(const syntax::Path& path) const {
  return *find_static(path, &Environment::types, "unknown-type", "type");
}

const Signature& Scope::signature(const syntax::Path& path) const {
  return *find_static(path, &Environment::signatures, "unknown-module-type", "module type");
}

}  // namespace raido::check
