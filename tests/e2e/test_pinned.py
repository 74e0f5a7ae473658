"""
What release 1.0 stored. Every later release must pass this test, with these files, unchanged.

They hold two of btp-synth's fingers as root's: number 1 under `rank`, and 2 under `key`.
"""

import shutil

import PIL.Image
import pytest
from harness import build
from harness.reader import Image

PINNED = build.SOURCE / "tests/pinned/format-1"
KEY_SECRET = "dc85240f688012cdf3a87d132d9192fabdbfd6c6959f56255970411b8ae72c8a"


def probe(name):
    picture = PIL.Image.open(PINNED / f"{name}.png").convert("L")
    return Image(*picture.size, picture.tobytes())


@pytest.fixture
def released(machine):
    # Git keeps no modes, so the files get the ones that btp-enroll gave them.
    shutil.copytree(PINNED / "root", machine.root, dirs_exist_ok=True)
    for path in machine.root.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    machine.user = "root"
    return machine


@pytest.mark.parametrize(
    ("finger", "result"),
    [("rank", "PAM_SUCCESS"), ("key", "PAM_SUCCESS"), ("stranger", "PAM_MAXTRIES")],
)
def test_a_login(as_root, released, finger, result):
    released.start_verifier()
    assert released.login(probe(finger), options="max-tries=1").result == result


@pytest.mark.parametrize(("finger", "status"), [("rank", 0), ("key", 0), ("stranger", 1)])
def test_a_test_touch(released, finger, status):
    assert released.run_enroll("--verify", "root", touches=[probe(finger)]).status == status


def test_the_key_is_still_the_same(released):
    done = released.run_enroll("--verify", "--print-key", "root", touches=[probe("key")])
    assert done.named("match")[0]["key"] == KEY_SECRET
