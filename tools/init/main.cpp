// orcr-init: writes a first orcr.json.
#include <fcntl.h>
#include <sys/stat.h>

#include "common/cli/tool.h"
#include "common/config/project_config.h"
#include "common/git/project.h"
#include "tools/init/detect.h"

namespace orcr::init_tool {
namespace {

struct Initialised {
  std::string file;
  Proposal config;
  ORCR_FIELDS(Initialised, file, config);
};

Status init(cli::Tool& tool) {
  const Project project = ORCR_TRY(git::current_project());
  const Path file = Path(project.root) / kProjectConfigFile;
  const CheckedConfig checked = ORCR_TRY(read_config(*ORCR_TRY(tool.home())));
  const Proposal proposal = propose(project.root, checked.config);
  // Unlike orcr's own files, this one is as readable as the rest of the repository.
  const os::Fd created(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!created && errno == EEXIST) {
    return state_conflict("file_exists",
                          file.string() + " is already there; edit it, or remove it to start anew")
        .with("file", kProjectConfigFile)
        .with("dir", project.root);
  }
  if (!created) return system_error("create " + file.string());
  ORCR_CHECK(os::write_all(created.get(), render(proposal)));

  if (proposal.gate.empty()) {
    cli::Tool::warn(
        "found no way to test this project; set \"gate\" in orcr.json, since nothing lands without one");
  }
  tool.result(Initialised{file, proposal}, [&](const Initialised& /*result*/) {
    tool.line("wrote {}{}{}", file.string(), proposal.kinds.empty() ? "" : " for ",
              join(proposal.kinds, ", "));
    for (const std::string& command : proposal.setup) tool.line("setup: {}", command);
    for (const std::string& command : proposal.gate) tool.line("gate: {}", command);
    if (proposal.agent) tool.line("worker: {}", *proposal.agent);
  });
  tool.hint("next: orcr doctor, which tries that out. For the other settings: orcr help orcr.json");
  return {};
}

}  // namespace
}  // namespace orcr::init_tool

int main(int argc, char** argv) {
  return orcr::cli::run_tool({"orcr-init", "Write orcr.json for this repository", {}, orcr::init_tool::init},
                             argc, argv);
}
