// Declares a struct or an enum once; its msgpack form, JSON form and schema all follow from that.
//
//   ORCR_ENUM(Colour, red, green);
//   struct Car { std::string name; std::optional<Colour> colour; ORCR_FIELDS(Car, name, colour); };
//
// A field may be: bool, int, int64_t, double, std::string, an ORCR_ENUM, another such struct, Duration, Raw
// (any value), std::vector, std::map with string keys, std::optional (left out when empty) or Nullable
// (written as null). A trailing underscore is dropped from a name, so `protected_` can stand for a keyword.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace orcr {

template <class T>
struct Nullable : std::optional<T> {
  using std::optional<T>::optional;
  Nullable(std::optional<T> value) : std::optional<T>(std::move(value)) {}
};

namespace wire {

// One msgpack value, already packed. Empty stands for null.
struct Raw {
  std::string bytes;
  bool operator==(const Raw&) const = default;
};

// A map whose shape is known only at run time.
using Object = std::map<std::string, Raw>;

struct Type;

struct Field {
  std::string_view name;
  const Type* type;
  void* (*in)(void* record);
};

// What the codec needs to know of a C++ type. Messages compile to this data, and to almost no code.
struct Type {
  enum class Kind : uint8_t {
    boolean,
    int32,
    int64,
    real,
    text,
    raw,
    duration,
    choice,
    record,
    optional,
    nullable,
    list,
    map
  };
  using Visitor = void (*)(void* context, std::string_view key, const void* item);

  Kind kind;
  std::string_view name = {};                      // Of a record or a choice.
  std::span<const Field> fields = {};              // Of a record.
  std::span<const std::string_view> choices = {};  // Of a choice.
  const Type* item = nullptr;                      // This and the rest: of the four containers.
  size_t (*size)(const void* container) = nullptr;
  void (*each)(const void* container, void* context, Visitor visit) = nullptr;
  void (*clear)(void* container, size_t room) = nullptr;
  void* (*add)(void* container, std::string_view key) = nullptr;
};

template <class T>
struct Describe;

template <class T>
inline constexpr Type kTypeOf = Describe<T>::type();

template <class T>
concept Record = requires { T::wire_fields(); };

template <class E>
concept Choice = std::is_enum_v<E> && requires(E value) { wire_choices(value); };

template <Type::Kind kKind>
struct Scalar {
  static constexpr Type type() { return {kKind}; }
};
template <>
struct Describe<bool> : Scalar<Type::Kind::boolean> {};
template <>
struct Describe<int> : Scalar<Type::Kind::int32> {};
template <>
struct Describe<int64_t> : Scalar<Type::Kind::int64> {};
template <>
struct Describe<double> : Scalar<Type::Kind::real> {};
template <>
struct Describe<std::string> : Scalar<Type::Kind::text> {};
template <>
struct Describe<Raw> : Scalar<Type::Kind::raw> {};

template <Record T>
struct Describe<T> {
  static constexpr auto kFields = T::wire_fields();
  static constexpr Type type() {
    return {.kind = Type::Kind::record, .name = T::kWireName, .fields = kFields};
  }
};

template <Choice E>
struct Describe<E> {
  static_assert(sizeof(E) == 1, "the codec stores a choice as one byte");
  static constexpr auto kChoices = wire_choices(E{});
  static constexpr Type type() { return {.kind = Type::Kind::choice, .choices = kChoices}; }
};

template <class Box, class T, Type::Kind kKind>
struct Maybe {
  static constexpr Type type() {
    return {
        .kind = kKind,
        .item = &kTypeOf<T>,
        .size = [](const void* box) -> size_t { return static_cast<const Box*>(box)->has_value() ? 1 : 0; },
        .each =
            [](const void* box, void* context, Type::Visitor visit) {
              if (const Box& held = *static_cast<const Box*>(box)) visit(context, {}, &*held);
            },
        .clear = [](void* box, size_t) { static_cast<Box*>(box)->reset(); },
        .add = [](void* box, std::string_view) -> void* { return &static_cast<Box*>(box)->emplace(T{}); }};
  }
};
template <class T>
struct Describe<std::optional<T>> : Maybe<std::optional<T>, T, Type::Kind::optional> {};
template <class T>
struct Describe<Nullable<T>> : Maybe<Nullable<T>, T, Type::Kind::nullable> {};

template <class T>
struct Describe<std::vector<T>> {
  using List = std::vector<T>;
  static constexpr Type type() {
    return {.kind = Type::Kind::list,
            .item = &kTypeOf<T>,
            .size = [](const void* list) { return static_cast<const List*>(list)->size(); },
            .each =
                [](const void* list, void* context, Type::Visitor visit) {
                  for (const T& item : *static_cast<const List*>(list)) visit(context, {}, &item);
                },
            .clear =
                [](void* list, size_t room) {
                  static_cast<List*>(list)->clear();
                  static_cast<List*>(list)->reserve(room);
                },
            .add = [](void* list, std::string_view) -> void* {
              return &static_cast<List*>(list)->emplace_back();
            }};
  }
};

// Reading into a map adds to what it holds, so a map's default entries outlive the others being set.
template <class T>
struct Describe<std::map<std::string, T>> {
  using Map = std::map<std::string, T>;
  static constexpr Type type() {
    return {.kind = Type::Kind::map,
            .item = &kTypeOf<T>,
            .size = [](const void* map) { return static_cast<const Map*>(map)->size(); },
            .each =
                [](const void* map, void* context, Type::Visitor visit) {
                  for (const auto& [key, item] : *static_cast<const Map*>(map)) visit(context, key, &item);
                },
            .add = [](void* map, std::string_view key) -> void* {
              return &(*static_cast<Map*>(map))[std::string(key)];
            }};
  }
};

template <class T, class... Items>
constexpr std::array<T, sizeof...(Items)> list_of(Items... items) {
  return {items...};
}

constexpr std::string_view public_name(std::string_view name) {
  return name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

template <class Owner, auto kMember>
constexpr Field field(std::string_view name) {
  using T = std::remove_reference_t<decltype(std::declval<Owner&>().*kMember)>;
  return {public_name(name), &kTypeOf<T>,
          [](void* record) -> void* { return &(static_cast<Owner*>(record)->*kMember); }};
}

}  // namespace wire

template <wire::Choice E>
constexpr std::string_view name_of(E value) {
  return wire::Describe<E>::kChoices[static_cast<size_t>(value)];
}

template <wire::Choice E>
constexpr std::optional<E> enum_named(std::string_view name) {
  const auto& choices = wire::Describe<E>::kChoices;
  for (size_t index = 0; index < choices.size(); ++index) {
    if (choices[index] == name) return static_cast<E>(index);
  }
  return std::nullopt;
}

}  // namespace orcr

// Applies a macro to each of up to 64 names.
#define ORCR_EACH(apply, ...) __VA_OPT__(ORCR_RESCAN(ORCR_EACH_STEP(apply, __VA_ARGS__)))
#define ORCR_EACH_STEP(apply, name, ...) \
  apply(name) __VA_OPT__(, ORCR_EACH_AGAIN ORCR_PARENS(apply, __VA_ARGS__))
#define ORCR_EACH_AGAIN() ORCR_EACH_STEP
#define ORCR_PARENS ()
#define ORCR_RESCAN(...) ORCR_RESCAN16(ORCR_RESCAN16(ORCR_RESCAN16(ORCR_RESCAN16(__VA_ARGS__))))
#define ORCR_RESCAN16(...) ORCR_RESCAN4(ORCR_RESCAN4(ORCR_RESCAN4(ORCR_RESCAN4(__VA_ARGS__))))
#define ORCR_RESCAN4(...) ORCR_RESCAN1(ORCR_RESCAN1(ORCR_RESCAN1(__VA_ARGS__)))
#define ORCR_RESCAN1(...) __VA_ARGS__

#define ORCR_FIELD(name) ::orcr::wire::field<Self, &Self::name>(#name)
#define ORCR_CHOICE(name) ::orcr::wire::public_name(#name)

// Lists every field of a struct. The binding makes a forgotten one a compile error.
#define ORCR_FIELDS(Name, ...)                                                                 \
  static constexpr std::string_view kWireName = #Name;                                         \
  template <class Self = Name>                                                                 \
  static constexpr auto wire_fields() {                                                        \
    __VA_OPT__(std::ignore = [](Self& self) { [[maybe_unused]] auto& [__VA_ARGS__] = self; };) \
    return ::orcr::wire::list_of<::orcr::wire::Field>(ORCR_EACH(ORCR_FIELD, __VA_ARGS__));     \
  }                                                                                            \
  static_assert(true)

#define ORCR_ENUM(Name, ...)                                                             \
  enum class Name : uint8_t { __VA_ARGS__ };                                             \
  constexpr auto wire_choices(Name /*tag*/) {                                            \
    return ::orcr::wire::list_of<std::string_view>(ORCR_EACH(ORCR_CHOICE, __VA_ARGS__)); \
  }                                                                                      \
  static_assert(true)
