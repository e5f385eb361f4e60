// The public API as JSON Schema, made from the declarations in common/protocol.
#pragma once

#include "common/wire/type.h"

namespace orcr::api {

wire::Object schema();

}  // namespace orcr::api
