#include "editor/complete.h"

#include <filesystem>
#include <set>

#include "check/workspace.h"
#include "editor/describe.h"
#include "editor/tokens.h"

namespace raido::editor {
namespace {

constexpr std::size_t most_completions = 300;

/// The known fields of a record, or of a type that is known only to have some.
std::vector<check::Field> fields_of(check::Type* type) {
  while (type != nullptr) {
    if (const auto* record = type->try_as<check::RecordType>()) {
      return record->fields;
    }
    const auto* variable = type->try_as<check::TypeVariable>();
    if (variable == nullptr) {
      break;
    }
    if (variable->solution == nullptr && variable->skeleton == nullptr) {
      return variable->fields;
    }
    type = variable->solution != nullptr ? variable->solution : variable->skeleton;
  }
  return {};
}

/// What stands before a dot: a module, a value of a known type, or something unknown.
struct Owner {
  const check::Environment* members = nullptr;
  check::Type* type = nullptr;

  Owner() = default;
  explicit Owner(check::Type* type) : type(type) {}
  explicit Owner(const check::Term& term)
      : members(term.module != nullptr ? term.module->members : nullptr), type(type_of(term)) {}

  Owner select(std::string_view name) const {
    if (members != nullptr) {
      const check::Term* term = members->terms.find(Name(name));
      return term != nullptr ? Owner(*term) : Owner();
    }
    for (const check::Field& field : fields_of(type)) {
      if (field.name == name) {
        return Owner(field.type);
      }
    }
    return {};
  }
};

class Completer {
 public:
  Completer(const Unit& unit, std::uint32_t offset, const Token* last)
      : unit_(unit),
        offset_(offset),
        scope_(scope_at(unit, last != nullptr ? last->span.end : 0)),
        describer_(unit, scope_) {}

  Completions names(std::uint32_t start) {
    start_word(start);
    add_all(scope_);
    for (auto kind = TokenKind::True; syntax::is_keyword(kind);
         kind = static_cast<TokenKind>(static_cast<int>(kind) + 1)) {
      add(syntax::spelling(kind), Role::Keyword);
    }
    return std::move(result_);
  }

  Completions after_dot(const Token& dot) {
    start_word(dot.span.end);
    const Owner owner = owner_before(dot);
    if (owner.members != nullptr) {
      add_all(members_of(*owner.members));
    }
    for (const check::Field& field : fields_of(owner.type)) {
      if (Completion* added = add(field.name.text(), Role::Field)) {
        added->detail = describer_.printer().type(field.type);
      }
    }
    return std::move(result_);
  }

  /// Constructors need no declaration, so this offers all that the user's files mention.
  Completions constructors(const Token& typed) {
    start_word(typed.span.begin);
    std::set<std::string_view> found;
    for (const Unit* unit : check::with_imports(unit_)) {
      for (const Token& token : unit->syntax.tokens) {
        if (token.kind == TokenKind::Constructor && &token != &typed) {
          found.insert(token.span.text());
        }
      }
    }
    for (const std::string_view constructor : found) {
      add(constructor, Role::Constructor);
    }
    return std::move(result_);
  }

  Completions files(const Token& quoted) {
    const std::string_view typed = Span{quoted.span.file, quoted.span.begin + 1, offset_}.text();
    const std::string folder(typed.substr(0, typed.rfind('/') + 1));
    start_word(quoted.span.begin + 1 + static_cast<std::uint32_t>(folder.size()));
    if (folder == check::library_folder) {
      for (const std::string& module : check::library_modules()) {
        add(module.substr(folder.size()), Role::File);
      }
    } else if (check::library_folder.starts_with(typed)) {
      add(check::library_folder.substr(folder.size()), Role::Folder);
    }
    add_files_in(std::filesystem::path(unit_.path).parent_path() / folder);
    return std::move(result_);
  }

 private:
  void start_word(std::uint32_t start) { result_.replaced = {unit_.source.get(), start, offset_}; }

  /// Gives the new item, or null if it is not wanted.
  Completion* add(std::string_view text, Role role) {
    if (!has_letters_of(text, result_.replaced.text())) {
      return nullptr;
    }
    if (result_.items.size() == most_completions) {
      result_.is_cut_short = true;
      return nullptr;
    }
    return &result_.items.emplace_back(Completion{std::string(text), role});
  }

  void add_all(const std::vector<Named>& names) {
    for (const auto& [name, meaning] : names) {
      if (is_operator(name) || name.text().starts_with('_') || name == "intrinsics") {
        continue;
      }
      if (Completion* added = add(name.text(), role_of(meaning))) {
        added->detail = describer_.declaration({name, meaning});
        added->documentation = describer_.documentation(meaning);
      }
    }
  }

  void add_files_in(const std::filesystem::path& folder) {
    std::error_code ignored;
    std::map<std::string, Role> found;
    for (const auto& entry : std::filesystem::directory_iterator(folder / ".", ignored)) {
      const std::filesystem::path& path = entry.path();
      if (path.filename().string().starts_with('.')) {
        continue;
      }
      if (entry.is_directory(ignored)) {
        found[path.filename().string() + "/"] = Role::Folder;
      } else if (path.extension() == ".fut" && check::normalised(path.string()) != unit_.path) {
        found[path.stem().string()] = Role::File;
      }
    }
    for (const auto& [text, role] : found) {
      add(text, role);
    }
  }

  /// Follows the path `a.b.c` that ends at the dot. It goes by the names in scope, since the
  /// checker may not have reached an unfinished expression or type.
  Owner owner_before(const Token& dot) const {
    std::vector<std::string_view> path;
    const Token* head = previous(unit_, dot);
    while (head != nullptr && follows(unit_, *head, TokenKind::Dot) &&
           (head->kind == TokenKind::Name || head->kind == TokenKind::Number)) {
      path.push_back(head->span.text());
      head = previous(unit_, head[-1]);
    }
    Owner owner = head != nullptr ? owner_ending_with(*head) : Owner();
    for (auto name = path.rbegin(); name != path.rend(); ++name) {
      owner = owner.select(*name);
    }
    return owner;
  }

  Owner owner_ending_with(const Token& token) const {
    if (token.kind != TokenKind::Name) {
      const auto* part = unit_.index.part_ending_at(token.span.end);
      return part != nullptr ? Owner(part->value->type) : Owner();
    }
    for (const auto& [name, meaning] : scope_) {
      if (name == token.name && meaning.term.symbol != nullptr) {
        return Owner(meaning.term);
      }
    }
    return {};
  }

  const Unit& unit_;
  std::uint32_t offset_;
  std::vector<Named> scope_;
  Describer describer_;
  Completions result_;
};

}  // namespace

bool has_letters_of(std::string_view candidate, std::string_view typed) {
  for (const char letter : candidate) {
    const auto lower = [](char each) { return std::tolower(static_cast<unsigned char>(each)); };
    if (!typed.empty() && lower(letter) == lower(typed.front())) {
      typed.remove_prefix(1);
    }
  }
  return typed.empty();
}

Completions complete(const Unit& unit, std::uint32_t offset) {
  const Completions none{{unit.source.get(), offset, offset}};
  if (is_in_comment(unit, offset)) {
    return none;
  }
  const Token* last = token_before(unit, offset);
  // A dot with nothing after it belongs to no expression, so it is in the scope of none.
  const bool is_at_dot = last != nullptr && last->kind == TokenKind::Dot;
  Completer completer(unit, offset, is_at_dot ? previous(unit, *last) : last);
  if (last == nullptr || last->span.end < offset) {
    return completer.names(offset);
  }
  const std::string_view text = last->span.text();
  if (text.starts_with('"')) {
    const bool is_inside = last->kind == TokenKind::Invalid || offset < last->span.end;
    return is_inside && follows(unit, *last, TokenKind::Import) ? completer.files(*last) : none;
  }
  if (text == "#" || last->kind == TokenKind::Constructor) {
    return completer.constructors(*last);
  }
  if (is_at_dot) {
    return completer.after_dot(*last);
  }
  const bool is_word = last->kind == TokenKind::Name || syntax::is_keyword(last->kind);
  if (is_word && last->is_attached && follows(unit, *last, TokenKind::Dot)) {
    return completer.after_dot(last[-1]);
  }
  if (last->kind == TokenKind::Number || last->kind == TokenKind::Character) {
    return none;
  }
  return completer.names(is_word ? last->span.begin : offset);
}

}  // namespace raido::editor
