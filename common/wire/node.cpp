#include "common/wire/node.h"

#include <cmath>

#include "common/wire/msgpack.h"

namespace orcr::wire {
namespace {

const msgpack::object& object_of(const void* object) {
  static const msgpack::object null;
  return object != nullptr ? *static_cast<const msgpack::object*>(object) : null;
}

// No count in a well-formed value can exceed its size, so a forged one cannot claim memory.
Result<msgpack::object> parse_msgpack(msgpack::zone& zone, std::string_view bytes, bool borrow_text) {
  if (bytes.empty()) return msgpack::object();
  const size_t most = bytes.size();
  const msgpack::unpack_reference_func borrow = [](msgpack::type::object_type, size_t, void*) {
    return true;
  };
  try {
    return msgpack::unpack(zone, bytes.data(), bytes.size(), borrow_text ? borrow : nullptr, nullptr,
                           msgpack::unpack_limit(most, most, most, most, most, kMaxDepth));
  } catch (const std::exception& problem) {
    return invalid_request("bad_frame", std::string("not msgpack (") + problem.what() + "); see orcr-bus(7)");
  }
}

struct ValueCounter : msgpack::null_visitor {
  size_t count = 1;

  bool start_array(uint32_t size) { return (count += size) <= kMaxValues; }
  bool start_map(uint32_t size) { return (count += size_t{2} * size) <= kMaxValues; }
};

}  // namespace

Error too_many_values() {
  return invalid_request("too_many",
                         "it holds over " + std::to_string(kMaxValues) + " values; give fewer at a time");
}

Status check_value_count(std::string_view bytes) {
  // No count may exceed the size, so even forged ones at every level could not pass the limit.
  if (bytes.size() * 2 * kMaxDepth < kMaxValues) return {};
  ValueCounter counter;
  msgpack::parse(bytes.data(), bytes.size(), counter);
  if (counter.count > kMaxValues) return too_many_values();
  return {};
}

bool Node::is_null() const { return object_of(object_).is_nil(); }
bool Node::is_text() const { return object_of(object_).type == msgpack::type::STR; }
bool Node::is_list() const { return object_of(object_).type == msgpack::type::ARRAY; }
bool Node::is_map() const { return object_of(object_).type == msgpack::type::MAP; }
bool Node::is_boolean() const { return object_of(object_).type == msgpack::type::BOOLEAN; }
bool Node::boolean() const { return is_boolean() && object_of(object_).via.boolean; }

bool Node::is_number() const {
  const auto type = object_of(object_).type;
  return type == msgpack::type::POSITIVE_INTEGER || type == msgpack::type::NEGATIVE_INTEGER ||
         type == msgpack::type::FLOAT32 || type == msgpack::type::FLOAT64;
}

std::string_view Node::text() const {
  if (!is_text()) return {};
  const auto& text = object_of(object_).via.str;
  return {text.ptr, text.size};
}

double Node::real() const {
  const msgpack::object& object = object_of(object_);
  if (object.type == msgpack::type::POSITIVE_INTEGER) return static_cast<double>(object.via.u64);
  if (object.type == msgpack::type::NEGATIVE_INTEGER) return static_cast<double>(object.via.i64);
  return is_number() ? object.via.f64 : 0;
}

int64_t Node::integer() const {
  const msgpack::object& object = object_of(object_);
  if (object.type == msgpack::type::NEGATIVE_INTEGER) return object.via.i64;
  if (object.type == msgpack::type::POSITIVE_INTEGER) {
    return static_cast<int64_t>(std::min<uint64_t>(object.via.u64, INT64_MAX));
  }
  return std::abs(real()) < 9e18 ? static_cast<int64_t>(real()) : 0;
}

size_t Node::size() const {
  if (is_list()) return object_of(object_).via.array.size;
  return is_map() ? object_of(object_).via.map.size : 0;
}

Node Node::item(size_t index) const {
  if (index >= size()) return {};
  const msgpack::object& object = object_of(object_);
  return Node(is_list() ? &object.via.array.ptr[index] : &object.via.map.ptr[index].val);
}

std::string_view Node::key(size_t index) const {
  return is_map() && index < size() ? Node(&object_of(object_).via.map.ptr[index].key).text() : "";
}

Node Node::operator[](std::string_view key) const {
  for (size_t index = 0; is_map() && index < size(); ++index) {
    if (this->key(index) == key) return item(index);
  }
  return {};
}

std::vector<Node> Node::items() const {
  std::vector<Node> items;
  for (size_t index = 0; is_list() && index < size(); ++index) items.push_back(item(index));
  return items;
}

std::vector<std::pair<std::string_view, Node>> Node::members() const {
  std::vector<std::pair<std::string_view, Node>> members;
  for (size_t index = 0; is_map() && index < size(); ++index) members.emplace_back(key(index), item(index));
  return members;
}

Raw Node::raw() const {
  if (is_null()) return {};
  StringSink sink;
  Packer packer(sink);
  packer.pack(object_of(object_));
  return {std::move(sink.bytes)};
}

Result<Document> Document::from_msgpack(std::string_view bytes) {
  struct Memory {
    msgpack::zone zone;
    msgpack::object root;
  };
  const auto memory = std::make_shared<Memory>();
  memory->root = ORCR_TRY(parse_msgpack(memory->zone, bytes, false));
  return Document(&memory->root, memory);
}

Status unpack(std::string_view bytes, const Type& type, void* value) {
  msgpack::zone zone;
  const msgpack::object root = ORCR_TRY(parse_msgpack(zone, bytes, true));
  return Node(&root).read(type, value);
}

}  // namespace orcr::wire
