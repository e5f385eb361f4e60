// Reading a Node into a declared type.
#include <algorithm>
#include <climits>

#include "common/base/text.h"
#include "common/base/time.h"
#include "common/wire/node.h"

namespace orcr::wire {
namespace {

// The way from the root to a value. It is spelled out only for a message.
struct Trail {
  const Trail* up = nullptr;
  std::string_view key;

  [[nodiscard]] std::string text() const {
    const std::string above = up != nullptr ? up->text() : "";
    if (key.empty()) return up != nullptr ? above + "[]" : above;
    return above.empty() ? std::string(key) : above + "." + std::string(key);
  }
};

std::string expectation(const Type& type) {
  using enum Type::Kind;
  switch (type.kind) {
    case boolean: return "true or false";
    case int32:
    case int64: return "a whole number";
    case real: return "a number";
    case duration: return "a duration in quotes, such as \"90s\"";
    case choice: return "one of " + join({type.choices.begin(), type.choices.end()}, ", ");
    case list: return "a list";
    case record:
    case map: return "an object";
    default: return "text";
  }
}

bool is_whole(Node node, double limit) {
  return node.is_number() && node.real() == static_cast<double>(node.integer()) && node.real() <= limit &&
         node.real() >= -limit;
}

bool fits(Node node, const Type& type) {
  using enum Type::Kind;
  switch (type.kind) {
    case boolean: return node.is_boolean();
    case int32: return is_whole(node, INT_MAX);
    case int64: return is_whole(node, static_cast<double>(INT64_MAX));
    case real: return node.is_number();
    case text:
    case duration: return node.is_text();
    case choice: return std::ranges::find(type.choices, node.text()) != type.choices.end();
    case list: return node.is_list();
    case record:
    case map: return node.is_map();
    default: return true;
  }
}

class Reader {
 public:
  explicit Reader(std::vector<UnknownKey>* unknown) : unknown_(unknown) {}

  // A bool and not a Status, as this runs for every field of every message.
  bool read(Node node, const Type& type, void* value, const Trail& trail) {
    if (node.is_null()) return true;
    if (!fits(node, type)) return refuse(type, trail);
    using enum Type::Kind;
    switch (type.kind) {
      case boolean: *static_cast<bool*>(value) = node.boolean(); break;
      case int32: *static_cast<int*>(value) = static_cast<int>(node.integer()); break;
      case int64: *static_cast<int64_t*>(value) = node.integer(); break;
      case real: *static_cast<double*>(value) = node.real(); break;
      case text: *static_cast<std::string*>(value) = node.text(); break;
      case raw: *static_cast<Raw*>(value) = node.raw(); break;
      case choice:
        *static_cast<uint8_t*>(value) =
            static_cast<uint8_t>(std::ranges::find(type.choices, node.text()) - type.choices.begin());
        break;
      case duration: return read_duration(node, *static_cast<Duration*>(value), trail);
      case record: return read_record(node, type, value, trail);
      case optional:
      case nullable: return read(node, *type.item, type.add(value, {}), trail);
      case list: type.clear(value, node.size()); [[fallthrough]];
      case map: return read_items(node, type, value, trail);
    }
    return true;
  }

  Error take_error() { return std::move(error_); }

 private:
  bool refuse(const Type& type, const Trail& trail) {
    const std::string field = trail.text();
    error_ =
        invalid_request("bad_field", (field.empty() ? "the value" : field) + " must be " + expectation(type))
            .with("field", field);
    return false;
  }

  bool read_duration(Node node, Duration& duration, const Trail& trail) {
    auto parsed = parse_duration(node.text());
    if (parsed) {
      duration = *parsed;
    } else {
      error_ = std::move(parsed.error());
      error_.message = trail.text() + ": " + error_.message;
    }
    return parsed.has_value();
  }

  bool read_items(Node node, const Type& type, void* container, const Trail& trail) {
    for (size_t index = 0; index < node.size(); ++index) {
      const std::string_view key = node.key(index);
      if (!read(node.item(index), *type.item, type.add(container, key), {&trail, key})) return false;
    }
    return true;
  }

  bool read_record(Node node, const Type& type, void* record, const Trail& trail) {
    size_t next = 0;
    for (size_t index = 0; index < node.size(); ++index) {
      const std::string_view key = node.key(index);
      if (const Field* field = find_field(type.fields, key, next)) {
        if (!read(node.item(index), *field->type, field->in(record), {&trail, key})) return false;
      } else if (unknown_ != nullptr) {
        UnknownKey& unknown =
            unknown_->emplace_back(UnknownKey{Trail{&trail, key}.text(), std::string(key), {}});
        for (const Field& known : type.fields) unknown.known.push_back(known.name);
      }
    }
    return true;
  }

  // Fields mostly come in their declared order, so the search goes on from the last match.
  static const Field* find_field(std::span<const Field> fields, std::string_view key, size_t& next) {
    for (size_t tried = 0; tried < fields.size(); ++tried) {
      if (next == fields.size()) next = 0;
      if (const Field& field = fields[next++]; field.name == key) return &field;
    }
    return nullptr;
  }

  std::vector<UnknownKey>* unknown_;
  Error error_;
};

}  // namespace

Status Node::read(const Type& type, void* value, std::vector<UnknownKey>* unknown) const {
  Reader reader(unknown);
  if (!reader.read(*this, type, value, {})) return reader.take_error();
  return {};
}

}  // namespace orcr::wire
