"""Classifiers really trained on fresh simulated datasets, for measuring the statistics' errors.

Each model sees its own block of Gaussian features. Blocks of equal signal are drawn alike, so
their models have the same expected score over datasets, groups and training seeds.
"""

from dataclasses import dataclass, replace

import numpy as np

from harness.metrics import Predictions


@dataclass(frozen=True)
class Scenario:
    name: str
    signals: tuple[float, ...] = (1.0, 1.0)
    """How far apart each model's features put the classes."""
    common: float = 0.0
    """The share of the features' noise that the models have in common."""
    cascades: int = 2_341
    shares: tuple[float, ...] = (0.12, 0.17, 0.71)
    """Of the classes. These are WICO's."""
    features: int = 30
    folds: int = 10
    repeats: int = 1
    test_share: float | None = None
    """Test this share on a single split, whose repeats change only the training seed."""
    groups: int | None = None
    unevenness: float = 0.7
    """The standard deviation of the logarithm of the groups' sizes."""
    group_effect: float = 0.3
    """How much groups differ in class shares, in features, and in each model's signal."""
    training_noise: float = 0.0
    """The typical size of the noise added to a fit's weights. Some fits get much more."""
    failures: float = 0.0
    """The share of fits that learn nothing."""
    learner: str = "nearest mean"


def run_trial(scenario: Scenario, random: np.random.Generator) -> list[Predictions]:
    group = draw_groups(scenario, random)
    labels = draw_labels(scenario, group, random)
    tests = draw_tests(scenario, labels, group, random)
    tables = draw_features(scenario, labels, group, random)
    return [predict(scenario, table, labels, group, tests, random) for table in tables]


def run_forecast_trial(
    scenario: Scenario, new: int, random: np.random.Generator
) -> tuple[Predictions, Predictions]:
    """One model's evaluation, and its predictions of about `new` further cascades."""
    share_new = new / (scenario.cascades + new)
    groups = scenario.groups and max(round(scenario.groups / (1 - share_new)), scenario.groups + 1)
    both = replace(scenario, cascades=scenario.cascades + new, groups=groups)
    group = draw_groups(both, random)
    labels = draw_labels(both, group, random)
    table = draw_features(replace(both, signals=both.signals[:1]), labels, group, random)[0]
    old = group < (scenario.groups or scenario.cascades)
    tests = draw_tests(scenario, labels[old], group[old], random)
    return (
        predict(scenario, table[old], labels[old], group[old], tests, random),
        predict(scenario, table, labels, group, [(0, np.flatnonzero(~old))], random),
    )


def predict(
    scenario: Scenario,
    table: np.ndarray,
    labels: np.ndarray,
    group: np.ndarray,
    tests: list[tuple[int, np.ndarray]],
    random: np.random.Generator,
) -> Predictions:
    """Fit once for each test part, on all the other rows."""
    cascade = np.concatenate([rows for _, rows in tests])
    fold = np.repeat(np.arange(len(tests)), [len(rows) for _, rows in tests])
    repeat = np.array([repeat for repeat, _ in tests])[fold]
    parts = []
    for _, rows in tests:
        failed = random.random() < scenario.failures
        taught = random.permutation(labels) if failed else labels
        parts.append(LEARNERS[scenario.learner](scenario, table, taught, rows, random))
    odds = np.concatenate(parts)
    probabilities, predicted = odds / odds.sum(axis=1, keepdims=True), odds.argmax(axis=1)
    return Predictions(
        labels[cascade], predicted, probabilities, cascade, group[cascade], fold, repeat
    )


def draw_groups(scenario: Scenario, random: np.random.Generator) -> np.ndarray:
    if scenario.groups is None:
        return np.arange(scenario.cascades)
    sizes = random.lognormal(0, scenario.unevenness, scenario.groups)
    extra = random.multinomial(scenario.cascades - scenario.groups, sizes / sizes.sum())
    return np.repeat(np.arange(scenario.groups), 1 + extra)


def draw_labels(scenario: Scenario, group: np.ndarray, random: np.random.Generator) -> np.ndarray:
    classes = len(scenario.shares)
    leaning = np.log(scenario.shares) + random.gumbel(size=(len(group), classes))
    if scenario.groups:
        leaning += 2 * scenario.group_effect * random.normal(size=(scenario.groups, classes))[group]
    return leaning.argmax(axis=1)


def draw_features(
    scenario: Scenario, labels: np.ndarray, group: np.ndarray, random: np.random.Generator
) -> list[np.ndarray]:
    shape = len(labels), scenario.features
    shared = random.standard_normal(shape, np.float32) if scenario.common else 0
    tables = []
    for signal in scenario.signals:
        own = random.standard_normal(shape, np.float32)
        table = scenario.common**0.5 * shared + (1 - scenario.common) ** 0.5 * own
        if scenario.groups:
            effects = scenario.group_effect * random.normal(size=(scenario.groups, shape[1] + 1))
            table += effects[group, 1:]
            signal = signal * (1 + effects[group, 0])
        table[np.arange(len(labels)), labels] += signal
        tables.append(table)
    return tables


def draw_tests(
    scenario: Scenario, labels: np.ndarray, group: np.ndarray, random: np.random.Generator
) -> list[tuple[int, np.ndarray]]:
    """Each fit's repeat and test rows."""
    repeats = range(scenario.repeats)
    if scenario.test_share:
        rows = np.flatnonzero(group < scenario.test_share * (group.max() + 1))
        return [(repeat, rows) for repeat in repeats]
    splits = [draw_folds(scenario, labels, group, random) for _ in repeats]
    return [
        (repeat, np.flatnonzero(splits[repeat] == fold))
        for repeat in repeats
        for fold in range(scenario.folds)
    ]


def draw_folds(
    scenario: Scenario, labels: np.ndarray, group: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Whole groups are dealt out at random, and single cascades class by class."""
    if scenario.groups:
        return random.permutation(scenario.groups)[group] % scenario.folds
    place = (labels + random.random(len(labels))).argsort().argsort()
    return place % scenario.folds


def nearest_mean(
    scenario: Scenario,
    table: np.ndarray,
    labels: np.ndarray,
    test: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    members = (labels == np.arange(len(scenario.shares))[:, None]).astype(np.float32)
    members[:, test] = 0
    means = members @ table / np.maximum(members.sum(axis=1, keepdims=True), 1)
    if scenario.training_noise:
        means += random.exponential(scenario.training_noise) * random.normal(size=means.shape)
    scores = table[test] @ means.T - (means**2).sum(axis=1) / 2 + np.log(scenario.shares) / 2
    return np.exp(scores - scores.max(axis=1, keepdims=True))


def nearest_neighbours(
    scenario: Scenario,
    table: np.ndarray,
    labels: np.ndarray,
    test: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    distances = (table**2).sum(axis=1) - 2 * table[test] @ table.T
    distances[:, test] = np.inf
    nearest = distances.argpartition(15)[:, :15]
    votes = np.eye(len(scenario.shares))[labels[nearest]].sum(axis=1)
    return votes / np.sqrt(scenario.shares)


def random_subspace(
    scenario: Scenario,
    table: np.ndarray,
    labels: np.ndarray,
    test: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """Least squares on a random 80% of the features, so that the seed decides what is learnt."""
    kept = table[:, random.random(table.shape[1]) < 0.8]
    inputs = np.column_stack([kept, np.ones(len(table), np.float32)])
    seen, targets = (
        np.delete(inputs, test, 0),
        np.eye(len(scenario.shares))[np.delete(labels, test)],
    )
    weights = np.linalg.solve(seen.T @ seen + np.eye(seen.shape[1]), seen.T @ targets)
    return np.maximum(inputs[test] @ weights, 0.01) / np.sqrt(scenario.shares)


LEARNERS = {
    "nearest mean": nearest_mean,
    "neighbours": nearest_neighbours,
    "subspace": random_subspace,
}
