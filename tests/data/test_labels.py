"""Files that give cascades a class, a group or a part."""

from pathlib import Path

import pandas as pd
import pytest

import harness
from harness.data.readers.labels import read_groups, read_parts
from harness.mediaeval.runfile import read_answers

from ..helpers import write_zip
from .samples import BIG, TABLES, TWITTER


def saved(text):
    Path("file.txt").write_text(text)
    return Path("file.txt")


@pytest.mark.parametrize(
    "text",
    [
        f"cascade,group\n{BIG},E1\n7,E2\n",
        f"{BIG},E1\n7,E2\n",
        f"Event;Tweet ID\nE1;{BIG}\nE2;7\n",
        f"tweet,story\n{BIG},E1\n7,E2\n",
        f"false\tE1\t{BIG}\t1\t0.5\nnon-rumor\tE2\t7\t3\t0.1\n",
    ],
)
def test_groups(text):
    assert read_groups(saved(text)) == {BIG: "E1", "7": "E2"}


@pytest.mark.parametrize(
    ("text", "repeats"),
    [
        (
            "cascade,part\na,Training\nb,dev\nc,TEST\nd,\ne,val\n",
            [[{"a": "train", "b": "validation", "c": "test", "e": "validation"}]],
        ),
        ("a,train\nb,test\n", [[{"a": "train", "b": "test"}]]),
        (
            "id,fold\na,10\nb,2\nc,2.0\nd,-1\ne,\n",
            [[{"b": "test", "c": "test"}, {"a": "test"}]],
        ),
        ("repeat,fold,cascade\n1,1,a\n2,1,b\n", [[{"a": "test"}], [{"b": "test"}]]),
    ],
)
def test_parts(text, repeats):
    assert read_parts(saved(text)) == repeats


def test_exported_folds_are_read_back(small, small_zip, cli):
    cli("folds", "--data", small_zip, "--folds", 3, "--repeats", 2, "--out", "folds.csv")
    repeats = read_parts(Path("folds.csv"))
    assert [len(folds) for folds in repeats] == [3, 3]
    for (repeat, fold), rows in pd.read_csv("folds.csv").groupby(["repeat", "fold"]):
        assert repeats[repeat - 1][fold - 1] == dict(zip(rows.cascade, rows.part, strict=True))


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_groups, "cascade,group\na,x\na,y\n", "line 3: cascade a already has the group 'x'"),
        (read_groups, "cascade,group\na,x\nb,\n", "line 3: group is missing"),
        (read_groups, "cascade,group\na,Ottawa\nb,ottawa\n", "line 3: .* only in letter case"),
        (read_parts, "cascade,part\na,test\nb,tran\n", "line 3: part 'tran' is not train,"),
        (read_parts, "cascade,part\na,test\na,train\n", "line 3: .* already in the test part"),
        (read_parts, "cascade,fold\na,1\na,2\n", "line 3: cascade a is already tested in fold 1"),
        (read_parts, "cascade,part\na,train\n", "no cascade in a test part"),
        (read_parts, "cascade,label\na,x\n", "part or fold"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(harness.InputError, match=message):
        read(saved(text))


@pytest.mark.parametrize(
    ("files", "name", "row"), [(TABLES, "labels.csv", "gone,x\n"), (TWITTER, "label.txt", "x:9\n")]
)
def test_labels_of_cascades_that_were_not_collected_are_counted(files, name, row):
    clean = harness.load(write_zip("clean.zip", files))
    loaded = harness.load(write_zip("more.zip", files | {name: files[name] + row}))
    assert (loaded.fingerprint, loaded.classes) == (clean.fingerprint, clean.classes)
    assert loaded.repairs["labels of cascades that are not in the data, left out"] == 1


def test_an_id_that_a_spreadsheet_rounded_is_no_deleted_cascade():
    files = TWITTER | {f"tree/{BIG}.txt": TWITTER["tree/600.txt"]}
    files["label.txt"] += f"true:{BIG[:15]}0000\n"
    with pytest.raises(harness.InputError, match=f"line 3: .* is {BIG} meant. A spreadsheet"):
        harness.load(write_zip("data.zip", files))


def test_a_tweet_id_gives_its_cascade_a_start():
    tweet = (1_500_000_000_123 - 1_288_834_974_657) * 2**22 + 4321
    files = TWITTER | {f"tree/{tweet}.txt": TWITTER["tree/600.txt"]}
    files["label.txt"] += f"true:{tweet}\n"
    dataset = harness.load(write_zip("data.zip", files))
    starts = pd.Series(dataset.starts, dataset.ids).dropna()
    assert starts.to_dict() == {str(tweet): 1_500_000_000.123}


@pytest.mark.parametrize("gap", ["NA", "N/A", "#N/A", "NULL", "nan", r"\N"])
def test_a_word_for_a_gap_in_a_labels_table_is_no_class(gap):
    clean = harness.load(write_zip("clean.zip", TABLES))
    files = TABLES | {"labels.csv": TABLES["labels.csv"] + f"c,{gap}\na,{gap}\n"}
    assert harness.load(write_zip("gaps.zip", files)).fingerprint == clean.fingerprint


@pytest.mark.parametrize(("word", "other"), [("None", "fake"), ("NA", "EU")])
def test_a_word_that_could_be_a_class_is_a_gap_only_beside_a_label(word, other):
    labels = f"cascade,label\na,{other}\nb,{word}\n"
    with pytest.raises(harness.InputError, match=f"line 3: label is {word}, which may mean"):
        harness.load(write_zip("data.zip", TABLES | {"labels.csv": labels}))
    shown = harness.load(write_zip("data.zip", TABLES | {"labels.csv": f"{labels}a,{word}\n"}))
    assert (shown.ids, shown.classes) == (("a",), (other,))


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        (TABLES, "labels.csv", "label.csv"),
        (TABLES, "labels.csv", "Labels.txt"),
        (TWITTER, "label.txt", "labels.csv"),
    ],
)
def test_other_names_of_the_labels_file(files, old, new):
    renamed = {name.replace(old, new): text for name, text in files.items()}
    clean, loaded = (harness.load(write_zip("data.zip", each)) for each in (files, renamed))
    assert loaded.fingerprint == clean.fingerprint


@pytest.mark.parametrize(
    ("read", "heading"), [(read_groups, "group"), (read_parts, "fold"), (read_answers, "label")]
)
def test_ids_that_a_spreadsheet_made_equal(read, heading):
    with pytest.raises(harness.InputError, match=r"line 3: .* 15 digits by a spreadsheet"):
        read(saved(f"cascade,{heading}\n{BIG[:15]}0000,1\n{BIG[:15]}0000,2\n"))
