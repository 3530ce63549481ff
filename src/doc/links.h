#pragma once

// Where things are documented. A link is only ever made to something that is here, so none breaks.

#include <map>

#include "doc/contents.h"

namespace raido::doc {

class Links {
 public:
  explicit Links(const std::vector<Page>& pages);

  // Each gives an address from the top of the output folder, or an empty one if there is none.
  std::string to_definition(Span definition) const;
  std::string to_file(const check::Unit& unit) const;

  /// A name as a doc comment gives it: `` `a.b`@term `` or `` `t`@type@"other/file" ``.
  struct Mention {
    std::string_view name;
    std::string_view name_space;  ///< `term`, `type` or `mtype`.
    std::string_view file;        ///< May be empty.
  };

  /// What a mention means in the doc comment of what is at `place`; or an empty meaning.
  check::Meaning resolve(const Mention& mention, Span place) const;

 private:
  void add(const Page& page, const std::vector<Item>& items);

  std::map<std::pair<const SourceFile*, std::uint32_t>, std::string> definitions_;
  std::map<const check::Unit*, std::string> files_;
  std::map<const SourceFile*, const check::Unit*> units_;  ///< With those that have no page.
};

std::string address_of(const Page& page, const Item& item);

}  // namespace raido::doc
