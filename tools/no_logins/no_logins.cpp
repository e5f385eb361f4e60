// Stands in for libutempter in orcr's tmux, which has no setting for this. tmux would list each pane as a
// login, for `wall` to write over, and would hold up all panes for a helper process as each opens and closes.
extern "C" {
int utempter_add_record(int /*terminal*/, const char* /*host*/) { return 1; }
int utempter_remove_record(int /*terminal*/) { return 1; }
}
