// orcr-task: a project's tasks.
#include "tools/task/verbs.h"

int main(int argc, char** argv) {
  using namespace orcr::task_tool;
  return orcr::cli::run_tool(
      {.name = "orcr-task",
       .summary = "Plan and track a project's tasks",
       .verbs =
           {
               create_verb(),  update_verb(),  close_verb(),  reopen_verb(), defer_verb(),    note_verb(),
               rm_verb(),      claim_verb(),   dep_verb(),    show_verb(),   ls_verb(),       ready_verb(),
               blocked_verb(), search_verb(),  graph_verb(),  lint_verb(),   import_verb(),   export_verb(),
               diff_verb(),    approve_verb(), reject_verb(), cancel_verb(), checkout_verb(), backup_verb(),
               restore_verb(), check_verb(),
           }},
      argc, argv);
}
