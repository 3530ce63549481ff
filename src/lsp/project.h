#pragma once

// What the server knows: the documents that are open, and the files around them.

#include <map>

#include "editor/references.h"
#include "lsp/coordinates.h"

namespace raido::lsp {

/// What compiling a program showed about a place in it.
struct Finding {
  std::string path;
  std::uint32_t begin;
  std::uint32_t end;
  std::string message;
  std::string warning;  ///< The name of the warning; empty for a remark of `--explain`.
};

struct Document {
  std::string uri;
  std::string text;
  Json version;
  std::weak_ptr<const check::Unit> published;  ///< The unit whose diagnostics the client has.
  std::weak_ptr<const check::Unit> compiled;   ///< The unit that the findings are about.
  std::vector<Finding> findings;
};

/// A file as it is now, checked.
struct View {
  std::shared_ptr<const check::Unit> unit;
  Coordinates coordinates;

  Json range(Span span) const { return coordinates.range(span.begin, span.end); }
  Span span(const Json& range) const;
  Span whole() const;
};

/// The name that a request points at, which may be null, and the files that could mention it.
struct Search {
  View view;
  const check::Occurrence* name;
  editor::Units units;
};

class Project {
 public:
  explicit Project(Client client);

  const Client client;
  check::Workspace workspace;
  std::map<std::string, Document> documents;  ///< By path.
  std::vector<std::string> roots;             ///< The folders that the editor has open.

  // The protocol's notifications.
  void open(const Json& parameters);
  void change(const Json& parameters);
  void close(const Json& parameters);

  /// The file need not be open. Throws a UserError if it cannot be read.
  std::shared_ptr<const check::Unit> unit(const std::string& path);
  View view(const std::string& path);
  /// Of the document that a request names.
  View view_for(const Json& parameters);
  Search search_for(const Json& parameters);
  Coordinates coordinates(const SourceFile& source) const;

  /// What compiling the open documents has shown about a file, leaving out what is out of date.
  std::vector<const Finding*> findings_in(const std::string& path);

  /// The open documents, and all programs under the roots or beside a document that has no root.
  editor::Units all_units();

  /// A file of the prelude or the library is first written to the cache, for the editor to open.
  std::string uri(const SourceFile& source);
  /// The protocol's `Location` of each span.
  Json locations(const std::vector<Span>& spans);
  /// The protocol's `WorkspaceEdit`.
  Json workspace_edit(const std::vector<Edit>& all_edits);

 private:
  /// The path by which programs know a file that `uri` wrote; empty for any other file.
  std::string built_in_path(const std::string& path) const;
  /// Where links give a file several paths, keeps the edits under one: an open one if possible.
  std::vector<Edit> once_for_each_file(std::vector<Edit> edits) const;
  void update(const std::string& path);

  std::string built_in_folder_;
};

}  // namespace raido::lsp
