"""The story that tools/demo tells. It stops with status 1 at any step that goes otherwise."""

import shutil
import sys
import tempfile
from pathlib import Path

from harness import build
from harness.fingers import OWNER, STRANGER, probe, touches
from harness.machine import Machine


def step(title):
    print(f"\n{title}", flush=True)


def enrol(machine, *arguments):
    print("  $ btp-enroll", *arguments, machine.user, flush=True)
    enroll = machine.spawn([build.ENROLL, "--root", machine.root, *arguments, "--", machine.user])
    images = iter(touches(OWNER))
    while (line := enroll.read_line()) is not None:
        print("   ", line, flush=True)
        if line.startswith("Swipe the finger"):
            machine.reader.touch(next(images))
    if enroll.finish().status != 0:
        sys.exit(f"The enrolment failed: {enroll!r}")
    (record,) = machine.root.glob("etc/btp/templates/*/*")
    name = record.relative_to(machine.root)
    print(f"    Stored: {str(name)[:40]}..., {record.stat().st_size} bytes, encrypted")
    return record


def log_in(machine, finger, expected):
    print("  > pam_authenticate()", flush=True)
    login = machine.login(probe(finger), options="max-tries=1")
    for line in login.lines:
        print("   ", line.split(": ", 1)[1])
    if login.result != expected:
        sys.exit(f"Expected {expected}: {login!r}\n{machine.verifier!r}")


def tell(machine):
    step("1. Enrol a synthetic finger on libfprint's virtual reader")
    old_record = enrol(machine)
    machine.start_verifier()

    step("2. Log in through libpam, with a new impression of that finger")
    log_in(machine, OWNER, "PAM_SUCCESS")

    step("3. Another finger is refused")
    log_in(machine, STRANGER, "PAM_MAXTRIES")

    step("4. A thief copies the record, so reissue: the same finger, under a new seed")
    stolen = shutil.copy(old_record, machine.directory)
    new_record = enrol(machine, "--reissue")
    log_in(machine, OWNER, "PAM_SUCCESS")

    step("5. The old record, put back under either name, is refused even for the right finger")
    shutil.copy(stolen, old_record)
    shutil.copy(stolen, new_record)
    log_in(machine, OWNER, "PAM_AUTHINFO_UNAVAIL")

    step("All five steps went as they should.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="btp-demo-") as scratch:
        demo_machine = Machine(Path(scratch), cache=None)
        with demo_machine.cleanup:
            tell(demo_machine)
