"""What the cells of one column mean."""

import csv
import io
import random
import zoneinfo
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from harness import InputError
from harness.data import tables
from harness.data.tables.zones import OFFSETS

LAYOUT = tables.Layout({"key": (), "time": ()})
MOMENTS = [datetime(2020, 3, 4, 14, 5, 6, tzinfo=UTC), datetime(2020, 5, 18, tzinfo=UTC)]
SECONDS = [moment.timestamp() for moment in MOMENTS]


def column(cells, heading="time", mark=","):
    text = io.StringIO()
    csv.writer(text, delimiter=mark).writerows([("key", heading), *enumerate(cells)])
    return tables.read_bytes("t.csv", text.getvalue().encode(), LAYOUT)["time"]


@pytest.mark.parametrize(
    "pattern",
    [
        *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M:%S.%f UTC"),
        *("%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S GMT", "%B %d, %Y %I:%M:%S %p"),
        *("%d/%m/%Y %H:%M:%S", "%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%m/%d/%y %H:%M:%S"),
        *("%Y/%m/%d %H:%M:%S", "%Y%m%d%H%M%S"),
    ],
)
def test_dates(pattern):
    times = tables.times(column([moment.strftime(pattern) for moment in MOMENTS]))
    assert (times.seconds.tolist(), times.absolute.all()) == (SECONDS, True)


@pytest.mark.parametrize("pattern", ["%Y-%m-%dT%H:%M:%S%z", "%a %b %d %H:%M:%S %z %Y"])
def test_time_zones(pattern):
    zones = timezone(timedelta(hours=8)), timezone(-timedelta(hours=3, minutes=30))
    cells = [m.astimezone(zone).strftime(pattern) for m, zone in zip(MOMENTS, zones, strict=True)]
    assert tables.times(column(cells)).seconds.tolist() == SECONDS


@pytest.mark.parametrize(
    "pattern",
    [
        *("%Y-%m-%d %H:%M:%S %Z", "%a %b %d %H:%M:%S %Z %Y", "%d %B %Y %I:%M:%S %p %Z"),
        *("%Y-%m-%d %H:%M:%S %z %Z", "%a %b %d %Y %H:%M:%S GMT%z (%Z)"),
    ],
)
@pytest.mark.parametrize("place", ["Europe/Oslo", "Europe/London", "America/Los_Angeles"])
def test_abbreviated_time_zones(pattern, place):
    cells = [moment.astimezone(zoneinfo.ZoneInfo(place)).strftime(pattern) for moment in MOMENTS]
    assert tables.times(column(cells)).seconds.tolist() == SECONDS


def test_each_abbreviation_has_one_meaning_in_the_iana_database():
    places = map(zoneinfo.ZoneInfo, zoneinfo.available_timezones())
    moments = [datetime(year, month, 1) for year in (2006, 2013, 2020) for month in (1, 7)]
    used = {
        tuple(moment.replace(tzinfo=place).strftime("%Z %z").split())
        for place in places
        for moment in moments
    }
    assert {pair for pair in used if pair[0] in OFFSETS} == set(OFFSETS.items())


def test_hours_from_gmt():
    cells = ["2020-03-04 22:05:06 GMT+8", "2020-05-17 13:00:00 UTC-11"]
    assert tables.times(column(cells)).seconds.tolist() == SECONDS


@pytest.mark.parametrize(
    ("heading", "decimals", "rows"), [("time", 10, 2), ("time", 5, 100), ("created_at", 5, 2)]
)
def test_serial_dates_that_cannot_be_seconds(heading, decimals, rows):
    seconds = random.Random(0).sample(range(1_500_000_000, 1_600_000_000), rows)
    cells = [f"{each / 86400 + 25569:.{decimals}f}" for each in seconds]
    assert tables.times(replace(column(cells), name=heading)).seconds.tolist() == seconds


@pytest.mark.parametrize("decimals", range(12))
def test_seconds_are_never_taken_for_serial_dates(decimals):
    seconds = np.random.default_rng(decimals).uniform(30_000, 75_000, 200).round(decimals)
    with pytest.raises(InputError, match="serial date"):
        tables.times(column(seconds.tolist()))


@pytest.mark.parametrize("per_second", [1, 10**3, 10**6, 10**9])
def test_the_size_of_a_unix_time_gives_its_unit(per_second):
    cells = [int(seconds) * per_second for seconds in SECONDS]
    assert tables.times(column(cells)).seconds.tolist() == SECONDS


@pytest.mark.parametrize(
    ("heading", "cells", "seconds"),
    [
        ("time", ["0", "90.5"], [0, 90.5]),
        ("Time (ms)", ["0", "1500"], [0, 1.5]),
        ("time_minutes", ["0", "1.5"], [0, 90]),
        ("time", ["0 days 00:00:00", "1 days 00:00:01.5"], [0, 86401.5]),
        ("time_days", [f"{s / 86400 + 25569:.10f}" for s in SECONDS], SECONDS),
    ],
)
def test_units(heading, cells, seconds):
    assert tables.times(column(cells, heading)).seconds.tolist() == seconds


def test_day_and_month_that_could_swap_need_an_order():
    dates = column(["01/01/2020 10:00", "04/03/2020 14:05"])
    with pytest.raises(InputError, match=r"line 3: time '04/03/2020 14:05' .* --dates day-first"):
        tables.times(dates)
    for order, month, day in ("day-first", 3, 4), ("month-first", 4, 3):
        expected = datetime(2020, month, day, 14, 5, tzinfo=UTC).timestamp()
        assert tables.times(dates, order).seconds[1] == expected


@pytest.mark.parametrize(
    ("cells", "mark", "message"),
    [
        (["43894.5868", "43894.6"], ",", "line 2: .* serial date"),
        (["1.58333E+12", "1.58334E+12"], ",", "line 2: .* digits are lost"),
        (["0", "1.003"], "\t", "line 3: the point in 1.003"),
        (["0", "1,003"], ";", "line 3: .* thousands or decimals"),
        (["13/01/2020", "01/13/2020"], ",", "line 2: .* is not month-first"),
        (["2020-02-28", "2020-02-30"], ",", "line 3: .* neither seconds nor a date"),
        (["14:05:00"], ",", "line 2: .* has no date; .* --columns date=HEADING"),
        (["2020-03-04 14:05 CET", "2020-03-04 14:05 CST"], ",", "line 3: .* the time zone CST"),
        (["2020-03-04 14:05 PST"], ",", "line 2: .* the time zone PST"),
        (["43894.5", "43894.25", "43894.125", "43895.375"], ",", "line 2: .* serial date"),
        (["43894.586806", "43894.123456", "43895.654321"], ",", "line 2: .* serial date"),
        (["0", "NaN"], ",", "line 3: time is missing"),
    ],
)
def test_doubtful_times_are_named(cells, mark, message):
    with pytest.raises(InputError, match=f"t.csv, {message}"):
        tables.times(column(cells, mark=mark))


@pytest.mark.parametrize(
    ("cells", "mark", "values"),
    [
        (["0,125", "1,003", "2"], ";", [0.125, 1.003, 2]),
        (["1,234.5", "2,000", "0.125", "NA"], ",", [1234.5, 2000, 0.125, np.nan]),
        (["-1.234,5", "2.000", "1,003"], ";", [-1234.5, 2000, 1.003]),
        (["1\xa0234,5", "1,003"], ";", [1234.5, 1.003]),
        (["0.5", "1.003"], "\t", [0.5, 1.003]),
        (["TRUE", "false", "None", "", "NA"], ",", [1, 0, np.nan, np.nan, np.nan]),
        (["WAHR", "FALSCH", "Vrai", "no"], ";", [1, 0, 1, 0]),
    ],
)
def test_numbers(cells, mark, values):
    np.testing.assert_array_equal(tables.feature(column(cells, mark=mark)), values)


@settings(max_examples=60)
@given(
    cells=st.lists(st.text('aé€ ,;\t"\n1', max_size=5), min_size=1, max_size=4),
    mark=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(cells, mark, encoding, quoting):
    assume(mark != "\t" or not any("\t" in cell and "\n" in cell for cell in cells))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=mark, quoting=quoting)
    writer.writerows([("key", "time"), *enumerate(cells)])
    read = tables.read_bytes("t.csv", text.getvalue().encode(encoding), LAYOUT)["time"]
    assert read.text().to_pylist() == [cell.strip() for cell in cells]


def test_lines_are_counted_past_titles_blanks_and_quoted_breaks():
    data = b'Title\n\nkey,time\n"a\nb",1\n\n,\nc,x\n'
    with pytest.raises(InputError, match=r"t\.csv, line 8: time 'x'"):
        tables.numbers(tables.read_bytes("t.csv", data, LAYOUT)["time"])


@pytest.mark.parametrize("mark", ",;")
@pytest.mark.parametrize("grouping", ",. '\xa0\u202f")
def test_counts_may_group_their_thousands(grouping, mark):
    cells = [f"{count:,}".replace(",", grouping) for count in (12, 2000, 3075, 1_000_000)]
    counts = tables.counts(column([*cells, "NA"], mark=mark), optional=True)
    np.testing.assert_array_equal(counts, [12, 2000, 3075, 1_000_000, np.nan])


@pytest.mark.parametrize("cells", [["2.000", "12"], ["3.075", "0.5"], ["3,075", "3.075"]])
def test_counts_that_could_be_decimals_are_refused(cells):
    with pytest.raises(InputError, match=r"line [23]"):
        tables.counts(column(cells, mark=";"))


@pytest.mark.parametrize("mark", ["?", "-", "--", "."])
def test_a_mark_typed_for_a_gap_is_no_class_unless_all_classes_are_marks(mark):
    with pytest.raises(InputError, match=r"line 3.*may mean a missing value"):
        tables.labels(column(["fake", mark, "real"]))
    assert tables.labels(column(["+", mark])).to_pylist() == ["+", mark]
