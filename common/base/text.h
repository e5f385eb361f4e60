// Small operations on text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orcr {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
// Without the byte-order mark that some editors put first.
std::string_view without_bom(std::string_view text);
std::string lowercase(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

// Keeps empty parts; empty text has none.
std::vector<std::string_view> split(std::string_view text, char separator);
// Lines without their LF or CRLF.
std::vector<std::string_view> lines_of(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);

std::optional<int64_t> parse_integer(std::string_view text);

// At most `bytes` from the start or the end, cut between UTF-8 characters.
std::string_view head_of(std::string_view text, size_t bytes);
std::string_view tail_of(std::string_view text, size_t bytes);
// The first that is not blank, trimmed, and cut at 300 bytes.
std::string first_line(std::string_view text);

// One line that cannot drive a terminal: control characters become \n, \t, \x1b and the like.
std::string escape_controls(std::string_view text);
// The same, but newlines and tabs stay.
std::string escape_controls_in_lines(std::string_view text);

// One word for a POSIX shell.
std::string shell_quote(std::string_view word);

// The candidate that a mistyped word most likely meant, if any is close.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace orcr
