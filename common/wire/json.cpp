// JSON to and from msgpack, streamed both ways: building nlohmann's own tree would take five times as long.
#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "common/base/text.h"
#include "common/wire/msgpack.h"
#include "common/wire/node.h"

namespace orcr::wire {
namespace {

using Json = nlohmann::ordered_json;

// Without a branch, so that it is vectorised.
bool is_plain(std::string_view text) {
  uint8_t special = 0;
  for (const uint8_t byte : text)
    special |= static_cast<uint8_t>(byte < ' ' || byte > '~') | static_cast<uint8_t>(byte == '"') |
               static_cast<uint8_t>(byte == '\\');
  return special == 0;
}

bool has_high_controls(std::string_view text) {
  const auto is_control = [](char lead, char next) { return lead == '\xC2' && (next & 0xE0) == 0x80; };
  return contains(text, "\x7f") || std::ranges::adjacent_find(text, is_control) != text.end();
}

class JsonWriter : public msgpack::null_visitor {
 public:
  explicit JsonWriter(size_t likely_size) { out_.reserve(likely_size); }

  std::string finish() {
    out_.resize(size_);
    return std::move(out_);
  }

  bool visit_nil() { return put("null"); }
  bool visit_boolean(bool value) { return put(value ? "true" : "false"); }
  bool visit_positive_integer(uint64_t value) { return put_integer(value); }
  bool visit_negative_integer(int64_t value) { return put_integer(value); }
  bool visit_float32(float value) { return visit_float64(value); }
  bool visit_float64(double value) { return put(Json(value).dump()); }
  bool visit_bin(const char* data, uint32_t size) { return visit_str(data, size); }
  bool visit_ext(const char* /*data*/, uint32_t /*size*/) { return visit_nil(); }
  bool start_array(uint32_t /*size*/) { return put('['); }
  bool end_array_item() { return put(','); }
  bool end_array() { return close(']'); }
  bool start_map(uint32_t /*size*/) { return put('{'); }
  bool end_map_key() { return out_[size_ - 1] == '"' && put(':'); }  // JSON has no other keys than text.
  bool end_map_value() { return put(','); }
  bool end_map() { return close('}'); }

  bool visit_str(const char* data, uint32_t size) {
    const std::string_view text(data, size);
    if (is_plain(text)) return put('"') && put(text) && put('"');
    // JSON lets DEL and U+0080 to U+009F stand as they are, and a terminal may obey them.
    const bool to_ascii = has_high_controls(text);
    return put(Json(text).dump(-1, ' ', to_ascii, Json::error_handler_t::replace));
  }

 private:
  // Into room that is already there: a call to append for each comma and key would double the time.
  char* take(size_t bytes) {
    if (size_ + bytes > out_.size()) [[unlikely]]
      grow(bytes);
    return &out_[std::exchange(size_, size_ + bytes)];
  }
  [[gnu::noinline]] void grow(size_t bytes) {
    out_.resize(size_ + bytes + std::clamp<size_t>(size_, 64, 65536));
  }
  bool put(std::string_view text) {
    std::ranges::copy(text, take(text.size()));
    return true;
  }
  bool put(char letter) {
    *take(1) = letter;
    return true;
  }
  bool put_integer(auto value) {
    std::array<char, 24> digits{};
    return put(std::string_view(digits.begin(), std::to_chars(digits.begin(), digits.end(), value).ptr));
  }
  bool close(char bracket) {
    if (out_[size_ - 1] == ',') --size_;
    return put(bracket);
  }

  std::string out_;
  size_t size_ = 0;
};

class TreeBuilder final : public nlohmann::json_sax<Json> {
 public:
  msgpack::zone zone;
  std::vector<msgpack::object> values;  // Of the containers still open; at the end, the root.
  std::string problem;
  size_t count = 0;

  bool null() override { return add(msgpack::type::NIL, {}); }
  bool boolean(bool value) override { return add(msgpack::type::BOOLEAN, {.boolean = value}); }
  bool number_unsigned(uint64_t value) override {
    return add(msgpack::type::POSITIVE_INTEGER, {.u64 = value});
  }
  bool number_integer(int64_t value) override { return add(msgpack::type::NEGATIVE_INTEGER, {.i64 = value}); }
  bool number_float(double value, const std::string& /*text*/) override {
    return add(msgpack::type::FLOAT64, {.f64 = value});
  }
  bool string(std::string& text) override {
    char* copy = static_cast<char*>(zone.allocate_no_align(text.size()));
    std::ranges::copy(text, copy);
    return add(msgpack::type::STR, {.str = {static_cast<uint32_t>(text.size()), copy}});
  }
  bool binary(Json::binary_t& /*bytes*/) override { return false; }
  bool key(std::string& text) override { return string(text); }
  bool start_object(size_t /*size*/) override { return open(); }
  bool start_array(size_t /*size*/) override { return open(); }

  bool end_array() override {
    const std::span<msgpack::object> items = close();
    return add(msgpack::type::ARRAY, {.array = {static_cast<uint32_t>(items.size()), items.data()}});
  }

  bool end_object() override {
    const std::span<msgpack::object> items = close();
    auto* pairs = reinterpret_cast<msgpack::object_kv*>(items.data());  // A pair is two objects in a row.
    return add(msgpack::type::MAP, {.map = {static_cast<uint32_t>(items.size() / 2), pairs}});
  }

  bool parse_error(size_t /*offset*/, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view what = error.what();
    problem = what.substr(what.find("] ") + 2, 240);  // Without the library's error number.
    return false;
  }

 private:
  bool add(msgpack::type::object_type type, msgpack::object::union_type value) {
    msgpack::object& object = values.emplace_back();
    object.type = type;
    object.via = value;
    return ++count <= kMaxValues;
  }

  bool open() {
    starts_.push_back(values.size());
    if (starts_.size() >= kMaxDepth) problem = "nested over " + std::to_string(kMaxDepth) + " deep";
    return problem.empty();
  }

  std::span<msgpack::object> close() {
    const std::span<msgpack::object> open = std::span(values).subspan(starts_.back());
    auto* items = static_cast<msgpack::object*>(zone.allocate_align(open.size_bytes()));
    std::ranges::uninitialized_copy(open, std::span(items, open.size()));
    values.resize(starts_.back());
    starts_.pop_back();
    return {items, open.size()};
  }

  std::vector<size_t> starts_;
};

}  // namespace

std::string to_json(const Raw& value) {
  JsonWriter writer(value.bytes.size() * 3 / 2);
  return msgpack::parse(value.bytes.data(), value.bytes.size(), writer) ? writer.finish() : "null";
}

std::string to_indented_json(const Raw& value) { return Json::parse(to_json(value)).dump(2); }

Result<Document> Document::from_json(std::string_view text, Comments comments) {
  const auto builder = std::make_shared<TreeBuilder>();
  if (!Json::sax_parse(text, builder.get(), Json::input_format_t::json, true,
                       comments == Comments::allowed)) {
    if (builder->count > kMaxValues) return too_many_values();
    return invalid_request("bad_json", "not valid JSON: " + builder->problem);
  }
  return Document(builder->values.data(), builder);
}

}  // namespace orcr::wire
