"""What results, and the settings they were measured in, are called."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..data.pruning import format_duration, parse_duration
from ..files import shareable
from ..spec import Spec
from ..typed import as_typed_choices, typed
from .schema import Result

_FINGERPRINT_SHOWN = 8


def deadline(result: Result) -> float | None:
    """In seconds, however it was spelt."""
    return None if result.spec.until is None else parse_duration(result.spec.until)


def data_name(result: Result) -> str:
    return " to ".join(shareable(each.name) for each in (result.data, result.test_data) if each)


def data_version(result: Result, namesakes: Sequence[Result]) -> str:
    """What follows the data's name, if others of that name were measured on other data."""

    def version(of: Result) -> str:
        records = filter(None, (of.data, of.test_data))
        return " to ".join(record.bare_fingerprint[:_FINGERPRINT_SHOWN] for record in records)

    # Another task, or other classes, give the same data another fingerprint.
    labelling = result.spec.task, result.spec.classes
    alike = (each for each in namesakes if (each.spec.task, each.spec.classes) == labelling)
    is_ambiguous = any(version(each) != version(result) for each in alike)
    return f" (fingerprint {version(result)})" if is_ambiguous else ""


def title(results: Sequence[Result]) -> str:
    """The setting that these results share."""
    return ", ".join(title_parts(results))


def distinct_titles(groups: Sequence[Sequence[Result]]) -> list[str]:
    """Those that no words tell apart, such as two given splits, are numbered."""
    parts, titles = list(map(title_parts, groups)), []
    for group, (data, *rest) in zip(groups, parts, strict=True):
        namesakes = [other[0] for other, said in zip(groups, parts, strict=True) if said[0] == data]
        titles.append(", ".join([data + data_version(group[0], namesakes), *rest]))
    return numbered(titles, range(len(titles)))


def title_parts(results: Sequence[Result]) -> list[str]:
    """The first names the data, as a study calls it if there is one."""
    result = results[0]
    spec, seconds = result.spec, deadline(result)
    data = dataset_label(results) or data_name(result)
    parts = [
        f"{data} (SIMULATED data)" if result.simulated else data,
        spec.task,
        f"classes {' '.join(map('='.join, typed(spec.classes).items()))}" if spec.classes else "",
        result.split.description,
        f"{result.repeats} repeats" if result.repeats > 1 else "",
        f"seed {spec.seed}",
        f"pruning {spec.prune}" if spec.prune != Spec.prune else "",
        f"first {format_duration(seconds)}" if seconds is not None else "",
        f"first {spec.first:,} posts" if spec.first is not None else "",
        f"{100 * spec.train_size:g}% of the training data" if spec.train_size < 1 else "",
        f"decision rule {decision_rules(results)}",
    ]
    return list(filter(None, parts))


def dataset_label(results: Sequence[Result]) -> str:
    """Empty unless one of them comes from a study."""
    return next((each.labels["dataset"] for each in results if "dataset" in each.labels), "")


def decision_rules(results: Sequence[Result]) -> str:
    rules = {each.spec.decision for each in results}
    if len(rules) == 1:
        return rules.pop()
    # A study's name for a model does not say its rule.
    others = [each for each in results if each.spec.decision != Spec.decision]
    if not any(each.labels for each in others):
        return f"{Spec.decision} unless named"
    names = dict.fromkeys(f"{each.spec.decision} for {model_label(each)}" for each in others)
    return f"{Spec.decision} ({'; '.join(names)})"


def model_label(result: Result, among: Sequence[Result] = ()) -> str:
    """What a study calls it, or else the plugin's name with whatever is not the default."""
    if "model" in result.labels:
        return result.labels["model"]
    spec = result.spec.shared()
    sources = {str(each.spec.plugin) for each in among if each.plugin == result.plugin}
    has_namesakes = len({Path(shareable(source)) for source in sources}) > 1
    name = spec.plugin if has_namesakes else result.plugin
    details = [f"{key}={text}" for key, text in typed(spec.params).items()]
    details += [f"{key}={as_typed_choices(values)}" for key, values in spec.grid.items()]
    details += [f"with {'+'.join(spec.features)}"] if spec.features else []
    details += [f"{spec.inner_folds} inner folds"] if spec.inner_folds else []
    details += [f"validation {spec.validation:g}"] if spec.validation != Spec.validation else []
    details += [spec.decision] if spec.decision != Spec.decision else []
    return f"{name} ({', '.join(details)})" if details else name


def distinct_labels(results: Sequence[Result]) -> list[str]:
    """Versions of one model are numbered from the oldest."""
    labels = [model_label(result, results) for result in results]
    return numbered(labels, sorted(range(len(results)), key=lambda index: age(results[index])))


def age(result: Result) -> tuple[str, str, list[int], float]:
    """Sorts the oldest first. Those of one second sort the same whatever order they come in."""
    return result.created, result.model.digest or "", result.rows.predicted, result.auc


def numbered(names: Sequence[str], order: Iterable[int]) -> list[str]:
    """Equal names get #1, #2 and so on, in this order of their positions."""
    distinct, uses, seen = list(names), Counter(names), Counter[str]()
    for index in order:
        if uses[name := names[index]] > 1:
            seen[name] += 1
            distinct[index] = f"{name} #{seen[name]}"
    return distinct
