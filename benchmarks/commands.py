"""Time the everyday commands and the API calls behind them.

python -m benchmarks.commands mediaeval.zip
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import harness

from .measure import HARNESS, cold, command, row, seconds

SCIKIT_LEARN_PLUGIN = """
import harness
from sklearn.linear_model import LogisticRegression

plugin = harness.from_estimator(LogisticRegression(), lambda c: [c.size / 99, len(c.edges) / 99])
"""


def main() -> None:
    data = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["HARNESS_CACHE_DIR"] = scratch
        run = partial(command, *HARNESS, cwd=Path(scratch))
        stored = [{"epochs": 1, "learning_rate": rate / 1000} for rate in range(1, 11)]
        for params in stored:
            harness.evaluate("gcn", data, params=params)
        repeated = ("evaluate", "--plugin", "gcn", "--data", data, "--set", "epochs=1")
        cases = {
            "--help": (("--help",), None),
            "plugins": (("plugins",), None),
            "load": (None, lambda: harness.load(data)),
            "inspect": (("inspect", "--data", data), lambda: harness.inspect(data)),
            "folds": (("folds", "--data", data), lambda: harness.export_folds(data)),
            "evaluate, repeated": (
                repeated,
                lambda: harness.evaluate("gcn", data, params=stored[0]),
            ),
            "compare, ten results": (("compare",), harness.compare),
            "report, ten results": (
                ("report", "--data", data),
                lambda: harness.write_report(data=data),
            ),
        }
        if harness.load(data).test_ids:
            path = harness.submit("prior", data).path
            cases["score"] = ("score", path, "--truth", path), lambda: harness.score(path, path)
            model = harness.train("audience", data).save("audience.model")
            cases["predict, audience"] = (
                ("predict", model, "--data", data),
                lambda: harness.predict(model, data),
            )
        row("Work", "Command (s)", "API (s)")
        for name, (words, call) in cases.items():
            typed = sorted(run(*words).seconds for _ in range(3))[1] if words else ""
            row(name, typed, seconds(call, 3) if call else "")
        for words in (
            ("evaluate", "--plugin", "dgcnn"),
            ("check", "--plugin", "dgcnn"),
            ("simulate", "--out", "simulated.zip"),
        ):
            row(" ".join(words), cold(*words).seconds, "")
        for name, ending in {"undeclared": "", "stateless": "STATELESS = True"}.items():
            (file := Path(f"{name}.py").resolve()).write_text(SCIKIT_LEARN_PLUGIN + ending)
            timed = cold("evaluate", "--plugin", file, "--data", data)
            row(f"evaluate, {name} logistic regression", timed.seconds, "")


if __name__ == "__main__":
    main()
