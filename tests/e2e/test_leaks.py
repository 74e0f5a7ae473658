"""A lock screen or a display manager stays up for months, and authenticates again and again."""

import re

from harness.scripted import MISS, prompt, reply, verdict
from harness.terminal import Terminal

ENDINGS = [
    prompt() + verdict("MATCH", secret=b"k" * 32),
    prompt() + reply(MISS) + prompt() + verdict("TRIES_USED"),
    verdict("NOT_ENROLLED"),
    verdict("LOCKED_OUT", wait=30),
]
WARM_UP = 100
# The allocator counts its cache as in use. The least leak, 32 bytes a call, is well above this.
HEAP_JITTER = 2048


def assert_no_growth(before, after):
    heap, descriptors = zip(*(re.findall(r"\d+", usage) for usage in (before, after)), strict=True)
    assert int(heap[1]) - int(heap[0]) < HEAP_JITTER
    assert descriptors[1] == descriptors[0]


def test_ten_thousand_authentications_on_one_handle_leak_nothing(machine, scripted):
    calls = 10_000
    steps = [*["authenticate"] * WARM_UP, "usage", *["authenticate"] * calls, "usage"]
    login = machine.start_login(*steps, options="set-authtok")
    for call in range(WARM_UP + calls):
        scripted.answer(ENDINGS[call % len(ENDINGS)])
        while not login.read_line().startswith("result: "):
            pass
    login.finish()
    assert login.said("result").count("PAM_SUCCESS") == (WARM_UP + calls) // len(ENDINGS)
    assert_no_growth(*login.said("usage"))


def test_handles_on_a_terminal_leak_nothing(machine, scripted):
    handles = 3 * WARM_UP
    terminal = Terminal(
        machine, machine.login_command(f"repeat={handles}", "authenticate", "usage")
    )
    for call in range(handles):
        scripted.answer(ENDINGS[call % len(ENDINGS)])
        terminal.expect(r"usage: [^\n]*\n")
    terminal.finish()
    usage = re.findall("usage: .*", terminal.screen)
    assert_no_growth(usage[WARM_UP - 1], usage[-1])
