#include "common/protocol/agent_path.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/random.h"

namespace orcr::agent_path {
namespace {

using Segments = std::span<const std::string_view>;

constexpr std::string_view kSegmentRule = "use 1 to 64 of a-z, 0-9 and _";

bool is_wildcard(std::string_view segment) { return segment == "*" || segment == "**"; }

std::string absolute(std::string_view scope, std::string_view path) {
  if (path.starts_with('/')) return std::string(path.substr(1));
  return scope.empty() ? std::string(path) : fmt::format("{}/{}", scope, path);
}

std::string with_rand_drawn(std::string text) {
  constexpr std::string_view kRand = "{rand}";
  for (size_t at = text.find(kRand); at < kMaxLength; at = text.find(kRand, at))
    text.replace(at, kRand.size(), random_word(5));
  return text;
}

Status check_size(const std::string& path) {
  const size_t segments = std::ranges::count(path, '/') + 1;
  const std::string_view shown = head_of(path, 2 * kMaxLength);
  if (segments > kMaxSegments) {
    return invalid_request("path_too_deep",
                           fmt::format("a path has at most {} segments; use fewer", kMaxSegments))
        .with("path", shown)
        .with("segments", static_cast<int64_t>(segments));
  }
  if (path.size() > kMaxLength) {
    return invalid_request("path_too_long",
                           fmt::format("a path has at most {} characters; shorten it", kMaxLength))
        .with("path", shown)
        .with("len", static_cast<int64_t>(path.size()));
  }
  return {};
}

bool segments_match(Segments pattern, Segments path) {
  if (pattern.empty() || path.empty()) return pattern.empty() && path.empty();
  if (!is_wildcard(pattern.front()) && pattern.front() != path.front()) return false;
  return segments_match(pattern.subspan(1), path.subspan(1)) ||
         (pattern.front() == "**" && segments_match(pattern, path.subspan(1)));
}

}  // namespace

bool is_segment(std::string_view text) {
  return !text.empty() && text.size() <= 64 &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

std::string_view first_segment(std::string_view path) { return path.substr(0, path.find('/')); }
std::string_view parent_of(std::string_view path) {
  return contains(path, "/") ? path.substr(0, path.rfind('/')) : "";
}

Result<std::string> for_creation(std::string_view scope, const std::optional<std::string>& name,
                                 const std::optional<std::string>& path) {
  if (name && path) return invalid_request("name_and_path", "give --name or --path, not both");
  if (!name && !path) return invalid_request("name_required", "an agent needs a name; give --name or --path");
  const std::string given = with_rand_drawn(name ? *name : path.value_or(""));
  if (name && !is_segment(given)) {
    return invalid_request("invalid_name", fmt::format("\"{}\" is not a name; {}, or give --path",
                                                       head_of(given, 80), kSegmentRule));
  }
  if (given.empty() || given == "/")
    return invalid_request("empty_path", "the path is empty; give one such as review/a");

  std::string full = absolute(scope, given);
  ORCR_CHECK(check_size(full));
  for (const std::string_view segment : split(full, '/')) {
    if (!is_segment(segment)) {
      return invalid_request("invalid_segment",
                             fmt::format("\"{}\" cannot be part of a path; {}", segment, kSegmentRule));
    }
  }
  if (const std::string_view first = first_segment(full); first == "idle" || first == "unmanaged") {
    return invalid_request("reserved_name",
                           fmt::format("{} is reserved; start the path with another name", first))
        .with("name", first);
  }
  return full;
}

Result<std::string> for_selection(std::string_view scope, std::string_view selector) {
  if (selector.empty() || selector == "/")
    return invalid_request("empty_selector", "the target is empty; give a path, a pattern or a uuid");
  std::string full = absolute(scope, selector);
  ORCR_CHECK(check_size(full));
  for (const std::string_view segment : split(full, '/')) {
    if (is_segment(segment) || is_wildcard(segment)) continue;
    if (contains(segment, "*")) {
      return invalid_request(
          "invalid_pattern",
          fmt::format("in \"{}\", * and ** must be whole segments, as in review/*", selector));
    }
    return invalid_request("invalid_segment",
                           fmt::format("\"{}\" cannot be part of a path; {}", segment, kSegmentRule));
  }
  return full;
}

bool has_wildcard(std::string_view pattern) { return contains(pattern, "*"); }

bool matches(std::string_view pattern, std::string_view path) {
  return segments_match(split(pattern, '/'), split(path, '/'));
}

}  // namespace orcr::agent_path
