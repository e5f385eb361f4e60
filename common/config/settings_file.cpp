#include "common/config/settings_file.h"

namespace orcr {

Error invalid_settings(const Path& file, const std::string& problem) {
  return environment_error("config_invalid",
                           file.string() + ": " + problem + "; correct the file and try again");
}

Result<Strings> read_settings(const Path& file, const wire::Type& type, void* settings) {
  constexpr size_t kMaxSettingsBytes = 1 << 20;
  if (!os::exists(file)) return Strings();
  const auto text = os::read_file(file, kMaxSettingsBytes);
  if (!text) return invalid_settings(file, text.error().message);
  if (trim(without_bom(*text)).empty()) return Strings();

  const auto document = wire::Document::from_json(*text, wire::Document::Comments::allowed);
  if (!document) return invalid_settings(file, document.error().message);
  std::vector<wire::UnknownKey> unknown;
  if (const Status read = document->read(type, settings, &unknown); !read) {
    return invalid_settings(file, read.error().message);
  }

  Strings warnings;
  for (const wire::UnknownKey& key : unknown) {
    const auto meant = nearest(key.key, key.known);
    warnings.push_back(file.string() + ": unknown key " + key.path + " is ignored; " +
                       (meant ? "did you mean " + *meant + "?"
                              : "the keys here are " + join({key.known.begin(), key.known.end()}, ", ")));
  }
  return warnings;
}

}  // namespace orcr
