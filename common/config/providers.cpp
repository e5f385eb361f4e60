#include "common/config/providers.h"

#include <algorithm>

#include "common/os/process.h"

namespace orcr {
namespace {

// In the order of kBuiltInProviders.
constexpr std::array<std::string_view, kBuiltInProviders.size()> kPackages{
    "@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli", "@mariozechner/pi-coding-agent",
    "opencode-ai"};

Error missing_provider(const std::string& provider, const std::string& problem, const std::string& fix) {
  return Error{ErrorCode::integration_missing, problem + "; " + fix}
      .with("provider", provider)
      .with("missing", Strings{"orcr"})
      .with("fix", fix);
}

}  // namespace

Result<Strings> command_of(const std::string& provider, const Config& config, const Environment& env,
                           const Path& cwd) {
  const auto own = config.providers.find(provider);
  const auto* built_in = std::ranges::find(kBuiltInProviders, provider);
  if (own == config.providers.end() && built_in == kBuiltInProviders.end()) {
    return missing_provider(provider, "there is no provider " + provider,
                            "use one of " + join({kBuiltInProviders.begin(), kBuiltInProviders.end()}, ", ") +
                                ", or define providers." + provider +
                                " in config.json and run: orcr server restart");
  }
  Strings command = own == config.providers.end() ? Strings{provider} : own->second.command;
  const auto program = os::find_program(command.front(), env.contains("PATH") ? env.at("PATH") : "", cwd);
  if (!program) {
    const bool is_packaged = own == config.providers.end() || !own->second.kind;
    return missing_provider(provider, "cannot find the program " + command.front(),
                            is_packaged ? "install it: npm install -g " +
                                              std::string(kPackages.at(built_in - kBuiltInProviders.begin()))
                                        : "install it, or put it on PATH");
  }
  command.front() = *program;
  return command;
}

}  // namespace orcr
