"""pam_btp.so by itself, against a verifier that is scripted, broken or absent."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from harness import build
from harness.machine import PASSWORD
from harness.scripted import (
    ADVICE,
    AUTHENTICATE,
    LOGGED_IN,
    MISS,
    OUTCOMES,
    POOR_TOUCH,
    prompt,
    reply,
    verdict,
)

UNAVAILABLE = "PAM_AUTHINFO_UNAVAIL"


def inspect(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_exports_only_the_two_entry_points():
    symbols = inspect("nm", "-D", "--defined-only", "-j", build.MODULE).split()
    assert symbols == ["pam_sm_authenticate", "pam_sm_setcred"]


def test_links_only_libc_and_libpam():
    needed = re.findall(r"\(NEEDED\).*\[(\S+?)\.so", inspect("readelf", "-d", build.PLAIN_MODULE))
    assert {name for name in needed if not name.startswith("ld-linux")} == {"libpam", "libc"}


def test_cannot_fork_exit_print_or_read_the_environment():
    imports = inspect("nm", "-D", "--undefined-only", "-j", build.PLAIN_MODULE)
    forbidden = r"v?fork|clone|exec\w+|posix_spawn|system|pthread_create|_?exit|abort|dlopen"
    forbidden += r"|signal|sigaction|stdin|stdout|stderr|puts|write|(secure_)?getenv"
    assert "connect@" in imports
    assert not re.findall(rf"^({forbidden})@", imports, re.MULTILINE)


def test_defaults_and_options_reach_the_verifier(machine, scripted):
    stack = [f"auth required {machine.module} socket={machine.socket}"]
    machine.start_login(stack=stack, user="DOMAIN\\zoë")
    assert scripted.accept() == (AUTHENTICATE, 3, 10, False, False, "DOMAIN\\zoë", "login")
    machine.start_login("rhost=far", "authenticate", options="max-tries=7 timeout=99", user="u")
    assert scripted.accept() == (AUTHENTICATE, 7, 99, True, False, "u", "login")


@pytest.mark.parametrize(
    "option",
    ["max-trys=3", "max-tries=0", "max-tries=21", "max-tries=", "timeout=-1", "timeout=1s"]
    + ["timeout=4294967297", "debug=1", "socket=relative", "socket=/" + "x" * 107],
)
def test_a_bad_option_is_refused_and_logged(machine, scripted, option):
    login = machine.login(options=option)
    assert login.result == "PAM_SERVICE_ERR"
    assert option in login.stderr
    assert not scripted.has_caller()


@pytest.mark.parametrize("user", ["x" * 256, "x" * 5000])
def test_a_long_name_is_not_cut_to_fit(machine, scripted, user):
    assert machine.login(user=user).result == UNAVAILABLE
    assert not scripted.has_caller()


def test_each_outcome_has_one_result_and_its_own_words(machine, scripted):
    results = {"MATCH": "PAM_SUCCESS"}
    results |= dict.fromkeys(["TRIES_USED", "LOCKED_OUT", "TURNED_OFF"], "PAM_MAXTRIES")
    silent = {"MATCH", "NOT_ENROLLED", "NOT_ALLOWED", "REMOTE", "LID_SHUT", "NOTED"}
    login = machine.start_login(f"repeat={len(OUTCOMES)}", "authenticate")
    for outcome in OUTCOMES:
        scripted.answer(verdict(outcome, wait=30))
    login.finish()
    assert login.said("result") == [results.get(outcome, UNAVAILABLE) for outcome in OUTCOMES]
    assert len(set(login.said("error"))) == len(set(OUTCOMES) - silent)
    assert "Too many misses: fingerprints are locked for 30 seconds." in login.said("error")
    assert login.said("info") == []
    assert login.stderr == ""


@pytest.mark.parametrize(
    "fingers, swipe, expected",
    [
        (1 << 6, False, "Press your right index finger on the reader for gdm-fingerprint"),
        (1 << 0, True, "Swipe your left thumb across the reader for gdm-fingerprint"),
        (1 << 4 | 1 << 9, False, "your left little finger or your right little finger"),
        (0b111, False, "any enrolled finger"),
    ],
)
def test_prompt_names_finger_gesture_and_service(machine, scripted, fingers, swipe, expected):
    login = machine.start_login("silent", "authenticate", service="gdm-fingerprint")
    scripted.answer(prompt(fingers, swipe), verdict("TIMEOUT"))
    (shown,) = login.finish().said("info")
    assert expected in shown


def test_advice_and_misses_are_errors_so_that_info_means_ready(machine, scripted):
    login = machine.start_login()
    poor = [reply(POOR_TOUCH, advice=number) for number in range(len(ADVICE))]
    scripted.answer(prompt(), *poor, reply(MISS), prompt(), verdict("MATCH"))
    assert login.finish().result == "PAM_SUCCESS"
    assert len(login.said("info")) == 2
    assert len(set(login.said("error"))) == len(ADVICE) + 1


def test_messages_are_translated(machine, scripted, accounts):
    locales = machine.directory / "locales"
    shutil.copytree("/usr/lib/locale/C.utf8", locales / "de_DE.utf8")
    directory = re.search(rb"(/[\w/]+/locale)\0", build.MODULE.read_bytes())[1].decode()
    if not os.path.isdir(directory):
        pytest.skip(f"{directory} does not exist")
    assert machine.spawn(["mount", "--bind", build.BUILD / "po", directory]).finish().status == 0
    login = machine.start_login(env={"LC_ALL": "de_DE.utf8", "LOCPATH": str(locales)})
    scripted.answer(prompt(), verdict("TIMEOUT"))
    expected = "Legen Sie Ihren rechten Zeigefinger für login auf das Lesegerät"
    assert login.finish().said("info") == [expected]


MATCH = verdict("MATCH")


@pytest.mark.parametrize(
    "sent",
    [b"", prompt(), MATCH[:-1], b"BTP\x02" + MATCH[4:], b"\0" * 99, b"\xff" * 99]
    + [reply(4, outcome=len(OUTCOMES)), reply(MISS, outcome=OUTCOMES.index("MATCH"))],
    ids=["nothing", "prompt", "cut", "newer", "zeros", "ones", "range", "not-a-verdict"],
)
def test_a_verifier_that_crashes_or_babbles_grants_nothing(machine, scripted, sent):
    login = machine.start_login()
    scripted.answer(sent)
    scripted.hang_up()
    assert login.finish().result == UNAVAILABLE
    assert "the verifier" in login.stderr and "out of order" in login.stdout


@pytest.mark.parametrize("sent", [b"", prompt() + MATCH[:5]], ids=["mute", "midway"])
def test_a_hung_verifier_gives_way_to_the_password(machine, scripted, sent):
    login = machine.start_login(stack=machine.password_stack("timeout=1"))
    scripted.answer(sent)
    login.write_line(PASSWORD)
    assert login.finish().result == "PAM_SUCCESS"
    assert "did not answer in time" in login.stderr and "Timed out" in login.stdout


def test_a_verifier_that_never_stops_talking_is_cut_off(machine, scripted):
    login = machine.start_login(options="timeout=1")
    scripted.answer(prompt())
    while login.await_touch():
        try:
            scripted.send(prompt())
        except ConnectionError:
            break
    assert login.finish().result == UNAVAILABLE


IMPOSTOR = """
import os, socket, sys
listener = socket.socket(socket.AF_UNIX)
listener.bind(sys.argv[1])
os.setuid(65534)
listener.listen()
print("ready", flush=True)
connection = listener.accept()[0]
heard = connection.recv(999)
print(len(heard), flush=True)
heard and connection.send(bytes.fromhex(sys.argv[2]))
"""


def test_an_impostor_verifier_is_told_nothing_and_not_believed(as_root, machine):
    impostor = machine.spawn([sys.executable, "-c", IMPOSTOR, machine.socket, MATCH.hex()])
    assert impostor.read_line() == "ready"
    login = machine.login()
    assert login.result == UNAVAILABLE
    assert "uid 65534" in login.stderr
    assert impostor.read_line() == "0"


def test_failure_is_never_ignored(machine):
    stack = [f"auth required {machine.btp()}", "auth required pam_permit.so"]
    assert machine.login(stack=stack).result == UNAVAILABLE


def test_a_retry_storm_writes_no_log_unless_debugging(machine):
    assert machine.login(steps=["repeat=50", "authenticate"]).stderr == ""
    assert str(machine.socket) in machine.login(options="debug").stderr


def test_setcred_succeeds_after_a_sufficient_grant(machine, scripted):
    stack = [f"auth sufficient {machine.btp()}", "auth required pam_deny.so"]
    login = machine.start_login("login", stack=stack)
    scripted.answer(MATCH)
    assert login.finish().result == "PAM_SUCCESS"


@pytest.mark.parametrize(
    "outcome, result", [("TIMEOUT", UNAVAILABLE), ("TRIES_USED", "PAM_MAXTRIES")]
)
def test_three_passes_of_sudo_ask_once(machine, scripted, outcome, result):
    login = machine.start_login(*["authenticate"] * 3, service="sudo")
    scripted.answer(prompt(), verdict(outcome))
    assert login.finish().said("result") == [result] * 3
    assert not scripted.has_caller()


@pytest.mark.parametrize("service", ["sudo", "swaylock"])
def test_a_grant_is_never_reused_on_its_handle(machine, scripted, service):
    login = machine.start_login("authenticate", "authenticate", service=service)
    scripted.answer(MATCH)
    scripted.answer(verdict("TIMEOUT"))
    assert login.finish().said("result") == ["PAM_SUCCESS", UNAVAILABLE]


def test_a_locker_gets_a_new_wait_on_the_same_handle(machine, scripted):
    login = machine.start_login("authenticate", "authenticate", service="swaylock")
    scripted.answer(verdict("TIMEOUT"))
    scripted.answer(MATCH)
    assert login.finish().said("result") == [UNAVAILABLE, "PAM_SUCCESS"]


def test_confirm_takes_a_password_without_waking_the_reader(machine, scripted):
    login = machine.start_login(stack=machine.password_stack("confirm"))
    login.write_line(PASSWORD)
    assert login.finish().result == "PAM_SUCCESS"
    assert len(login.said("prompt")) == 1
    assert not scripted.has_caller()


def test_confirm_needs_an_empty_answer_before_the_reader(machine, scripted):
    assert machine.login(options="confirm").result == UNAVAILABLE
    assert not scripted.has_caller()
    login = machine.start_login(options="confirm")
    login.write_line("")
    scripted.answer(prompt(), MATCH)
    assert login.finish().result == "PAM_SUCCESS"


@pytest.mark.parametrize(
    "caller, options, handed_on",
    [("root", "set-authtok", True), ("root", "", False), ("alice", "set-authtok", False)],
)
def test_the_secret_is_opt_in_and_for_root(machine, scripted, accounts, caller, options, handed_on):
    secret = bytes(range(224, 256))
    stack = [f"auth requisite {machine.btp(options)}", f"auth required {machine.witness}"]
    login = machine.start_login(stack=stack, wrapper=accounts.become(caller))
    assert scripted.answer(verdict("MATCH", secret=secret)).wants_secret == handed_on
    assert login.finish().said("info") == [f"authtok={secret.hex() if handed_on else '(unset)'}"]


class TestLoggedInAnotherWay:
    def test_is_reported_for_the_user_who_gave_the_password(self, as_root, machine, scripted):
        steps = "ruser=alice", "authenticate", "user=root", "setcred", "setcred"
        login = machine.start_login(*steps, user="alice", stack=machine.password_stack())
        scripted.answer(verdict("TURNED_OFF"))
        login.write_line(PASSWORD)
        note = scripted.answer(verdict("NOTED"))
        assert (note.kind, note.user) == (LOGGED_IN, "alice")
        assert login.finish().said("result") == ["PAM_SUCCESS"] * 3
        assert not scripted.has_caller()

    @pytest.mark.parametrize(
        "password, steps",
        [
            ("wrong", ["login", "delete-cred"]),
            (PASSWORD, ["setcred"]),
            ("wrong", ["rhost=far", "authenticate", "setcred"]),
        ],
        ids=["wrong password", "cron or a cached sudo", "ssh key after a wrong password"],
    )
    def test_is_not_reported(self, as_root, machine, scripted, password, steps):
        machine.login_by_password(password, steps)
        assert not scripted.has_caller()

    def test_is_not_reported_for_an_earlier_name_on_the_handle(self, as_root, machine, scripted):
        guest = "auth sufficient pam_succeed_if.so quiet user = root"
        stack = [guest, *machine.password_stack("watch-only")]
        steps = "authenticate", "user=root", "authenticate", "setcred"
        login = machine.start_login(*steps, user="nobody", stack=stack)
        login.write_line("wrong")
        assert login.finish().said("result")[:2] == ["PAM_AUTH_ERR", "PAM_SUCCESS"]
        assert not scripted.has_caller()

    def test_is_not_reported_by_an_ordinary_user(self, machine, scripted, accounts):
        assert machine.login_by_password(wrapper=accounts.become("alice")).result == "PAM_SUCCESS"
        assert not scripted.has_caller()

    def test_a_finger_does_not_count_even_before_a_watching_line(self, as_root, machine, scripted):
        stack = [f"auth required {machine.btp()}", f"auth optional {machine.btp('watch-only')}"]
        login = machine.start_login("login", stack=stack)
        scripted.answer(MATCH)
        assert login.finish().result == "PAM_SUCCESS"
        assert not scripted.has_caller()

    def test_a_hung_verifier_does_not_spoil_the_login(self, as_root, machine, scripted):
        assert machine.login_by_password().result == "PAM_SUCCESS"
        assert scripted.has_caller()
