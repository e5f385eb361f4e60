#include "services/tasks/record.h"

#include <fmt/format.h>

#include "common/base/date.h"
#include "common/wire/node.h"
#include "services/tasks/edit.h"

namespace orcr::tasks {
namespace {

using wire::Node;

// As milliseconds, these would all be in the early 1970s.
constexpr int64_t kLeastSeconds = 100'000'000;
constexpr int64_t kMostSeconds = 100'000'000'000;
constexpr Timestamp kLatestTime = 300'000'000'000'000;  // Past the year 9999.

Error bad_record(std::string message) { return invalid_request("bad_record", std::move(message)); }

std::string text_of(Node value) {
  return value.is_text() || value.is_null() ? value.string() : wire::to_json(value.raw());
}

std::string word_of(Node value) { return lowercase(trim(text_of(value))); }

Node first_of(Node object, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (!object[key].is_null()) return object[key];
  }
  return {};
}

Result<std::optional<Timestamp>> time_of(Node value) {
  const std::string text = text_of(value);
  if (const auto number = parse_integer(value.is_number() ? text.substr(0, text.find('.')) : text);
      number && (value.is_number() || *number >= kLeastSeconds)) {
    if (*number < 0 || *number > kLatestTime)
      return bad_record(text + " is not a time in seconds or milliseconds");
    return std::optional(*number >= kLeastSeconds && *number < kMostSeconds ? seconds(*number).ms : *number);
  }
  const Timestamp time = ORCR_TRY(parse_date(text, DefaultZone::utc));
  return time < 0 ? std::nullopt : std::optional(time);  // Go writes the year 1 for "never".
}

Result<int> number_of(Node value) {
  std::string text = word_of(value);
  if (text.starts_with('p')) text.erase(0, 1);
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  const auto number = parse_integer(text);
  if (!number || !std::in_range<int>(*number))
    return bad_record(fmt::format("{} is not a whole number", text_of(value)));
  return static_cast<int>(*number);
}

// Reads the fields of one record, in whatever order they come.
class FieldReader {
 public:
  explicit FieldReader(Record& record) : record_(&record), task_(&record.task) {}

  Status read(std::string_view key, Node value) {
    if (value.is_null() || (value.is_text() && value.text().empty())) return {};
    if (key == "id") return set(task_->id, std::string(trim(text_of(value))));
    if (key == "status") return read_status(word_of(value));
    if (key == "type" || key == "issue_type") return set(task_->type, word_of(value));
    if (key == "priority") return set(task_->priority, ORCR_TRY(number_of(value)));
    if (key == "estimate" || key == "estimated_minutes")
      return set(task_->estimate, ORCR_TRY(number_of(value)));
    if (key == "acceptance_criteria") return set(task_->acceptance, text_of(value));
    if (key == "created_at") return set(task_->created_at, ORCR_TRY(time_of(value)).value_or(0));
    if (key == "updated_at") return set(task_->updated_at, ORCR_TRY(time_of(value)).value_or(0));
    if (key == "closed_at") return set(task_->closed_at, ORCR_TRY(time_of(value)));
    if (key == "removed_at") return set(task_->removed_at, ORCR_TRY(time_of(value)));
    if (key == "deferred_until" || key == "defer_until")
      return set(task_->deferred_until, ORCR_TRY(time_of(value)));
    if (key == "notes" || key == "comments") return read_notes(value);
    if (key == "dependencies") return read_relations(value);
    if (key == "metadata") return read_metadata(value);
    return read_plainly(key, value);
  }

  void finish() {
    if (tombstone_) record_->origin = Record::Origin::tombstone;
    if (task_->removed_at) task_->status = TaskStatus::closed;
    // To beads, an owner is the person who is responsible, and not a claim.
    if (task_->owner && record_->origin != Record::Origin::orcr) {
      task_->metadata["owner"] = std::exchange(task_->owner, std::nullopt).value_or("");
    }
    task_->depends_on.insert(task_->depends_on.end(), blockers_.begin(), blockers_.end());
    for (Strings* list : {&task_->depends_on, &task_->labels, &task_->areas}) {
      std::erase(*list, "");
      drop_repeats(*list);
    }
  }

 private:
  template <class Field, class Value>
  static Status set(Field& field, Value value) {
    field = std::move(value);
    return {};
  }

  // A field of ours in its declared form, or else metadata. What was derived from other fields is left out.
  Status read_plainly(std::string_view key, Node value) {
    if (key == "branch" || key == "not_ready" || key == "independent" || key == "content_hash") return {};
    if (key == "attempts") record_->origin = Record::Origin::orcr;
    for (const wire::Field& field : wire::kTypeOf<Task>.fields) {
      if (field.name == key) return value.read(*field.type, field.in(task_));
    }
    task_->metadata.try_emplace(std::string(key), text_of(value));
    return {};
  }

  Status read_status(const std::string& word) {
    tombstone_ = word == "tombstone";
    const auto known = enum_named<TaskStatus>(replace_all(replace_all(word, "-", "_"), " ", "_"));
    task_->status = known.value_or(TaskStatus::blocked);
    if (!known) task_->blocked_reason = word;
    return {};
  }

  Status read_notes(Node value) {
    for (const Node note : value.is_list() ? value.items() : std::vector{value}) {
      task_->notes.push_back(text_of(note["text"].is_text() ? note["text"] : note));
    }
    return {};
  }

  Status read_metadata(Node value) {
    if (!value.is_map() && value.text() != "{}") task_->metadata["metadata"] = text_of(value);
    for (const auto& [key, item] : value.members()) task_->metadata[std::string(key)] = text_of(item);
    return {};
  }

  Status read_relations(Node value) {
    if (!value.is_list()) return bad_record("it must be a list");
    for (const Node relation : value.items()) {
      const std::string id =
          text_of(relation.is_map() ? first_of(relation, {"depends_on_id", "id"}) : relation);
      if (id.empty()) return bad_record("one of them has no depends_on_id");
      relate(replace_all(word_of(first_of(relation, {"type", "dependency_type", "dep_type"})), "_", "-"), id);
    }
    return {};
  }

  void relate(const std::string& type, const std::string& id) {
    if (type == "blocks" || type.empty()) return blockers_.push_back(id);
    if (type == "parent-child" && task_->parent.value_or(id) == id) {
      task_->parent = id;
      return;
    }
    std::vector<TaskLink>& links = task_->links ? *task_->links : task_->links.emplace();
    links.push_back({type, id});
  }

  Record* record_;
  Task* task_;
  Strings blockers_;
  bool tombstone_ = false;
};

}  // namespace

Result<std::optional<Record>> parse_record(std::string_view line) {
  if (trim(line).starts_with('['))
    return bad_record("each line must be one JSON object; `jq -c '.[]'` makes that of a list");
  const wire::Document document = ORCR_TRY(wire::Document::from_json(line));
  const Node kind = document["_type"];
  if ((kind.is_text() && kind.text() != "issue") ||
      (document["id"].is_null() && !document["_schema"].is_null())) {
    return std::optional<Record>();
  }
  std::optional<Record> record(std::in_place);
  FieldReader reader(*record);
  for (const auto& [key, value] : document.members()) {
    if (key == "_type") continue;
    if (const Status read = reader.read(lowercase(key), value); !read) {
      return bad_record(fmt::format("{}: {}", key, read.error().message));
    }
  }
  reader.finish();
  if (record->task.id.empty()) return bad_record("the record has no id");
  if (record->origin != Record::Origin::tombstone) ORCR_CHECK(validate(record->task));
  return record;
}

}  // namespace orcr::tasks
