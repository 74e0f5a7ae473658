"""btp-eval paper rank-hash --vectors: its protocol, and files as people save them."""

import json
import random
import subprocess

import pytest
from harness.build import BUILD


def make_rows(impressions=range(4, 9), fingers=12, size=16):
    chance = random.Random(1)
    rows = []
    for finger in range(1, fingers + 1):
        centre = [chance.gauss(0, 0.05) for _ in range(size)]
        for number in impressions:
            values = [f"{value + chance.gauss(0, 0.04):.4f}" for value in centre]
            rows.append([str(finger), str(number), *values])
    return rows


def to_text(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


ROWS = make_rows()
CLEAN = to_text(ROWS)
HEADER = ["finger", "impression", *(f"v{i}" for i in range(16))]


@pytest.fixture
def evaluate(tmp_path):
    def run(content, *options):
        path = tmp_path / "vectors.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        command = [BUILD / "tools/eval/btp-eval", "paper", "rank-hash", "--vectors", path]
        command += ["-m", "64", "-k", "8", "-p", "2", "--json", *options]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


def result(process):
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def test_known_answer(evaluate):
    """Fingers 1 and 2 are identical, and one impression of finger 4 is finger 3's."""
    patterns = [["0"] * 16 for _ in range(4)]
    for finger, place in enumerate([0, 0, 1, 2]):
        patterns[finger][place] = "1"
    rows = [[str(f + 1), str(i), *patterns[f]] for f in range(4) for i in range(5)]
    rows[-1][2:] = patterns[2]
    got = result(evaluate(to_text(rows), "-k", "16", "-p", "1"))
    assert (got["genuine_trials"], got["impostor_trials"]) == (40, 6)
    # Scores are 0 or 1. At 1, FAR is 1/6 and FRR 4/40; above it they are 0 and 1.
    assert got["eer_percent"] == pytest.approx(100 / 6 / (1 + 1 / 6 - 0.1))


def test_only_test_impressions_count(evaluate):
    clean = result(evaluate(CLEAN))
    assert 0 < clean["eer_percent"] < 40
    assert clean["eer_percent"] == pytest.approx(sum(clean["eer_percent_by_seed"]) / 5)
    whole = result(evaluate(to_text(ROWS + make_rows(range(1, 4)))))
    assert whole == clean | {"training_rows_left_out": 36}


SAVED = {
    "numbered from 0": to_text(make_rows(range(5))),
    "numbered from 1": to_text(make_rows(range(1, 6))),
    "rows reversed": to_text(ROWS[::-1]),
    "BOM and CRLF": "\ufeff" + to_text(ROWS, end="\r\n"),
    "CR": to_text(ROWS, end="\r"),
    "no last line end": CLEAN.rstrip(),
    "header": to_text([HEADER, *ROWS]),
    "numbered header": to_text([[*HEADER[:2], *map(str, range(16))], *ROWS]),
    "title and gaps": 'sep=,\n"A ""title"",\nin two lines"\n,,,\n' + CLEAN + "\n  \n",
    "quoted": to_text([[f'"{cell}"' for cell in row] for row in ROWS], ", "),
    "empty columns": to_text([["", *row, ""] for row in ROWS]),
    "decimal commas": to_text(ROWS, ";").replace(".", ","),
    "UTF-16 with tabs": to_text(ROWS, "\t", "\r\n").encode("utf-16"),
    "Latin-1 names": to_text([["é" + row[0], *row[1:]] for row in ROWS]).encode("latin-1"),
    "exponents": to_text([[*row[:2], *(f"{float(v):.4E}" for v in row[2:])] for row in ROWS]),
    "minus signs": CLEAN.replace("-", "\u2212"),
}


@pytest.mark.parametrize("form", SAVED)
def test_reads_like_a_clean_file(evaluate, form):
    assert result(evaluate(SAVED[form])) == result(evaluate(CLEAN))


def with_cell(line, column, text):
    rows = [list(row) for row in ROWS]
    rows[line - 1][column - 1] = text
    return to_text(rows, end="\r\n")


DAMAGED = {
    'line 1: column 5 holds "#DIV/0!"': with_cell(1, 5, "#DIV/0!"),
    'line 1: column 2 holds "x"': with_cell(1, 2, "x"),
    'line 7: column 3 holds "NaN"': with_cell(7, 3, "NaN"),
    'line 7: column 3 holds "1e999"': with_cell(7, 3, "1e999"),
    'line 7: column 3 holds "?[2J"': with_cell(7, 3, "\x1b[2J"),
    "line 7: column 18 is empty or missing, but filled on line 1": with_cell(7, 18, ""),
    "line 7: column 19 is filled": with_cell(7, 18, "1,2"),
    "line 7: a quote is never closed": with_cell(7, 3, '"1'),
    "line 7: a number has a comma": with_cell(7, 3, '"1,234"'),
    "impression 4 is also on line 1": with_cell(2, 2, "4"),
    'line 9: finger "two" has no other': with_cell(9, 1, "two"),
    'line 1: "finger" is out of place': to_text([["index", *HEADER]]) + CLEAN,
    "decimals or thousands": 'a,1,"1,234",5\na,2,6,5\nb,1,7,5\nb,2,8,5\n',
    "and has them for 0": to_text([HEADER]),
    "and has them for 1": to_text(ROWS[:5]),
    "not a text file": b"PK\x03\x04\x00\x00",
    "past the limit": to_text(make_rows(range(101), fingers=1)),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_damage_is_named(evaluate, message):
    process = evaluate(DAMAGED[message])
    assert (process.returncode, process.stdout) == (1, "")
    assert "vectors.csv: " in process.stderr
    assert message in process.stderr


def test_oversized_file(evaluate):
    assert "larger than 64 MiB" in evaluate(b"1" * (64 * 2**20 + 1)).stderr


@pytest.mark.parametrize(
    "options", ["-k 17", "-k 1", "-m 0", "-p 0", "-p 9", "-m 2000000000", "--out x", "folder"]
)
def test_usage_errors(evaluate, options):
    process = evaluate(CLEAN, *options.split())
    assert (process.returncode, process.stdout) == (2, "")
