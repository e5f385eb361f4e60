#include "common/config/project_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "common/config/settings_file.h"

namespace orcr {
namespace {

bool is_switch(const wire::Raw& value) {
  return value.bytes.empty() || value == wire::pack(true) || value == wire::pack(false);
}

// "./target/" and "/target" are both "target".
std::string from_root(const std::string& path) {
  std::string normal = Path(path).relative_path().lexically_normal();
  if (normal.ends_with('/')) normal.pop_back();
  return normal;
}

std::optional<std::string> problem_in(const ProjectConfig& config) {
  if (config.attempts < 1) return "attempts must be at least 1";
  if (config.gate_slots.value_or(1) < 1) return "gate_slots must be at least 1";
  if (config.handoff_at < 1 || config.handoff_at > 100) return "handoff_at must be from 1 to 100";
  if (std::min(config.budget.task_tokens, config.budget.run_tokens.value_or(1)) < 1) {
    return "a budget must be at least 1 token";
  }
  if (trim(config.commit_message).empty()) return "commit_message is empty";
  for (const Strings* commands : {&config.gate, &config.area_gate, &config.setup, &config.after_land}) {
    for (const std::string& command : *commands) {
      if (trim(command).empty()) return "a command is empty; remove it";
    }
  }
  for (const Strings* paths : {&config.copy, &config.cache}) {
    for (const std::string& path : *paths) {
      const Path normal = from_root(path);
      if (normal.empty() || normal == "." || *normal.begin() == ".." || *normal.begin() == ".git") {
        return fmt::format("copy and cache take paths inside the repository, and \"{}\" is not one", path);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<RoleConfig> ProjectConfig::reviewer_role() const {
  if (reviewer == wire::pack(false)) return std::nullopt;
  return is_switch(reviewer) ? RoleConfig{} : wire::unpack<RoleConfig>(reviewer.bytes).value_or(RoleConfig{});
}

Recipe ProjectConfig::recipe() const {
  // A gate is usually a parallel build, which uses several cores by itself.
  static const int kDefaultSlots = std::max(2, static_cast<int>(std::thread::hardware_concurrency()) / 4);
  return {setup, copy, cache, gate_timeout, gate_slots.value_or(kDefaultSlots)};
}

Result<CheckedProjectConfig> read_project_config(const Path& root) {
  const Path file = root / kProjectConfigFile;
  ProjectConfig config;
  Strings warnings = ORCR_TRY(read_settings(file, config));
  if (const auto problem = problem_in(config)) return invalid_settings(file, *problem);

  if (!is_switch(config.reviewer)) {
    const wire::Document reviewer = ORCR_TRY(wire::Document::from_msgpack(config.reviewer.bytes));
    std::vector<wire::UnknownKey> unknown;
    if (const auto role = reviewer.as<RoleConfig>(&unknown); !role) {
      return invalid_settings(file, "reviewer must be false or an object: " + role.error().message);
    }
    for (const wire::UnknownKey& key : unknown) {
      warnings.push_back(fmt::format("{}: unknown key reviewer.{}", file.string(), key.key));
    }
  }
  for (Strings* paths : {&config.copy, &config.cache}) {
    for (std::string& path : *paths) path = from_root(path);
  }
  return CheckedProjectConfig{std::move(config), std::move(warnings)};
}

Status require_gate(const ProjectConfig& config, const Path& root) {
  if (!config.gate.empty()) return {};
  return environment_error(
      "config_invalid",
      fmt::format("{} names no gate, and nothing lands without one; run `orcr init`, or set \"gate\" to the "
                  "commands that test the project",
                  (root / kProjectConfigFile).string()));
}

}  // namespace orcr
