// The two kinds of provider that config.json can define.
#include "services/agents/providers/provider.h"

namespace orcr::agents {
namespace {

void tell_choices(const LaunchPlan& plan) {
  plan.job.env["ORCR_MODEL"] = plan.agent.model.value_or("");
  plan.job.env["ORCR_EFFORT"] = plan.agent.effort.value_or("");
  plan.job.env["ORCR_PERMISSIONS"] = name_of(plan.agent.permissions);
}

class Oneshot final : public Provider {
 public:
  [[nodiscard]] Traits traits() const override {
    return {.typed = false, .takes_input_mid_turn = false, .interrupt_keys = "\x03"};
  }

  Result<bool> plan(const LaunchPlan& plan) const override {
    tell_choices(plan);
    plan.job.env["ORCR_PROMPT_FILE"] = plan.folder / "prompt";
    plan.job.argv.insert(plan.job.argv.begin(), os::helper_path("orcr-oneshot"));
    if (plan.request.prompt)
      ORCR_CHECK(os::write_file(plan.folder / spool::kNextPrompt, *plan.request.prompt));
    return true;
  }

  [[nodiscard]] Input input_for(const std::string& prompt) const override { return {prompt}; }
};

class Interactive final : public Provider {
 public:
  [[nodiscard]] Traits traits() const override { return {.interrupt_keys = ""}; }

  Result<bool> plan(const LaunchPlan& plan) const override {
    tell_choices(plan);
    plan.job.errors.reset();
    return false;
  }
};

}  // namespace

const Provider& oneshot_adapter() {
  static const Oneshot adapter;
  return adapter;
}

const Provider& interactive_adapter() {
  static const Interactive adapter;
  return adapter;
}

}  // namespace orcr::agents
