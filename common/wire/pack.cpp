#include "common/wire/pack.h"

#include <algorithm>

#include "common/base/time.h"
#include "common/wire/msgpack.h"

namespace orcr::wire {
namespace {

class Writer {
 public:
  Raw finish() { return {std::move(sink_.bytes)}; }

  void write(const Type& type, const void* value) {
    using enum Type::Kind;
    switch (type.kind) {
      case boolean: *static_cast<const bool*>(value) ? packer_.pack_true() : packer_.pack_false(); break;
      case int32: packer_.pack_int(*static_cast<const int*>(value)); break;
      case int64: packer_.pack_int64(*static_cast<const int64_t*>(value)); break;
      case real: packer_.pack_double(*static_cast<const double*>(value)); break;
      case text: pack_text(packer_, *static_cast<const std::string*>(value)); break;
      case duration: pack_text(packer_, to_string(*static_cast<const Duration*>(value))); break;
      case choice: pack_text(packer_, type.choices[*static_cast<const uint8_t*>(value)]); break;
      case raw: write_raw(*static_cast<const Raw*>(value)); break;
      case record: write_record(type, value); break;
      case optional:
      case nullable:
      case list:
      case map: write_container(type, value); break;
    }
  }

 private:
  void write_raw(const Raw& raw) {
    if (raw.bytes.empty()) packer_.pack_nil();
    sink_.bytes += raw.bytes;
  }

  void write_record(const Type& type, const void* value) {
    void* record = const_cast<void*>(value);  // A Field's one accessor serves reading too.
    const auto is_present = [&](const Field& field) {
      return field.type->kind != Type::Kind::optional || field.type->size(field.in(record)) > 0;
    };
    packer_.pack_map(static_cast<uint32_t>(std::ranges::count_if(type.fields, is_present)));
    for (const Field& field : type.fields) {
      if (!is_present(field)) continue;
      pack_text(packer_, field.name);
      write(*field.type, field.in(record));
    }
  }

  void write_container(const Type& type, const void* container) {
    const auto size = static_cast<uint32_t>(type.size(container));
    if (type.kind == Type::Kind::list) {
      packer_.pack_array(size);
    } else if (type.kind == Type::Kind::map) {
      packer_.pack_map(size);
    } else if (size == 0) {
      packer_.pack_nil();
    }
    std::pair<Writer*, const Type*> context{this, &type};
    type.each(container, &context, [](void* opaque, std::string_view key, const void* item) {
      const auto [writer, owner] = *static_cast<std::pair<Writer*, const Type*>*>(opaque);
      if (owner->kind == Type::Kind::map) pack_text(writer->packer_, key);
      writer->write(*owner->item, item);
    });
  }

  StringSink sink_;
  Packer packer_{sink_};
};

}  // namespace

Raw pack(const Type& type, const void* value) {
  Writer writer;
  writer.write(type, value);
  return writer.finish();
}

}  // namespace orcr::wire
