"""The helper has no privileges and is not believed, and no scan leaves memory."""

import os
import re
import shutil
import signal
import struct
from pathlib import Path

import pytest
from harness import build, fingers
from harness.caller import Caller, serving
from harness.fingers import OWNER, STRANGER
from harness.process import wait_until
from harness.system import READER_UID

FOUND, READY, RETRY, IMAGE, FAILED = range(1, 6)


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name: value.split() for name, value in (line.split(":", 1) for line in lines)}


def test_the_helper_is_confined(system):
    assert Caller(system).ask("alice") == "prompt"
    server, helper = serving(system)
    status = status_of(helper)
    assert status["Uid"] == status["Gid"] == [str(READER_UID)] * 4
    assert status["Groups"] == [] and status["NoNewPrivs"] == ["1"]
    assert int(status["CapPrm"][0], 16) == 0
    assert os.getsid(helper) == helper

    variables = Path(f"/proc/{helper}/environ").read_text().split("\0")[:-1]
    names = {variable.split("=")[0] for variable in variables}
    assert names == {"FP_VIRTUAL_IMAGE", "FP_DRIVERS_WHITELIST", "FP_DRIVERS_ALLOWLIST"}
    opened = {os.readlink(link) for link in Path(f"/proc/{helper}/fd").iterdir()}
    assert {path for path in opened if path.startswith("/")} == {"/dev/null"}

    assert "libfprint" in Path(f"/proc/{helper}/maps").read_text()
    assert "libfprint" not in Path(f"/proc/{server}/maps").read_text()
    system.reader.touch(fingers.probe(OWNER))
    system.await_log("granted alice")


def test_the_helpers_account_cannot_read_the_store(system, accounts):
    stored = system.spawn(["find", "/etc/btp/templates", "/var/lib/btp", "-type", "f"]).finish()
    assert len(stored.lines) >= 3
    for path in stored.lines:
        attempt = system.spawn([*accounts.become("btp"), "cat", path]).finish()
        assert "Permission denied" in attempt.stderr, attempt


def test_without_its_account_the_helper_does_not_run(system, accounts):
    accounts.remove("btp")
    assert Caller(system).ask("alice") == "reader_fault"
    system.await_log("systemd-sysusers")


def report(kind, retry=0, error=0, size=(0, 0), model=b"virtual_image", detail=b""):
    return struct.pack("<5B2H64s64s64s", kind, retry, error, 0, 0, *size, model, b"Fake", detail)


PROMPTED = report(FOUND) + report(READY)
LIES = {
    "silence": b"",
    "no such kind": report(9),
    "out of turn": report(IMAGE, size=(1, 1)) + b"\0",
    "endless name": report(FOUND, model=b"x" * 64),
    "forged log line": report(FAILED, detail=b"x\ngranted root"),
    "no such error": report(FAILED, error=200),
    "no such retry": PROMPTED + report(RETRY, retry=200),
    "empty image": PROMPTED + report(IMAGE, size=(0, 9)),
    "huge image": PROMPTED + report(IMAGE, size=(4096, 4096)) + bytes(4096 * 4096),
    "short image": PROMPTED + report(IMAGE, size=(99, 99)) + bytes(50),
}


def test_a_lying_helper_is_only_a_broken_reader(machine):
    machine.enrol_quickly()
    machine.verifyd = shutil.copy(build.VERIFYD, machine.directory)
    helper, script = machine.directory / "btp-reader", machine.directory / "script"
    helper.write_text("#!/bin/sh\nexec cat script >&0\n")
    helper.chmod(0o755)
    machine.start_verifier()
    for name, lie in LIES.items():
        script.write_bytes(lie)
        caller = Caller(machine)
        heard = caller.ask(machine.user)
        if lie.startswith(PROMPTED):
            assert heard == "prompt", name
            heard = caller.hear()
        assert heard == "reader_fault", name
    assert "granted" not in machine.verifier.stderr


def test_no_scan_is_written_to_a_file(as_root, machine):
    """Every write of the verifier and its helper is traced, with the file that it goes to."""
    machine.enrol_quickly()
    trace = machine.directory / "trace"
    calls = "write,writev,pwrite64,pwritev,pwritev2,sendfile,splice,ftruncate,fallocate"
    tracer = ["strace", "--daemonize", "-fqqy", "-s0", "-e", calls, "-o", trace]
    machine.start_verifier(tracer, {"ASAN_OPTIONS": "detect_leaks=0", "G_MESSAGES_DEBUG": "all"})
    touches = fingers.probe(STRANGER), fingers.probe(OWNER)
    assert machine.login(*touches).result == "PAM_SUCCESS"

    writes = re.findall(r"\(\d+<(/[^>]*)>.* = (\d+)$", trace.read_text(), re.MULTILINE)
    written = [(path, int(size)) for path, size in writes if path != "/dev/null"]
    assert any("/tallies/" in path for path, _ in written)
    assert sum(size for _, size in written) < 2048, written


def dump_cores(machine):
    """A wrapper under which a crash leaves a core in the machine's directory."""
    if re.match("[|/@]", Path("/proc/sys/kernel/core_pattern").read_text()):
        pytest.skip("this system sends core dumps elsewhere")
    wrapper = ["prlimit", "--core=unlimited", "env", "-C", machine.directory]
    machine.spawn([*wrapper, "sh", "-c", "kill -ABRT $$"]).finish()
    cores = list(machine.directory.glob("core*"))
    if not cores:
        pytest.skip("this system writes no core dumps")
    cores[0].unlink()
    return wrapper


@pytest.mark.parametrize("victim", [0, 1], ids=["verifier", "helper"])
def test_a_crash_leaves_no_core(machine, victim):
    machine.enrol_quickly()
    machine.verifyd = shutil.copy(build.VERIFYD, machine.directory)
    shutil.copy(build.READER, machine.directory)
    machine.start_verifier(dump_cores(machine))
    login = machine.start_login().feed(machine.reader, [fingers.probe(STRANGER)])
    assert login.await_touch()
    os.kill(serving(machine)[victim], signal.SIGABRT)
    assert login.finish().result == "PAM_AUTHINFO_UNAVAIL"
    assert not list(machine.directory.glob("core*"))


def test_memory_is_locked_against_swap(as_root, enrolled):
    if build.sanitizer_runtimes():
        pytest.skip("the address sanitizer ignores mlockall")
    assert Caller(enrolled).ask(enrolled.user) == "prompt"
    for pid in serving(enrolled):
        wait_until(lambda pid=pid: int(status_of(pid)["VmLck"][0]) > 0, "memory to be locked")
