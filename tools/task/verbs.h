// Each verb is in the file of its name.
#pragma once

#include "common/cli/tool.h"

namespace orcr::task_tool {

using cli::Tool;
using cli::Verb;

inline constexpr auto kTaskTypes =
    std::to_array<std::string_view>({"task", "bug", "feature", "chore", "research", "epic"});

Verb create_verb();
Verb update_verb();
Verb close_verb();
Verb reopen_verb();
Verb defer_verb();
Verb note_verb();
Verb rm_verb();
Verb claim_verb();
Verb dep_verb();
Verb show_verb();
Verb ls_verb();
Verb ready_verb();
Verb blocked_verb();
Verb search_verb();
Verb graph_verb();
Verb lint_verb();
Verb import_verb();
Verb export_verb();
Verb diff_verb();
Verb approve_verb();
Verb reject_verb();
Verb cancel_verb();
Verb checkout_verb();
Verb backup_verb();
Verb restore_verb();
Verb check_verb();

}  // namespace orcr::task_tool
