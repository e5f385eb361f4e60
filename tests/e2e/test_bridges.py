"""What every terminal bridge must do: the `terminal.*` methods, on tmux and on herdr."""
import os
import signal

import pytest

from support.bus import Bus
from support.multiplexers import Tmux
from support.processes import await_exit, eventually, stat_of
from support.terminal import Terminal


class Bridge:
    def __init__(self, orcr, bus, name):
        self.orcr, self.bus, self.name = orcr, bus, name

    def exchange(self, verb, **params):
        return self.bus.ask(f"terminal.{verb}", params, service=self.name)

    def call(self, verb, **params):
        header, body = self.exchange(verb, **params)
        assert not header["failed"], body
        return body

    def error(self, verb, **params):
        header, body = self.exchange(verb, **params)
        assert header["failed"], body
        return body

    def spawn(self, script, label="a", workspace="team", **more):
        """Runs a script. The last argument sets the argv apart, as an agent's folder does."""
        argv = ["bash", "-c", script, f"/panes/{label}-of-the-test/folder"]
        return self.call("spawn", argv=argv, workspace=workspace, label=label, **more)["terminal_id"]

    def file_of(self, text):
        file = self.orcr.scratch / "keys"
        file.write_bytes(text.encode())
        return str(file)

    def await_screen(self, pane, text):
        eventually(lambda: self.call("read", terminal_id=pane)["text"] == text)

    def assert_gone(self, pane):
        requests = {"read": {}, "write": {"file": self.file_of("echo typed\r")}, "move": {"workspace": "idle"},
                    "label": {"label": "b"}, "mark": {"agent": "sh", "status": "idle"}, "attach": {}, "close": {}}
        codes = {verb: self.error(verb, terminal_id=pane, **params)["code"] for verb, params in requests.items()}
        assert codes == dict.fromkeys(requests, "not_found")


@pytest.fixture
def bridge(orcr, multiplexer):
    with Bus(orcr) as bus:
        yield Bridge(orcr, bus, multiplexer.name)


def test_a_command_runs_on_a_terminal_with_its_words_as_given(orcr, bridge, multiplexer):
    words = ["two words", "$HOME", "a;b", "#{pid}", "it's", "日本語", ""]
    script = 'test -t 0 && printf "<%s>" "$@"; read -r'
    label = "team/#{pid} $(x)"
    pane = bridge.call("spawn", argv=["bash", "-c", script, "-", *words], workspace="team", label=label)
    bridge.await_screen(pane["terminal_id"], "".join(f"<{word}>" for word in words))
    assert multiplexer.panes()[label]["workspace"] == "team"
    assert bridge.error("spawn", argv=[], workspace="team", label="a")["details"] == {"reason": "command_required"}


def test_a_command_that_may_be_running_is_not_started_again(orcr, bridge, multiplexer):
    first, other = bridge.spawn("echo up; read -r"), bridge.spawn("read -r", label="b", maybe_running=True)
    bridge.await_screen(first, "up")
    orcr.crash(bridge.name)
    assert bridge.spawn("echo up; read -r", maybe_running=True) == first != other


def test_bytes_arrive_exactly_and_once(orcr, bridge):
    told, received = orcr.channel("told"), orcr.scratch / "received"
    text = "\x1b[200~" + 'línea "日本語" 🙂 \\ $x\n\t\r\x13\x03' * 12_000 + "\x1b[201~\r"
    size = len(text.encode()) + 1
    pane = bridge.spawn(f"stty raw -echo; echo >{told}; head -c {size} >{received}; echo >{told}; read -r")
    told.get()
    file = bridge.file_of(text)
    for _ in range(2):
        bridge.call("write", terminal_id=pane, file=file)
    bridge.call("write", terminal_id=pane, file=bridge.file_of("."))
    told.get()
    assert received.read_bytes() == (text + ".").encode()


def test_the_screen_is_plain_text_whatever_it_says(bridge):
    pane = bridge.spawn(r'''printf '\e[31mred\e[0m\n%%end 1 1 1\n{"id":"x"}\n'; read -r''')
    bridge.await_screen(pane, 'red\n%end 1 1 1\n{"id":"x"}')


def test_a_pane_keeps_its_id_label_and_status_through_moves(bridge, multiplexer):
    pane, _ = bridge.spawn("echo up; read -r"), bridge.spawn("read -r", label="b", workspace="other")
    bridge.call("label", terminal_id=pane, label="team/renamed")
    for workspace, status in [("idle", "idle"), ("idle", "idle"), ("team", "working"), ("other", "blocked")]:
        bridge.call("mark", terminal_id=pane, agent="mytool", status=status)
        assert bridge.call("move", terminal_id=pane, workspace=workspace)["terminal_id"] == pane
        assert multiplexer.panes()["team/renamed"] == {"workspace": workspace, "status": status}
        bridge.await_screen(pane, "up")


@pytest.mark.parametrize("ending", ["exit", "close"])
def test_a_pane_goes_with_its_command_and_its_command_with_it(orcr, bridge, multiplexer, ending):
    told = orcr.channel("told")
    pane, other = bridge.spawn(f"echo $$ >{told}; read -r"), bridge.spawn("echo up; read -r", label="b")
    pid = int(told.get())
    bridge.call("close", terminal_id=pane) if ending == "close" else \
        bridge.call("write", terminal_id=pane, file=bridge.file_of("\r"))
    await_exit(pid)
    eventually(lambda: "a" not in multiplexer.panes())
    bridge.assert_gone(pane)
    bridge.await_screen(other, "up")


def test_commands_that_end_at_once_all_start(orcr, bridge):
    told = orcr.channel("told")
    for number in range(20):
        bridge.spawn(f"echo {number} >{told}")
    assert sorted(int(told.get()) for _ in range(20)) == list(range(20))


@pytest.mark.parametrize("signal", [15, 9])
def test_no_id_outlives_the_terminals_server(orcr, bridge, multiplexer, signal):
    old = bridge.spawn("echo old; read -r")
    bridge.await_screen(old, "old")
    multiplexer.stop(signal)
    eventually(lambda: bridge.error("read", terminal_id=old)["code"] == "not_found")
    new = bridge.spawn("echo new; read -r", label="b")
    bridge.assert_gone(old)
    bridge.await_screen(new, "new")


def test_attaching_lets_keys_through_only_on_takeover(orcr, bridge, multiplexer):
    told = orcr.channel("told")
    pane = bridge.spawn(f'echo on the screen; read -r line; echo "$line" >{told}; read -r')
    for takeover, word in [(False, "watched"), (True, "typed")]:
        with Terminal(orcr, argv=bridge.call("attach", terminal_id=pane, takeover=takeover)["command"]) as terminal:
            terminal.await_text("screen")
            terminal.type(word + "\r")
            if takeover:
                assert told.get() == "typed"
            terminal.type(multiplexer.detach_keys)
            assert terminal.process.wait(30) == 0


def test_its_own_panes_are_no_strangers(bridge):
    pane = bridge.spawn("exec -a claude cat")
    bridge.call("mark", terminal_id=pane, agent="claude", status="idle")
    assert bridge.call("strangers") == {"agents": []}
    bridge.assert_gone("no such pane")


def test_panes_that_end_in_the_same_instant_take_no_other_with_them(orcr, bridge, multiplexer):
    told = orcr.channel("told")
    survivor = bridge.spawn("echo alive; read -r", "survivor", "other")
    for turn in range(5):
        pids = []
        for label in "a", "b":
            bridge.spawn(f"echo $$ $PPID >{told}; read -r", f"{label}{turn}", f"team{turn}")
            pid, server = map(int, told.get().split())
            pids.append(pid)
        os.kill(server, signal.SIGSTOP)
        for pid in pids:
            os.kill(pid, signal.SIGKILL)
            await_exit(pid)
        os.kill(server, signal.SIGCONT)
        eventually(lambda: list(multiplexer.panes()) == ["survivor"])
    bridge.await_screen(survivor, "alive")


@pytest.fixture
def tmux(orcr):
    tmux = Tmux(orcr).choose()
    with Bus(orcr) as bus:
        yield tmux, Bridge(orcr, bus, tmux.name)


def test_tmux_outlives_panes_that_end_as_the_bridge_comes_back(orcr, tmux):
    tmux, bridge = tmux
    kept = bridge.spawn("echo up; read -r", label="kept")
    for _ in range(5):
        tmux.run(*(word for ms in range(10, 70) for word in ("new-session", "-d", "sleep", ms / 1000, ";")))
        orcr.crash("tmux")
        bridge.await_screen(kept, "up")
    eventually(lambda: list(tmux.panes()) == ["kept"])


def test_tmux_keeps_no_pane_that_ended_while_a_bridge_was_connecting(orcr, tmux):
    tmux, bridge = tmux
    kept, *ended = (bridge.spawn("echo up; read -r", label=label) for label in "abc")
    tmux.run("set", "-g", "remain-on-exit", "on")
    for pane in ended:
        bridge.call("write", terminal_id=pane, file=bridge.file_of("\r"))
    eventually(lambda: tmux.run("list-panes", "-a", "-F", "#{pane_dead}").count("1") == 2)
    orcr.crash("tmux")
    for pane in ended:
        bridge.assert_gone(pane)
    bridge.await_screen(kept, "up")
    assert tmux.run("show", "-gv", "remain-on-exit") == "off"


def test_tmux_lists_no_pane_as_a_login(orcr, tmux):
    tmux, bridge = tmux
    bridge.await_screen(bridge.spawn("echo up; read -r"), "up")
    _, fields = stat_of(tmux.run("display-message", "-p", "#{pid}"))
    faults_of_reaped_children = fields[8]
    assert faults_of_reaped_children == "0", "tmux has run libutempter's helper"


def test_no_key_takes_a_tmux_viewer_out_of_its_pane(orcr, tmux):
    tmux, bridge = tmux
    told = orcr.channel("told")
    pane, _ = (bridge.spawn(f'echo up; read -r line; echo "{label} $line" >{told}; read -r', label) for label in "ab")
    with Terminal(orcr, argv=bridge.call("attach", terminal_id=pane, takeover=True)["command"]) as viewer:
        viewer.await_text("up")
        viewer.type("".join("\x02" + key for key in 'c%"()s:x&\x1a') + "typed\r")
        assert told.get() == "a typed"
    assert sorted(tmux.panes()) == ["a", "b"]


def test_a_tmux_pane_that_shares_its_session_is_not_taken_over(tmux):
    tmux, bridge = tmux
    pane = bridge.spawn("read -r")
    tmux.run("new-window", "-d", "-t", tmux.run("display-message", "-p", "-t", pane.split(":")[1], "#{session_id}"))
    assert bridge.error("attach", terminal_id=pane, takeover=True)["details"] == {"reason": "shared_session"}
    assert bridge.call("attach", terminal_id=pane, takeover=False)["command"]
