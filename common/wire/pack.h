// Declared values, written as msgpack or JSON.
#pragma once

#include "common/wire/type.h"

namespace orcr::wire {

Raw pack(const Type& type, const void* value);

template <class T>
Raw pack(const T& value) {
  if constexpr (std::is_convertible_v<T, std::string_view> && !std::is_same_v<T, std::string>) {
    return pack(std::string(value));
  } else {
    return pack(kTypeOf<T>, &value);
  }
}

// One line of JSON. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Raw& value);

template <class T>
std::string to_json(const T& value) {
  return to_json(pack(value));
}

// JSON for people, indented by two.
std::string to_indented_json(const Raw& value);

}  // namespace orcr::wire
