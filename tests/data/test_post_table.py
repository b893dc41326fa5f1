"""One table of posts, as a file or a data frame."""

import bz2
import gzip
import io
import lzma
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import harness

from ..helpers import write_files, write_zip
from .samples import BIG, POSTS
from .workbooks import workbook


def frame(text=POSTS):
    return pd.read_csv(io.StringIO(text), dtype={"parent": "Int64"})


def load(text=POSTS, **options):
    Path("posts.csv").write_text(text, "utf-8")
    return harness.load("posts.csv", **options)


def cascade(dataset, key):
    return dataset.cascades[dataset.ids.index(key)]


def summary(dataset):
    return dataset.fingerprint, dataset.ids, dataset.test_ids, dataset.starts.tolist()


def sheet():
    head, *rows = (line.split(",") for line in POSTS.splitlines())
    for row in rows:
        row[2] = datetime.fromtimestamp(int(row[2]), UTC).replace(tzinfo=None)
        row[-1] = int(row[-1])
    return [["My posts"], [], head, *rows]


def test_values():
    dataset = load()
    first = cascade(dataset, "a")
    assert (dataset.classes, dataset.test_ids) == (("faux", "vérifié"), ("c",))
    assert (first.times.tolist(), first.edges.tolist()) == ([0, 60, 43690], [[0, 1], [1, 2]])
    assert first.accounts[0] == first.accounts[2] != first.accounts[1]
    assert first.accounts[1] == cascade(dataset, "b").accounts[0]
    np.testing.assert_array_equal(cascade(dataset, "b").friends, [1, np.nan])
    assert dict(zip(dataset.ids, dataset.starts, strict=True)) == {"a": 1584500000, "b": 1584600000}


FILES = {
    "tweets.tsv": lambda: POSTS.replace(",", "\t").encode("utf-16"),
    "export.txt": lambda: POSTS.encode("cp1252"),
    "POSTS.CSV.GZ": lambda: gzip.compress(POSTS.encode()),
    "posts.xlsx": lambda: workbook(notes=[["About"]], data=sheet()),
    "posts.jsonl": lambda: frame().to_json(orient="records", lines=True).encode(),
    "posts.parquet": lambda: frame().set_index("post").to_parquet(),
}


@pytest.mark.parametrize("name", FILES)
def test_kinds_of_file_alone_or_inside_a_folder_or_archive(name):
    files = {f"download/{name}": FILES[name](), "download/README.md": ""}
    paths = [write_files("folder", files) / "download" / name]
    if not name.endswith(".txt"):
        paths += "folder", write_zip("data.zip", files)
    assert [summary(harness.load(path)) for path in paths] == [summary(load())] * len(paths)


@pytest.mark.parametrize("name", ["posts.parquet", "export"])
@pytest.mark.parametrize("partitions", [["cascade"], ["label", "cascade"]])
def test_a_folder_of_parquet_parts(name, partitions):
    frame().to_parquet(Path("outer", name), partition_cols=partitions)
    Path("outer", name, "_SUCCESS").touch()
    assert summary(harness.load(f"outer/{name}")) == summary(harness.load("outer"))
    assert summary(harness.load("outer")) == summary(load())


@pytest.mark.parametrize(
    "change",
    [
        lambda posts: posts[::-1],
        lambda posts: posts.set_index(["cascade", "post"]),
        lambda posts: posts.astype({"label": "category", "post": object, "parent": "string"}),
        lambda posts: posts.assign(time=pd.to_datetime(posts.time, unit="s", utc=True)),
        lambda posts: posts.convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_data_frames(change):
    assert summary(harness.load(change(frame()))) == summary(load())


def test_a_data_frame_that_lost_the_digits_of_its_parents():
    with pytest.raises(harness.InputError, match=r"index 1: parent .* digits are lost"):
        harness.load(pd.read_csv(io.StringIO(POSTS)))


def test_periods_are_not_taken_for_seconds():
    with pytest.raises(harness.InputError, match=r"time cannot be of the type .*period"):
        harness.load(frame().assign(time=pd.period_range("2020", periods=6, freq="D")))


def test_vosoughis_names():
    dataset = load(
        "tid,veracity,cascade_id,rumor_id,parent_tid,tweet_date,user_followers,user_verified\n"
        "1,FALSE,70,9,-1,2015-01-02 03:04:05,100.0,True\n"
        "2,FALSE,70,9,1,2015-01-02 03:05:05,None,None\n"
        "3,TRUE,71,8,-1,2016-01-02 03:04:05,5.0,False\n"
    )
    first = cascade(dataset, "70")
    assert (dataset.classes, sorted(dataset.events)) == (("FALSE", "TRUE"), ["8", "9"])
    assert (first.times.tolist(), dataset.has_accounts) == ([0, 60], False)
    np.testing.assert_array_equal(first.followers, [100, np.nan])
    assert (dataset.features_left, dataset.repairs) == (("user_verified",), {})


def test_columns_can_be_renamed_or_switched_off():
    text = POSTS.replace("post,parent,time", "Nr,Answers,When")
    with pytest.raises(harness.InputError, match=r"line 1: .* without post, parent, time; .*--col"):
        load(text)
    names = {"post": "Nr", "parent": "answers", "time": "When"}
    assert summary(load(text, columns=names)) == summary(load())
    assert load(columns={"cascade": ""}).test_ids == ("6",)
    with pytest.raises(harness.InputError, match=r"unknown column 'Wehn'. Did you mean When"):
        load(text, columns=names | {"time": "Wehn"})
    with pytest.raises(harness.InputError, match=r"'tiem'. Did you mean time"):
        load(columns={"tiem": "time"})


def test_only_the_features_that_are_named_are_taken():
    posts = frame().assign(
        score=[0.5, None, 2, 3, 4, 5],
        vector=[[1, 2], [3, 4], None, [5, 6], [7, 8], [9, 0]],
        cascade_length=[7, 7, 7, 8, 8, 9],
        text=list("abcdef"),
    )
    posts.to_parquet("posts.parquet")
    for data in posts, "posts.parquet":
        plain = harness.load(data)
        assert (plain.features, plain.features_left) == ((), ("cascade_length", "score", "vector"))
        first = cascade(harness.load(data, features="score,vector,cascade_length"), "a")
        np.testing.assert_array_equal(first.node_features["score"], [0.5, np.nan, 2])
        np.testing.assert_array_equal(first.node_features["vector"], [[1, 2], [3, 4], [np.nan] * 2])
        assert first.cascade_features == {"cascade_length": 7}
    for name, message in ("text", "index 0: text 'a' is not a"), ("label", "read as the label"):
        with pytest.raises(harness.InputError, match=message):
            harness.load(posts, features=name)


def test_a_labels_table_beside_the_posts():
    labels = "cascade,label,event,split,length\na,vérifié,x,train,7\nb,faux,y,dev,8\nz,faux,,,\n"
    files = {"posts.csv": frame().drop(columns="label").to_csv(), "labels.csv": labels}
    assert summary(harness.load(write_zip("data.zip", files))) == summary(load())
    dataset = harness.load("data.zip", features="length")
    assert cascade(dataset, "b").cascade_features == {"length": 8}
    assert sorted(zip(dataset.ids, dataset.events, dataset.parts, strict=True)) == [
        ("a", "x", "train"),
        ("b", "y", "validation"),
    ]
    files = {"posts.csv": POSTS.replace("faux", "vrai"), "labels.csv": labels}
    with pytest.raises(harness.InputError, match=r"line 5: .* another in the labels table"):
        harness.load(write_zip("data.zip", files))


def test_an_article_has_neither_time_nor_account():
    dataset = load(POSTS.replace(",,1584500000,josé", ",,,"))
    assert cascade(dataset, "a").times.tolist() == [0, 0, 43630]


@pytest.mark.parametrize("article", ["0", "-1", "7"])
def test_an_article_may_have_the_id_that_others_write_for_no_parent(article):
    dataset = load(f"post,parent,time\n{article},,\n1,{article},100\n2,1,130\n")
    assert dataset.test_cascades[0].times.tolist() == [0, 0, 30]


def test_an_answer_to_post_0_is_no_article():
    with pytest.raises(harness.InputError, match="line 3: time is missing"):
        load("post,parent,time,account\n0,,0,ana\n1,0,,\n2,1,130,ben\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (POSTS.replace("1584500060", ""), "line 3: time is missing"),
        (POSTS.replace("1584500000", ""), "line 2: time is missing"),
        ("post,parent,time\n1,,0\n2,1,5\nExported today\n", "line 4: time is missing"),
        (POSTS.replace("1584500060", "60"), "line 3: cascade a mixes Unix times and seconds"),
        (POSTS.replace("b,faux,,", "b,vrai,,"), "line 6: cascade b has the label 'vrai' here"),
        (POSTS.replace("c,,", "c,None,"), "line 7: label is None, which may mean"),
        (POSTS.replace(BIG, "1.23457E+18"), "line 2: post 1.23457E.18 was rounded"),
        (POSTS.replace(",3000", ",-1"), "line 6: followers -1 is not a whole number"),
        ("post,parent,time,user\n1,,0,ana\n2,ana,5,ben\n", "line 3: neither parent ana nor any"),
        ('post\tparent\ttime\ttext\n1\t\t0\t"So\n2\t1\t4\tno"\n', "line 2: a quote in text takes"),
        (
            "post,parent,time\n1,,1970-01-01 01:00\n2,1,2020-03-04 14:05\n",
            "line 2: .* decades before",
        ),
        ("post,parent,time,label\n1,,0,a\n2,,5,a\u200b\n", "line 3: .* an invisible character"),
        (f'{{"post": 1, "parent": {BIG}.0, "time": 0}}', "object 1: parent .* digits are lost"),
        ("post,parent,time\n1,,0\npost,parent,time\n2,1,\n", "line 4: time is missing"),
        (POSTS.replace("c,,", "c,#ERROR!,"), "line 7: label is #ERROR!, a spreadsheet's error"),
        (POSTS.replace("c,,", "c,#BEZUG!,"), "line 7: label is #BEZUG!, a spreadsheet's error"),
        ('[\n  {\n    "post": 1\n  }\n]', "is a JSON list"),
        ("<!DOCTYPE html><html>", "is a web page"),
        ("version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(text, message):
    with pytest.raises(harness.InputError, match=f"posts.csv,? {message}"):
        load(text)


def test_a_workbook_that_rounded_an_id():
    rows = sheet()
    rows[3][0] = int(BIG)
    Path("posts.xlsx").write_bytes(workbook(data=rows))
    with pytest.raises(harness.InputError, match=r"sheet data, row 4: post .* digits are lost"):
        harness.load("posts.xlsx")


GAPS = """post,parent,time,account,label,part,thread
1,{0},1,ana,fake,train,1
2,1,2,{1},{0},{0},1
3,{0},3,{1},real,test,3
4,{0},4,ben,{0},{0},4
"""


@pytest.mark.parametrize("columns", [{}, {"cascade": ""}])
@pytest.mark.parametrize("gap", ["NA", "NULL", "#N/A", "#NV", "None", "null", r"\N"])
def test_a_word_for_a_gap_is_no_class_where_the_table_shows_it(gap, columns):
    dataset, clean = (load(GAPS.format(word, "cid"), columns=columns) for word in (gap, ""))
    assert (dataset.classes, dataset.test_ids) == (("fake", "real"), ("4",))
    assert (dataset.fingerprint, dataset.parts) == (clean.fingerprint, clean.parts)
    assert dataset.repairs == {f"labels written as {gap}, read as missing": 2}


def test_a_word_for_a_gap_is_refused_where_it_could_be_a_class():
    text = "post,parent,time,label\n1,,1,NA\n2,1,2,NA\n3,,3,{}\n"
    with pytest.raises(harness.InputError, match="line 2: label is NA, which may mean"):
        load(text.format("EU"))
    assert load(text.format("NA")).test_ids == ("1", "3")


@pytest.mark.parametrize(("word", "answers"), [("null", "null"), ("NA", ""), ("nan", "")])
def test_a_class_with_the_name_of_a_gap_is_not_lost(word, answers):
    with pytest.raises(harness.InputError, match=f"line 2: label is {word}, .* or a class"):
        load(f"post,parent,time,label\n1,,1,{word}\n2,1,2,{answers}\n3,,3,fake\n")


def test_json_lines_with_inner_objects():
    posts = frame()
    posts["user"] = [{"id": name} for name in posts.pop("account")]
    assert summary(load(posts.to_json(orient="records", lines=True))) == summary(load())
    with pytest.raises(harness.InputError, match="one type of value for each key"):
        load('{"post": 1, "parent": "", "time": 0}\n{"post": 2, "parent": 1, "time": 5}')


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_files_that_were_joined_with_their_headers(mark):
    joined = mark + frame()[:2].to_csv() + mark + frame()[2:].to_csv()
    assert summary(load(joined)) == summary(load())


def test_deleted_authors_are_not_one_account():
    deleted, blank = (load(GAPS.format("", account)) for account in ("[deleted]", ""))
    assert cascade(deleted, "1").accounts[1] != cascade(deleted, "3").accounts[0]
    assert deleted.fingerprint == blank.fingerprint


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("post,answers,time\n1,,0\n", "--columns parent=HEADING"),
        ('"post"\t"parent"\t"time"\n"1"\t7\tNA\t0\n', "row.names = FALSE"),
    ],
)
def test_a_header_that_does_not_fit_gets_its_own_remedy(text, remedy):
    with pytest.raises(harness.InputError, match=remedy):
        load(text)


def test_a_table_without_labels_is_still_described():
    facts = harness.inspect(load("post,parent,time,account\n1,,0,ana\n2,1,5,ben\n3,,9,ana\n"))
    counts = ("cascades", "test_cascades", "nodes", "edges", "accounts", "authors")
    assert [facts[name] for name in counts] == [0, 2, 3, 1, 2, 1]


def halved(day="date", clock="time", day_format="%Y-%m-%d", clock_format="%H:%M:%S"):
    posts = frame()
    moments = pd.to_datetime(posts.pop("time"), unit="s").dt
    return posts.assign(
        **{day: moments.strftime(day_format), clock: moments.strftime(clock_format)}
    )


@pytest.mark.parametrize(
    "spelt",
    [
        (),
        ("Date", "Time of day", "%d.%m.%Y", "%I:%M:%S %p"),
        ("day", "time", "%B %d, %Y", "%H:%M:%S GMT"),
        ("created_date", "created_time", "%Y%m%d"),
        ("tweet_date", "hour", "%Y-%m-%d 00:00:00"),
        ("date", "time", "%Y%m%d", "%H%M%S"),
        ("date", "time_of_day", "%Y-%m-%d", "%H%M%S"),
    ],
)
def test_a_date_and_a_time_of_day_in_two_columns(spelt):
    dataset = load(halved(*spelt).assign(account_date="2009-01-01").to_csv(index=False))
    assert (summary(dataset), dataset.unread) == (summary(load()), ("account_date",))


@pytest.mark.parametrize(
    ("day", "moment"), [("date", "created_time"), ("tweet_date", "tweet_time")]
)
def test_a_whole_time_is_preferred_to_its_day(day, moment):
    posts = halved(day, moment, clock_format="%Y-%m-%d %H:%M:%S")
    assert summary(harness.load(posts)) == summary(load())


def test_halves_of_a_time_that_have_types():
    moments = pd.to_datetime(frame().time, unit="s").dt
    for days in moments.date, moments.normalize(), frame().time // 86400 + 25569:
        assert summary(harness.load(frame().assign(date=days, time=moments.time))) == summary(
            load()
        )


@pytest.mark.parametrize("first_day", [None, "1899-12-30", "1900-01-01", "1970-01-01"])
def test_a_time_of_day_held_as_a_duration_or_on_a_programs_first_day(first_day):
    clocks = pd.to_timedelta(frame().time % 86400, unit="s")
    posts = halved().assign(time=clocks + pd.Timestamp(first_day) if first_day else clocks)
    assert summary(harness.load(posts)) == summary(load())
    assert summary(load(posts.to_csv(index=False))) == summary(load())


@pytest.mark.parametrize("delays", [(0, 1405), (86_000, 87_405)])
def test_durations_beside_a_date_stay_durations(delays):
    posts = frame(CLOCKED.format(*delays)).astype({"time": "timedelta64[s]"})
    for dataset in harness.load(posts), load(posts.to_csv(index=False)):
        assert dataset.test_cascades[0].times.tolist() == [0, 1405]


@pytest.mark.parametrize("heading", ["date", "created_at"])
@pytest.mark.parametrize("zone", [None, "UTC"])
def test_numbers_that_could_be_times_of_day_do_not_win_over_whole_times(heading, zone):
    moments = pd.to_datetime(frame().time, unit="s").dt.tz_localize(zone)
    posts = frame().assign(**{heading: moments}, time=moments.dt.hour * 100 + moments.dt.minute)
    for read, data in (harness.load, posts), (load, posts.to_csv(index=False)):
        with pytest.raises(harness.InputError, match=f"times of day.* --columns time={heading};"):
            read(data)
        assert summary(read(data, columns={"time": heading})) == summary(load())


def test_halves_of_a_time_can_be_named_or_kept_apart():
    text = halved("Datum", "time").to_csv(index=False)
    with pytest.raises(harness.InputError, match=r"line 2: .* --columns date=HEADING"):
        load(text)
    assert summary(load(text, columns={"date": "Datum"})) == summary(load())
    days_alone = harness.load(halved(clock="hour"), columns={"date": ""})
    assert cascade(days_alone, "a").times.tolist() == [0, 0, 0]
    with pytest.raises(harness.InputError, match="date and day could each go with time"):
        harness.load(halved().assign(day="2020-01-01"))
    with pytest.raises(harness.InputError, match="index 0: time is missing"):
        harness.load(halved().replace({"date": {"2020-03-18": None}}))


CLOCKED = "post,parent,date,time\n1,,2020-03-04,{}\n2,1,2020-03-05,{}\n"


def test_a_time_of_day_in_four_digits():
    assert load(CLOCKED.format("2355", "0005")).test_cascades[0].times.tolist() == [0, 600]


@pytest.mark.parametrize(
    ("clocks", "delay"),
    [(("2355", "0"), 300), (("235500.0", "501.0"), 601), (("23", "1"), 7200)],
)
def test_other_numbers_beside_a_date_are_times_of_day_only_if_named(clocks, delay):
    text = CLOCKED.format(*clocks)
    with pytest.raises(harness.InputError, match=r"times of day.* --columns date=date,time=time"):
        load(text)
    named = load(text, columns={"date": "date", "time": "time"})
    assert named.test_cascades[0].times.tolist() == [0, delay]


@pytest.mark.parametrize(
    "text",
    [
        CLOCKED.format(0, 1405),
        "post,parent,created_at,time\n1,,2020-03-04 09:00,0\n2,1,2020-03-04 09:23,1405\n",
        CLOCKED.format(300_000, 301_405),
        CLOCKED.format(1000, 2405).replace("time", "time_seconds"),
        "cascade,post,parent,date,time\na,1,,2020-03-04,0\na,2,1,2020-03-04,1405\n",
    ],
)
def test_seconds_beside_a_date_stay_seconds(text):
    assert load(text).test_cascades[0].times.tolist() == [0, 1405]


REDDIT = """id,parent_id,link_id,created_utc,author
s1,,,1600000000,ana
c1,t3_s1,t3_s1,1600000010,ben
c2,t1_c1,t3_s1,1600000020,cid
c3,t1_gone,t3_s1,1600000030,dan
c4,t3_s2,t3_s2,1600000040,ana
c5,t1_c4,t3_s2,1600000045,ben
"""


@pytest.mark.parametrize("kind", ["", "t3_"])
@pytest.mark.parametrize(
    "text", [REDDIT, REDDIT.replace("t1_", "").replace("t3_", "")], ids=["kinds", "bare"]
)
def test_reddit(text, kind):
    files = {"comments.csv": text, "labels.csv": f"link_id,label\n{kind}s1,x\n{kind}s2,y\n"}
    dataset = harness.load(write_zip("data.zip", files))
    assert (sorted(dataset.ids), dataset.test_ids, dataset.unread) == (["s1", "s2"], (), ())
    assert cascade(dataset, "s1").edges.tolist() == [[0, 1], [1, 2], [0, 3]]
    assert cascade(dataset, "s2").times.tolist() == [0, 5]


def test_ids_and_links_that_only_resemble_reddits():
    assert load("post,parent,time\nt1_a,,0\nt3_a,,1\nb,t1_a,2\n").test_ids == ("t1_a", "t3_a")
    for last in "3,1,2,2", "3,2,2,2":
        assert load(f"post,parent,time,link_id\n1,,0,\n2,1,1,1\n{last}\n").test_ids == ("1",)
    one_url = "post,parent,time,link_id\n1,,0,1\n2,1,1,1\n3,,2,1\n"
    assert load(one_url).test_ids == ("1", "3")


ROUNDED = BIG[:15] + "0000"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (f"{ROUNDED},,0,a,x\n{ROUNDED},{ROUNDED},5,b,x", f"line 3: post {ROUNDED} .* spreadsheet"),
        (f"1,,0,{ROUNDED},x\n2,1,5,{ROUNDED},x", "line 3: account .* spreadsheet"),
        (f"1,,0,a,{ROUNDED}\n2,1,5,b,{ROUNDED}\n3,,6,c,{ROUNDED}", "line 4: cascade .* spreadsh"),
        (f"1,,0,a,x\n{BIG},1,5,b,x\n3,{float(BIG):.0f},6,c,x", "line 4: parent .* as a float"),
    ],
)
def test_ids_that_rounding_made_equal_or_unequal(rows, message):
    with pytest.raises(harness.InputError, match=message):
        load(f"post,parent,time,account,cascade\n{rows}\n")


def test_a_round_id_among_exact_ones_may_be_repeated():
    dataset = load(f"post,parent,time\n{ROUNDED},,0\n{ROUNDED},,0\n{BIG},{ROUNDED},5\n")
    assert dataset.repairs == {"repeated posts merged": 1}


def test_a_cascade_whose_source_is_gone_keeps_its_label():
    files = {"posts.csv": "post,parent,time\n1,-1,0\n2,1,3\n4,3,5\n5,4,6\n"}
    files["labels.csv"] = "cascade,label\n1,x\n3,y\n-1,z\n"
    dataset = harness.load(write_zip("data.zip", files))
    assert sorted(zip(dataset.ids, dataset.labels, strict=True)) == [("1", 0), ("3", 1)]


def test_inspect_names_the_columns_that_were_not_read(cli):
    frame().assign(verdict="x", score=1).to_csv("posts.csv")
    assert harness.inspect("posts.csv", until=60)["unread"] == ["verdict"]
    assert harness.load("posts.csv").subset("a").unread == ("verdict",)
    assert "--columns can assign: verdict" in cli("inspect", "--data", "posts.csv").out


def test_notes_beside_a_table_and_excels_lock_file():
    rows = sheet()
    rows[4] += ["", "check this"]
    files = {"tweets.xlsm": workbook(data=rows), "~$tweets.xlsm": b"\x03ana"}
    assert summary(harness.load(write_files("open", files))) == summary(load())
    saved = POSTS.replace("\n", ",,\n").replace("3000,,", "3000,,check this")
    assert summary(load(saved)) == summary(load())
    for last in "2,1,5", "2,1,5,\n,,,a note in a row of its own":
        dataset = load(f"post,parent,time,\n1,,0,check this\n{last}\n")
        assert dataset.test_cascades[0].times.tolist() == [0, 5]


def test_cells_that_a_comma_pushed_on_are_no_notes():
    rows = [["post", "parent", "time", "text", "label", ""], [1, "", 0, "hi", "", ""]]
    rows.append([2, "", 5, "so", "what", "fake"])
    Path("posts.xlsx").write_bytes(workbook(a=rows))
    Path("posts.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    for path in "posts.xlsx", "posts.csv":
        with pytest.raises(harness.InputError, match="3: 6 cells; expected 5"):
            harness.load(path)


def test_a_workbook_whose_header_is_one_short():
    Path("posts.xlsx").write_bytes(workbook(a=[["post", "parent", "time"], [1, 7, 0, 5]]))
    with pytest.raises(harness.InputError, match="row 2: 4 cells; expected 3"):
        harness.load("posts.xlsx")


def test_a_workbooks_durations_keep_their_own_unit():
    rows = [["post", "parent", "time (min)"], [1, "", timedelta(0)], [2, 1, timedelta(1, 90.5)]]
    Path("posts.xlsx").write_bytes(workbook(a=rows))
    assert harness.load("posts.xlsx").test_cascades[0].times.tolist() == [0, 86_490.5]


def test_merged_rows_of_an_ods_file_are_not_read_as_empty():
    write_zip("posts.ods", {"content.xml": '<table:table-cell table:number-rows-spanned="12">'})
    with pytest.raises(harness.InputError, match=r"merged rows.* save it as \.xlsx"):
        harness.load("posts.ods")


@pytest.mark.parametrize("word", ["-", "-99", "ROOT", "FALSE", "none", '=""'])
def test_a_word_for_no_parent_does_not_merge_cascades(word):
    with pytest.raises(harness.InputError, match=f"line 2: parent is {word}, which may mean"):
        load(f"post,parent,time\n1,{word},0\n2,1,5\n3,{word},9\n")
    assert load("post,parent,time\nroot,,0\n2,root,5\n").test_ids == ("root",)


def test_twitters_conversations_do_not_part_retweets_from_their_source():
    text = "id,retweet_of,conversation_id,time\n1,,1,0\n2,1,2,5\n3,1,1,7\n4,9,4,8\n"
    with pytest.raises(harness.InputError, match="line 3: conversation_id 2 parts this post"):
        load(text)
    assert set(load(text, columns={"cascade": ""}).test_ids) == {"1", "9"}
    assert set(load(text, columns={"cascade": "conversation_id"}).test_ids) == {"1", "2", "4"}


@pytest.mark.parametrize("last", ["2020-03-04", "2020-03-07"])
def test_dates_alone_cannot_be_cut_within_a_day(last):
    text = f"post,parent,date,label\n1,,2020-03-04,fake\n2,1,2020-03-04,\n3,1,{last},\n"
    with pytest.raises(harness.InputError, match="--until 1h would keep each cascade's whole"):
        load(text, until="1h")
    assert load(text, until="3d").cascades[0].size == 3


def test_posts_in_several_files_are_not_read_in_part():
    with pytest.raises(harness.InputError, match=r"posts\.csv and posts_2\.csv; join them"):
        harness.load(write_files("parts", {"posts.csv": POSTS, "posts_2.csv": POSTS}))


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress])
def test_other_compression_is_not_blamed_on_the_encoding(pack):
    Path("posts.packed").write_bytes(pack(POSTS.encode()))
    with pytest.raises(harness.InputError, match="is compressed"):
        harness.load("posts.packed")


def test_a_folder_of_tables_with_other_names_gets_a_remedy():
    with pytest.raises(harness.InputError, match=r"april\.csv, may\.csv: if those are posts"):
        harness.load(write_files("months", {"april.csv": POSTS, "may.csv": POSTS}))
