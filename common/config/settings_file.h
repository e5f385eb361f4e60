// Reading a JSON settings file, with comments, into a declared struct.
#pragma once

#include "common/base/text.h"
#include "common/os/file.h"
#include "common/wire/node.h"

namespace orcr {

// Sets the fields that the file names; a missing or blank file names none. Returns a warning for each
// unknown key. Any other fault is `environment_error`/`config_invalid`.
Result<Strings> read_settings(const Path& file, const wire::Type& type, void* settings);

template <class T>
Result<Strings> read_settings(const Path& file, T& settings) {
  return read_settings(file, wire::kTypeOf<T>, &settings);
}

Error invalid_settings(const Path& file, const std::string& problem);

}  // namespace orcr
