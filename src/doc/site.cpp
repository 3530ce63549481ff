#include "doc/site.h"

#include <filesystem>
#include <set>

#include "doc/html.h"
#include "doc/search.h"
#include "support/embedded.h"

namespace raido::doc {
namespace {

namespace fs = std::filesystem;

Page page_for(const check::Unit& unit, const std::string& folder) {
  fs::path path = unit.path;
  if (unit.origin != check::Origin::User) {
    path.replace_extension();
    return {&unit, path, path.relative_path().string() + ".html"};
  }
  path = fs::absolute(path).lexically_normal().lexically_relative(
      fs::absolute(folder).lexically_normal());
  path.replace_extension();
  // A file that is imported from outside the folder must not get a page outside the output.
  fs::path file = "doc";
  for (const fs::path& part : path) {
    file /= part == ".." ? "-outside-" : part;
  }
  return {&unit, path, file.string() + ".html"};
}

}  // namespace

Site make_site(const std::vector<const check::Unit*>& units, const std::string& folder,
               std::string_view title) {
  std::vector<Page> pages;
  std::set<const check::Unit*> seen;
  for (const check::Unit* root : units) {
    for (const check::Unit* unit : check::with_imports(*root)) {
      if (seen.insert(unit).second && !asks_to_be_ignored(*unit)) {
        pages.push_back(page_for(*unit, folder));
      }
    }
  }
  // Each file comes after its imports until here, so a module is listed where it is first made.
  gather_items(pages);
  const Links links(pages);
  std::ranges::sort(pages, {}, &Page::title);

  Site site;
  for (const Page& page : pages) {
    site.files[page.file] = page_html(page, links, site.warnings);
  }
  site.files["index.html"] = index_html(pages, title);
  site.files["names.js"] = search_names(pages, links);
  for (const std::string name : {"style.css", "search.js"}) {
    site.files[name] = find_embedded_file("web/" + name).value_or("");
  }
  return site;
}

}  // namespace raido::doc
