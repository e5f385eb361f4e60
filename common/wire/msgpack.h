// msgpack-c, for this folder only: its headers take over a second to compile.
#pragma once

#define MSGPACK_NO_BOOST
#include <msgpack/null_visitor.hpp>
#include <msgpack/object.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>
#include <string>

#include "common/base/error.h"

namespace orcr::wire {

struct StringSink {
  std::string bytes;
  void write(const char* data, size_t size) { bytes.append(data, size); }
};

Error too_many_values();

using Packer = msgpack::packer<StringSink>;

inline void pack_text(Packer& packer, std::string_view text) {
  const auto size = static_cast<uint32_t>(text.size());
  packer.pack_str(size).pack_str_body(std::to_address(text.begin()), size);
}

}  // namespace orcr::wire
