#include "tools/top/terminal.h"

#include <langinfo.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <clocale>
#include <csignal>

#define NCURSES_NOMACROS
#include <curses.h>

namespace orcr::top {
namespace {

constexpr int kPasteBegins = KEY_MAX + 1000;
constexpr int kPasteEnds = KEY_MAX + 1001;

// Each tone's colour pair has its number.
constexpr auto kColours = std::to_array<std::pair<Tone, short>>({{Tone::accent, COLOR_CYAN},
                                                                 {Tone::good, COLOR_GREEN},
                                                                 {Tone::warning, COLOR_YELLOW},
                                                                 {Tone::bad, COLOR_RED}});

attr_t attributes_of(const Span& span, bool coloured) {
  attr_t attributes = span.inverse ? A_REVERSE : A_NORMAL;
  if (span.tone == Tone::faint) attributes |= A_DIM;
  if (span.tone == Tone::strong || span.tone == Tone::warning || span.tone == Tone::bad) attributes |= A_BOLD;
  if (coloured && span.tone >= Tone::accent) attributes |= COLOR_PAIR(static_cast<int>(span.tone));
  return attributes;
}

// For a terminal that is not in a UTF-8 locale. Every character keeps its width.
std::string in_ascii(const std::string& text) {
  constexpr std::wstring_view kFrom = L"─╌│├└┌█▒░·…›↳↑↓←→";
  constexpr std::string_view kTo = "--||`+#=.-~>>^v<>";
  std::wstring wide(text.size(), L'\0');
  wide.resize(std::mbstowcs(wide.data(), text.c_str(), wide.size()));
  std::string ascii;
  for (const wchar_t code : wide) {
    const size_t known = kFrom.find(code);
    ascii.append(wcwidth(code), code < 0x80          ? static_cast<char>(code)
                                : known < kTo.size() ? kTo[known]
                                                     : '?');
  }
  return ascii;
}

Key key_for(int code) {
  switch (code) {
    case KEY_UP: return key::up;
    case KEY_DOWN: return key::down;
    case KEY_LEFT: return key::left;
    case KEY_RIGHT: return key::right;
    case KEY_PPAGE: return key::page_up;
    case KEY_NPAGE: return key::page_down;
    case KEY_HOME: return key::home;
    case KEY_END: return key::end;
    case KEY_BACKSPACE: return key::backspace;
    case KEY_ENTER: return '\n';
    case KEY_BTAB: return '\t';
    case kPasteBegins: return key::paste_begins;
    case kPasteEnds: return key::paste_ends;
    default: return 0;
  }
}

}  // namespace

Result<std::unique_ptr<Terminal>> Terminal::open() {
  std::setlocale(LC_CTYPE, "");
  const bool unicode = std::string_view(nl_langinfo(CODESET)) == "UTF-8";
  if (!unicode) std::setlocale(LC_CTYPE, "C.UTF-8");
  const bool known = newterm(nullptr, stdout, stdin) != nullptr;
  if (!known || tigetstr("cup") == nullptr) {
    if (known) endwin();
    return environment_error("terminal_missing",
                             "cannot draw on a terminal of type \"" + os::variable("TERM").value_or("") +
                                 "\"; set TERM, for example to xterm-256color, or use: orcr swarm status");
  }
  return std::unique_ptr<Terminal>(new Terminal(unicode));
}

Terminal::Terminal(bool unicode) : unicode_(unicode), coloured_(has_colors() && !os::variable("NO_COLOR")) {
  sigset_t signals{};
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGWINCH}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  signals_ = os::Fd(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  for (const int fd : {STDIN_FILENO, signals_.get()}) input_.want(fd, true, false);

  cbreak();
  noecho();
  nodelay(stdscr, TRUE);
  keypad(stdscr, TRUE);
  set_escdelay(25);
  define_key("\x1b[200~", kPasteBegins);
  define_key("\x1b[201~", kPasteEnds);
  if (!coloured_) return;
  start_color();
  use_default_colors();
  for (const auto& [tone, colour] : kColours) init_pair(static_cast<short>(tone), colour, -1);
}

Terminal::~Terminal() { leave(); }

void Terminal::leave() {
  if (std::exchange(entered_, false)) std::ignore = os::write_all(STDOUT_FILENO, "\x1b[?2004l");
  endwin();
}

bool Terminal::take_signals() {
  for (const os::Poller::Ready& ready : input_.take_ready()) {
    if (ready.hung_up) return false;
  }
  for (signalfd_siginfo caught{}; read(signals_.get(), &caught, sizeof caught) > 0;) {
    if (caught.ssi_signo != SIGWINCH) return false;
  }
  // Whether or not a signal came: none does while another process has the terminal.
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 &&
      is_term_resized(size.ws_row, size.ws_col)) {
    resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
  }
  return true;
}

std::optional<Key> Terminal::next_key() const {
  constexpr wint_t kRedraw = 0x0C;
  wint_t code = 0;
  const int kind = entered_ ? wget_wch(stdscr, &code) : ERR;
  if (kind == ERR) return std::nullopt;
  if (kind == KEY_CODE_YES) return key_for(static_cast<int>(code));
  if (code == kRedraw) clearok(curscr, TRUE);
  return code == 0x7F || code == '\b' ? key::backspace : code;
}

Size Terminal::size() { return {COLS, LINES}; }

void Terminal::draw(Picture picture) {
  if (entered_ && picture == drawn_ && !is_cleared(curscr)) return;
  drawn_ = std::move(picture);
  if (!std::exchange(entered_, true))
    std::ignore = os::write_all(STDOUT_FILENO, "\x1b[?2004h");  // Mark pastes.
  werase(stdscr);
  int row = 0;
  for (const Line& line : drawn_.lines) {
    wmove(stdscr, row++, 0);
    for (const Span& span : line) {
      wattrset(stdscr, static_cast<int>(attributes_of(span, coloured_)));
      waddstr(stdscr, (unicode_ ? span.text : in_ascii(span.text)).c_str());
    }
  }
  wmove(stdscr, LINES - 1, drawn_.cursor.value_or(0));
  wrefresh(stdscr);
  curs_set(drawn_.cursor ? 1 : 0);
}

}  // namespace orcr::top
