// config.json. See orcr-config(5).
#pragma once

#include "common/os/home.h"
#include "common/protocol/agents.h"

namespace orcr {

ORCR_ENUM(TerminalChoice, auto_, herdr, tmux);
ORCR_ENUM(ProviderKind, oneshot, interactive);

struct ModelDefaults {
  std::optional<std::string> model;
  std::optional<std::string> effort;
  ORCR_FIELDS(ModelDefaults, model, effort);
};

struct AgentDefaults {
  std::string agent = "claude";
  std::map<std::string, ModelDefaults> providers;
  Permissions permissions = Permissions::workspace;
  ORCR_FIELDS(AgentDefaults, agent, providers, permissions);
};

// For a built-in provider there is no `kind`, and `command` replaces its program.
struct ProviderConfig {
  std::optional<ProviderKind> kind;
  Strings command;
  ORCR_FIELDS(ProviderConfig, kind, command);
};

struct ServiceConfig {
  Strings command;
  ORCR_FIELDS(ServiceConfig, command);
};

struct HerdrConfig {
  std::string bin;
  std::string session = "orcr";
  ORCR_FIELDS(HerdrConfig, bin, session);
};

struct Timings {
  Duration idle_after = minutes(5);
  Duration kill_after = minutes(10);
  Duration max_starting = minutes(2);
  Duration attach_lease_ttl = seconds(30);
  Duration run_term_grace = seconds(10);
  Duration background_grace = minutes(10);
  Duration keep_history = days(90);
  ORCR_FIELDS(Timings, idle_after, kill_after, max_starting, attach_lease_ttl, run_term_grace,
              background_grace, keep_history);
};

struct LogLimits {
  int64_t max_bytes = 10'485'760;
  int max_files = 5;
  ORCR_FIELDS(LogLimits, max_bytes, max_files);
};

struct IntegrationConfig {
  int64_t shutdown_grace_ms = 5000;
  ORCR_FIELDS(IntegrationConfig, shutdown_grace_ms);
};

struct Config {
  AgentDefaults defaults;
  TerminalChoice terminal = TerminalChoice::auto_;
  std::map<std::string, ProviderConfig> providers;
  std::map<std::string, ServiceConfig> services;
  HerdrConfig herdr;
  std::map<std::string, int> concurrency = {{"max", 25}, {"claude", 10}};
  Timings timings;
  LogLimits logs;
  std::map<std::string, IntegrationConfig> integrations;
  ORCR_FIELDS(Config, defaults, terminal, providers, services, herdr, concurrency, timings, logs,
              integrations);

  [[nodiscard]] int max_agents() const { return concurrency.at("max"); }
  [[nodiscard]] int max_agents_of(const std::string& provider) const;
};

inline constexpr std::array<std::string_view, 5> kBuiltInProviders = {"claude", "codex", "gemini", "pi",
                                                                      "opencode"};

// `herdr.bin`, else $ORCR_HERDR_BIN, else the one on PATH.
std::optional<Path> find_herdr(const Config& config);

// The name of the bridge that new agents get.
std::string chosen_terminal(const Config& config);

struct CheckedConfig {
  Config config;
  Strings warnings;
};

// Reads and checks the user's file.
Result<CheckedConfig> read_config(const Home& home);

// The supervisor publishes what it read, and services take that. So one that restarts agrees with the rest,
// even while the user's file is half edited.
Status publish_config(const Home& home, const Config& config);
Result<Config> published_config(const Home& home);

}  // namespace orcr
