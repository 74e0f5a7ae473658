"""
Fixtures for the end-to-end tests. To run some by hand:

    BTP_BUILD=build pytest-3 tests/e2e -k NAME
"""

import os
import signal
import tempfile
from pathlib import Path

import pytest
from harness.accounts import Accounts, can_unshare
from harness.machine import Machine
from harness.scripted import ScriptedVerifier
from harness.system import start_system

# The store refuses what a group can write.
os.umask(0o022)
# Under nohup or a script's &, these are ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(scope="session")
def enrolment_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("enrolments")


@pytest.fixture
def machine(enrolment_cache):
    """An empty root with a virtual reader, and nothing running."""
    # Not tmp_path: a socket's path must be short, and other accounts must reach it.
    with tempfile.TemporaryDirectory(prefix="btp-") as directory:
        os.chmod(directory, 0o755)
        machine = Machine(Path(directory), enrolment_cache)
        with machine.cleanup:
            yield machine


@pytest.fixture
def as_root():
    if os.geteuid() != 0:
        pytest.skip("needs root")


@pytest.fixture
def accounts(as_root, machine):
    """Gives `machine` the accounts alice and bob."""
    if not can_unshare():
        pytest.skip("needs a private mount namespace")
    return Accounts(machine)


@pytest.fixture
def scheme():
    """A test overrides this with @pytest.mark.parametrize("scheme", ["rank", "key"])."""
    return "rank"


@pytest.fixture
def enrolled(request, machine, scheme):
    """`machine`, with OWNER enrolled for its user and the verifier listening."""
    if "accounts" in request.fixturenames:
        request.getfixturevalue("accounts")
    machine.enrol_quickly(scheme)
    machine.start_verifier()
    return machine


@pytest.fixture
def owner(request, machine):
    """`machine`, with OWNER enrolled for its user and no verifier."""
    if "accounts" in request.fixturenames:
        request.getfixturevalue("accounts")
    machine.enrol_quickly()
    return machine


@pytest.fixture
def scripted(machine):
    """A verifier on `machine`'s socket that says what the test tells it to."""
    return ScriptedVerifier(machine)


@pytest.fixture
def system(accounts, machine):
    """As `enrolled`, but the verifier runs without --root, and its helper as the account btp."""
    start_system(machine, accounts)
    return machine
