import harness

from . import options


def inspect(
    data: options.Data = None,
    split: options.Split = "stratified",
    groups: options.Groups = None,
    folds: options.Folds = 10,
    seed: options.Seed = 0,
    prune: options.Prune = "spread",
    until: options.Until = None,
    as_json: options.Json = False,
) -> None:
    """Describe a dataset and audit it for leaks."""
    from ..report.terminal import print_inspection

    facts = harness.inspect(
        data, split=split, groups=groups, folds=folds, seed=seed, prune=prune, until=until
    )
    (options.print_json if as_json else print_inspection)(facts)
