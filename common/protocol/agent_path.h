// Agents' paths, and the patterns that select them. See orcr-agent(1), NAMES.
#pragma once

#include "common/protocol/method.h"

namespace orcr::agent_path {

inline constexpr size_t kMaxSegments = 8;
inline constexpr size_t kMaxLength = 256;

bool is_segment(std::string_view text);
std::string_view first_segment(std::string_view path);
// All but the last segment.
std::string_view parent_of(std::string_view path);

// The absolute path of a new agent, from its name or its path, with each {rand} drawn.
Result<std::string> for_creation(std::string_view scope, const std::optional<std::string>& name,
                                 const std::optional<std::string>& path);

// The absolute form of a path or pattern.
Result<std::string> for_selection(std::string_view scope, std::string_view selector);

bool has_wildcard(std::string_view pattern);
// `*` is one segment, and `**` one or more.
bool matches(std::string_view pattern, std::string_view path);

}  // namespace orcr::agent_path
