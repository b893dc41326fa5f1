"""Every file that we read, saved as people and spreadsheets save it."""

import re
from pathlib import Path

import pytest

import harness

from ..helpers import write_zip
from .samples import BIG, POSTS, TABLES, TWITTER, WICO


def joined(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def each_cell(change, rows):
    return [[change(cell) for cell in row] for row in rows]


# Each takes the header, the rows under it, all the rows that the clean file has, and its separator.
VARIANTS = {
    "crlf": lambda head, body, rows, mark: joined(rows, mark, "\r\n"),
    "cr": lambda head, body, rows, mark: joined(rows, mark, "\r"),
    "byte-order mark": lambda head, body, rows, mark: "\ufeff" + joined(rows, mark),
    "commas": lambda head, body, rows, mark: joined(rows),
    "semicolons": lambda head, body, rows, mark: joined(rows, ";"),
    "tabs": lambda head, body, rows, mark: joined(rows, "\t"),
    "quoted": lambda head, body, rows, mark: joined(each_cell('"{}"'.format, rows), mark),
    "spaces": lambda head, body, rows, mark: joined(each_cell(" {} ".format, rows), mark),
    "header": lambda head, body, rows, mark: joined([head, *body], mark),
    "header case": lambda head, body, rows, mark: joined([[c.upper() for c in head], *body], mark),
    "reordered": lambda head, body, rows, mark: joined([r[::-1] for r in [head, *body]], mark),
    "extra column": lambda head, body, rows, mark: joined(
        [[*head, "note"], *([*r, "x"] for r in body)]
    ),
    "pandas index": lambda head, body, rows, mark: joined(
        [["", *head], *([str(n), *r] for n, r in enumerate(body))]
    ),
    "index, no names": lambda head, body, rows, mark: joined(
        rows if rows != body else [["", "0", "1"], *([str(n), *r] for n, r in enumerate(body))]
    ),
    "blank rows": lambda head, body, rows, mark: "\n" + joined(rows, mark, f"\n\n{mark}\n"),
    "title": lambda head, body, rows, mark: "Exported in April 2020\n\n" + joined(rows, mark),
    "title and header": lambda head, body, rows, mark: "My data;;\n" + joined([head, *body], ";"),
    "floats": lambda head, body, rows, mark: joined(
        each_cell(lambda c: re.sub(r"^\d+$", r"\g<0>.0", c), rows), mark
    ),
    "no final newline": lambda head, body, rows, mark: joined(rows, mark).rstrip(),
    "trailing separators": lambda head, body, rows, mark: joined(rows, mark, f"{mark}\n"),
}

variants = pytest.mark.parametrize("variant", VARIANTS)


def saved(variant, text, separator=",", absent_header=None):
    rows = [line.split(separator) for line in text.splitlines()]
    head, body = (absent_header, rows) if absent_header else (rows[0], rows[1:])
    return VARIANTS[variant](head, body, rows, separator)


@variants
@pytest.mark.parametrize(
    ("files", "name", "separator", "header"),
    [
        (WICO, "5g_corona_conspiracy/1/nodes.csv", ",", None),
        (WICO, "5g_corona_conspiracy/1/edges.txt", " ", ["source", "target"]),
        (WICO, "non_conspiracy/1/edges.txt", " ", ["follower", "followed"]),
        (TABLES, "nodes.csv", ",", None),
        (TABLES, "edges.csv", ",", None),
        (TABLES, "labels.csv", ",", None),
        ({"posts.csv": POSTS}, "posts.csv", ",", None),
        (TWITTER, "label.txt", ":", ["label", "id"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_data_files(variant, files, name, separator, header):
    changed = files | {name: saved(variant, files[name], separator, header)}
    clean, loaded = (harness.load(write_zip("data.zip", each)) for each in (files, changed))
    assert (loaded.fingerprint, loaded.ids) == (clean.fingerprint, clean.ids)


@variants
@pytest.mark.parametrize("name", ["run.txt", "truth.csv"])
def test_run_and_truth_files(variant, name):
    files = {"run.txt": f"1,1\n2,3\n3,3\n{BIG},2\n", "truth.csv": f"1,1\n2,2\n3,3\n{BIG},2\n"}
    files[name] = saved(variant, files[name], absent_header=["id", "code"])
    for file, text in files.items():
        Path(file).write_bytes(text.encode())
    scored = harness.score("run.txt", "truth.csv")
    assert (scored.cascades, scored.accuracy, scored.mcc) == (4, 0.75, pytest.approx(0.7))


@variants
def test_group_files(variant, small):
    from harness.splits.groups import relation

    groups = [str(row % 7) for row in range(len(small.ids))]
    text = joined([["cascade", "group"], *zip(small.ids, groups, strict=True)])
    Path("groups.csv").write_bytes(saved(variant, text).encode())
    assert relation(small, None, "group", "groups.csv").keys == groups
