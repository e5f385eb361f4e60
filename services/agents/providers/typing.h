// A prompt as keys, such that a provider takes all of it for text.
#pragma once

#include "common/base/text.h"

namespace orcr::agents {

// Text that a terminal cannot take for keys: LF for CRLF, and no other control but the tab.
std::string without_controls(std::string_view text);
std::string bracketed(std::string_view text);
// One paste, after a Ctrl-U and a Ctrl-K for each line of any draft. The closing space keeps the last word's
// completion from taking the Enter.
std::string over_draft(std::string_view text);
// Puts a word before text that a TUI would take for a command of its own.
std::string disarmed(std::string_view prompt);

}  // namespace orcr::agents
