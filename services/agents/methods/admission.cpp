// agent.run and agent.ask: checking a request, and preparing all that its launch needs.
#include <algorithm>

#include "common/base/random.h"
#include "common/config/providers.h"
#include "common/os/spool_writer.h"
#include "common/protocol/agent_events.h"
#include "common/protocol/agent_path.h"
#include "services/agents/desk.h"
#include "services/agents/reservations.h"

namespace orcr::agents {
namespace {

constexpr size_t kMaxChoiceBytes = 4096;

// launch.json: what was launched, without its environment.
struct LaunchNote {
  std::string uuid;
  std::string path;
  Nullable<std::string> agent;
  Strings argv;
  std::string cwd;
  Nullable<std::string> model;
  Nullable<std::string> effort;
  Permissions permissions{};
  Gc gc{};
  std::optional<Duration> timeout;
  ORCR_FIELDS(LaunchNote, uuid, path, agent, argv, cwd, model, effort, permissions, gc, timeout);
};

class Admission {
 public:
  Admission(Desk desk, const AgentRun& request)
      : desk_(desk), request_(request), selector_(desk.records, request) {}

  Result<RecordPtr> admit(const std::string& request_id) {
    ORCR_CHECK(name());
    ORCR_CHECK(choose_options());
    ORCR_CHECK(resume());
    ORCR_CHECK(find_provider());
    if (const Status prepared = prepare(); !prepared) {
      os::remove_tree(agent_.data_dir);
      return prepared.error();
    }
    desk_.records.store().write([&] {
      desk_.records.add(record_, request_id);
      desk_.records.store().emit(
          agent_.uuid, AgentCreated{agent_.uuid, agent_.path, agent_.status, agent_.agent.value_or("")});
    });
    return record_;
  }

 private:
  Status name() {
    const auto& holders = desk_.records.holders();
    // Five random characters may be taken too.
    for (int tries = 0; tries == 0 || (tries < 3 && holders.contains(agent_.path)); ++tries) {
      agent_.path = ORCR_TRY(agent_path::for_creation(selector_.scope(), request_.name, request_.path));
    }
    in_loop_ = ORCR_TRY(check_reservation(desk_.records.store(), agent_.path, selector_.scope()));
    if (const auto holder = holders.find(agent_.path); holder != holders.end()) {
      const Agent& occupant = holder->second->agent;
      return state_conflict("path_in_use",
                            agent_.path +
                                " is taken; choose another name, put {rand} in it, or: orcr agent kill " +
                                agent_.path)
          .with("current_status", occupant.status)
          .with("occupant", KillTarget{occupant.uuid, occupant.path, occupant.status});
    }
    if (desk_.fleet.queued() >= Fleet::kMaxQueued) {
      return server_error("queue_full",
                          fmt::format("{} agents are queued, which is the limit; wait for some, or kill them",
                                      Fleet::kMaxQueued));
    }
    agent_.uuid = new_uuid();
    agent_.data_dir = desk_.service.home().data() / agent_.path / agent_.uuid;
    agent_.created_at = agent_.last_status_change_at = now();
    record_->status_since = awake_ms();
    if (const RecordPtr& parent = selector_.caller()) {
      agent_.parent_id = parent->uuid();
      agent_.parent_path = parent->agent.path;
    }
    return {};
  }

  Status choose_options() {
    const auto gc = enum_named<Gc>(request_.gc.value_or("auto"));
    if (!gc) return invalid_request("invalid_gc", "gc must be auto, immediate or never");
    if (request_.prompt) ORCR_CHECK(check_prompt(*request_.prompt));
    if (std::max(request_.model.value_or("").size(), request_.effort.value_or("").size()) > kMaxChoiceBytes) {
      return invalid_request(
          "too_large", fmt::format("the name of a model or an effort has at most {} bytes", kMaxChoiceBytes));
    }
    agent_.gc = *gc;
    agent_.agent = request_.agent;
    agent_.model = request_.model;
    agent_.effort = request_.effort;
    agent_.cwd = request_.cwd;
    record_->trust = request_.trust;
    if (request_.timeout) record_->deadline = awake_ms() + request_.timeout->ms;

    const Permissions most = selector_.caller() ? selector_.caller()->agent.permissions : Permissions::bypass;
    agent_.permissions =
        request_.permissions.value_or(std::min(most, desk_.service.config().defaults.permissions));
    if (agent_.permissions > most) {
      return invalid_request(
          "permissions_exceeded",
          fmt::format(
              "an agent can give no more than its own permissions, which are {}; ask for those or less",
              name_of(most)));
    }
    return {};
  }

  Status resume() {
    if (!request_.resume) return {};
    const RecordPtr earlier = ORCR_TRY(selector_.one(*request_.resume));
    if (!earlier->has_ended()) {
      return state_conflict("not_ended", earlier->agent.path + " has not ended; send to it, or kill it first")
          .with("current_status", earlier->agent.status);
    }
    if (!earlier->provider().traits().resumable || earlier->session.id.empty() ||
        request_.agent.value_or(earlier->agent.agent.value_or("")) != earlier->agent.agent) {
      return invalid_request(
          "not_resumable",
          earlier->agent.path +
              " left no conversation that this provider can resume; run a new agent without --resume");
    }
    agent_.agent = earlier->agent.agent;
    if (!agent_.cwd) agent_.cwd = earlier->agent.cwd;
    if (!agent_.model) agent_.model = earlier->agent.model;
    const Session& past = earlier->session;
    record_->session = {.id = past.id,
                        .transcript = past.transcript,
                        .transcript_read = os::size_of(past.transcript),
                        .counted_key = past.counted_key,
                        .counted = past.counted,
                        .subagents = past.subagents};
    return {};
  }

  Status find_provider() {
    const Config& config = desk_.service.config();
    const std::string name = agent_.agent.value_or(config.defaults.agent);
    agent_.agent = name;
    const auto kind = config.providers.contains(name) ? config.providers.at(name).kind : std::nullopt;
    record_->adapter = kind ? std::string(name_of(*kind)) : name;
    if (const auto defaults = config.defaults.providers.find(name);
        defaults != config.defaults.providers.end()) {
      if (!agent_.model) agent_.model = defaults->second.model;
      if (!agent_.effort) agent_.effort = defaults->second.effort;
    }

    job_.env = environment();
    job_.cwd = agent_.cwd.value_or(job_.env["HOME"]);
    agent_.cwd = job_.env["PWD"] = job_.cwd;
    if (std::error_code error;
        !job_.cwd.starts_with('/') || !std::filesystem::is_directory(job_.cwd, error)) {
      return invalid_request("bad_cwd", job_.cwd + " is not the full path of a folder; give another --cwd");
    }
    job_.argv = ORCR_TRY(command_of(name, config, job_.env, job_.cwd));
    job_.grace = millis(config.integrations.contains(name) ? config.integrations.at(name).shutdown_grace_ms
                                                           : IntegrationConfig{}.shutdown_grace_ms);
    return {};
  }

  [[nodiscard]] Environment environment() const {
    Environment env = os::without_caller_marks(request_.env ? *request_.env : os::current_environment());
    for (const auto& [name, value] : request_.extra_env) env[name] = value;
    os::add_tools_to_path(env);
    if (in_loop_)
      env["ORCR_LOOP_DATA_DIR"] = desk_.service.home().data() / agent_path::first_segment(agent_.path);
    env["ORCR_HOME"] = desk_.service.home().root();
    env["ORCR_ID"] = agent_.uuid;
    env["ORCR_PATH"] = agent_.path;
    env["ORCR_AGENT_DATA_DIR"] = agent_.data_dir;
    if (request_.caller_id) {
      env["ORCR_PARENT_ID"] = *request_.caller_id;
      env["ORCR_PARENT_PATH"] = agent_.parent_path.value_or(request_.caller_path.value_or(""));
    }
    return env;
  }

  Status prepare() {
    const Path folder = record_->folder();
    const Provider& provider = record_->provider();
    ORCR_CHECK(os::make_directories(folder));
    job_.errors = folder / "errors";
    const bool carries_prompt = ORCR_TRY(provider.plan({request_, agent_, folder, job_, record_->session}));

    if (const auto& prompt = request_.prompt) {
      if (carries_prompt) {
        record_->delivery = {.typed = true, .size = std::ssize(*prompt)};
      } else {
        ORCR_CHECK(Courier::stage(*record_, *prompt, ""));
      }
      if (!provider.traits().keeps_transcript)
        ORCR_CHECK(spool::append(folder, {.kind = spool::Kind::prompt, .text = *prompt}));
      record_->turn = step(record_->turn, {Signal::Kind::sent}).next;
      agent_.input_seq = record_->turn.input_seq;
      agent_.turn_delivered_at = now();
    }
    const LaunchNote note{agent_.uuid,  agent_.path,   agent_.agent,       job_.argv, job_.cwd,
                          agent_.model, agent_.effort, agent_.permissions, agent_.gc, request_.timeout};
    ORCR_CHECK(os::write_file(Path(agent_.data_dir) / "launch.json", wire::to_json(note) + "\n"));
    return os::Job(folder).prepare(job_);
  }

  Desk desk_;
  const AgentRun& request_;
  Selector selector_;
  RecordPtr record_ = std::make_shared<Record>();
  Agent& agent_ = record_->agent;
  os::JobLaunch job_;
  bool in_loop_ = false;
};

void run(Desk desk, const AgentRun& request, const Reply<AgentQueued>& reply) {
  const auto record = Admission(desk, request).admit(reply.id());
  if (!record) return reply(record.error());
  Agent agent = (*record)->agent;
  desk.fleet.enqueue(*record);
  if ((*record)->agent.status == AgentStatus::queued) {
    agent.queue_position = static_cast<int>(desk.fleet.queued());
    agent.queued_for = desk.fleet.cap_holding(agent.agent.value_or(""));
  }
  reply(AgentQueued{agent.permissions, agent});
}

void ask(Desk desk, AgentRun request, const Reply<AgentAnswered>& reply) {
  RecordPtr record = desk.records.by_request(reply.id());
  if (!record) {
    if (!request.prompt)
      return reply(invalid_request("prompt_required", "there is nothing to ask; give a prompt with -p"));
    request.gc = name_of(Gc::immediate);
    const auto admitted = Admission(desk, request).admit(reply.id());
    if (!admitted) return reply(admitted.error());
    desk.fleet.enqueue(record = *admitted);
  }
  hold(reply, desk.fleet.until(
                  {record}, [record] { return is_settled(*record); },
                  [desk, record, reply] {
                    const auto response = record->agent.exit_reason == ExitReason::completed
                                              ? desk.records.response(record->uuid())
                                              : std::nullopt;
                    if (!response) return reply(no_reply_error(*record));
                    reply(AgentAnswered{record->uuid(), record->agent.path, {*response}});
                  }));
}

}  // namespace

Status check_prompt(const std::string& prompt) {
  if (trim(without_controls(prompt)).empty())
    return invalid_request("prompt_required", "the prompt is empty; give some text");
  if (prompt.size() > kMaxPromptBytes) {
    return invalid_request(
        "too_large",
        fmt::format("a prompt has at most {} bytes; put the rest in a file, and name that", kMaxPromptBytes));
  }
  return {};
}

void offer_admission(Desk desk) {
  desk.service.on<AgentReserve>([desk](const AgentReserve& reservation) {
    keep_reservation(desk.records.store(), reservation);
    return Done{};
  });
  desk.service.on_later<AgentRun>(
      [desk](const auto& request, const auto& reply) { run(desk, request, reply); });
  desk.service.on_later<AgentAsk>(
      [desk](const auto& request, const auto& reply) { ask(desk, request, reply); });
}

}  // namespace orcr::agents
