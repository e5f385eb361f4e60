// Reading msgpack and JSON: into declared types, or field by field where the shape is someone else's.
#pragma once

#include "common/base/result.h"
#include "common/wire/type.h"

namespace orcr::wire {

inline constexpr size_t kMaxDepth = 128;
// In a JSON text or a request, keys included. A value of one byte takes dozens once it is parsed.
inline constexpr size_t kMaxValues = 2'000'000;

// Refuses msgpack that holds, or claims to hold, more than that, and takes no memory to do so.
Status check_value_count(std::string_view bytes);

// A key that no field matched, and the names that would have.
struct UnknownKey {
  std::string path;
  std::string key;
  std::vector<std::string_view> known;
};

// A view of one value, valid while its Document lives. Asking for what is not there gives null, "" or 0, so
// `line["message"]["usage"]["input_tokens"].integer()` needs no checks.
class Node {
 public:
  Node() = default;
  explicit Node(const void* object) : object_(object) {}

  Node operator[](std::string_view key) const;
  [[nodiscard]] std::vector<Node> items() const;
  [[nodiscard]] std::vector<std::pair<std::string_view, Node>> members() const;

  // Of a list or a map, without copying.
  [[nodiscard]] size_t size() const;
  [[nodiscard]] Node item(size_t index) const;
  [[nodiscard]] std::string_view key(size_t index) const;

  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_boolean() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_map() const;

  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] std::string string() const { return std::string(text()); }
  [[nodiscard]] int64_t integer() const;
  [[nodiscard]] double real() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] Raw raw() const;

  // Missing and null fields keep the values they have; unknown ones are skipped, and listed if asked for.
  // A value of the wrong type is `invalid_request`, naming the field.
  Status read(const Type& type, void* value, std::vector<UnknownKey>* unknown = nullptr) const;

  template <class T>
  Result<T> as(std::vector<UnknownKey>* unknown = nullptr) const {
    T value{};
    ORCR_CHECK(read(kTypeOf<T>, &value, unknown));
    return value;
  }

 private:
  const void* object_ = nullptr;  // A msgpack::object, whose header is too heavy to include here.
};

// Owns a parsed value, and is the Node of its root.
class Document : public Node {
 public:
  enum class Comments : uint8_t { refused, allowed };

  Document() = default;
  static Result<Document> from_msgpack(std::string_view bytes);
  // A byte-order mark is skipped. The error is `invalid_request`/`bad_json`, with the line and column.
  static Result<Document> from_json(std::string_view text, Comments comments = Comments::refused);

 private:
  Document(const void* root, std::shared_ptr<void> memory) : Node(root), memory_(std::move(memory)) {}
  std::shared_ptr<void> memory_;
};

Status unpack(std::string_view bytes, const Type& type, void* value);

template <class T>
Result<T> unpack(std::string_view bytes) {
  T value{};
  ORCR_CHECK(unpack(bytes, kTypeOf<T>, &value));
  return value;
}

template <class T>
Result<T> from_json(std::string_view text) {
  const Document document = ORCR_TRY(Document::from_json(text));
  return document.as<T>();
}

}  // namespace orcr::wire
