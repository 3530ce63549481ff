#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/scratch.h"

namespace raido::literate {

/// The folder `NAME-img` that holds the pictures, videos and sounds of the document `NAME.md`.
///
/// Files are drafted elsewhere, and the folder is untouched until `publish`. A file that the user
/// has not named is named after a hash of its contents. That is how a later run knows that a file
/// was generated, and has not been edited, before it deletes it.
class MediaFolder {
 public:
  explicit MediaFolder(const std::string& document);

  /// A path at which to write a new file.
  std::string new_draft(std::string_view extension);
  /// Accepts a finished draft, and gives its path as seen from the document. If `name` is empty, it
  /// is called `HASH-ROLE.EXTENSION`.
  std::string add(const std::string& draft, std::string name, std::string_view role);

  /// Moves the files that were added into the folder.
  void publish() const;
  /// Deletes the generated files that were not added in this run.
  void remove_unused() const;

 private:
  std::string folder_;
  std::optional<ScratchFolder> scratch_;
  int draft_count_ = 0;
  std::map<std::string, std::string> drafts_;  ///< By their final names.
};

}  // namespace raido::literate
