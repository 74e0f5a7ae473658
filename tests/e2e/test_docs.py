import re

from harness import build


def test_the_tests_that_the_manual_cites_exist():
    cited = set(re.findall(r"`([tT]est\w+)`", (build.SOURCE / "docs/pam.md").read_text()))
    sources = "".join(path.read_text() for path in build.SOURCE.glob("tests/e2e/test_*.py"))
    assert cited
    assert cited - set(re.findall(r"(?:def|class) (\w+)", sources)) == set()
