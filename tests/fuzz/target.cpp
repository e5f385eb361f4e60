#include "tests/fuzz/target.h"

#include <cstdio>
#include <cstdlib>

#include "common/os/environment.h"

namespace orcr::fuzz {
namespace {

void (*chosen)(std::string_view input) = nullptr;

}  // namespace

Target::Target(std::string_view name, void (*run)(std::string_view input)) {
  if (os::variable("FUZZ_TARGET") == name) chosen = run;
}

void expect(bool holds, std::source_location where) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: this does not hold\n", where.file_name(), where.line());
  std::abort();
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  expect(chosen != nullptr);
  chosen({bytes, size});
  return 0;
}

}  // namespace orcr::fuzz
