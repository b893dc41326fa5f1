import json
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import harness
from harness.data.cascade import twin_digest
from harness.mediaeval.tasks import make_task, task_dataset

from ..helpers import write_files, write_zip
from .corpora import START, fakenewsnet, npy, npz, pheme, tweet, tweet_id, upfd, weibo

THREAD = "all/flood-all-rnr-threads/rumours/1"


def load(files, **options):
    return harness.load(write_zip("data.zip", files), **options)


def by_id(dataset, values=None):
    return dict(zip(dataset.ids, dataset.cascades if values is None else values, strict=True))


def classes(dataset):
    return by_id(dataset, [dataset.classes[label] for label in dataset.labels])


@pytest.mark.parametrize("release", [5, 9])
def test_pheme(release):
    dataset = load(pheme(release), features="verified")
    assert classes(dataset) == {"1": "rumour", "2": "non-rumour"}
    assert by_id(dataset, dataset.events) == {"1": "flood", "2": "fire"}
    assert by_id(dataset, dataset.starts) == {"1": START, "2": START + 900}
    thread = by_id(dataset)["1"]
    assert thread.times.tolist() == [0, 10, 30, 40, 50]
    assert thread.edges.tolist() == [[0, 1], [1, 2], [0, 3], [0, 4]]
    assert thread.followers.tolist() == [10, 20, 10, 30, 40]
    assert thread.node_features["verified"].tolist() == [1, 0, 1, 0, 0]
    assert thread.accounts[0] == thread.accounts[2]
    assert dataset.repairs == {
        "posts whose parent is missing, joined to the source": 2,
        "sources repeated among their reactions, merged": 1,
    }


def test_pheme_from_inside_one_event():
    write_files(".", pheme())
    for folder in "all/flood-all-rnr-threads", "all/flood-all-rnr-threads/rumours", THREAD:
        dataset = harness.load(folder)
        assert (classes(dataset), dataset.events) == ({"1": "rumour"}, ("flood",))


def test_pheme_keeps_its_source_when_a_parentless_reaction_is_earlier():
    dataset = load(pheme() | {f"{THREAD}/reactions/0.json": tweet(-5, None, 6)})
    assert by_id(dataset)["1"].followers[0] == 10


def test_pheme_counts_a_thread_without_its_source():
    files = pheme()
    del files[f"{THREAD}/source-tweets/1.json"]
    dataset = load(files)
    assert dataset.ids == ("2",)
    assert dataset.repairs == {"threads without their source tweet, left out": 1}


def test_veracity():
    flags = {
        "true": {"misinformation": 0, "true": "1"},
        "unverified": {"misinformation": "0", "true": "0"},
        "unverified-too": {"misinformation": 0},
        "both": {"misinformation": 1, "true": 1},
        "unannotated": {"is_rumour": "rumour"},
    }
    files = pheme()
    for seconds, (name, annotation) in enumerate(flags.items(), 1000):
        files[f"all/fire/rumours/{name}/source-tweets/1.json"] = tweet(seconds, None, 7)
        files[f"all/fire/rumours/{name}/annotation.json"] = json.dumps(annotation)
    dataset = load(files, until=20)
    assert dataset.repairs["rumours without one veracity, left out of that task"] == 2
    rumours = task_dataset(dataset, "veracity")
    expected = {"1": "false", "true": "true"} | dict.fromkeys(list(flags)[1:3], "unverified")
    assert classes(rumours) == expected
    assert (by_id(rumours)["1"].size, by_id(rumours, rumours.events)["1"]) == (2, "flood")
    with pytest.raises(harness.InputError, match="nine-event release"):
        task_dataset(load(pheme(5)), "veracity")


def test_veracity_among_the_classes():
    dataset = load(fakenewsnet()).relabel({"fake": "false"}, cascades={"a": "true"})
    assert make_task(task_dataset(dataset, "veracity"), "veracity").classes == ("false", "true")
    with pytest.raises(harness.InputError, match="cannot take the classes false, real, true"):
        make_task(dataset, "veracity")


@pytest.mark.parametrize("prefix", ["pol", "gos"])
def test_upfd(prefix):
    dataset = load(upfd(prefix), features="profile")
    assert classes(dataset) == {"news-a": "real", "news-b": "fake"}
    assert by_id(dataset, dataset.parts) == {"news-a": "test", "news-b": "train"}
    assert by_id(dataset, dataset.starts) == {"news-a": START, "news-b": START + 99}
    assert (dataset.features, dataset.features_left) == (("profile",), ("bert",))
    first, second = by_id(dataset)["news-a"], by_id(dataset)["news-b"]
    assert first.times.tolist() == [0, 0, 5, 60]
    assert first.edges.tolist() == [[0, 1], [1, 2], [0, 3]]
    assert first.node_features["profile"].tolist() == [[0, 0.5], [1, 0.5], [2, 0.5], [3, 0.5]]
    assert (first.accounts[1], first.accounts[2]) == (first.accounts[3], second.accounts[1])
    assert first.followers is None
    for cut in {"until": "1h"}, {"first": 2}:
        with pytest.raises(harness.InputError, match="seven hours late"):
            harness.load(dataset, **cut)


def test_upfd_without_times_and_accounts():
    dataset = load(upfd(None), features="profile")
    assert classes(dataset) == {"0": "real", "1": "fake"}
    assert (dataset.has_times, dataset.has_accounts, dataset.starts) == (False, False, None)
    graph = by_id(dataset)["0"]
    original_edges = graph.node_features["profile"][graph.edges, 0]
    assert sorted(original_edges.tolist()) == [[0, 1], [0, 3], [1, 2]]
    with pytest.raises(harness.InputError, match="has no times"):
        harness.load(dataset, until="1h")


def test_upfd_takes_the_authors_files_that_fit():
    other = {"gos_id_time_mapping.pkl": pickle.dumps({0: ""}), "gos_news_list.txt": "one\n"}
    assert load(upfd() | other).digest == load(upfd()).digest
    with pytest.raises(harness.InputError, match=r"gos_id_time_mapping.pkl has 1 entries, not 6"):
        load(upfd(None) | other)


def test_a_pickle_runs_no_code():
    class MakesAFile:
        def __reduce__(self):
            return open, ("made", "w")

    files = upfd() | {"raw/pol_id_time_mapping.pkl": pickle.dumps({0: MakesAFile()})}
    with pytest.raises(harness.InputError, match=r"names _?io\.open; only plain dicts"):
        load(files)
    assert not Path("made").exists()


def test_fakenewsnet():
    dataset = load(fakenewsnet(), features="bot_score,sentiment")
    assert classes(dataset) == {"a": "fake"} | {f"politifact_{c}/b": c for c in ("fake", "real")}
    story, *twins = (cascade for _, cascade in sorted(by_id(dataset).items()))
    assert story.times.tolist() == [0, 0, 10, 15, 60]
    assert story.edges.tolist() == [[0, 1], [1, 2], [2, 3], [1, 4]]
    assert np.nan_to_num(story.node_features["bot_score"], nan=9).tolist() == [9, 9, 0.25, 9, 9]
    assert story.node_features["sentiment"][4] == -0.5
    assert story.accounts[0] != twins[0].accounts[0]
    assert twin_digest(twins[0]) == twin_digest(twins[1])
    assert dataset.repairs == {
        "cascades filed in two folders, kept in each": 1,
        "retweet times off by +7 hours, corrected": 2,
    }


def old_id_at_25(seconds):
    return 25 if seconds == 25 else tweet_id(seconds)


@pytest.mark.parametrize(
    ("hours", "post_id"),
    [(0, tweet_id), (8, tweet_id), (-5, old_id_at_25), (0, old_id_at_25), (7, int), (0, int)],
)
def test_fakenewsnet_times_are_right_whatever_the_error(hours, post_id):
    dataset = load(fakenewsnet(hours * 3600, post_id, "gossipcop"))
    assert by_id(dataset)["a"].times.tolist() == [0, 0, 10, 15, 60]


def test_weibo():
    dataset = load(weibo())
    assert classes(dataset) == {"1_zA_11": "rumour", "2_yA_12": "non-rumour"}
    rumour, other = by_id(dataset)["1_zA_11"], by_id(dataset)["2_yA_12"]
    assert (rumour.times.tolist(), other.times.tolist()) == ([0, 9, 5400], [0, 60])
    assert rumour.edges.tolist() == [[0, 1], [1, 2]]
    assert rumour.accounts[0] == rumour.accounts[2]
    assert dataset.repairs == {
        "dates without a year, read as of 2016": 1,
        "repeated posts merged": 1,
    }


def test_weibo_never_shows_which_profiles_are_missing():
    files, name = weibo(), "CED/original-microblog/1_zA_11.json"
    with_profile = files | {name: files[name].replace('"empty"', '{"followers": 3, "friends": 4}')}
    assert load(with_profile).digest == load(files).digest
    dataset = load(files, features="author_followers")
    assert [c.cascade_features["author_followers"] for c in dataset.cascades] == [5]
    assert dataset.repairs == {"cascades without the author's profile, left out": 1}


def test_weibo_counts_files_without_their_other_half():
    halves = {"CED/rumor-repost/3_x_1.json": "[]", "CED/original-microblog/4_w_1.json": "{}"}
    repairs = load(weibo() | halves).repairs
    assert repairs["lists of reposts without their source, left out"] == 1
    assert repairs["sources without a list of reposts, left out"] == 1


REPOSTS = "CED/non-rumor-repost/2_yA_12.json"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (pheme() | {f"{THREAD}/reactions/2.json": '{\n"id": 1,'}, r"2.json, line 2: not JSON"),
        (pheme() | {f"{THREAD}/reactions/2.json": '{"id": 1}'}, r"2.json: .*'created_at' is miss"),
        (pheme() | {f"{THREAD}/reactions/2.json": "[]"}, r"2.json: not in the published layout"),
        (pheme(5) | pheme(9), "one release of PHEME at a time"),
        (pheme() | weibo(), "more than one dataset"),
        (fakenewsnet() | {"politifact_fake/a.json": "{}"}, "more than one dataset"),
        (fakenewsnet() | {"politifact_fake/c.json": "{}"}, "c.json: the field 'type' is missing"),
        (fakenewsnet() | {"politifact_fake/c.json": "[" * 10**5}, "c.json: nested too deeply"),
        (weibo() | {REPOSTS: weibo()[REPOSTS].replace("2013-", "13/")}, "12.json: .* date '13/"),
        ({n.replace("_yA_", "__"): text for n, text in weibo().items()}, "its name is not NUMBER"),
        ({REPOSTS: "[]"}, "no cascade has a usable source"),
        (upfd() | {"raw/A.txt": "0, 1\n1, 2\n"}, "A.txt .* 2 nodes are in no edge"),
        (upfd() | {"raw/A.txt": ""}, "A.txt .* 4 nodes are in no edge"),
        (upfd() | {"raw/A.txt": "0, 5\n"}, "edge 0, 5 joins two graphs"),
        (upfd() | {"raw/A.txt": "0, 2\n1, 2\n"}, "second parent"),
        (upfd() | {"raw/A.txt": "0, 6\n"}, "must be from 0 to 5"),
        (upfd() | {"raw/graph_labels.npy": npy([0, 2])}, "graph_labels.npy .* holds 2"),
        (upfd() | {"raw/graph_labels.npy": npy([0])}, "1 labels for 2 graphs"),
        (upfd() | {"raw/val_idx.npy": npy([1]).replace(b"}", b"(")}, "cannot read raw/val_idx"),
        (upfd() | {"raw/val_idx.npy": npy([1])}, "graph 1 is in the train part too"),
        (upfd() | {"gossipcop/node_graph_id.npy": npy([0])}, "more than one dataset"),
        ({"node_graph_id.npy": npy([0])}, "but no A.txt"),
    ],
)
def test_faulty_files_are_named(files, message):
    with pytest.raises(harness.InputError, match=message):
        load(files)


def test_features_must_exist_and_fit():
    with pytest.raises(harness.InputError, match="Did you mean profile"):
        load(upfd(), features="profiles")
    with pytest.raises(harness.InputError, match="2 rows for 6 nodes"):
        load(upfd() | {"raw/new_bert_feature.npz": npz(np.eye(2))}, features="bert")
    damaged = sparse.csr_matrix(np.eye(6))
    damaged.indices[0] = 99
    with pytest.raises(harness.InputError, match=r"cannot read raw/new_bert_feature\.npz"):
        load(upfd() | {"raw/new_bert_feature.npz": npz(damaged)}, features="bert")


JUNK = st.sampled_from([None, "", "\ud83d", -1, 1e400, 10**30, 0.5, True, [], [1], {}, {"a": 1}])


@settings(max_examples=200)
@given(st.sampled_from([pheme, fakenewsnet, weibo]), st.data())
def test_any_value_in_any_field_is_read_or_refused(corpus, data):
    files = corpus()
    name = data.draw(st.sampled_from([name for name in files if "._" not in name]))
    holder = content = {"file": json.loads(files[name])}
    key = "file"
    while holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 5)):
        holder = holder[key]
        key = data.draw(st.sampled_from([*holder] if type(holder) is dict else range(len(holder))))
    holder[key] = data.draw(JUNK)
    try:
        dataset = load(files | {name: json.dumps(content["file"])})
    except harness.InputError:
        return
    for cascade in dataset.cascades:
        assert np.isfinite(cascade.times).all()
        assert len(cascade.edges) == cascade.size - 1


@pytest.mark.parametrize(
    ("name", "nodes", "largest", "counts", "repairs"),
    [
        ("pheme5.tar.bz2", 102_440, 346, {"rumour": 1972, "non-rumour": 3830}, [1705, 772]),
        ("pheme9-germanwings-crash.tar.gz", 4489, 77, {"rumour": 238, "non-rumour": 231}, [42]),
        ("upfd-politifact.zip", 41_054, 497, {"fake": 157, "real": 157}, []),
        # With retweets seven hours earlier, a single post precedes its parent.
        (
            "fakenewsnet-politifact.zip",
            632_540,
            30_860,
            {"fake": 350, "real": 276},
            [1, 1, 266_077],
        ),
        ("weibo-ced.zip", 841_669, 962, {"rumour": 1014, "non-rumour": 1216}, [46, 9, 369, 69]),
    ],
)
def test_counts_of_the_real_corpora(real_data, name, nodes, largest, counts, repairs):
    if not (real_data / name).exists():
        pytest.skip(f"HARNESS_TEST_DATA has no {name}")
    dataset = harness.load(real_data / name)
    sizes = [cascade.size for cascade in dataset.cascades]
    assert (sum(sizes), max(sizes), Counter(classes(dataset).values())) == (nodes, largest, counts)
    assert list(dataset.repairs.values()) == repairs
    assert not np.isnan(dataset.starts).any()
    if dataset.parts:
        assert Counter(dataset.parts) == {"train": 62, "validation": 31, "test": 221}


@pytest.mark.parametrize(
    ("name", "fingerprint"),
    [
        ("wico.zip", "db2418c992f6c15d2e385c45ec685ed1"),
        ("twitter16.zip", "380b3370203520000ee992cf5c91b451"),
    ],
)
def test_results_stored_by_the_first_release_still_compare(real_data, name, fingerprint):
    assert harness.load(real_data / name).fingerprint == fingerprint
