"""
The real programs, killed or failed at the system calls that change the disk, and on a disk that
is really full. tests/unit/test_faults.c does the same to the store at every system call.
"""

import shutil
import signal

import pytest
from harness import fingers
from harness.fingers import OWNER, STRANGER, probe
from harness.stored import Stored, snapshot


@pytest.fixture
def inject(machine):
    """Gives the options that make the nth call of a kind go wrong."""
    tracer = ["strace", "-qq", "-o", "/dev/null"]
    if not shutil.which("strace") or machine.spawn([*tracer, "true"]).finish().status != 0:
        pytest.skip("needs strace")
    # Making it would add a flush to the count.
    (machine.root / "run/btp").mkdir(parents=True, exist_ok=True)
    # The leak checker needs ptrace for itself.
    env = {"ASAN_OPTIONS": machine.env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}

    def options(call, nth, fault):
        wrapper = [*tracer, "-e", f"trace={call}", "-e", f"inject={call}:{fault}:when={nth}"]
        return {"wrapper": wrapper, "env": env}

    return options


# The record is flushed and renamed and its directory flushed; then the same for the seed file.
@pytest.mark.parametrize(
    "call, nth, fault, survivor",
    [
        ("/^renameat", 1, "signal=KILL", OWNER),
        ("/^renameat", 2, "signal=KILL", OWNER),
        ("fdatasync", 2, "error=EIO", OWNER),
        ("fsync", 2, "signal=KILL", STRANGER),
    ],
)
def test_a_replacement_is_whole_or_not_at_all(owner, inject, call, nth, fault, survivor):
    enroll = owner.run_enroll(
        owner.user, touches=fingers.touches(STRANGER), **inject(call, nth, fault)
    )
    assert enroll.status in (-signal.SIGKILL, 16) and not enroll.named("enrolled")
    for finger in OWNER, STRANGER:
        assert owner.verify(finger).status == (0 if finger == survivor else 1)


@pytest.mark.parametrize("action", ["--revoke", "--reissue"])
def test_the_first_change_to_the_disk_is_the_revocation(owner, inject, action):
    before = snapshot(owner)
    failed = owner.run_enroll(action, owner.user, **inject("unlinkat", 1, "error=EROFS"))
    assert failed.failure == (16, "io") and not failed.named("revoked")
    assert snapshot(owner) == before

    killed = owner.run_enroll(action, owner.user, **inject("unlinkat", 2, "signal=KILL"))
    assert killed.status == -signal.SIGKILL and Stored(owner).records
    assert owner.verify().failure == (4, "not-enrolled")


def test_a_match_that_cannot_be_recorded_is_no_match(owner, inject):
    assert owner.verify(**inject("/^renameat", 1, "error=EIO")).failure == (16, "io")
    assert Stored(owner).tally.misses == 0
    assert owner.verify(STRANGER).status == 1
    assert owner.verify(**inject("fdatasync", 1, "error=EIO")).failure == (16, "io")
    assert Stored(owner).tally.misses == 2
    assert not owner.verify(**inject("fdatasync", 1, "signal=KILL")).named("match")
    assert Stored(owner).tally.misses == 3
    assert owner.verify(**inject("fdatasync", 2, "error=ENOSPC")).failure == (16, "io")


def test_a_full_disk_denies_and_loses_nothing_and_allows_revoking(accounts, machine):
    def shell(script):
        return machine.spawn(["sh", "-ec", script, machine.root]).finish().status

    assert shell('mkdir "$0/var"; mount -t tmpfs -o size=256k,mode=755 none "$0/var"') == 0
    machine.enrol()
    machine.start_verifier()
    fill = 'cat /dev/zero >"$0/var/filler"'

    assert shell(fill) != 0
    assert machine.login(probe(OWNER)).result == "PAM_AUTHINFO_UNAVAIL"
    machine.await_log("No space left")
    assert machine.login_by_password().result == "PAM_SUCCESS"
    assert machine.run_enroll("alice", touches=fingers.touches(STRANGER)).failure == (16, "io")

    assert shell('rm "$0/var/filler"') == 0
    assert machine.login(probe(OWNER)).result == "PAM_SUCCESS"
    assert shell(fill) != 0
    # Now that the tally exists it needs no more room, and goes on counting.
    assert machine.verify(STRANGER).status == 1
    assert machine.run_enroll("--list").events[0]["misses"] == 1
    assert machine.run_enroll("--revoke", "alice").status == 0
    assert machine.verify().failure == (4, "not-enrolled")
