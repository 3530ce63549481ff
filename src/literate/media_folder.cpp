#include "literate/media_folder.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <filesystem>

#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace raido::literate {
namespace {

namespace fs = std::filesystem;

std::string hash_of_file(const std::string& path) {
  const std::string contents = read_file(path);
  const XXH128_hash_t hash = XXH3_128bits(contents.data(), contents.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

bool is_generated(const fs::directory_entry& file) {
  const std::string name = file.path().filename();
  return fs::is_regular_file(file.symlink_status()) &&
         matches("^[0-9a-f]{32}-(img|plot|video|output)\\.[a-z0-9]+$", name) &&
         name.starts_with(hash_of_file(file.path()));
}

}  // namespace

MediaFolder::MediaFolder(const std::string& document)
    : folder_(fs::path(document).replace_extension().string() + "-img") {}

std::string MediaFolder::new_draft(std::string_view extension) {
  if (!scratch_) {
    scratch_.emplace(folder_);
  }
  return scratch_->path(fmt::format("{}.{}", ++draft_count_, extension));
}

std::string MediaFolder::add(const std::string& draft, std::string name, std::string_view role) {
  if (name.empty()) {
    name = fmt::format("{}-{}{}", hash_of_file(draft), role, fs::path(draft).extension().string());
  }
  drafts_[name] = draft;
  return fs::path(folder_).filename() / name;
}

void MediaFolder::publish() const {
  for (const auto& [name, draft] : drafts_) {
    const fs::path path = fs::path(folder_) / name;
    try {
      fs::create_directory(folder_);
      fs::rename(draft, path);
    } catch (const fs::filesystem_error& error) {
      throw UserError(fmt::format("cannot write {}: {}", path.string(), error.code().message()));
    }
  }
}

void MediaFolder::remove_unused() const {
  if (!fs::is_directory(folder_)) {
    return;
  }
  for (const fs::directory_entry& file : fs::directory_iterator(folder_)) {
    if (!drafts_.contains(file.path().filename()) && is_generated(file)) {
      fs::remove(file.path());
    }
  }
}

}  // namespace raido::literate
