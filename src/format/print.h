#pragma once

// How each kind of node is laid out, private to this folder.
//
// No choice depends on the width of a line. A construct is *tall* if it takes more than one line in
// the input. A tall construct breaks at all its own gaps, and any other stays on one line.

#include "format/page.h"
#include "syntax/modules.h"

namespace raido::format {

void print(Page& page, const syntax::File& file);
void print(Page& page, const syntax::Declaration& declaration);
void print(Page& page, const syntax::Spec& spec);
void print(Page& page, const syntax::Module& module);
void print(Page& page, const syntax::Signature& signature);
void print(Page& page, const syntax::Expression& expression);
void print(Page& page, const syntax::Pattern& pattern);
void print(Page& page, const syntax::Type& type);
void print(Page& page, const syntax::TypeParameter& parameter);
/// With its `#[` and `]`.
void print(Page& page, const syntax::Attribute& attribute);
void print(Page& page, const syntax::Path& path);

/// The items of a file or of a pair of braces, with a line break or a space between each two.
void print_items(Page& page, bool is_tall, const std::vector<const syntax::Declaration*>& items);
void print_items(Page& page, bool is_tall, const std::vector<const syntax::Spec*>& items);
/// `(name: signature)`
void print(Page& page, const syntax::ModuleParameter& parameter);
/// A name that is being bound. An operator gets parentheses.
void print_binder(Page& page, Name name);
/// `[n][m]`
void print_size_binders(Page& page, const std::vector<syntax::Identifier>& sizes);
/// `~`, `^` or nothing.
std::string_view mark_of(syntax::Liftedness liftedness);
bool is_operator(Name name);
/// With its brackets or its quote.
Span span_of(const Original& original, const syntax::TypeParameter& parameter);
Span span_of(const Original& original, const syntax::ModuleParameter& parameter);

template <class Node>
void print(Page& page, const Node* node) {
  print(page, *node);
}

/// Later lines of the node start in the column of its first.
template <class Node>
void print_aligned(Page& page, const Node& node) {
  const auto aligned = page.align();
  print(page, node);
}

/// The node goes after a space, or else indented on the next line.
template <class Node>
void print_body(Page& page, bool is_tall, const Node& node) {
  if (!is_tall) {
    page.write(" ");
    print(page, node);
    return;
  }
  const auto indented = page.indent();
  page.new_line();
  print(page, node);
}

/// Each node goes after a space.
template <class Node>
void print_after_spaces(Page& page, const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    page.write(" ");
    print(page, node);
  }
}

/// The nodes have a gap between each two.
template <class Node>
void print_with_gaps(Page& page, bool is_tall, const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    if (&node != &nodes.front()) {
      page.gap(is_tall);
    }
    print(page, node);
  }
}

/// Items between the two characters of `brackets`.
///
///     (a, b)    or    ( a
///                     , b
///                     )
template <class Item, class PrintItem>
void print_list(Page& page, Span span, std::string_view brackets, const std::vector<Item>& items,
                PrintItem print_item) {
  const bool is_tall = page.original.is_tall(span);
  const auto aligned = page.align();
  page.write(brackets.substr(0, 1));
  for (const Item& item : items) {
    if (&item != &items.front()) {
      page.write(", ");
    } else if (is_tall) {
      page.write(" ");
    }
    print_item(page, item);
    if (is_tall && &item != &items.back()) {
      page.new_line();
    }
  }
  if (is_tall) {
    page.new_line();
  }
  page.write(brackets.substr(1));
}

/// As `print_list`, with each element aligned.
template <class Node>
void print_elements(Page& page, Span span, std::string_view brackets,
                    const std::vector<Node>& elements) {
  print_list(page, span, brackets, elements, print_aligned<Node>);
}

}  // namespace raido::format
