"""A prompt arrives once, as text, and is acknowledged only with a receipt."""
import time

from support.providers import interactive

ECHO = 'turn() { orcr-hook accepted; printf %s "$prompt" | orcr-hook done; }\n'


def test_text_arrives_exactly_and_never_as_keys(orcr, agents):
    orcr.provider("echo", interactive(ECHO), kind="interactive")
    agents.idle("a", "-a", "echo")
    large = "línea 日本語 🙂\t$(x) `y` #{z} ; \\\n" * 2600 + "end"
    for prompt, arrives in [(large, large), ("a\x1b[201~\rb\x03", "a[201~\nb"), ("-x", "-x")]:
        sent = orcr.json("agent", "send", "--wait", "a", "-", input=prompt)
        assert sent["response"]["text"] == arrives


def test_an_oversized_prompt_is_refused(orcr, agents):
    agents.idle("a")
    assert orcr.error("agent", "send", "a", "-", input="x" * 1_000_001)["code"] == "invalid_request"
    assert agents.show("a")["input_seq"] == 0


def test_a_swallowed_enter_is_pressed_again_and_the_text_is_not(orcr, agents):
    swallow = (
        'turn() { IFS= read -r -N 1 key; orcr-hook accepted; printf "%s %q" "$prompt" "$key" | orcr-hook done; }\n'
    )
    orcr.provider("deaf", interactive(swallow), kind="interactive")
    agents.idle("a", "-a", "deaf")
    assert orcr.out("agent", "send", "--wait", "a", "once") in ("once $'\\r'", "once $'\\n'")
    assert agents.show("a")["input_seq"] == 1


def test_without_a_receipt_send_fails_and_wait_does_not_pass(orcr, agents):
    orcr.provider("mute", interactive("turn() { cat >/dev/null; }\n"), kind="interactive")
    agents.idle("a", "-a", "mute")
    assert orcr.error("agent", "send", "a", "hello")["details"]["cause"] == "delivery_unknown"
    assert agents.wait("a", check=4)["reason"] == "blocked:unknown"


def test_earlier_idleness_cannot_satisfy_a_later_wait(orcr, agents):
    go = orcr.channel("go")
    agents.wait(agents.run("a", "echo first", "-a", "repl"))
    assert orcr.out("agent", "send", "a", f"read -r <{go}; echo second") == "a delivered (while idle) input_seq=2"
    agents.wait("a", "--timeout", "20ms", check=3)
    go.put()
    agents.wait("a")
    assert agents.response("a") == "second"


def test_each_caller_of_send_wait_gets_its_own_reply(orcr, agents):
    for provider in ["sh", "repl"]:
        agents.run(provider, None, "-a", provider)
        callers = [orcr.spawn("agent", "send", "--wait", provider, f"echo {number}") for number in range(8)]
        assert [caller.communicate()[0] for caller in callers] == [f"{number}\n" for number in range(8)]


def test_a_permission_prompt_takes_an_answer_and_never_a_send(orcr, agents):
    agents.run("a", "echo rm -rf | orcr-hook blocked permission; false", "-a", "repl")
    assert agents.wait("a", check=4)["blocked_detail"] == "rm -rf"
    error = orcr.error("agent", "send", "a", "yes")
    assert error["exit"] == 7 and "answer" in error["message"] and "attach" in error["message"]
    assert orcr.error("agent", "answer", "a", "sure")["details"]["reason"] == "answer_required"
    assert agents.show("a")["status"] == "blocked"


def test_a_question_is_answered_by_answer_or_by_send(orcr, agents):
    ask = "echo Which? | orcr-hook blocked question; false"
    agents.run("a", ask, "-a", "repl")
    for verb in ["answer", "send"]:
        assert agents.wait("a", check=4)["reason"] == "blocked:question"
        orcr.run("agent", verb, "a", f"echo by {verb}")
        agents.wait("a")
        assert agents.response("a") == f"by {verb}"
        assert orcr.error("agent", "answer", "a", "more")["exit"] == 7
        orcr.run("agent", "send", "a", ask)


def test_a_limit_has_its_reset_time_and_a_send_clears_it(orcr, agents):
    error = orcr.error(
        "agent", "ask", "--name", "a", "-a", "repl", "-p", "orcr-hook blocked limit --resets-in 1h; false"
    )
    assert (error["exit"], error["details"]["blocked_kind"]) == (4, "limit")
    assert abs(agents.show("a")["resets_at"] / 1000 - time.time() - 3600) < 120
    assert orcr.out("agent", "send", "--wait", "a", "echo again") == "again"


def test_interrupt_stops_the_turn_first(orcr, agents):
    began = orcr.channel("began")
    agents.run("a", f"exec python3 -c 'import time; print(file=open(\"{began}\", \"w\"), flush=True); time.sleep(600)'")
    began.get()
    assert orcr.out("agent", "send", "--interrupt", "--wait", "a", "echo instead") == "instead"


def test_work_begun_in_the_pane_opens_a_turn(orcr, agents, multiplexer):
    uuid = agents.idle("a", "-a", "repl")
    multiplexer.type(orcr.await_event("agent.location_changed", uuid=uuid)["pane_id"], "\x1b[200~echo typed\x1b[201~\r")
    orcr.await_event("agent.turn_completed", uuid=uuid, input_seq=1)
    assert agents.response("a") == "typed"


def test_a_send_to_an_agent_that_dies_fails(orcr, agents):
    orcr.provider("brief", interactive("turn() { exit; }\n"), kind="interactive")
    agents.idle("a", "-a", "brief")
    assert orcr.error("agent", "send", "a", "hello")["exit"] == 6
