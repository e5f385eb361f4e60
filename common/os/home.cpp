#include "common/os/home.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/os/environment.h"

namespace orcr {

Result<Home> Home::open() {
  const auto chosen = os::variable("ORCR_HOME");
  const auto user = os::variable("HOME");
  if (!chosen && !user) return environment_error("no_home_dir", "HOME is not set; set it, or ORCR_HOME");
  std::error_code ignored;
  Path root =
      std::filesystem::absolute(chosen ? Path(*chosen) : Path(*user) / ".orcr", ignored).lexically_normal();
  if (!root.has_filename()) root = root.parent_path();

  const Status made = os::make_directories(root);
  struct stat info{};
  if (!made || stat(root.c_str(), &info) < 0 || !S_ISDIR(info.st_mode)) {
    const std::string why = made ? root.string() + " is not a folder" : made.error().message;
    return environment_error("home_create_failed", why + "; set ORCR_HOME to a folder that you can write to");
  }
  if (info.st_uid != geteuid()) {
    return environment_error(
        "unsafe_home", root.string() + " belongs to another user; set ORCR_HOME to a folder of your own");
  }
  if ((info.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return environment_error("unsafe_home", "others can write to " + root.string() + "; run: chmod 700 " +
                                                shell_quote(root.string()));
  }
  return Home(root);
}

}  // namespace orcr
