#include "services/repo/stacking.h"

#include <fmt/format.h>
#include <unistd.h>

#include "common/base/random.h"
#include "services/repo/durability.h"
#include "services/repo/target.h"
#include "services/repo/task_branch.h"

namespace orcr::repo {
namespace {

Landing failure(const Error& error) { return {LandingOutcome::failed, "", error.message}; }

// The tree of a commit with the change applied; or why there is none.
using Merged = std::variant<std::string, Landing>;

Result<Merged> apply_change(const Objects& objects, const RepoLand& change, const std::string& onto) {
  const std::string ours = ORCR_TRY(objects.commit(onto)).tree;
  const bool unmoved = ours == ORCR_TRY(objects.commit(change.base)).tree;
  const std::string theirs = ORCR_TRY(objects.commit(change.head)).tree;
  std::string tree = unmoved ? theirs : objects.overlay(change.base, change.head, onto).value_or("");
  if (tree.empty()) {
    // As a child of the change's base, it merges alike whatever has become of the target's history.
    const std::string stand_in =
        ORCR_TRY(objects.write_commit(ours, change.base, "Stand in\n", change.site.git));
    const os::Output output = ORCR_TRY(Git(change.site.project.root, change.site.env)
                                           .ask({"merge-tree", "--write-tree", "--name-only", "--no-messages",
                                                 "-z", stand_in, change.head}));
    const Strings fields = nul_separated(output.out);
    if (fields.empty() || output.exit.code > 1)
      return server_error("git", "git merge-tree failed: " + output.err);
    if (!output.exit.ok()) {
      return Merged(Landing{LandingOutcome::conflict, "", join({fields.begin() + 1, fields.end()}, ", ")});
    }
    tree = fields.front();
  }
  return tree == ours ? Merged(Landing{LandingOutcome::empty}) : Merged(tree);
}

// As the commit-msg hook leaves it.
Result<std::string> final_message(const Objects& objects, const RepoLand& change) {
  const Site& site = change.site;
  if (access((Path(site.git.hooks_folder) / "commit-msg").c_str(), X_OK) != 0) return change.message;
  const Path file = objects.common_dir() / ("ORCR_EDITMSG_" + random_word(8));
  ORCR_CHECK(os::write_file(file, change.message));
  const auto verdict = Git::with_hooks(site.project.root, site)({"hook", "run", "commit-msg", "--", file});
  auto message = os::read_file(file);
  os::remove_tree(file);
  if (verdict) return message;
  return server_error("git", "the commit-msg hook refuses the message; see commit_message in orcr.json: " +
                                 verdict.error().message);
}

Result<queue::Placement> place(const Objects& objects, const Candidate& candidate, const std::string& tip,
                               const std::string& onto, const std::string& hooks) {
  const RepoLand& change = *candidate.request;
  const Site& site = change.site;
  if (const auto landed = find_landed(objects, site, candidate.recorded)) {
    return queue::Placement{site.task, {}, Landing{LandingOutcome::landed, *landed}};
  }
  if (hooks != site.git.hooks_digest)
    return queue::Placement{site.task, {}, Landing{LandingOutcome::hooks_changed}};

  Merged merged = ORCR_TRY(apply_change(objects, change, onto));
  if (const auto* tree = std::get_if<std::string>(&merged)) {
    const std::string message = ORCR_TRY(final_message(objects, change));
    const std::string commit = ORCR_TRY(
        site.git.signs
            ? Git(site.project.root, site.env).line({"commit-tree", "-S", "-p", onto, *tree}, message)
            : objects.write_commit(*tree, onto, message, site.git));
    return queue::Placement{site.task, commit, {}};
  }
  if (onto != tip) merged = ORCR_TRY(apply_change(objects, change, tip));
  const auto* answer = std::get_if<Landing>(&merged);
  return queue::Placement{site.task, {}, answer != nullptr ? std::optional(*answer) : std::nullopt};
}

Result<queue::Stacked> try_stacking(const queue::Stack& stack, const std::vector<Candidate>& changes) {
  const Site& site = changes.front().request->site;
  const Objects objects = ORCR_TRY(Objects::open(site.project, site.env));
  const std::string tip = ORCR_TRY(tip_of(objects, site));
  queue::Stacked stacked{stack.epoch, stack.onto.value_or(tip), {}};
  std::string top = stacked.onto;
  const std::string hooks = digest_of_hooks(objects, site.git.hooks_folder);
  for (const Candidate& change : changes) {
    const auto placement = place(objects, change, tip, top, hooks);
    stacked.placements.push_back(
        placement ? *placement : queue::Placement{change.request->site.task, {}, failure(placement.error())});
    top = stacked.placements.back().commit.value_or(top);
  }
  return stacked;
}

// Sends back only the changes that something stands in the way of.
Result<queue::Moved> obstructed(const Objects& objects, const queue::Move& move, Obstacles obstacles) {
  queue::Moved moved;
  for (size_t index = 0; index < move.tasks.size(); ++index) {
    const auto files =
        ORCR_TRY(objects.changed(index == 0 ? move.from : move.commits[index - 1], move.commits[index]));
    if (const auto obstacle = ORCR_TRY(obstacles.facing(files))) {
      moved.answers[move.tasks[index]] = {LandingOutcome::obstructed, "", *obstacle};
    }
  }
  return moved;
}

// With the files of the working tree that has the target checked out, if one has.
Result<std::string> fast_forward(const Objects& objects, Site site,
                                 const std::optional<WorkingTree>& checkout, const std::string& from,
                                 const std::string& to) {
  site.env["GIT_REFLOG_ACTION"] = "orcr";
  if (!checkout) {
    const Git git = Git::with_hooks(site.project.root, site);
    return git({"update-ref", "-m", "orcr", "refs/heads/" + site.branch, to, from});
  }
  // Stopped any sooner, git would leave the user's files half written.
  const auto has_moved = [&] { return tip_of(objects, site).value_or(from) != from; };
  const Git git = Git::with_hooks(checkout->top, site, has_moved);
  return git({"merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash",
              "--no-stat", to});
}

Result<queue::Moved> try_moving(const queue::Move& move, const std::vector<Candidate>& changes) {
  const Site& site = changes.back().request->site;
  const Objects objects = ORCR_TRY(Objects::open(site.project, site.env));
  const Obstacles obstacles(objects, site);
  if (obstacles.busy()) return obstructed(objects, move, obstacles);
  if (ORCR_TRY(tip_of(objects, site)) != move.from ||
      digest_of_hooks(objects, site.git.hooks_folder) != site.git.hooks_digest)
    return queue::Moved{};

  const std::string& to = move.commits.back();
  ORCR_CHECK(sync_objects(objects, site, move.from, to));
  const auto result = fast_forward(objects, site, obstacles.checkout(), move.from, to);

  const std::string tip = ORCR_TRY(tip_of(objects, site));
  if (tip != move.from) {
    ORCR_CHECK(sync_target(objects, site));
    return queue::Moved{objects.reaches(tip, to), {}};
  }
  if (result) return queue::Moved{};
  queue::Moved moved = ORCR_TRY(obstructed(objects, move, Obstacles(objects, site)));
  if (moved.answers.empty()) return result.error();
  return moved;
}

}  // namespace

queue::Stacked stack_changes(const queue::Stack& stack, const std::vector<Candidate>& changes) {
  auto stacked = try_stacking(stack, changes);
  if (stacked) return std::move(*stacked);
  queue::Stacked failed{stack.epoch, stack.onto.value_or(""), {}};
  for (const std::string& task : stack.tasks)
    failed.placements.push_back({task, {}, failure(stacked.error())});
  return failed;
}

queue::Moved move_branch(const queue::Move& move, const std::vector<Candidate>& changes) {
  auto moved = try_moving(move, changes);
  if (moved) return std::move(*moved);
  queue::Moved failed;
  for (const std::string& task : move.tasks) failed.answers[task] = failure(moved.error());
  return failed;
}

}  // namespace orcr::repo
