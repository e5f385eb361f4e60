#include "tools/plan/areas.h"

#include <glob.h>

#include "common/config/project_config.h"
#include "common/os/process.h"
#include "tools/plan/sources.h"

namespace orcr::plan_tool {
namespace {

std::string area_key(std::string_view word) {
  if (word.starts_with("./")) word.remove_prefix(2);
  return replace_all(lowercase(word.substr(0, word.find_last_not_of("./*") + 1)), "_", "-");
}

Result<wire::Document> json_from(const Strings& argv, const Path& root) {
  const auto output = os::run({.argv = argv, .cwd = root});
  if (output && output->exit.ok()) return wire::Document::from_json(output->out);
  return environment_error(
      "areas_unknown", join(argv, " ") + " failed: " +
                           (output ? std::string(trim(tail_of(output->err, 1000))) : output.error().message) +
                           "; mend that, or list the areas in orcr.json");
}

Status add_crates(Areas& areas, const Path& root) {
  const wire::Document metadata =
      ORCR_TRY(json_from({"cargo", "metadata", "--no-deps", "--format-version", "1"}, root));
  for (const wire::Node crate : metadata["packages"].items()) {
    areas.add(crate["name"].string(),
              Path(crate["manifest_path"].text()).parent_path().lexically_relative(root));
  }
  return {};
}

Status add_modules(Areas& areas, const Path& root) {
  const wire::Document work = ORCR_TRY(json_from({"go", "work", "edit", "-json"}, root));
  for (const wire::Node use : work["Use"].items()) {
    const std::string folder = Path(use["DiskPath"].text()).lexically_normal();
    areas.add(folder, folder);
  }
  return {};
}

wire::Document manifest_in(const Path& folder) {
  return wire::Document::from_json(os::read_file(folder / "package.json").value_or(""))
      .value_or(wire::Document());
}

std::string glob_literal(const std::string& text) {
  std::string literal;
  for (const char letter : text) literal.append(contains("\\*?[{}", {&letter, 1}) ? "\\" : "") += letter;
  return literal;
}

// glob(3) has no **, so that stands for up to three levels.
void add_packages(Areas& areas, const Path& root, wire::Node patterns) {
  std::set<std::string> folders;
  for (const wire::Node pattern : patterns.items()) {
    const bool excludes = pattern.text().starts_with('!');
    const std::string wanted = replace_all(pattern.string().substr(excludes ? 1 : 0), "**", "{*,*/*,*/*/*}");
    glob_t found{};
    glob((glob_literal(root) + "/" + wanted + "/package.json").c_str(), GLOB_BRACE, nullptr, &found);
    for (const char* file : std::span(found.gl_pathv, found.gl_pathc)) {
      const std::string folder = Path(file).parent_path().lexically_normal().lexically_relative(root);
      if (!excludes && !contains(folder, "node_modules")) folders.insert(folder);
      if (excludes) folders.erase(folder);
    }
    globfree(&found);
  }
  for (const std::string& folder : folders) {
    const std::string name = manifest_in(root / folder)["name"].string();
    areas.add(name.empty() ? folder : name, folder);
  }
}

}  // namespace

Result<Areas> Areas::of(const Path& root) {
  Areas areas;
  for (const auto& [name, where] : ORCR_TRY(read_project_config(root)).config.areas) {
    const auto one = wire::unpack<std::string>(where.bytes);
    areas.add(name, one.value_or(name));
    for (const std::string& folder : wire::unpack<Strings>(where.bytes).value_or(Strings()))
      areas.add(name, folder);
  }
  if (!areas.all().empty()) return areas;

  if (os::exists(root / "Cargo.toml")) ORCR_CHECK(add_crates(areas, root));
  if (os::exists(root / "go.work")) ORCR_CHECK(add_modules(areas, root));
  const wire::Document manifest = manifest_in(root);
  add_packages(
      areas, root,
      manifest["workspaces"].is_list() ? manifest["workspaces"] : manifest["workspaces"]["packages"]);
  if (const auto text = os::read_file(root / "pnpm-workspace.yaml")) {
    const wire::Document pnpm = ORCR_TRY(read_yaml({"pnpm-workspace.yaml", *text}));
    add_packages(areas, root, pnpm.item(0)["packages"]);
  }
  return areas;
}

void Areas::add(const std::string& name, const std::string& folder) {
  all_.insert(name);
  by_key_[area_key(name)] = name;
  by_key_.emplace(area_key(folder), name);
  by_key_.emplace(area_key(Path(name).filename().string()), name);  // "ui" for "@acme/ui".
  by_key_.erase("");
}

const std::string* Areas::find(std::string_view word) const {
  for (std::string key = area_key(word);; key.erase(key.rfind('/'))) {
    if (const auto found = by_key_.find(key); found != by_key_.end()) return &found->second;
    if (!contains(key, "/")) return nullptr;
  }
}

std::set<std::string> Areas::named_in(std::string_view text) const {
  std::set<std::string> named;
  const auto is_in_word = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("@/._-", {&letter, 1});
  };
  for (size_t start = 0, end = 0; end <= text.size() && !all_.empty(); ++end) {
    if (end < text.size() && is_in_word(text[end])) continue;
    if (const std::string* area =
            end > start && end - start < 300 ? find(text.substr(start, end - start)) : nullptr)
      named.insert(*area);
    start = end + 1;
  }
  return named;
}

}  // namespace orcr::plan_tool
