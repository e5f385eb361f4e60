#include "services/tmux/panes.h"

#include <unistd.h>

#include "common/base/random.h"

namespace orcr::tmux {
namespace {

constexpr const char* kTerminalId = "#{pid}:#{pane_id}";

Pane pane_of(std::string_view terminal_id) {
  return {std::string(terminal_id.substr(terminal_id.find(':') + 1)), std::string(terminal_id)};
}

// No two panes share a session: tmux 3.3a crashes if a session's last two windows close at once.
std::string session_in(const std::string& workspace) { return literal(workspace) + "/" + random_word(8); }

Error pane_gone() { return not_found("the pane has gone"); }
Error about_pane(const Error& error) {
  return contains(error.message, "can't find") || contains(error.message, "no such window") ? pane_gone()
                                                                                            : error;
}

Strings followed_by(Strings words, const Strings& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

}  // namespace

template <class Response>
void Panes::with_pane(const std::string& terminal_id, const Reply<Response>& reply,
                      std::function<void(const std::string&)> use) {
  control_.with_server([terminal_id, reply, use = std::move(use)](const Result<std::string>& pid) {
    if (!pid) return reply(pid.error());
    if (!terminal_id.starts_with(*pid + ":%")) return reply(pane_gone());
    use(pane_of(terminal_id).pane_id);
  });
}

void Panes::spawn(const TerminalSpawn& request, const Reply<Pane>& reply, int tries_left) {
  if (request.argv.empty())
    return reply(invalid_request("command_required", "argv is empty; name a program"));
  if (!request.maybe_running && !reply.retried()) return open_window(request, reply, tries_left);
  control_.run({"list-panes", "-a", "-F", std::string(kTerminalId) + " #{pane_start_command}"},
               [=, this](const Result<Strings>& lines) {
                 // tmux quotes the command in its own way, so the plain end of the last word is what is
                 // looked for.
                 const std::string key = Path(request.argv.back()).parent_path().filename();
                 for (const std::string& line : lines.value_or(Strings())) {
                   if (!key.empty() && contains(line, key))
                     return reply(pane_of(line.substr(0, line.find(' '))));
                 }
                 open_window(request, reply, tries_left);
               });
}

// The server goes with its last pane, at any moment, so this may take another try.
void Panes::open_window(const TerminalSpawn& request, const Reply<Pane>& reply, int tries_left) {
  const Strings where = {"new-session", "-s", session_in(request.workspace)};
  // Given one word, tmux would hand it to a shell.
  const Strings command = request.argv.size() > 1 ? request.argv : followed_by({"env", "--"}, request.argv);
  const Strings options = {"-d", "-c", "/", "-n", literal(request.label), "-P", "-F", kTerminalId, "--"};
  control_.run(followed_by(followed_by(where, options), command), [=, this](const Result<Strings>& lines) {
    if (lines) return reply(pane_of(join(*lines, "")));
    if (tries_left == 0 || lines.error().code != ErrorCode::server_error) return reply(lines.error());
    open_window(request, reply, tries_left - 1);
  });
}

void Panes::write(const TerminalWrite& request, const Reply<Done>& reply) {
  with_pane(request.terminal_id, reply, [=, this](const std::string& pane) {
    const std::string taken = request.file + ".taken";
    if (rename(request.file.c_str(), taken.c_str()) < 0) return reply(Done{});
    const std::string buffer = random_word(12);
    control_.run({"load-buffer", "-b", buffer, literal(taken)});
    control_.run({"paste-buffer", "-d", "-r", "-b", buffer, "-t", pane},
                 [=, this](const Result<Strings>& pasted) {
                   unlink(taken.c_str());
                   if (pasted) return reply(Done{});
                   control_.run({"delete-buffer", "-b", buffer});
                   reply(about_pane(pasted.error()));
                 });
  });
}

// Through a buffer and a file: printed, a pane's text could pass for the end of the reply.
void Panes::read(const TerminalRead& request, const Reply<PaneText>& reply) {
  with_pane(request.terminal_id, reply, [=, this](const std::string& pane) {
    const std::string buffer = random_word(12);
    const Path file = control_.folder() / ("screen." + buffer);
    std::ignore = os::write_file(file, "");  // So that it is private.
    control_.run({"capture-pane", "-J", "-b", buffer, "-t", pane}, [reply](const Result<Strings>& captured) {
      if (!captured) reply(about_pane(captured.error()));
    });
    control_.run({"save-buffer", "-b", buffer, literal(file)});
    control_.run({"delete-buffer", "-b", buffer}, [reply, file](const Result<Strings>&) {
      const std::string screen = os::read_file(file).value_or("");
      unlink(file.c_str());
      std::string text;
      for (const std::string_view line : lines_of(screen))
        text.append(line.substr(0, line.find_last_not_of(' ') + 1)) += '\n';
      text.erase(text.find_last_not_of('\n') + 1);
      reply(PaneText{std::move(text)});
    });
  });
}

void Panes::move(const TerminalMove& request, const Reply<Pane>& reply) {
  with_pane(request.terminal_id, reply, [=, this](const std::string& pane) {
    control_.run({"rename-session", "-t", pane, "--", session_in(request.workspace)},
                 [=](const Result<Strings>& moved) {
                   reply(moved ? Result<Pane>(pane_of(request.terminal_id)) : about_pane(moved.error()));
                 });
  });
}

void Panes::run_on(const std::string& terminal_id, const Strings& command, const Strings& arguments,
                   const Reply<Done>& reply) {
  with_pane(terminal_id, reply, [=, this](const std::string& pane) {
    control_.run(
        followed_by(followed_by(command, {"-t", pane, "--"}), arguments),
        [reply](const Result<Strings>& ran) { reply(ran ? Result<Done>(Done{}) : about_pane(ran.error())); });
  });
}

void Panes::label(const TerminalLabel& request, const Reply<Done>& reply) {
  run_on(request.terminal_id, {"rename-window"}, {literal(request.label)}, reply);
}

void Panes::mark(const TerminalMark& request, const Reply<Done>& reply) {
  run_on(request.terminal_id, {"set", "-w"}, {"@status", std::string(name_of(request.status))}, reply);
}

void Panes::close(const TerminalClose& request, const Reply<Done>& reply) {
  run_on(request.terminal_id, {"kill-pane"}, {}, reply);
}

// A viewer joins the pane's session, and leaves with it. Any other pane there could get its keystrokes.
void Panes::attach(const TerminalAttach& request, const Reply<AttachCommand>& reply) {
  with_pane(request.terminal_id, reply, [=, this](const std::string& pane) {
    control_.run({"list-panes", "-s", "-t", pane}, [=, this](const Result<Strings>& panes) {
      const auto client = Control::client_command();
      if (!panes || !client) return reply(about_pane(panes ? client.error() : panes.error()));
      if (request.takeover && panes->size() > 1) {
        return reply(state_conflict("shared_session",
                                    "other panes share this one's tmux session, and could get your keys; "
                                    "attach without --takeover, or use: orcr agent send"));
      }
      Strings command = followed_by({"env", "-u", "TMUX", "-C", control_.folder()}, *client);
      command.insert(command.end(), {"-N", "attach-session", "-E", "-t", pane});
      if (!request.takeover) command.insert(command.end(), {"-f", "read-only"});
      reply(AttachCommand{std::move(command)});
    });
  });
}

}  // namespace orcr::tmux
