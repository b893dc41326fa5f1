import json
import re
import shutil
from pathlib import Path

import pytest
from sklearn.metrics import f1_score, matthews_corrcoef

import harness
from harness.report.folder import write_files
from harness.report.paper import Failure

from ..helpers import ROOT
from .made_up import csv_rows, made_up, paper, store


def test_the_main_table_keeps_the_studys_order_and_tells_failed_from_absent(template, no_figures):
    results = [
        made_up(template, "weak", "Z", 0.4),
        made_up(template, "strong", "Z", 0.95),
        made_up(template, "weak", "A", 0.5),
        made_up(template, "between", "A", 0.9, decision="argmax"),
        made_up(template, "strong", "A", 0.92),
    ]
    folder = paper(results, [Failure("broken", "A", "", "it crashed")])
    rows = csv_rows(folder / "tables/main-mcc.csv")
    assert [name for name in rows[0] if " " not in name] == ["Model", "Z", "A"]
    assert [row["Model"] for row in rows] == ["weak", "between", "strong", "broken"]
    assert [rows[1]["Z"], rows[3]["Z"], rows[3]["A"]] == ["not run", "not run", "failed"]
    assert [row["A mark"] for row in rows] == ["†", "", "", ""]
    answers = results[0].predictions.labels, results[0].predictions.predicted
    assert float(rows[0]["Z"]) == pytest.approx(matthews_corrcoef(*answers))
    assert (float(rows[0]["Z low"]), float(rows[0]["Z high"])) == results[0].mcc_interval
    f1 = csv_rows(folder / "tables/main-f1.csv")[0]["Z"]
    assert float(f1) == pytest.approx(f1_score(*answers, average="macro"))
    markdown = (folder / "tables/main-mcc.md").read_text()
    assert re.findall(r"\*\*(.*?)\*\*", markdown) == [f"{results[n].mcc:.3f}" for n in (1, 4)]
    assert "† is worse than the highest" in markdown
    assert (
        "A: SIMULATED data, 3 stratified folds, seed 0, decision thresholds set by class frequency "
        "(for “between”, the likeliest class as the answer)."
    ) in markdown
    assert "“broken” failed on A. The error was: it crashed" in (folder / "report.html").read_text()


def test_marks_follow_the_reference_and_no_ablation_stands_in_for_it(template, no_figures):
    results = [
        made_up(template, "base", "A", 0.7),
        made_up(template, "new", "A", 1),
        made_up(template, "ablated", "B", 0.4, plugin="base"),
        made_up(template, "new", "B", 1),
    ]
    folder = paper(results, [Failure("base", "B", "", "no")], against="base")
    rows = {row["Model"]: row for row in csv_rows(folder / "tables/main-mcc.csv")}
    assert [rows["new"]["A mark"], rows["new"]["B mark"], rows["ablated"]["B mark"]] == [
        "‡",
        "",
        "†",
    ]
    assert "base has no result on B" in (folder / "tables/main-mcc.md").read_text()


def test_a_study_in_which_everything_failed_still_says_so():
    failures = [Failure("m", "A", step, "no memory") for step in ("", "until=1h", "until=5m")]
    folder = paper([], failures, against="m")
    assert csv_rows(folder / "tables/main-auc.csv") == [{"Model": "m", "A": "failed"}]
    steps = [list(row.values()) for row in csv_rows(folder / "tables/sweep-until-a.csv")]
    assert steps == [["5m", "failed"], ["1h", "failed"], ["whole", "failed"]]
    assert "none finished" in (folder / "report.html").read_text()


@pytest.mark.parametrize(
    ("swept", "values", "shown"),
    [
        ("until", ["1d", "1h", "5m", "600"], ["5m", "10m", "1h", "1d", "whole"]),
        ("first", [100, 20, 3], ["3", "20", "100", "whole"]),
        ("train_size", [0.5, 0.05], ["5%", "50%", "100%"]),
    ],
)
def test_a_sweep_is_one_table_in_numeric_order(template, no_figures, cli, swept, values, shown):
    steps = [made_up(template, "m", right=0.6, **{swept: value}) for value in values]
    store([made_up(template, "m"), made_up(template, "unswept"), *steps])
    assert cli("report", "--export", "out").code == 0
    (table,) = Path("out/tables").glob("sweep*.csv")
    rows = csv_rows(table)
    assert [next(iter(row.values())) for row in rows] == shown
    assert list(rows[0])[1:4] == ["m", "m low", "m high"] and "unswept" not in rows[0]
    assert float(rows[0]["m"]) == steps[0].mcc != float(rows[-1]["m"])
    assert Path("report.html").read_text().count("<b>Scores per class") == 1


def test_a_dataset_that_is_itself_cut_stays_in_the_main_table(template, no_figures):
    base, later = (made_up(template, "m", "A", r, until=t) for r, t in ((0.6, "1h"), (0.9, "6h")))
    folder = paper([base, later], [Failure("m", "A", "until=10m", "no")])
    assert float(csv_rows(folder / "tables/main-mcc.csv")[0]["A"]) == base.mcc
    steps = [row["m"] for row in csv_rows(folder / "tables/sweep-until-a.csv")]
    assert steps == ["failed", str(base.mcc), str(later.mcc)]


def test_a_model_run_only_at_a_deadline_is_still_described(template, no_figures):
    early = [made_up(template, name, until="1h") for name in ("m", "early")]
    harness.write_report([made_up(template, "m"), *early], export="out")
    described = [row["Model"] for p in Path().glob("out/*/per-class*.csv") for row in csv_rows(p)]
    assert described.count("early") == 3


def test_stored_results_of_a_study_go_by_its_names(template, no_figures, cli):
    store([made_up(template, "Mine", each, plugin="p") for each in ("First", "Second")])
    rows = json.loads(cli("compare", "--json", "--against", "Mine").out)["results"]
    assert [(row["model"], row["setting"].split()[0]) for row in rows] == [
        ("Mine", "First"),
        ("Mine", "Second"),
    ]
    assert "Mine” on Second" in harness.write_report().read_text()
    assert cli("report", "--against", "Mien").code == 2


def test_nothing_holds_an_absolute_path(template, no_figures, cli):
    old = json.loads(next(ROOT.glob("tests/stored/results-1/prior*")).read_text())
    Path("results").mkdir()
    for number, home in enumerate(["/home/ann lee/private/", "C:\\Users\\ann\\private\\"]):
        old["data"]["name"], old["protocol"]["groups_file"] = f"{home}d.zip", f"{home}g.csv"
        old["model"] |= {"spec": f"{home}m.py", "given": {"members": f"prior,{home}n.py"}}
        Path(f"results/{number}.result.json").write_text(json.dumps(old))
    message = (
        'crashed\nTraceback\n  File "/home/ann lee/private/m.py", line 1\n'
        "OSError: '/home/ann lee/private/w.pt' or /home/ann lee/private/v.pt, C:\\private\\u.pt"
    )
    paper(harness.read_results(), [Failure("m", "A", "", message)])
    texts = [path.read_text() for path in Path("paper").rglob("*.*")]
    texts += [cli("compare", "--format", f).out for f in ("table", "latex", "markdown", "csv")]
    assert not [text for text in texts if "private" in text or "ann lee" in text]
    page = Path("paper/report.html").read_text()
    assert all(kept in page for kept in ("--data d.zip", "prior,n.py", "w.pt", "v.pt", "u.pt"))


def test_stale_files_go_and_the_users_stay(template, no_figures):
    folder = paper([made_up(template, "m", name) for name in ("Kept", "Gone")])
    mine = {"notes.tex": "a", "main-mcc.tex": "b", "scores-gone.md": "c", "scores-new.csv": "d"}
    for name, text in mine.items():
        (folder / "tables" / name).write_text(text)
    for _ in range(2):
        paper([made_up(template, "m", name) for name in ("Kept", "New")])
    tables = {path.name: path.read_text() for path in (folder / "tables").iterdir()}
    assert {name: text for name, text in tables.items() if len(text) == 1} == {
        "notes.tex": "a",
        "main-mcc.yours.tex": "b",
        "scores-gone.yours.md": "c",
        "scores-new.yours.csv": "d",
    }
    assert [name for name in tables if "gone" in name] == ["scores-gone.yours.md"]
    assert "New" in tables["main-mcc.tex"]
    harness.write_report([template], export=folder)
    assert (folder / "report.html").exists()


def test_a_ledger_of_format_1_is_followed_but_never_out_of_its_folder():
    shutil.copytree(ROOT / "tests/stored/written-1", "paper")
    Path("outside.csv").write_bytes(Path("paper/tables/old.csv").read_bytes())
    write_files(Path("paper"), {"tables/new.csv": b"new"})
    assert [path.name for path in Path("paper/tables").iterdir()] == ["new.csv"]
    assert Path("outside.csv").exists()
