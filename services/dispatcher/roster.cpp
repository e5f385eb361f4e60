#include "services/dispatcher/roster.h"

namespace orcr::dispatch {
namespace {

constexpr std::array<std::string_view, 1> kRosterMigrations{R"(
  CREATE TABLE runs (id TEXT PRIMARY KEY, record BLOB NOT NULL);
  CREATE TABLE works (key TEXT PRIMARY KEY, record BLOB NOT NULL);
  CREATE TABLE pauses (provider TEXT PRIMARY KEY, record BLOB NOT NULL);
  CREATE TABLE landed (run TEXT NOT NULL, task TEXT NOT NULL);
  CREATE TABLE summaries (id INTEGER PRIMARY KEY, run TEXT NOT NULL UNIQUE, project TEXT NOT NULL, record BLOB NOT NULL);
)"};

constexpr int kSummariesKept = 200;

}  // namespace

Environment variables_for(const Work& work) {
  return {{"ORCR_TASK", work.task.id},
          {"ORCR_ATTEMPT", std::to_string(work.attempt())},
          {"ORCR_AREA", work.task.areas.empty() ? "" : work.task.areas.front()}};
}

Site Run::site_for(const Work& work) const {
  Site site{project(), work.task.id, work.branch, config.recipe(), git, variables_for(work)};
  site.env.insert(env.begin(), env.end());
  return site;
}

Crew crew_for(const RunOptions& options, const ProjectConfig& project, const Config& server) {
  Crew crew;
  crew.worker = options.agent.value_or(project.worker.agent.value_or(server.defaults.agent));
  const auto provider = server.providers.find(crew.worker);
  crew.worker_remembers =
      provider == server.providers.end() || provider->second.kind != ProviderKind::oneshot;
  if (const auto tiers = project.tiers.find(crew.worker); tiers != project.tiers.end())
    crew.tiers = tiers->second;
  // A model that orcr.json names for one provider means nothing to another.
  const bool as_configured = project.worker.agent.value_or(crew.worker) == crew.worker;
  for (TierModel* tier : {&crew.tiers.fast, &crew.tiers.balanced, &crew.tiers.deep}) {
    if (!tier->model && as_configured) tier->model = project.worker.model;
    if (!tier->effort && as_configured) tier->effort = project.worker.effort;
    if (options.model) tier->model = options.model;
  }
  if (const auto reviewer = project.reviewer_role()) crew.reviewer = reviewer->agent.value_or(crew.worker);
  return crew;
}

Migrations Roster::migrations() { return kRosterMigrations; }

Roster::Roster(Service& service, Store& store) : service_(service), store_(store) {
  for (RunRecord& record : store.db().all<RunRecord>("SELECT record FROM runs")) {
    const auto env = wire::unpack<Environment>(os::read_file(env_file(record.id)).value_or(""));
    Run& run = runs.emplace(record.id, Run{record}).first->second;
    run.env = env.value_or(os::without_caller_marks(os::current_environment()));
    run.crew = crew_for(run.options, run.config, service_.config());
  }
  for (const Work& work : store.db().all<Work>("SELECT record FROM works")) works.emplace(work.key(), work);
  for (const auto& pause : store.db().all<ProviderPause>("SELECT record FROM pauses"))
    pauses[pause.provider] = pause;
}

Works Roster::all_works() const { return works_in(""); }

Works Roster::works_in(const std::string& project) const {
  Works found;
  for (auto each = works.lower_bound(project); each != works.end() && each->first.starts_with(project);
       ++each) {
    found.push_back(&each->second);
  }
  return found;
}

Works Roster::works_of(const Run& run) const {
  Works found = works_in(run.project().id);
  std::erase_if(found, [&](const Work* work) { return work->run != run.id; });
  return found;
}

Work* Roster::find(const Project& project, const std::string& task) {
  const auto found = works.find(project.id + "/" + task);
  return found == works.end() ? nullptr : &found->second;
}

Work* Roster::employer_of(const std::string& agent) {
  for (auto& [key, work] : works) {
    if ((work.worker && work.worker->uuid == agent) || (work.reviewer && work.reviewer->uuid == agent))
      return &work;
  }
  return nullptr;
}

Run& Roster::run_of(const Work& work) {
  Run& run = runs.at(work.run);
  read_config(run);
  return run;
}

void Roster::read_config(Run& run) {
  std::error_code missing;
  const auto written =
      std::filesystem::last_write_time(Path(run.project().root) / kProjectConfigFile, missing);
  if (missing || std::exchange(run.config_written, written) == written) return;
  auto checked = read_project_config(run.project().root);
  const Status usable = checked ? require_gate(checked->config, run.project().root) : Status(checked.error());
  if (!usable) return announce(run, "going on with the last valid orcr.json: " + usable.error().message);
  run.config = std::move(checked->config);
  run.crew = crew_for(run.options, run.config, service_.config());
  save(run);
}

Path Roster::env_file(const std::string& run) const {
  return service_.home().state() / ("run-" + run + ".env");
}

void Roster::execute(std::string_view sql, db::Params params) {
  store_.write([&] { store_.db().run(sql, params); });
}

Result<Run*> Roster::add(RunRecord record, Environment env) {
  ORCR_CHECK(os::write_file(env_file(record.id), wire::pack(env).bytes, os::Sync::yes));
  const std::string id = record.id;
  Run& run = runs.emplace(id, Run{std::move(record), std::move(env)}).first->second;
  run.crew = crew_for(run.options, run.config, service_.config());
  save(run);
  return &run;
}

void Roster::save(const Run& run) {
  execute("REPLACE INTO runs VALUES (?, ?)", {run.id, wire::pack<RunRecord>(run)});
}

void Roster::save(const Work& work) {
  execute("INSERT INTO works VALUES (?1, ?2) ON CONFLICT DO UPDATE SET record = ?2",
          {work.key(), wire::pack(work)});
}

void Roster::save_pauses() {
  execute("DELETE FROM pauses", {});
  for (const auto& [provider, pause] : pauses)
    execute("INSERT INTO pauses VALUES (?, ?)", {provider, wire::pack(pause)});
}

void Roster::drop(const Run& run) {
  const std::string id = run.id;
  execute("DELETE FROM runs WHERE id = ?", {id});
  execute("DELETE FROM landed WHERE run = ?", {id});
  store_.after_commit([file = env_file(id)] { os::remove_tree(file); });
  runs.erase(id);
}

void Roster::drop(const Work& work) {
  const std::string key = work.key();
  execute("DELETE FROM works WHERE key = ?", {key});
  works.erase(key);
}

void Roster::note_landing(Run& run, const std::string& task) {
  ++run.landed;
  execute("INSERT INTO landed VALUES (?, ?)", {run.id, task});
}

void Roster::keep_summary(Run& run) {
  RunSummary summary = run.summary;
  summary.landed =
      store_.db().all<std::string>("SELECT task FROM landed WHERE run = ? ORDER BY rowid", {run.id});
  execute("REPLACE INTO summaries (run, project, record) VALUES (?, ?, ?)",
          {run.id, run.project().id, wire::pack(summary)});
  execute("DELETE FROM summaries WHERE id <= ?", {store_.db().last_rowid() - kSummariesKept});
}

std::optional<RunSummary> Roster::summary_of(const std::string& run) {
  return store_.db().one<RunSummary>("SELECT record FROM summaries WHERE run = ?", {run});
}

std::optional<RunSummary> Roster::last_summary_in(const Project& project) {
  return store_.db().one<RunSummary>("SELECT record FROM summaries WHERE project = ? ORDER BY id DESC",
                                     {project.id});
}

}  // namespace orcr::dispatch
