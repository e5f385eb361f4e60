// What programs send: messages, and the output of terminals.
#include "common/bus/frame.h"
#include "common/protocol/agents.h"
#include "common/protocol/tasks.h"
#include "common/wire/node.h"
#include "services/tmux/control_text.h"
#include "tests/fuzz/target.h"
#include "tools/tap/osc_scanner.h"

namespace orcr::fuzz {
namespace {

template <class... Messages>
void read_as(std::string_view bytes) {
  const auto survives_packing = []<class Message>(const Result<Message>& message) {
    if (message)
      expect(wire::pack(wire::unpack<Message>(wire::pack(*message).bytes).value()) == wire::pack(*message));
  };
  (survives_packing(wire::unpack<Messages>(bytes)), ...);
}

void expect_harmless_json(const wire::Raw& value) {
  const std::string json = wire::to_json(value);
  expect(escape_controls(json) == json);
  wire::to_indented_json(value);  // It throws unless that was JSON.
}

const Target kFrames("msgpack", [](std::string_view input) {
  if (!wire::check_value_count(input)) return;
  read_as<bus::Header, AgentRun, TaskUpdate, Error>(input);
  if (const auto document = wire::Document::from_msgpack(input)) expect_harmless_json(document->raw());
});

const Target kJson("json", [](std::string_view input) {
  const auto document = wire::Document::from_json(input, wire::Document::Comments::allowed);
  if (!document) return;
  expect(wire::Document::from_msgpack(document->raw().bytes).has_value());
  expect_harmless_json(document->raw());
  read_as<bus::Header, AgentRun, TaskUpdate, Error>(document->raw().bytes);
});

// Where the output is cut must not matter.
template <class Parser>
void feed_whole_and_in_pieces(std::string_view input) {
  const auto whole = Parser().feed(input);
  Parser parser;
  std::remove_const_t<decltype(whole)> pieces;
  for (size_t at = 0, size = 1; at < input.size(); at += size++) {
    for (const auto& found : parser.feed(input.substr(at, size))) pieces.push_back(found);
  }
  expect(pieces == whole);
}

const Target kTmux("tmux", [](std::string_view input) {
  feed_whole_and_in_pieces<tmux::ReplyParser>(input);
  const std::string line = tmux::command_line({std::string(input)});
  expect(line.find_first_of("\"\n;$#~'", 1) == line.size() - 3);
});

const Target kOsc("osc", feed_whole_and_in_pieces<tap::OscScanner>);

}  // namespace
}  // namespace orcr::fuzz
