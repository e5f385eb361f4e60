#include "tools/top/keys.h"

#include <algorithm>
#include <climits>
#include <cwchar>

namespace orcr::top {
namespace {

constexpr int kAllTheWay = INT_MAX / 2;

// The nearest row that is not a heading, looking that way first.
int selectable_near(const Rows& rows, int index, int direction) {
  const int last = static_cast<int>(rows.size()) - 1;
  index = std::clamp(index, 0, std::max(0, last));
  for (const int step : {direction, -direction}) {
    for (int at = index; at >= 0 && at <= last; at += step) {
      if (!rows[at].key.empty()) return at;
    }
  }
  return 0;
}

void choose(const Rows& rows, int index, View& view) {
  view.index = index;
  if (const Row* row = selected(rows, view)) view.chosen = row->key;
  view.panel_scroll.reset();
}

std::optional<int> rows_moved_by(Key pressed, int page) {
  switch (pressed) {
    case key::up:
    case 'k': return -1;
    case key::down:
    case 'j': return 1;
    case key::page_up: return -page;
    case key::page_down:
    case ' ': return page;
    case key::home:
    case 'g': return -kAllTheWay;
    case key::end:
    case 'G': return kAllTheWay;
    default: return std::nullopt;
  }
}

void fold(const Rows& rows, View& view) {
  const Row* row = selected(rows, view);
  if (row == nullptr) return;
  view.chosen = row->key;
  if (!(row->folds && view.folded.insert(row->key).second) && !row->parent.empty()) view.chosen = row->parent;
}

void turn_to(Page page, View& view) {
  view.page = page;
  view.widest_name = 0;
  view.chosen.clear();
  view.filter.clear();
  view.zoomed = false;
}

void edit(Key pressed, std::string& text) {
  constexpr Key kEraseLine = 0x15;
  constexpr Key kEraseWord = 0x17;
  if (pressed == key::backspace && !text.empty()) {
    text.resize(head_of(text, text.size() - 1).size());
  } else if (pressed == kEraseLine) {
    text.clear();
  } else if (pressed == kEraseWord) {
    text.erase(text.rfind(' ', text.find_last_not_of(' ')) + 1);
  } else if ((pressed >= ' ' && pressed < key::up) || pressed == '\n' || pressed == '\t') {
    std::array<char, MB_LEN_MAX> bytes{};
    std::mbstate_t state{};
    const size_t size = std::wcrtomb(bytes.data(), static_cast<wchar_t>(pressed), &state);
    if (size <= bytes.size() && text.size() < kMaxPromptBytes) text.append(bytes.data(), size);
  }
}

Deed answer(Key pressed, View& view) {
  Prompt& prompt = *view.prompt;
  std::optional<std::string> given;
  if (prompt.kind == Prompt::Kind::yes_or_no) {
    if (pressed == 'y' || pressed == 'n') given = pressed == 'y' ? "y" : "n";
  } else if (pressed == '\n' && !view.pasting) {
    given = prompt.text;
  } else {
    edit(pressed, prompt.text);
  }
  if (prompt.kind == Prompt::Kind::filter) view.filter = pressed == key::escape ? "" : prompt.text;
  if (!given && pressed != key::escape) return {};
  const auto decide = std::exchange(view.prompt, {})->decide;
  const auto order = decide && given && !trim(*given).empty() ? decide(*given) : std::nullopt;
  return order ? Deed(*order) : Deed();
}

// False if it is not such a key.
bool navigate(Key pressed, const Rows& rows, View& view) {
  const Row* row = selected(rows, view);
  if (const auto moved = rows_moved_by(pressed, view.page_rows)) {
    if (view.zoomed || view.helping) {
      view.panel_scroll = std::clamp(view.panel_scroll.value_or(view.panel_first) + *moved, 0, kAllTheWay);
    } else {
      choose(rows, selectable_near(rows, view.index + *moved, *moved < 0 ? -1 : 1), view);
    }
    return true;
  }
  switch (pressed) {
    case key::left:
    case 'h': fold(rows, view); break;
    case key::right:
    case 'l': view.folded.erase(row != nullptr ? row->key : ""); break;
    case '\t': turn_to(view.page == Page::agents ? Page::swarm : Page::agents, view); break;
    case '1': turn_to(Page::agents, view); break;
    case '2': turn_to(Page::swarm, view); break;
    case '/': view.prompt = Prompt{.kind = Prompt::Kind::filter, .label = "/", .text = view.filter}; break;
    case 'z':
      view.zoomed = !view.zoomed;
      choose(rows, view.index, view);
      break;
    case '?':
      view.helping = !view.helping;
      view.panel_scroll.reset();
      break;
    default: return false;
  }
  return true;
}

}  // namespace

Deed press(Key pressed, const World& world, const Rows& rows, View& view) {
  if (pressed == key::paste_begins || pressed == key::paste_ends) {
    view.pasting = pressed == key::paste_begins;
    return {};
  }
  // Pasted text is never taken for commands, nor for a yes.
  if (view.pasting &&
      (!view.prompt || view.prompt->kind == Prompt::Kind::yes_or_no || pressed == key::escape))
    return {};
  view.notice = {};
  if (view.prompt) return answer(pressed, view);
  if (navigate(pressed, rows, view)) return {};
  if ((pressed == key::escape || pressed == 'q') && (view.helping || view.zoomed)) {
    (view.helping ? view.helping : view.zoomed) = false;
    view.panel_scroll.reset();
    return {};
  }
  if (pressed == key::escape) view.filter.clear();
  if (pressed == 'q') return Quit{};

  for (Offer& offer : offers_for(world, view, selected(rows, view))) {
    if (offer.key != pressed || view.helping) continue;
    auto* prompt = std::get_if<Prompt>(&offer.deed);
    if (prompt == nullptr) return std::move(offer.deed);
    view.prompt = std::move(*prompt);
    view.chosen = selected(rows, view)->key;  // So that the panel goes on showing what it is about.
    break;
  }
  return {};
}

void settle(const World& world, const Rows& rows, View& view) {
  if (view.prompt && view.prompt->dialog) {
    const auto& [uuid, detail] = *view.prompt->dialog;
    const auto agent = std::ranges::find(world.agents, uuid, &Agent::uuid);
    if (agent == world.agents.end() || agent->status != AgentStatus::blocked ||
        agent->blocked_detail.value_or("") != detail) {
      // It stays open, or the rest of the typing would be taken for commands.
      view.prompt->label = "It no longer asks that; Esc goes back. ";
      view.prompt->decide = {};
      view.prompt->dialog.reset();
    }
  }
  if (view.chosen.empty()) {
    view.index = selectable_near(rows, 0, 1);
  } else if (const auto found = std::ranges::find(rows, view.chosen, &Row::key); found != rows.end()) {
    view.index = static_cast<int>(found - rows.begin());
  } else {
    choose(rows, selectable_near(rows, view.index, 1), view);
  }
}

}  // namespace orcr::top
