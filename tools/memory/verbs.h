// Each verb is in the file of its name.
#pragma once

#include "common/cli/tool.h"
#include "common/git/project.h"
#include "common/protocol/memory.h"

namespace orcr::memory_tool {

using cli::Tool;
using cli::Verb;

Verb add_verb();
Verb search_verb();
Verb ls_verb();
Verb rm_verb();
Verb consolidate_verb();

cli::Table table_of(const Memories& found);

}  // namespace orcr::memory_tool
