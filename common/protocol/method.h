// What makes a declared struct a request or an event.
//
//   struct Greet {
//     static constexpr Method kMethod{"demo.greet", Effect::reads, "Say hello."};
//     using Response = Greeting;
//     std::string name;
//     ORCR_FIELDS(Greet, name);
//   };
//   struct Greeted { static constexpr std::string_view kKind = "demo.greeted"; ... };
#pragma once

#include "common/base/result.h"
#include "common/base/text.h"
#include "common/base/time.h"

namespace orcr {

enum class Effect : uint8_t {
  reads,
  writes,      // Its reply is stored with the change, and is what a repeat of it gets.
  idempotent,  // It changes things, and its own handler makes a repeat harmless.
};

// Clients give up after 30 seconds, unless the request is one to wait.
enum class Patience : uint8_t { prompt, waits };

struct Method {
  std::string_view name;
  Effect effect;
  std::string_view summary;
  Patience patience = Patience::prompt;
};

template <class T>
concept Request = requires {
  T::kMethod;
  typename T::Response;
};

template <class T>
concept Event = requires { T::kKind; };

// The response of a request that has nothing to report.
struct Done {
  ORCR_FIELDS(Done);
};

}  // namespace orcr
