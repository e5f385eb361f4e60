#include "common/api/schema.h"

#include <algorithm>

#include "common/protocol/server.h"
#include "generated/messages.h"
#include "generated/version.h"

namespace orcr::api {
namespace {

using wire::Object;
using wire::pack;

// What only services say to one another, and so may change.
constexpr auto kInternal = std::to_array<std::string_view>(
    {"terminal.", "repo.", "service.", "journal.append", "agent.vitals", "agent.retire", "agent.forget",
     "agent.reserve", "task.candidates", "task.claims", "task.report", "task.settle_epic"});

enum class Side : uint8_t { params, result };

Object schema_of(const wire::Type& type, Side side);

// Any parameter may be left out, or be null. A result has all but its optional fields, and may gain more.
Object record_schema(const wire::Type& type, Side side) {
  Object properties;
  Strings required;
  for (const wire::Field& field : type.fields) {
    properties[std::string(field.name)] = pack(schema_of(*field.type, side));
    if (field.type->kind != wire::Type::Kind::optional) required.emplace_back(field.name);
  }
  Object schema{{"type", pack("object")}, {"title", pack(type.name)}, {"properties", pack(properties)}};
  if (side == Side::result) schema["required"] = pack(required);
  return schema;
}

Object schema_of(const wire::Type& type, Side side) {
  using enum wire::Type::Kind;
  const auto typed = [](const char* name) { return Object::value_type("type", pack(name)); };
  switch (type.kind) {
    case boolean: return {typed("boolean")};
    case int32:
    case int64: return {typed("integer")};
    case real: return {typed("number")};
    case text: return {typed("string")};
    case duration: return {typed("string"), {"pattern", pack("^[0-9]+(ms|s|m|h|d)$")}};
    case choice: return {typed("string"), {"enum", pack(Strings(type.choices.begin(), type.choices.end()))}};
    case record: return record_schema(type, side);
    case optional: return schema_of(*type.item, side);
    case nullable: return {{"anyOf", pack(std::vector{schema_of(*type.item, side), Object{typed("null")}})}};
    case list: return {typed("array"), {"items", pack(schema_of(*type.item, side))}};
    case map: return {typed("object"), {"additionalProperties", pack(schema_of(*type.item, side))}};
    default: return {};
  }
}

struct SocketRequest {
  int protocol = kProtocolVersion;
  wire::Raw id;
  std::string method;
  std::optional<Object> params;
  ORCR_FIELDS(SocketRequest, protocol, id, method, params);
};

struct SocketResponse {
  wire::Raw id;
  bool ok = false;
  std::optional<wire::Raw> result;
  std::optional<Error> error;
  ORCR_FIELDS(SocketResponse, id, ok, result, error);
};

struct SocketEvent {
  std::string subscription;
  int64_t seq = 0;
  Object event;
  ORCR_FIELDS(SocketEvent, subscription, seq, event);
};

class Catalogue {
 public:
  Object methods;
  Object events;

  template <class... Messages>
  void add_all(const std::tuple<Messages...>* /*list*/) {
    (add<Messages>(), ...);
  }

 private:
  template <class Message>
  void add() {
    if constexpr (Request<Message>) {
      add_method(Message::kMethod, wire::kTypeOf<Message>, wire::kTypeOf<typename Message::Response>);
    } else {
      events[std::string(Message::kKind)] = pack(schema_of(wire::kTypeOf<Message>, Side::result));
    }
  }

  void add_method(const Method& method, const wire::Type& params, const wire::Type& result) {
    if (std::ranges::any_of(kInternal,
                            [&](std::string_view start) { return method.name.starts_with(start); }))
      return;
    const bool streams =
        method.name == EventsSubscribe::kMethod.name || method.name == WatchOpen::kMethod.name;
    methods[std::string(method.name)] = pack(Object{{"summary", pack(method.summary)},
                                                    {"implemented", pack(true)},
                                                    {"streaming", pack(streams)},
                                                    {"waits", pack(method.patience == Patience::waits)},
                                                    {"params", pack(schema_of(params, Side::params))},
                                                    {"result", pack(schema_of(result, Side::result))}});
  }
};

}  // namespace

Object schema() {
  Catalogue catalogue;
  catalogue.add_all(static_cast<const AllMessages*>(nullptr));
  std::vector<Object> codes;
  for (const std::string_view name : wire::kTypeOf<ErrorCode>.choices) {
    codes.push_back(
        {{"code", pack(name)}, {"exit", pack(exit_code_of(enum_named<ErrorCode>(name).value()))}});
  }
  const Object envelope{{"request", pack(schema_of(wire::kTypeOf<SocketRequest>, Side::params))},
                        {"response", pack(schema_of(wire::kTypeOf<SocketResponse>, Side::result))},
                        {"event", pack(schema_of(wire::kTypeOf<SocketEvent>, Side::result))}};
  return {{"$schema", pack("https://json-schema.org/draft/2020-12/schema")},
          {"title", pack("orcr socket API")},
          {"type", pack("object")},
          {"x-orcr", pack(Object{{"protocol", pack(kProtocolVersion)}, {"version", pack(kVersion)}})},
          {"envelope", pack(envelope)},
          {"methods", pack(catalogue.methods)},
          {"events", pack(catalogue.events)},
          {"errorCodes", pack(codes)}};
}

}  // namespace orcr::api
