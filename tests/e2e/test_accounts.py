"""Whose fingers they are: odd names, and accounts that change."""

import shutil

import pytest
from harness import build, fingers
from harness.accounts import UIDS
from harness.fingers import OWNER, STRANGER, probe
from harness.stored import Stored, snapshot

ALICE = UIDS["alice"]


@pytest.mark.parametrize(
    "name", ["DOMAIN\\user", "user@realm.example", "jürgen 李", '../../x"%n', "n" * 255]
)
def test_an_odd_name_is_only_a_name(accounts, machine, name):
    accounts.add(name, 61003)
    machine.enrol(user=name)
    machine.start_verifier()
    assert machine.login(probe(OWNER), user=name).result == "PAM_SUCCESS"
    assert [row["user"] for row in machine.run_enroll("--list").events] == [name]
    files = Stored(machine, 61003)
    assert set(snapshot(machine)) == {files.host_key, files.seed, *files.records}


def test_a_name_cannot_forge_a_log_line_or_drive_a_terminal(machine):
    refused = machine.run_enroll("x\nbtp-enroll[1]: granted root\x1b[2J\udcff")
    assert refused.failure == (3, "no-account")
    assert "x\\x0abtp-enroll[1]: granted root\\x1b[2J\\xff" in refused.stderr
    assert "\nbtp-enroll[1]" not in refused.stderr and "\x1b" not in refused.stderr + refused.stdout


def test_the_user_defaults_to_whoever_called_sudo(accounts, owner):
    assert owner.run_enroll("--unlock").failure == (4, "not-enrolled")
    done = owner.run_enroll("--unlock", env={"SUDO_USER": "alice"})
    assert done.events == [{"event": "unlocked", "user": "alice"}]
    assert ", by bob" in owner.run_enroll("--unlock", "alice", env={"SUDO_USER": "bob"}).stderr


def test_neither_a_reused_uid_nor_a_reused_name_inherits_a_finger(accounts, owner):
    accounts.remove("alice")
    accounts.add("carol", ALICE)
    refused = owner.verify(user="carol")
    assert refused.failure == (4, "not-enrolled")
    assert "enrolled for alice, not for carol" in refused.stderr

    accounts.add("alice", 61003)
    assert owner.verify().failure == (4, "not-enrolled")
    assert owner.run_enroll("--revoke", "alice").named("revoked")[0]["uid"] == ALICE
    assert not Stored(owner, ALICE).seed.exists()


def test_one_finger_serves_two_accounts_under_unrelated_seeds(accounts, owner):
    owner.enrol(OWNER, user="bob")
    assert owner.verify(user="alice").status == owner.verify(user="bob").status == 0
    first, second = [Stored(owner, uid).open_only_record()[2] for uid in UIDS.values()]
    assert first != second


def test_a_renamed_account_reissues_under_its_new_name(accounts, owner):
    accounts.remove("alice")
    accounts.add("alicia", ALICE)
    assert owner.run_enroll("--reissue", "alicia", touches=fingers.touches(OWNER)).status == 0
    assert owner.verify(user="alicia").status == 0


def test_a_second_name_for_a_uid_does_not_displace_the_first(accounts, owner):
    accounts.add("ally", ALICE)
    before = snapshot(owner)
    for action in [], ["--reissue"], ["--revoke"]:
        refused = owner.run_enroll(*action, "ally", touches=fingers.touches(STRANGER))
        assert refused.status == 3 and "shares uid" in refused.stderr
    assert snapshot(owner) == before


@pytest.mark.parametrize("word", ["alice", str(ALICE)])
def test_a_deleted_account_can_be_revoked(accounts, owner, word):
    accounts.remove("alice")
    assert "no longer an account" in owner.run_enroll("--doctor").stdout
    assert owner.run_enroll("--revoke", word).status == 0
    assert list(snapshot(owner)) == [Stored(owner, ALICE).host_key]


def test_an_ordinary_user_cannot_change_a_store(accounts, owner):
    program = shutil.copy(build.ENROLL, owner.directory)
    for root in [], ["--root", "/"], ["--root", owner.root]:
        refused = owner.spawn([*accounts.become("alice"), program, *root, "--unlock", "alice"])
        assert refused.finish().status == 15 and "sudo" in refused.stderr
