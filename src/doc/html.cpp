#include "doc/html.h"

#include "doc/markdown.h"
#include "editor/highlight.h"
#include "editor/hover.h"
#include "support/embedded.h"
#include "support/text.h"
#include "syntax/documentation.h"

namespace raido::doc {
namespace {

/// `top` leads from the page to the top of the output folder.
std::string framed(std::string_view title, std::string_view top, std::string_view body) {
  return fmt::format(fmt::runtime(find_embedded_file("web/page.html").value_or("")),
                     fmt::arg("title", escaped(title)), fmt::arg("top", top),
                     fmt::arg("body", body));
}

std::string_view class_of(const editor::Highlight& highlight) {
  switch (highlight.colour) {
    case editor::Colour::Keyword: return "keyword";
    case editor::Colour::Comment: return "comment";
    case editor::Colour::String:
    case editor::Colour::Number:
    case editor::Colour::Constructor: return "literal";
    default: return "";
  }
}

/// Takes from each later line the indentation that the first has in its file.
std::string unindented(const std::string& html, Span written) {
  const std::size_t indentation = written.file->position(written.begin).column - 1;
  std::string text;
  for (const std::string_view line : lines_of(html)) {
    text += text.empty() ? "" : "\n";
    text += line.substr(std::min({indentation, line.find_first_not_of(" \t"), line.size()}));
  }
  return text;
}

class PageWriter {
 public:
  PageWriter(const Page& page, const Links& links, std::vector<Diagnostic>& warnings)
      : page_(page), links_(links), warnings_(warnings) {
    for (const char each : page.file) {
      top_ += each == '/' ? "../" : "";
    }
  }

  std::string html() {
    const Span abstract = page_.unit->syntax.documentation;
    body_ = fmt::format("<h1>{}</h1>\n", escaped(page_.title));
    add_prose(syntax::documentation_text(abstract), abstract);
    add_contents();
    add_items(page_.items);
    return framed(page_.title, top_, body_);
  }

 private:
  std::string link(const std::string& address, const std::string& html) const {
    return address.empty() ? html : fmt::format("<a href=\"{}{}\">{}</a>", top_, address, html);
  }

  void add_prose(const std::string& documentation, Span place) {
    if (documentation.empty()) {
      return;
    }
    body_ += html_of(documentation, [&](const Links::Mention& mention) {
      const check::Meaning meaning = links_.resolve(mention, place);
      if (meaning.term.symbol == nullptr && meaning.type == nullptr &&
          meaning.signature == nullptr) {
        warnings_.push_back(
            {"unknown-mention", place,
             fmt::format("this doc comment mentions the {} `{}`, which is not in scope",
                         mention.name_space, mention.name)});
      }
      const std::string address = links_.to_definition(meaning.definition());
      return address.empty() ? "" : top_ + address;
    });
  }

  void add_contents() {
    std::string entries;
    const auto add = [&](const Item& item) {
      if (!item.name.empty()) {
        entries += fmt::format("<li><a href=\"#{}\">{}</a>\n", percent_encoded(item.anchor),
                               escaped(item.name));
      }
    };
    for (const Item& item : page_.items) {
      add(item);
      // A file that is one module would otherwise list just that.
      if (page_.items.size() == 1) {
        std::ranges::for_each(item.members, add);
      }
    }
    if (!entries.empty()) {
      body_ += "<nav aria-label=\"Contents\"><ul class=\"contents\">\n" + entries + "</ul></nav>\n";
    }
  }

  std::string address_for(const editor::Highlight& highlight) const {
    if (highlight.name != nullptr) {
      return highlight.name->is_binder ? ""
                                       : links_.to_definition(highlight.name->meaning.definition());
    }
    const check::Unit::Import* import = editor::import_at(*page_.unit, highlight.span.begin);
    return import != nullptr && highlight.colour == editor::Colour::String
               ? links_.to_file(*import->unit)
               : "";
  }

  /// Source text, coloured, with a link from each name to its definition.
  std::string source_html(const Item& item) const {
    const Span written = item.written;
    std::string html;
    std::uint32_t copied = written.begin;
    for (const editor::Highlight& each : editor::highlights(*page_.unit, written)) {
      html += escaped(Span{written.file, copied, each.span.begin}.text());
      std::string word = escaped(each.span.text());
      const bool is_own_name = each.name != nullptr && each.name->is_binder &&
                               each.name->meaning.definition() == item.meaning.definition();
      if (is_own_name) {
        word = own_name(item, word);
      } else if (const std::string_view name = class_of(each); !name.empty()) {
        word = fmt::format("<span class=\"{}\">{}</span>", name, word);
      }
      html += link(address_for(each), word);
      copied = each.span.end;
    }
    return unindented(html + escaped(Span{written.file, copied, written.end}.text()), written);
  }

  /// A declaration that the checker worded. Its keywords come before the name, which ends at a
  /// space.
  static std::string inferred_html(const Item& item) {
    const std::string_view text = item.inferred;
    const std::size_t start = text.find(' ', text.starts_with("module type ") ? 7 : 0) + 1;
    const std::size_t end = std::min(text.find(' ', start), text.size());
    return fmt::format("<span class=\"keyword\">{}</span> {}{}", text.substr(0, start - 1),
                       own_name(item, escaped(text.substr(start, end - start))),
                       escaped(text.substr(end)));
  }

  static std::string own_name(const Item& item, const std::string& html) {
    return fmt::format("<a class=\"name\" href=\"#{}\">{}</a>", percent_encoded(item.anchor), html);
  }

  void add_items(const std::vector<Item>& items) {
    for (const Item& item : items) {
      body_ += item.anchor.empty() ? "<section>"
                                   : fmt::format("<section id=\"{}\">", escaped(item.anchor));
      body_ += fmt::format("<pre class=\"declaration\">{}</pre>\n",
                           item.written.file != nullptr ? source_html(item) : inferred_html(item));
      const Span definition = item.meaning.definition();
      add_prose(item.documentation, definition.file != nullptr ? definition : item.written);
      if (!item.same_as.empty()) {
        const std::string name = "<code>" + escaped(item.same_as) + "</code>";
        body_ += fmt::format("<p>Has the members of {}, with its own types.</p>\n",
                             link(links_.to_definition(item.same_as_definition), name));
      }
      add_items(item.members);
      body_ += "</section>\n";
    }
  }

  const Page& page_;
  const Links& links_;
  std::vector<Diagnostic>& warnings_;
  std::string top_;
  std::string body_;
};

}  // namespace

std::string page_html(const Page& page, const Links& links, std::vector<Diagnostic>& warnings) {
  return PageWriter(page, links, warnings).html();
}

std::string index_html(const std::vector<Page>& pages, std::string_view title) {
  using check::Origin;
  std::string body = fmt::format("<h1>{}</h1>\n", escaped(title));
  for (const auto& [origin, heading] :
       {std::pair(Origin::User, "Files"), std::pair(Origin::Library, "The standard library"),
        std::pair(Origin::Prelude, "The prelude")}) {
    std::string entries;
    for (const Page& page : pages) {
      if (page.unit->origin == origin) {
        const std::string abstract = syntax::documentation_text(page.unit->syntax.documentation);
        entries += fmt::format("<dt><a href=\"{}\">{}</a><dd>{}\n", percent_encoded(page.file),
                               escaped(page.title), escaped(summary_of(abstract)));
      }
    }
    if (!entries.empty()) {
      body += fmt::format("<h2>{}</h2>\n<dl>\n{}</dl>\n", heading, entries);
    }
  }
  return framed(title, "", body);
}

}  // namespace raido::doc
