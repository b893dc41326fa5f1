"""What the tables and figures show, in sentences for a reader who has not seen the manual."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ..metrics import METRIC_NAMES
from ..results.comparison import Board, Entry
from ..results.schema import Result
from ..typed import typed
from .breakdowns import FEW_CASCADES, Bin
from .layout import Failure, Sweep, step_name
from .wording import estimate_cell, figure, gap_cells, names_accounts

SWEEP_MEANINGS = {
    "until": "Models are trained and tested on only the posts made this long after a cascade began "
    "(m is minutes, h hours, d days).",
    "first": "Models are trained and tested on only this many of each cascade's first posts.",
    "train_size": "Models are trained on this share of the labelled training cascades, and tested "
    "on the same cascades each time.",
}
_BUNDLED = {
    "prior": "The baseline. It never looks at a cascade, and answers from how common each class "
    "was in training.",
    "structure": "Boosted trees and a kernel model on a cascade's shape, and on any times, "
    "follower counts and features that it is given. It does not know who took part.",
    "audience": "Where the data names accounts, it learns which of them spread which class. "
    "For accounts that it does not know, it falls back on another model, by default structure.",
    "gcn": "A graph convolutional network on nine measures of each post's place in the cascade.",
    "dgcnn": "A deep graph convolutional network that sorts the posts before it pools them.",
    "gat": "A graph attention network on the cascade's links, and on any times, follower counts "
    "and features that it is given.",
    "malstm_fcn": "A recurrent and convolutional network on how the cascade grows.",
    "two_stage": "One model stops the harmless cascades, and a second tells the rest apart.",
    "ensemble": "Several models whose probabilities are combined.",
}
_NEAR_CHANCE = 0.15
_LONGEST_CAUSE = 400
_FOLDERS = re.compile(
    # In quotes a path may hold spaces, and so may any but the last name of a bare one.
    r"""(?<=["'])(?:/|[A-Za-z]:\\)[^"'\n]*[/\\]"""
    r"""|(?<![\w.:/\\)\]<])(?:/|[A-Za-z]:\\)(?:[^\s/\\:"',]+(?: [^\s/\\:"',]+){0,3}[/\\]+)+"""
)


def quoted(name: str) -> str:
    """Or a model called structure or prior would read as a word of the sentence."""
    return f"“{name}”"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _few(entries: Sequence[Entry]) -> str:
    names = [quoted(entry.label) for entry in entries]
    return listed(names if len(names) <= 4 else [*names[:3], f"{len(names) - 3} others"])


def model_in_words(result: Result) -> str:
    spec = result.spec.shared()
    if result.model.from_object:
        what = f"The authors' own model, the Python object {result.plugin}."
    else:
        what = _BUNDLED.get(spec.plugin, f"The plugin {spec.plugin}, which is not a bundled one.")
    settings = [f"{key}={text}" for key, text in typed(spec.params).items()]
    return " ".join(
        [
            what,
            *([f"Set: {', '.join(settings)}."] if settings else []),
            *([f"Chosen in each fold: {', '.join(spec.grid)}."] if spec.grid else []),
        ]
    )


def winner(board: Board) -> str:
    best, *others = board.entries
    score = f"{METRIC_NAMES[board.metric]} {estimate_cell(best.result.estimate(board.metric))}"
    if not others:
        return f"{quoted(best.label)}, the only model with a result, scores {score}."
    lead = f"{quoted(best.label)} scores highest, with {score}."
    if best.difference:
        gap = gap_cells(best.difference)[0]
        beats = "is better than" if best.difference.significant else "can't be told apart from"
        return f"{lead} It {beats} {quoted(board.reference.label)}: the difference is {gap}."
    tied = [entry for entry in others if entry.difference and not entry.difference.significant]
    margin = (
        best.result.estimate(board.metric).value - others[0].result.estimate(board.metric).value
    )
    lead += f" That is {figure(margin)} above {quoted(others[0].label)}"
    if tied:
        return f"{lead}, but its lead over {_few(tied)} could be luck."
    beaten = "every other model" if others[1:] else "it"
    return f"{lead}, and its lead over {beaten} is too large to put down to luck."


def is_near_chance(bins: Sequence[Bin]) -> bool:
    """On cascades with no known account, where there are others to compare them with."""
    unknown = bins[0]
    can_be_judged = unknown.name == "0" and len(bins) > 1 and unknown.cascades >= FEW_CASCADES
    return can_be_judged and unknown.mcc is not None and unknown.mcc.value < _NEAR_CHANCE


def on_unknown_accounts(best: Entry, bins: Sequence[Bin]) -> str:
    unknown, name = bins[0], quoted(best.label)
    if not names_accounts(best.result):
        return "The data names no accounts, so scores cannot be broken down by known accounts."
    if len(bins) == 1 and unknown.name == "0":
        return "No tested cascade has an account that was seen in training."
    unanswered = "so these results do not say how any model does among unknown accounts."
    if unknown.name != "0":
        return f"Every tested cascade has an account that was seen in training, {unanswered}"
    if unknown.cascades < FEW_CASCADES:
        return (
            f"All but {unknown.cascades} of the tested cascades have an account that was seen in "
            f"training, {unanswered}"
        )
    where = f"the {unknown.cascades:,} cascades whose accounts were never seen in training"
    if unknown.mcc is None:
        return f"One class has all {where}, {unanswered}"
    scores = f"MCC {estimate_cell(unknown.mcc)}, against {figure(best.result.mcc)} overall"
    if is_near_chance(bins):
        how = "near chance" if unknown.mcc.value > -_NEAR_CHANCE else "no better than chance"
        return f"{name} is {how} on {where}: {scores}."
    doubt = " They are too few to tell that from chance." if unknown.mcc.low <= 0 else ""
    return f"On {where}, {name} has {scores}.{doubt}"


def weakest_class(best: Entry) -> str:
    recalls = {name: s.recall.value for name, s in best.result.per_class.items() if s.recall}
    name = min(recalls, key=recalls.__getitem__)
    if recalls[name] == 1:
        return f"{quoted(best.label)} labels every tested cascade rightly."
    found = f"it finds {recalls[name]:.0%} of them"
    return f"The class that {quoted(best.label)} misses most is {quoted(name)}: {found}."


def sweep_in_words(sweep: Sweep, metric: str) -> str:
    """Of the model that does best at the last step."""
    curves = {
        model: [
            (s, s.newest[model].estimate(metric).value) for s in sweep.steps if model in s.newest
        ]
        for model in sweep.models
    }
    curves = {model: points for model, points in curves.items() if len(points) > 1}
    if not curves:
        return "No model has results at two steps of this sweep."
    model = max(curves, key=lambda model: curves[model][-1][1])
    (first, low), *_, (last, high) = curves[model]
    start = f"{figure(low)} with {step_name(sweep.setting, first)}"
    end = f"{figure(high)} with {step_name(sweep.setting, last)}"
    return f"The {METRIC_NAMES[metric]} of {quoted(model)} goes from {start} to {end}."


def failures_in_words(failures: Sequence[Failure]) -> list[str]:
    """The steps of a sweep that failed for one cause share a sentence."""
    steps = defaultdict(list)
    for failure in failures:
        steps[failure.model, failure.dataset, _cause(failure)].append(failure.step)
    sentences = []
    for (model, dataset, cause), failed in steps.items():
        swept = listed(list(filter(None, failed)))
        where = f"{', and' if '' in failed else ''} at {swept}" if swept else ""
        sentences.append(f"{quoted(model)} failed on {dataset}{where}. The error was: {cause}")
    return sentences


def _cause(failure: Failure) -> str:
    """Without the traceback, and without the sender's folders."""
    first, *rest = failure.message.strip().splitlines() or [""]
    last = [line for line in rest if line and not line.startswith((" ", "Traceback"))][-1:]
    cell = f"{failure.model} on {failure.dataset}" + (f", {failure.step}" if failure.step else "")
    cause = ": ".join([first.removeprefix(cell).lstrip(",: "), *last])
    return _FOLDERS.sub("", cause[: 4 * _LONGEST_CAUSE])[:_LONGEST_CAUSE]
