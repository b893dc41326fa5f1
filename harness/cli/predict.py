from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import harness

from ..report.console import say
from . import options


@options.with_settings(("data", "columns", "dates"))
def predict(
    model: Annotated[Path, Argument(metavar="MODEL_FILE", help="What harness train wrote.")],
    settings: options.Settings,
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file to write.")] = Path(
        "predictions.csv"
    ),
    labelled: Annotated[
        bool, Option("--labelled", help="Predict the labelled cascades too, not just the others.")
    ] = False,
    trust: Annotated[
        bool, Option("--trust", help="Open a model file that holds code or a pickle.")
    ] = False,
    jobs: options.Jobs = None,
    debug: options.Debug = False,
) -> None:
    """Apply a trained model to new cascades."""
    prediction = harness.predict(
        model,
        **settings,
        out=out,
        labelled=labelled,
        trust=trust,
        jobs=jobs,
        debug=debug,
        progress=True,
    )
    source = ", from SIMULATED data" if prediction.simulated else ""
    say(f"Wrote {out}: {len(prediction.predictions):,} cascades{source}.")
    describe_prediction(prediction, "Run harness evaluate with the same settings before training")


def describe_prediction(prediction: Any, remedy: str) -> None:
    counts = Counter(prediction.predictions.values())
    say("Predicted: " + ", ".join(f"{name} {counts[name]:,}" for name in prediction.classes))
    if len(counts) == 1 < counts.total():
        say("The model predicts only one class.")
    if prediction.trained_on:
        say(f"{prediction.trained_on:,} of them were in the training data.")
    if prediction.lacks:
        say(f"Unlike the training data, they have no {' or '.join(prediction.lacks)}.")
    if (strangers := int((prediction.known_accounts == 0).sum())) and prediction.has_accounts:
        say(f"{strangers:,} of them share no account with the training data.")
    if expected := prediction.expected:
        say(f"Expect MCC {expected.low:z.3f} to {expected.high:z.3f} (95%) on these cascades.")
        say(f"The evaluation gave {expected.mcc:z.3f}, in {expected.source}.")
    elif not prediction.is_new:
        say("No forecast: a score on cascades that were trained on says nothing of new ones.")
    elif prediction.evaluated:
        say("No forecast: these cascades are unlike those that the evaluation tested.")
    else:
        say(f"{remedy} to see what MCC to expect.")
