"""Print how many test cases passed, failed and were skipped in Meson's testlog.json."""

import json
import re
import sys
from collections import Counter

OUTCOMES = ("passed", "failed", "skipped")


def count_program(program):
    """Meson sees whole programs. Their cases are in GLib's TAP lines or pytest's closing line."""
    output = program.get("stdout", "")
    cases = Counter()
    for line in re.findall(r"^ok \d+ .*", output, re.MULTILINE):
        cases["skipped" if "# SKIP" in line else "passed"] += 1
    for line in re.findall(r"^[= ]*(\d+ \w+(?:, \d+ \w+)*) in [\d.]+s", output, re.MULTILINE):
        cases.update({word: int(number) for number, word in re.findall(r"(\d+) (\w+)", line)})

    outcome = {"OK": "passed", "SKIP": "skipped"}.get(program["result"], "failed")
    if outcome == "failed" or not cases:
        cases[outcome] = max(cases[outcome], 1)
    return cases


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as log:
        total = sum((count_program(json.loads(line)) for line in log), Counter())
    print(*(total[outcome] for outcome in OUTCOMES))
