#include "common/os/streaming.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace orcr::os {

Result<Exit> run_streaming(Command command, const std::function<void(int, std::string_view)>& take) {
  std::array<Pipe, 2> pipes;
  for (int stream = 1; Pipe & pipe : pipes) {
    pipe = ORCR_TRY(make_pipe());
    fcntl(pipe.reader.get(), F_SETFL, O_NONBLOCK);
    command.fds[stream++] = pipe.writer.get();
  }
  const ProcessId child = ORCR_TRY(spawn(command));
  const Fd process = open_process(child);

  // One read takes all that a pipe holds, so one more after the exit leaves nothing behind.
  std::string chunk(size_t{1} << 16, '\0');
  for (bool running = true; running;) {
    std::array<pollfd, 3> ready{
        {{pipes[0].reader.get(), POLLIN, 0}, {pipes[1].reader.get(), POLLIN, 0}, {process.get(), POLLIN, 0}}};
    if (process) poll(ready.data(), ready.size(), -1);
    running = process && ready[2].revents == 0;
    for (int stream = 1; const Pipe& pipe : pipes) {
      const ssize_t count = read(pipe.reader.get(), chunk.data(), chunk.size());
      if (count > 0) take(stream, std::string_view(chunk).substr(0, count));
      ++stream;
    }
  }
  return reap(child);
}

}  // namespace orcr::os
