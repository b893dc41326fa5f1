"""The nodes, edges and labels tables."""

import gzip
import io
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import harness
from harness.data import limits

from ..helpers import write_files, write_zip
from .samples import TABLES, WICO
from .workbooks import workbook


def load(files, **options):
    return harness.load(write_zip("data.zip", files), **options)


def frame(name):
    return pd.read_csv(io.StringIO(TABLES[f"{name}.csv"]))


def instead(name, files):
    return {file: text for file, text in TABLES.items() if file != f"{name}.csv"} | files


def nodes(change):
    return TABLES | {"nodes.csv": change(frame("nodes")).to_csv(index=False)}


SAME = {
    "gzip": lambda: {f"{name}.gz": gzip.compress(text.encode()) for name, text in TABLES.items()},
    "workbook": lambda: instead(
        "labels", {"labels.xlsx": workbook(a=[["cascade", "label"], *frame("labels").values])}
    ),
    "parts": lambda: instead(
        "labels",
        {
            f"labels.parquet/part-{n}.parquet": frame("labels")[n : n + 1].to_parquet()
            for n in (0, 1)
        },
    ),
    "durations": lambda: instead(
        "nodes",
        {"nodes.parquet": frame("nodes").astype({"time": "timedelta64[s]"}).to_parquet()},
    ),
    "milliseconds": lambda: nodes(lambda n: n.assign(time=(n.time + 1_584_500_000) * 1000)),
    "date and time": lambda: nodes(
        lambda n: n.assign(
            date=pd.to_datetime(n.time, unit="s").dt.date,
            time=pd.to_datetime(n.time, unit="s").dt.time,
        )
    ),
    "repeated posts": lambda: nodes(lambda n: pd.concat([n.assign(post=n.index + 1000)] * 2)),
    "counts": lambda: nodes(
        lambda n: n.rename(columns={"friends": "following_count", "followers": "follower_count"})
    ),
    "unused ids": lambda: nodes(lambda n: n.assign(id="1.23457E+18")),
}


@pytest.mark.parametrize("kind", SAME)
def test_the_same_data(kind):
    assert load(SAME[kind]()).fingerprint == load(TABLES).fingerprint


def test_a_range_index_is_a_column():
    labels = pd.DataFrame({"label": ["x", "y"]}, pd.RangeIndex(1, 3, name="cascade"))
    files = {
        "nodes.csv": "cascade,account,time\n1,a,0\n2,b,0\n",
        "edges.csv": "cascade,parent,child\n",
        "labels.parquet": labels.to_parquet(),
    }
    dataset = load(files)
    assert sorted(zip(dataset.ids, dataset.labels, strict=True)) == [("1", 0), ("2", 1)]


def test_a_merged_cell_labels_all_its_rows():
    rows = [[], ["", "cascade", "label"], ["", "a", "x"], ["", "b"], ["", "c", "y"]]
    dataset = load(instead("labels", {"labels.xlsx": workbook("C3:C4", a=rows)}))
    assert dict(zip(dataset.ids, dataset.labels, strict=True)) == {"a": 0, "b": 0, "c": 1}


def test_one_blank_count():
    files = TABLES | {"nodes.csv": TABLES["nodes.csv"].replace("c,66,0,2,2", "c,66,0,2,")}
    (cascade,) = load(files).test_cascades
    np.testing.assert_array_equal([cascade.friends, cascade.followers], [[2], [np.nan]])


@pytest.mark.parametrize("edges", ["a,1,2\na,2,3\n", "a,ana,ben\na,ben,ana\n"])
def test_an_id_beside_an_author_is_the_post(edges):
    (cascade, other) = load(
        {
            "nodes.csv": "cascade,id,author_id,time\na,1,ana,0\na,2,ben,5\na,3,ana,9\nb,4,ana,0\n",
            "edges.csv": "cascade,parent,child\n" + edges,
        }
    ).test_cascades
    assert cascade.accounts[0] == cascade.accounts[2] == other.accounts[0]
    assert cascade.edges.tolist() == [[0, 1], [1, 2]]


def test_edges_that_could_name_posts_or_accounts():
    files = {
        "nodes.csv": "cascade,id,account,time\na,1,2,0\na,2,1,5\n",
        "edges.csv": "cascade,parent,child\na,2,1\n",
    }
    with pytest.raises(harness.InputError, match="could name either id or account"):
        load(files)
    assert load(files, columns={"post": ""}).test_cascades[0].edges.tolist() == [[0, 1]]


@pytest.mark.parametrize("seed", range(5))
def test_each_post_of_an_account_follows_the_latest_one_before_it(seed):
    draw = random.Random(seed)
    accounts = draw.choices("abcd", k=12)
    pairs = {(draw.choice(accounts), draw.choice(accounts)) for _ in range(6)}
    expected = set()
    for follower, followed in pairs:
        posts = [time for time, account in enumerate(accounts) if account == followed]
        for time in (time for time, account in enumerate(accounts) if account == follower):
            expected.add((time, max((t for t in posts if t < time), default=posts[0])))
    rows = draw.sample([f"c,{account},{time}\n" for time, account in enumerate(accounts)], 12)
    files = {
        "nodes.csv": "cascade,account,time\n" + "".join(rows),
        "edges.csv": "cascade,follower,followed\n" + "".join(f"c,{a},{b}\n" for a, b in pairs),
    }
    (cascade,) = load(files).test_cascades
    assert set(map(tuple, cascade.follows.tolist())) == {(a, b) for a, b in expected if a != b}


def test_a_large_cascade_and_the_true_size_past_the_limit(monkeypatch):
    posts = pd.DataFrame({"cascade": "c", "account": range(100_002), "time": range(100_002)})
    edges = pd.DataFrame({"cascade": "c", "parent": 0, "child": posts.account[1:]})
    files = {"nodes.parquet": posts.to_parquet(), "edges.parquet": edges.to_parquet()}
    assert len(load(files).test_cascades[0].edges) == 100_001
    monkeypatch.setattr(limits, "MAX_EDGES", 100_000)
    monkeypatch.setenv("HARNESS_CACHE_DIR", "another")  # The same archive is not read twice.
    with pytest.raises(harness.InputError, match="100,001 edges"):
        load(files)


def test_features_groups_parts_and_starts():
    files = nodes(lambda n: n.assign(time=n.time + 1_584_500_000, bot=n.index / 10))
    files["labels.csv"] = "cascade,label,group,part,length\na,x,e,test,7\nb,y,f,train,\n"
    assert load(files).features_left == ("bot", "length")
    dataset = load(files, features=["bot", "length"])
    row = dataset.ids.index("b")
    assert dataset.cascades[row].node_features["bot"].tolist() == [0.5, 0.4]
    assert dataset.cascades[1 - row].cascade_features == {"length": 7}
    assert np.isnan(dataset.test_cascades[0].cascade_features["length"])
    assert (dataset.events[row], dataset.parts[row]) == ("f", "train")
    assert dataset.starts.tolist() == [1_584_500_000] * 2


def test_own_column_names_reach_all_three_tables():
    files = {name: text.replace("cascade,", "story,") for name, text in TABLES.items()}
    files["labels.csv"] = TABLES["labels.csv"].replace(",label", ",verdict")
    loaded = load(files, columns={"cascade": "story", "label": "verdict"})
    assert loaded.fingerprint == load(TABLES).fingerprint


def test_a_wico_cascade_that_went_through_gephi():
    gephi = {"non_conspiracy/1/edges.csv": "Source,Target,Type\n11,55,Directed\n"}
    assert load(WICO | gephi).fingerprint == load(WICO).fingerprint
    folder = write_files("data", WICO | gephi)
    Path(folder, "non_conspiracy/1/edges.txt").unlink()
    assert harness.load(folder).fingerprint == load(WICO).fingerprint
    assert len(harness.load(folder / "non_conspiracy/1").test_cascades[0].follows) == 1


def graph(rows, edges="", header="cascade,post,account,time"):
    nodes = "\n".join([header, *rows])
    return load({"nodes.csv": nodes, "edges.csv": f"cascade,parent,child,kind\n{edges}"})


def test_the_order_of_an_accounts_simultaneous_posts_does_not_matter():
    rows, edges = ["a,1,u,0", "a,2,v,5", "a,3,v,5"], "a,1,2\na,2,3\n"
    assert graph(rows, edges).digest == graph(rows[::-1], edges).digest


def test_without_ids_of_posts_equal_rows_are_kept_and_counted():
    dataset = graph(["a,u,0,hi", "a,v,5,so", "a,v,5,no"], header="cascade,account,time,text")
    assert (dataset.test_cascades[0].size, dataset.unread) == (3, ("kind", "text"))
    assert dataset.repairs == {"further posts of one account at one time, kept": 1}


def test_deleted_authors_are_not_one_account():
    dataset = graph(["a,1,[deleted],0", "a,2,[deleted],0", "b,1,[deleted],0"], "a,1,2\n")
    assert len({key for cascade in dataset.test_cascades for key in cascade.accounts}) == 3


def test_posts_whose_ids_a_spreadsheet_made_equal():
    post = "1234567890123450000"
    with pytest.raises(harness.InputError, match=r"nodes.csv, line 3: post .* spreadsheet"):
        graph([f"a,{post},u,0", f"a,{post},v,5"], f"a,{post},{post}\n")
