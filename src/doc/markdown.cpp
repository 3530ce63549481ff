#include "doc/markdown.h"

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>

#include "editor/examples.h"

namespace raido::doc {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

class Document {
 public:
  explicit Document(std::string_view documentation) {
    cmark_gfm_core_extensions_ensure_registered();
    for (const char* extension : {"table", "strikethrough", "autolink"}) {
      cmark_parser_attach_syntax_extension(parser_.get(), cmark_find_syntax_extension(extension));
    }
    const std::string text = editor::with_fenced_examples(documentation);
    cmark_parser_feed(parser_.get(), text.data(), text.size());
    root_.reset(cmark_parser_finish(parser_.get()));
  }

  cmark_node* root() const { return root_.get(); }

  std::string markdown() const {
    const std::unique_ptr<char, void (*)(void*)> text(cmark_render_commonmark(root(), options, 0),
                                                      std::free);
    return text.get();
  }

  std::string html() const {
    cmark_llist* extensions = cmark_parser_get_syntax_extensions(parser_.get());
    const std::unique_ptr<char, void (*)(void*)> text(
        cmark_render_html(root(), options, extensions), std::free);
    return text.get();
  }

 private:
  static constexpr int options = CMARK_OPT_VALIDATE_UTF8;
  Owned<cmark_parser> parser_{cmark_parser_new(options), cmark_parser_free};
  Owned<cmark_node> root_{nullptr, cmark_node_free};
};

std::vector<cmark_node*> nodes_under(cmark_node* root) {
  std::vector<cmark_node*> nodes;
  const Owned<cmark_iter> walk(cmark_iter_new(root), cmark_iter_free);
  for (cmark_event_type event = cmark_iter_next(walk.get()); event != CMARK_EVENT_DONE;
       event = cmark_iter_next(walk.get())) {
    if (event == CMARK_EVENT_ENTER) {
      nodes.push_back(cmark_iter_get_node(walk.get()));
    }
  }
  return nodes;
}

/// Puts a node of another type in its place, with the same contents.
void retype(cmark_node* node, cmark_node_type type) {
  cmark_node* other = cmark_node_new(type);
  cmark_node_set_literal(other, cmark_node_get_literal(node));
  cmark_node_set_url(other, cmark_node_get_url(node));
  while (cmark_node* child = cmark_node_first_child(node)) {
    cmark_node_append_child(other, child);
  }
  cmark_node_replace(node, other);
  cmark_node_free(node);
}

/// Links cannot nest.
bool is_in_link(cmark_node* node) {
  cmark_node* parent = cmark_node_parent(node);
  return parent != nullptr &&
         (cmark_node_get_type(parent) == CMARK_NODE_LINK || is_in_link(parent));
}

/// If `@term` or the like follows the code, takes that away, makes the code a link, and gives true.
bool link_mention(cmark_node* code, const Linker& link) {
  cmark_node* next = cmark_node_next(code);
  if (next == nullptr || cmark_node_get_type(next) != CMARK_NODE_TEXT) {
    return false;
  }
  const std::string text = cmark_node_get_literal(next);
  for (const std::string_view name_space : {"term", "type", "mtype"}) {
    if (!text.starts_with(fmt::format("@{}", name_space)) ||
        std::isalnum(static_cast<unsigned char>(text[name_space.size() + 1])) != 0) {
      continue;
    }
    Links::Mention mention{cmark_node_get_literal(code), name_space};
    std::string_view rest = std::string_view(text).substr(name_space.size() + 1);
    if (const std::size_t end = rest.find('"', 2);
        rest.starts_with("@\"") && end != std::string_view::npos) {
      mention.file = rest.substr(2, end - 2);
      rest.remove_prefix(end + 1);
    }
    cmark_node_set_literal(next, std::string(rest).c_str());
    if (const std::string address = link(mention); !address.empty() && !is_in_link(code)) {
      cmark_node* anchor = cmark_node_new(CMARK_NODE_LINK);
      cmark_node_set_url(anchor, address.c_str());
      cmark_node_replace(code, anchor);
      cmark_node_append_child(anchor, code);
    }
    return true;
  }
  return false;
}

/// Turns HTML into text, images into links, and mentions into code or links. Says whether there
/// was any of those.
bool make_harmless(const Document& document, const Linker& link) {
  bool has_changed = false;
  for (cmark_node* node : nodes_under(document.root())) {
    switch (cmark_node_get_type(node)) {
      case CMARK_NODE_HTML_BLOCK: retype(node, CMARK_NODE_CODE_BLOCK); break;
      case CMARK_NODE_HTML_INLINE: retype(node, CMARK_NODE_TEXT); break;
      case CMARK_NODE_IMAGE:
        retype(node, is_in_link(node) ? CMARK_NODE_EMPH : CMARK_NODE_LINK);
        break;
      case CMARK_NODE_CODE: has_changed |= link_mention(node, link); continue;
      default: continue;
    }
    has_changed = true;
  }
  return has_changed;
}

std::string no_link(const Links::Mention& /*mention*/) {
  return "";
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const char each : text) {
    const bool is_special = each == '<' || each == '>' || each == '&' || each == '"';
    html += is_special ? fmt::format("&#{};", static_cast<int>(each)) : std::string(1, each);
  }
  return html;
}

std::string html_of(std::string_view documentation, const Linker& link) {
  const Document document(documentation);
  make_harmless(document, link);
  for (cmark_node* node : nodes_under(document.root())) {
    if (cmark_node_get_type(node) == CMARK_NODE_HEADING) {
      // The page has the first two levels.
      cmark_node_set_heading_level(node, std::min(6, cmark_node_get_heading_level(node) + 2));
    }
  }
  return document.html();
}

std::string markdown_of(std::string_view documentation) {
  const Document document(documentation);
  // Writing Markdown out again adds backslashes, which some editors show.
  return make_harmless(document, no_link) ? document.markdown()
                                          : editor::with_fenced_examples(documentation);
}

std::string summary_of(std::string_view documentation) {
  const Document document(documentation);
  cmark_node* first = cmark_node_first_child(document.root());
  if (first == nullptr || cmark_node_get_type(first) == CMARK_NODE_CODE_BLOCK) {
    return "";
  }
  std::string words;
  for (cmark_node* node : nodes_under(first)) {
    if (cmark_node_get_type(node) == CMARK_NODE_CODE) {
      link_mention(node, no_link);
    }
    const char* literal = cmark_node_get_literal(node);
    words += cmark_node_get_type(node) == CMARK_NODE_SOFTBREAK ? " " : "";
    words += literal != nullptr ? literal : "";
  }
  return words;
}

}  // namespace raido::doc
