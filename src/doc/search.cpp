#include "doc/search.h"

#include <nlohmann/json.hpp>

#include "doc/markdown.h"

namespace raido::doc {
namespace {

/// Modules may share their parts, so their qualified names can be exponentially many.
constexpr int deepest_module = 3;

/// Names that lead to one place are kept together, as `f32.sqrt` and `f64.sqrt` are.
class Names {
 public:
  explicit Names(const Links& links) : links_(links) {}

  void add_items(const Page& page, const std::vector<Item>& items) {
    for (const Item& item : items) {
      if (item.name.empty()) {
        continue;
      }
      Target& target = targets_[address_of(page, item)];
      target.file = page.title;
      target.summary = summary_of(item.documentation);
      target.names.insert(target.names.begin(), item.name);
      if (item.members.empty()) {
        add_members(item.meaning.term.module, item.name, 1);
      }
      add_items(page, item.members);
    }
  }

  std::string script() const {
    std::string text = "const documented = [\n";
    for (const auto& [address, target] : targets_) {
      const nlohmann::json row = {address, target.file, target.summary, target.names};
      text += row.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + ",\n";
    }
    return text + "];\n";
  }

 private:
  struct Target {
    std::string file;
    std::string summary;
    std::vector<std::string> names;
  };

  /// The members of a module that are documented elsewhere, as in its module type.
  void add_members(const check::ModuleType* module, const std::string& name, int depth) {
    if (module == nullptr || module->members == nullptr || depth > deepest_module) {
      return;
    }
    for (const editor::Named& member : editor::members_of(*module->members)) {
      const std::string qualified = name + "." + member.name.str();
      if (const std::string address = links_.to_definition(member.meaning.definition());
          !address.empty()) {
        targets_[address].names.push_back(qualified);
      }
      add_members(member.meaning.term.module, qualified, depth + 1);
    }
  }

  const Links& links_;
  std::map<std::string, Target> targets_;  ///< By address.
};

}  // namespace

std::string search_names(const std::vector<Page>& pages, const Links& links) {
  Names names(links);
  for (const Page& page : pages) {
    names.add_items(page, page.items);
  }
  return names.script();
}

}  // namespace raido::doc
