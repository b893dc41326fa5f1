import json
import zipfile
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef

import harness

from ..data.samples import BIG, POSTS
from ..data.workbooks import workbook
from ..helpers import plugin, write_files, write_zip

CLASSES = ["5g_corona_conspiracy", "other_conspiracy", "non_conspiracy"]


def test_held_out_cascades_score_exactly_the_in_memory_mcc(small_zip, cli):
    with zipfile.ZipFile(small_zip) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if "conspiracy/" in name}
    held = {name: data for name, data in files.items() if int(name.split("/")[1]) % 3 == 1}
    write_zip("train.zip", {name: files[name] for name in files.keys() - held.keys()})
    write_files("unseen", {name.partition("/")[2]: data for name, data in held.items()})
    write_files("truth", held)
    truth = {name.split("/")[1]: name.split("/")[0] for name in held}

    written = harness.submit(plugin(), "train.zip", test="unseen", team="Demo")
    in_memory = matthews_corrcoef(
        [truth[key] for key in written.predictions], [*written.predictions.values()]
    )
    assert written.path == Path("submissions/ME20FND_Demo_101.txt")
    assert json.loads(cli("score", written.path, "--truth", "truth", "--json").out)[
        "mcc"
    ] == pytest.approx(in_memory, abs=1e-15)
    assert in_memory != 0


@pytest.mark.parametrize(
    ("task", "name", "codes"),
    [
        ("multiclass", "ME20FND_team_101.txt", "1231"),
        ("binary", "ME20FND_team_111.txt", "1001"),
        ("conspiracy", "team_conspiracy_1.csv", "1101"),
    ],
)
def test_a_perfect_predictor_writes_the_official_codes_under_the_right_ids(task, name, codes):
    def cascade(folder, label, salt):
        rows = "".join(f"{salt * 10 + node},{node},1,1\n" for node in range(label + 1))
        return {
            f"{folder}/nodes.csv": "id,time,friends,followers\n" + rows,
            f"{folder}/edges.txt": "",
        }

    files = {}
    for number in range(12):
        files |= cascade(f"{CLASSES[number % 3]}/{number}", number % 3, number)
    for folder, label in (1, 0), (10, 2), (100, 0), (2, 1):
        files |= cascade(f"test_graphs/{folder}", label, 50 + folder)
    by_size = plugin(
        featurize=lambda cascades: [c.size for c in cascades],
        fit=lambda train, classes: dict(
            zip(train.items, np.eye(len(classes))[train.labels], strict=True)
        ),
        predict=lambda state, items: [state.get(size, state[1]) for size in items],
    )
    path = harness.submit(by_size, write_zip("data.zip", files), task=task).path
    assert (path.name, path.read_bytes()) == (
        name,
        "1,{}\n2,{}\n10,{}\n100,{}\n".format(*codes).encode(),
    )
    Path("truth.csv").write_text("100,1\n10,3\n2,2\n1,1\n")
    assert harness.score(path, "truth.csv").mcc == 1


def test_run_numbers_advance_and_nothing_is_overwritten_unasked(small):
    paths = [harness.submit("prior", small).path for _ in range(5)]
    assert [path.stem[-3:] for path in paths] == ["101", "102", "103", "104", "105"]
    before = paths[1].read_text()
    for settings, message in (
        ({}, "every multiclass run number"),
        ({"run": 102}, "exists"),
        ({"run": 111}, "101 to 105"),
    ):
        with pytest.raises(harness.InputError, match=message):
            harness.submit(plugin(), small, **settings)
    assert paths[1].read_text() == before
    harness.submit(plugin(), small, run=102, overwrite=True)
    assert paths[1].read_text() != before
    assert len(list(Path("submissions").iterdir())) == 10


def test_training_cascades_are_refused_as_a_test_part(small):
    labelled = replace(small.whole, test_ids=(), test_cascades=())
    with pytest.raises(harness.InputError, match="holds training cascades"):
        harness.submit("prior", small, test=labelled)


def test_a_deadline_makes_no_duplicates(small):
    original = small.whole.cascades[0]
    same_author = replace(original, times=original.times * 2)
    dataset = replace(small.whole, test_ids=("1", "2"), test_cascades=(original, same_author))
    assert harness.submit("prior", dataset, until="0s").duplicates == 1


def test_provenance(small):
    written = harness.submit("prior", small, seed=3)
    stored = json.loads(written.path.with_suffix(".json").read_text())
    assert (stored["version"], stored["data"]["fingerprint"]) == (2, small.fingerprint)
    assert (stored["spec"]["plugin"], stored["spec"]["seed"]) == ("prior", 3)
    assert (stored["ids"], stored["probabilities"]) == (
        list(small.test_ids),
        written.probabilities.tolist(),
    )
    assert harness.score(written.path).simulated


def test_other_datasets_get_their_own_class_names_as_text():
    graphs = {f"@c{row}": nx.path_graph(2 + row % 2 * 5, nx.DiGraph) for row in range(14)}
    for row, graph in enumerate(graphs.values()):
        nx.set_node_attributes(graph, {node: node * (row + 1) for node in graph}, "time")
    names = ["=1+1", "a, b"]
    dataset = harness.from_networkx(
        graphs, {f"@c{row}": names[row % 2] for row in range(12)}, edges="spread"
    )
    path = harness.submit(plugin(), dataset).path
    assert path.read_text() == "'@c12,'=1+1\n'@c13,\"a, b\"\n"
    Path("truth.csv").write_text('id,label\n@c12,=1+1\n@c13,"a, b"\n')
    assert harness.score(path, "truth.csv").mcc == 1
    truth = {"@c12": names[0], "@c13": names[0]}
    one_class = harness.from_networkx({key: graphs[key] for key in truth}, truth, edges="spread")
    assert harness.score(path, one_class).accuracy == 0.5
    with pytest.raises(harness.InputError, match="needs WICO's classes"):
        harness.submit(plugin(), dataset, task="conspiracy")


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ("1,1\n2,2\n", "missing ids: 3"),
        ("1,1\n2,2\n2,2\n3,3\n", "line 3: id 2 is repeated"),
        ("1,1\n2,2\n3,3\n9,1\n", r"unknown ids \(the first in run.txt, line 4\): 9"),
        ("0,1\n1,2\n2,3\n", "off by one"),
        ("2,1\n3,2\n4,3\n", "off by one"),
        ("1,1\n2,4\n3,3\n", "line 2: bad code '4'"),
        ("1,1\n2\n3,3\n", "line 2: code is missing"),
        ("1.23457E+18,1\n", "line 1: .* rounded by a spreadsheet"),
        ("", "is empty"),
    ],
)
def test_faulty_runs_are_named(run, message):
    write_files(".", {"run.txt": run, "truth.csv": "1,1\n2,2\n3,3\n"})
    with pytest.raises(harness.InputError, match=message):
        harness.score("run.txt", "truth.csv")


def test_row_numbers_are_named_with_or_without_truth():
    write_files(".", {"run.txt": "0,1\n1,2\n", "truth.csv": f"{BIG},1\n77,2\n"})
    for truth in "truth.csv", None:
        with pytest.raises(harness.InputError, match="row numbers"):
            harness.score("run.txt", truth)


def test_cannot_determine_is_never_right():
    write_files(".", {"run.txt": "1,1\n2,0\n3,3\n4,-1\n", "truth.csv": "1,1\n2,2\n3,3\n4,3\n"})
    scored = harness.score("run.txt", "truth.csv")
    assert (scored.undetermined, scored.accuracy) == (2, 0.5)
    assert scored.mcc == pytest.approx(matthews_corrcoef([1, 2, 3, 3], [1, 0, 3, 0]))


@pytest.mark.parametrize("header", ["", "tweet_id,verdict\n", "My run\n"])
def test_a_first_row_with_a_text_id_is_data(header):
    files = {"run.csv": "abc,fake\n2,real\n3,fake\n", "truth.csv": "abc,real\n2,real\n3,fake\n"}
    write_files(".", {name: header + text for name, text in files.items()})
    scored = harness.score("run.csv", "truth.csv")
    assert (scored.cascades, scored.mcc) == (3, pytest.approx(0.5))


def test_a_first_row_that_could_be_a_header_is_not_guessed():
    write_files(".", {"run.csv": "abc,satire\n2,real\n3,fake\n"})
    with pytest.raises(harness.InputError, match=r"line 1: cannot tell .* header id,code"):
        harness.score("run.csv", "run.csv")


BINARY_RUN, THREE_CLASSES = "1,1\n2,0\n3,0\n4,1\n", "1,1\n2,2\n3,3\n4,1\n"


@pytest.mark.parametrize(
    "name", ["ME20FND_Demo_011.txt", "ME20FND_Demo_111 (1).txt", "me20fnd_a_101_112 - Copy.csv"]
)
def test_the_task_in_a_real_name(name):
    write_files(".", {name: BINARY_RUN, "truth.csv": THREE_CLASSES})
    scored = harness.score(name, "truth.csv")
    assert (scored.task, scored.mcc, scored.undetermined) == ("binary", 1, 0)


@pytest.mark.parametrize(
    ("name", "run", "task"),
    [
        ("run.txt", BINARY_RUN, "binary"),
        ("ME20FND_Demo_101.txt", BINARY_RUN, "binary"),
        ("ME20FND_Demo_111.txt", THREE_CLASSES, "multiclass"),
    ],
)
def test_a_task_that_the_codes_contradict_is_not_guessed(name, run, task):
    write_files(".", {name: run, "truth.csv": THREE_CLASSES})
    for truth in "truth.csv", None:
        with pytest.raises(harness.InputError, match="--task"):
            harness.score(name, truth)
    assert harness.score(name, "truth.csv", task=task).mcc == 1


def test_zeros_and_ones_on_both_sides_need_no_task():
    write_files(".", {"run.txt": BINARY_RUN, "truth.csv": BINARY_RUN})
    scored = harness.score("run.txt", "truth.csv")
    assert (scored.mcc, scored.undetermined) == (1, 0)


def test_the_truth_may_be_a_workbook_or_a_table_of_posts():
    rows = [["id", "label"], ["a", "vérifié"], ["b", "faux"]]
    files = {"run.csv": "a,faux\nb,faux\n", "truth.xlsx": workbook(a=rows), "posts.csv": POSTS}
    write_files(".", files)
    assert [harness.score("run.csv", name).accuracy for name in list(files)[1:]] == [0.5, 0.5]
