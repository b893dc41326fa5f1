import io
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harness
from harness.data.accounts import account_numbers, scramble
from harness.data.readers import wico

from ..helpers import write_files, write_zip
from .samples import BIG, EDGES, NODES, POSTS, TABLES, TREE, TWITTER, WICO

FIRST = "5g_corona_conspiracy/1"


def key(account):
    return int(scramble(account_numbers([str(account)]))[0])


def by_id(dataset, name):
    return dataset.cascades[dataset.ids.index(name)]


def load(files, name="data.zip", **options):
    return harness.load(write_zip(name, files), **options)


def test_wico_values():
    dataset = load(WICO)
    cascade = by_id(dataset, FIRST)
    assert dataset.classes == ("5g_corona_conspiracy", "non_conspiracy")
    assert dataset.test_ids == ("7",)
    assert cascade.times.tolist() == [0, 60, 60, 413035]
    assert cascade.accounts[[0, 3]].tolist() == [key(11), key(BIG)]
    assert (cascade.friends[0], cascade.followers[0]) == (32, 1024)
    assert by_id(dataset, "non_conspiracy/1").accounts[1] == cascade.accounts[0]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("spread", [(11, 22), (22, BIG), (22, 44)]),
        ("literal", [(11, BIG), (44, 22)]),
        ("none", [(11, 22), (22, BIG), (BIG, 11), (22, 44)]),
    ],
)
def test_pruning(rule, expected):
    cascade = by_id(load(WICO, prune=rule), FIRST)
    assert sorted(cascade.accounts[cascade.edges].tolist()) == sorted(
        [key(a), key(b)] for a, b in expected
    )
    assert len(cascade.follows) == 4


@pytest.mark.parametrize(("until", "nodes", "follows"), [("59s", 1, 0), ("1m", 3, 2), ("5d", 4, 4)])
def test_deadline(until, nodes, follows):
    cascade = by_id(load(WICO, until=until), FIRST)
    assert (cascade.size, len(cascade.followers), len(cascade.follows)) == (nodes, nodes, follows)


def test_account_keys_hide_the_size_of_ids():
    ids = np.arange(1, 10_001)
    assert abs(np.corrcoef(ids, scramble(ids))[0, 1]) < 0.03
    assert key(BIG) != key(int(BIG) + 1)
    assert key("007") != key("7")


def test_one_fingerprint_whatever_the_container_or_format():
    renamed = {
        "wico/v1/"
        + name.replace("5g_corona_conspiracy", "5G_Conspiracy_Graphs").replace(
            "non_conspiracy", "Non_Conspiracy_Graphs"
        ): text
        for name, text in reversed(WICO.items())
    }
    litter = {
        "__MACOSX/non_conspiracy/1/._nodes.csv": "x",
        "wico/.DS_Store": "x",
        "README.txt": "x",
    }
    shuffled = WICO | {f"{FIRST}/edges.txt": "".join(reversed(EDGES.splitlines(True)))}
    parquet = {
        name.replace("csv", "parquet"): pd.read_csv(io.StringIO(text)).to_parquet()
        for name, text in TABLES.items()
    }
    spread = TABLES | {
        "edges.csv": TABLES["edges.csv"].replace("follower,followed", "receiver,sender")
    }
    datasets = [
        load(files) for files in (WICO, renamed | litter, shuffled, TABLES, parquet, spread)
    ]
    datasets.append(harness.load(write_files("folder", renamed | litter)))
    assert len({dataset.fingerprint for dataset in datasets}) == 1


@pytest.mark.parametrize(
    ("old", "new"), [("22,60,3", "22,61,3"), ("22,60,3", "22,60,2"), ("44 22", "22 44")]
)
def test_any_change_of_content_changes_the_fingerprint(old, new):
    changed = {name: text.replace(old, new) for name, text in WICO.items()}
    assert load(changed).fingerprint != load(WICO).fingerprint


def test_a_change_of_label_changes_the_fingerprint():
    moved = {name.replace("non_", "other_"): text for name, text in WICO.items()}
    assert load(moved).fingerprint != load(WICO).fingerprint


def test_any_folder_names_are_classes():
    files = {
        n.replace("5g_corona_conspiracy", "satire").replace("non_conspiracy", "news"): t
        for n, t in WICO.items()
    }
    assert load(files).classes == ("news", "satire")


def test_timestamps_equal_seconds():
    nodes = pd.read_csv(io.StringIO(TABLES["nodes.csv"]))
    nodes["time"] = [datetime(2020, 4, 1, tzinfo=UTC) + timedelta(seconds=s) for s in nodes["time"]]
    as_text = TABLES | {"nodes.csv": nodes.to_csv(index=False)}
    typed = {"nodes.parquet": nodes.to_parquet()} | {
        k: TABLES[k] for k in ("edges.csv", "labels.csv")
    }
    assert load(as_text).fingerprint == load(typed).fingerprint == load(TABLES).fingerprint


def test_a_quoted_cell_may_span_lines():
    text = 'cascade,text,label\na,"one\n""two""",5g_corona_conspiracy\nb,,non_conspiracy\n'
    assert load(TABLES | {"labels.csv": text}).fingerprint == load(TABLES).fingerprint


def test_edges_between_text_ids_are_no_title():
    nodes = "id,time,friends,followers\nana,0,1,1\nben,1,1,1\ncid,2,1,1\n4711,3,1,1\n"
    files = {"1/nodes.csv": nodes, "1/edges.txt": "ben ana\ncid ana\n4711 ana\n"}
    assert len(load(files).test_cascades[0].follows) == 3


def test_twitter_tree_and_its_repairs():
    dataset = load(TWITTER)
    cascade = by_id(dataset, "499")
    assert dataset.classes == ("false", "true")
    assert cascade.times.tolist() == [0, 90, 120, 180]
    assert cascade.accounts.tolist() == [key(11), key(43), key(42), key(11)]
    assert sorted(cascade.edges.tolist()) == [[0, 1], [0, 2], [2, 3]]
    assert cascade.followers is None
    assert list(dataset.repairs.values()) == [1] * 7


def replaced(files, name, old, new):
    assert old in files[name]
    return files | {name: files[name].replace(old, new)}


def without(files, *names):
    return {name: text for name, text in files.items() if name not in names}


NODES_FILE, EDGES_FILE = f"{FIRST}/nodes.csv", f"{FIRST}/edges.txt"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            replaced(WICO, EDGES_FILE, "44 22", "44 991"),
            "1/edges.txt, line 4: account 991 is not in nodes.csv",
        ),
        (replaced(WICO, EDGES_FILE, "22 11", "22"), "edges.txt, line 1: an account is missing"),
        (replaced(WICO, EDGES_FILE, "22 11", "x 11"), "edges.txt, line 1: account x is not"),
        (replaced(WICO, EDGES_FILE, "44 22", "044 22"), "line 4: account 044 is not"),
        (replaced(WICO, EDGES_FILE, "44 22", "44 "), "line 4: an account is missing"),
        (replaced(WICO, EDGES_FILE, "44 22", "44 22 11"), "edges.txt, line 4: 3 cells"),
        (
            replaced(WICO, NODES_FILE, BIG, "6.79668E+08"),
            "nodes.csv, line 4: id 6.79668E.08 was rounded",
        ),
        (replaced(WICO, NODES_FILE, "22,60", "22,"), "nodes.csv, line 2: time is missing"),
        (
            replaced(WICO, NODES_FILE, "22,60", '22,"1,234"'),
            "line 2: time '1,234' is not a plain number",
        ),
        (replaced(WICO, NODES_FILE, "44,", "22,"), "line 5: account 22 appears twice"),
        (
            replaced(WICO, "non_conspiracy/1/nodes.csv", "55,", "11,"),
            "line 3: account 11 appears twice",
        ),
        (replaced(WICO, NODES_FILE, "11,0", "11,9"), "the earliest time is 9"),
        (
            replaced(WICO, NODES_FILE, "5,10", "5,1024"),
            "line 3: followers is 1024, but .* exponents",
        ),
        (replaced(WICO, NODES_FILE, "time", "when"), "line 1: expected a header with id, time"),
        (WICO | {NODES_FILE: b"\x81\x8d"}, "nodes.csv is not UTF-8"),
        (WICO | {NODES_FILE: NODES + "Total,413155,10,17"}, "line 6: .* looks like a total"),
        (
            WICO | {NODES_FILE: NODES.replace(",", ";").replace("413", "413.")},
            "line 4: the point in 413.035",
        ),
        (replaced(TABLES, "labels.csv", "non_conspiracy", "None"), "line 3: label is None"),
        (
            TABLES | {"labels.csv": 'cascade,label,text\na,x,"5G is\nb,y,fine\n'},
            "line 2: a quote may not be closed",
        ),
        (
            TABLES | {"labels.csv": 'cascade,label,text\na,x,"5G is\nb,y,"fine\n'},
            "line 2: a quote may not be closed",
        ),
        (without(WICO, EDGES_FILE), f"{FIRST}: the cascade's folder lacks edges.txt"),
        (WICO | {"non_conspiracy/2/plot.png": ""}, "non_conspiracy/2: .* lacks nodes.csv"),
        (WICO | {"non_conspiracy/2/": ""}, "non_conspiracy/2: .* lacks nodes.csv"),
        (WICO | {f"copy/{name}": text for name, text in WICO.items()}, "more than one dataset"),
        (WICO | TWITTER, "more than one dataset"),
        (WICO | {"old/1/nodes.csv": NODES, "old/1/edges.txt": ""}, "old holds cascades but"),
        ({"notes.txt": ""}, "no dataset found"),
        (
            replaced(TABLES, "edges.csv", "follower,followed", "source,target"),
            "must state the direction",
        ),
        (
            replaced(TABLES, "edges.csv", "b,11,55", "b,11,22"),
            "line 6: account 22 is not a node of its cascade",
        ),
        (replaced(TABLES, "labels.csv", "b,", "B,"), "line 3: there is no cascade B; is b meant"),
        (replaced(TABLES, "labels.csv", "b,", "a,"), "line 3: cascade a already has the label"),
        (replaced(TABLES, "labels.csv", "non_c", "5G_corona_c"), "differ only in letter case"),
        (replaced(TABLES, "nodes.csv", "b,55,0", "b,55,2020-01-01"), "line 7: cascade b mixes"),
        (
            replaced(TABLES, "nodes.csv", "b,55,0", "b,55,01/02/2020"),
            "line 7: .* --dates day-first",
        ),
        (TABLES | {"nodes.csv": "cascade,account,time\n"}, "nodes.csv holds no posts"),
        (
            WICO | {NODES_FILE: NODES.replace("44,", f"{BIG},").replace(BIG, f"{BIG[:15]}0000")},
            "line 5: id .* 15 digits by a spreadsheet",
        ),
        (without(TABLES, "edges.csv"), "lacks edges.csv"),
        (replaced(TWITTER, "tree/499.txt", "'2.0']", "'2.0'"), "499.txt, line 7: expected"),
        (replaced(TWITTER, "tree/499.txt", TREE.splitlines()[1], ""), "499.txt: no ROOT line"),
        (
            TWITTER | {"label.txt": "true:1\nfalse:2\n"},
            "label.txt, line 1: there is no cascade 1, nor any other",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_data_is_named(files, message):
    with pytest.raises(harness.InputError, match=message):
        load(files)


def test_parquet_floats_that_lost_digits_are_refused():
    nodes = pd.read_csv(io.StringIO(TABLES["nodes.csv"]), dtype={"account": float})
    with pytest.raises(harness.InputError, match=r"nodes.parquet, row 3: .* digits are lost"):
        load(without(TABLES, "nodes.csv") | {"nodes.parquet": nodes.to_parquet()})


def assert_valid_or_refused(path):
    try:
        dataset = harness.load(path)
    except harness.InputError:
        return
    assert len(dataset.ids) == len(dataset.cascades) == len(dataset.labels)
    for cascade in dataset.cascades + dataset.test_cascades:
        assert cascade.times[0] == 0
        assert np.isfinite(cascade.times).all()
        assert (np.diff(cascade.times) >= 0).all()
        assert ((cascade.follows >= 0) & (cascade.follows < cascade.size)).all()


PARQUET = without(TABLES, "nodes.csv") | {
    "nodes.parquet": pd.read_csv(io.StringIO(TABLES["nodes.csv"])).to_parquet()
}
NOISE = st.binary(max_size=3) | st.text("0123456789,;\t\n\r \"'.-eE+[]:²", max_size=6).map(
    str.encode
)


def damaged(data, content):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        content = (
            content[:start] + data.draw(NOISE) + content[start + data.draw(st.integers(0, 8)) :]
        )
    return content


@pytest.mark.parametrize(
    "files",
    [WICO, TABLES, TWITTER, PARQUET, {"posts.csv": POSTS}],
    ids=["wico", "tables", "trees", "parquet", "posts"],
)
@settings(max_examples=60)
@given(data=st.data())
def test_damaged_files_give_a_valid_dataset_or_our_error(files, data):
    name = data.draw(st.sampled_from(sorted(files)))
    content = files[name] if isinstance(files[name], bytes) else files[name].encode()
    assert_valid_or_refused(write_zip("fuzz.zip", files | {name: damaged(data, content)}))


@given(data=st.data())
def test_damaged_archives_give_a_valid_dataset_or_our_error(data):
    path = Path("fuzz.zip")
    path.write_bytes(damaged(data, write_zip(path, WICO).read_bytes()))
    assert_valid_or_refused(path)


def test_simulated_files_equal_the_simulation_and_say_so(small, small_zip):
    loaded = harness.load(small_zip)
    assert (loaded.fingerprint, loaded.simulated) == (small.fingerprint, True)
    assert np.bincount(small.labels).tolist() == [12, 17, 71]
    assert len(small.test_ids) == 50
    assert harness.simulate(150, seed=4).fingerprint != small.fingerprint


def test_workers_parse_cascade_folders_as_this_process_does(small_zip, monkeypatch):
    untidy = WICO | {f"{FIRST}/edges.txt": "11 11\r\n22 11\r\n22 11\r\n"}
    paths = small_zip, write_zip("untidy.zip", untidy)
    expected = [(each.digest, each.repairs) for each in map(harness.load, paths)]
    monkeypatch.setenv("HARNESS_CACHE_DIR", "empty")
    monkeypatch.setattr(wico, "_BYTES_WORTH_WORKERS", 0)
    monkeypatch.setattr(wico, "_BYTES_PER_BATCH", 20_000)
    assert [(each.digest, each.repairs) for each in map(harness.load, paths)] == expected
    assert expected[1][1] == {"repeated edges merged": 1, "self-loops removed": 1}
    with pytest.raises(harness.InputError, match=r"edges\.txt, line 1: account 99 is not in"):
        load(WICO | {f"{FIRST}/edges.txt": "11 99\n"})
