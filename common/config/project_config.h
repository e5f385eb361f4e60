// orcr.json. See orcr.json(5).
#pragma once

#include "common/os/file.h"
#include "common/protocol/agents.h"
#include "common/protocol/repo.h"

namespace orcr {

inline constexpr const char* kProjectConfigFile = "orcr.json";

ORCR_ENUM(Approval, auto_, human);

struct RoleConfig {
  std::optional<std::string> agent;
  std::optional<std::string> model;
  std::optional<std::string> effort;
  std::optional<Permissions> permissions;
  Strings allow_tools;
  ORCR_FIELDS(RoleConfig, agent, model, effort, permissions, allow_tools);
};

struct TierModel {
  std::optional<std::string> model;
  std::optional<std::string> effort;
  ORCR_FIELDS(TierModel, model, effort);
  bool operator==(const TierModel&) const = default;
};

struct Tiers {
  TierModel fast;
  TierModel balanced;
  TierModel deep;
  ORCR_FIELDS(Tiers, fast, balanced, deep);
};

struct Budget {
  int64_t task_tokens = 5'000'000;
  std::optional<int64_t> run_tokens;
  ORCR_FIELDS(Budget, task_tokens, run_tokens);
};

struct ProjectConfig {
  Strings gate;
  Strings area_gate;
  Duration gate_timeout = minutes(20);
  std::optional<int> gate_slots;
  Strings setup;
  Strings copy;
  Strings cache;
  std::string commit_message = "{kind}({area}): {title}";
  Strings after_land;
  Strings protected_;
  RoleConfig worker;
  wire::Raw reviewer;  // A RoleConfig, or true or false.
  std::map<std::string, Tiers> tiers;
  bool tdd = true;
  int attempts = 3;
  int handoff_at = 60;
  Duration stall_after = minutes(10);
  Budget budget;
  Approval approve = Approval::auto_;
  std::map<std::string, wire::Raw> areas;
  ORCR_FIELDS(ProjectConfig, gate, area_gate, gate_timeout, gate_slots, setup, copy, cache, commit_message,
              after_land, protected_, worker, reviewer, tiers, tdd, attempts, handoff_at, stall_after, budget,
              approve, areas);

  // Unset if review is off.
  [[nodiscard]] std::optional<RoleConfig> reviewer_role() const;
  [[nodiscard]] Recipe recipe() const;
};

struct CheckedProjectConfig {
  ProjectConfig config;
  Strings warnings;
};

// Reads and checks the file in the user's checkout. A missing one gives the defaults.
Result<CheckedProjectConfig> read_project_config(const Path& root);

// Nothing may land without a gate.
Status require_gate(const ProjectConfig& config, const Path& root);

}  // namespace orcr
