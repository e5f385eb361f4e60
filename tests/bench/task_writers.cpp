// bench_task_writers CONNECTIONS CREATES_EACH: prints how many durable creates a second they reach together.
#include <fmt/format.h>

#include <atomic>
#include <latch>
#include <thread>

#include "common/bus/client.h"
#include "common/protocol/tasks.h"

int main(int /*argc*/, char** argv) {
  using namespace orcr;
  const int64_t connections = parse_integer(argv[1]).value_or(0);
  const int64_t each = parse_integer(argv[2]).value_or(0);
  const Home home = Home::open().value();
  const TaskCreate request{{"bench", "/bench"}, {.title = "Parse the next record"}};
  std::latch connected(connections + 1);
  std::atomic<int64_t> acknowledged = 0;
  std::vector<std::jthread> writers;
  writers.reserve(connections);
  for (int64_t started = 0; started < connections; ++started) {
    writers.emplace_back([&] {
      bus::Client client(home);
      std::ignore = client.call(request);
      connected.arrive_and_wait();
      for (int64_t made = 0; made < each; ++made) acknowledged += client.call(request) ? 1 : 0;
    });
  }
  connected.arrive_and_wait();
  const int64_t start = awake_ms();
  writers.clear();
  fmt::print("{}\n", acknowledged * 1000 / std::max<int64_t>(1, awake_ms() - start));
  return acknowledged == connections * each ? 0 : 1;
}
