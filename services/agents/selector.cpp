#include "services/agents/selector.h"

#include <algorithm>

#include "common/protocol/agent_path.h"

namespace orcr::agents {
namespace {

Error no_such_agent(const std::string& target) {
  return not_found("no agent matches " + std::string(head_of(target, 300)) + "; see: orcr agent ls --all")
      .with("target", target);
}

bool is_hex(std::string_view text) {
  return text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

void sort_by_path(std::vector<RecordPtr>& records) {
  const auto key = [](const RecordPtr& record) {
    return std::tie(record->agent.path, record->agent.created_at, record->agent.uuid);
  };
  std::ranges::sort(records, {}, key);
  const auto repeats = std::ranges::unique(records, {}, key);
  records.erase(repeats.begin(), repeats.end());
}

}  // namespace

Selector::Selector(Records& records, const std::optional<std::string>& caller_id,
                   const std::optional<std::string>& caller_path, std::optional<Timestamp> as_of)
    : records_(records), caller_(caller_id ? records.by_uuid(*caller_id) : nullptr), as_of_(as_of) {
  // A caller that has an id, and is no agent, is a loop's run.
  const std::string path = caller_ ? caller_->agent.path : caller_path.value_or("");
  scope_ = caller_id && !caller_ ? path : agent_path::parent_of(path);
}

Result<RecordPtr> Selector::by_uuid_prefix(const std::string& prefix) {
  const Strings uuids = records_.uuids_starting(lowercase(prefix), 10);
  if (uuids.size() == 1) return records_.by_uuid(uuids.front());
  if (uuids.empty()) return no_such_agent(prefix);
  Strings candidates;
  for (const std::string& uuid : uuids) candidates.push_back(records_.short_id(uuid));
  return not_found("several agents' uuids start with " + prefix + "; give more of it")
      .with("target", prefix)
      .with("candidates", candidates);
}

Result<RecordPtr> Selector::one(const std::string& target) {
  if (agent_path::has_wildcard(target)) {
    return invalid_request(
        "wildcard_not_allowed",
        "this takes one agent, so no wildcard; pipe them in: orcr agent ls PATTERN | orcr agent VERB -");
  }
  if (contains(target, "-")) return by_uuid_prefix(target);
  const std::string path = ORCR_TRY(agent_path::for_selection(scope_, target));
  const auto holder = records_.holders().find(path);
  if (!as_of_ && holder != records_.holders().end()) return holder->second;
  if (RecordPtr latest = records_.latest_at(path, as_of_.value_or(INT64_MAX))) return latest;
  if (target.size() >= 8 && is_hex(target))
    return by_uuid_prefix(target.size() > 8 ? target.substr(0, 8) + "-" + target.substr(8) : target);
  return no_such_agent(target);
}

std::vector<RecordPtr> Selector::matching(const std::string& pattern) {
  const std::string prefix = pattern.substr(0, pattern.find('*'));
  std::vector<RecordPtr> records = as_of_ ? records_.ended(*as_of_, prefix) : std::vector<RecordPtr>();
  const auto& holders = records_.holders();
  for (auto holder = holders.lower_bound(prefix);
       holder != holders.end() && holder->first.starts_with(prefix); ++holder) {
    records.push_back(holder->second);
  }
  std::erase_if(records, [&](const RecordPtr& record) {
    return record->agent.created_at > as_of_.value_or(INT64_MAX) ||
           !agent_path::matches(pattern, record->agent.path);
  });
  return records;
}

Result<std::vector<RecordPtr>> Selector::many(const Strings& targets) {
  if (targets.empty()) return invalid_request("target_required", "give at least one path, pattern or uuid");
  std::vector<RecordPtr> records;
  for (const std::string& target : targets) {
    if (agent_path::has_wildcard(target)) {
      std::ranges::copy(matching(ORCR_TRY(agent_path::for_selection(scope_, target))),
                        std::back_inserter(records));
    } else if (const auto record = one(target)) {
      records.push_back(*record);
    } else if (record.error().code != ErrorCode::not_found) {
      return record.error();
    }
  }
  if (records.empty()) return no_such_agent(join(targets, " ")).with("target", targets);
  sort_by_path(records);
  return records;
}

Result<Selector::Listed> Selector::listed(const std::string& given) {
  if (!agent_path::has_wildcard(given)) {
    const auto named = one(given);
    const bool by_uuid =
        named && !(*named)->agent.path.ends_with(given.substr(given.starts_with('/') ? 1 : 0));
    if (by_uuid) return Listed{{*named}};
    if (!named &&
        (named.error().code != ErrorCode::not_found || named.error().details.contains("candidates")))
      return named.error();
    if (!named) return Listed{};
  }
  const std::string pattern = ORCR_TRY(agent_path::for_selection(scope_, given));
  return Listed{matching(pattern), pattern};
}

}  // namespace orcr::agents
