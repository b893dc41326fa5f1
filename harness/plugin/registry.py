"""The installed plugins, known from package metadata alone."""

from importlib.metadata import EntryPoint, entry_points

from ..errors import InputError, unknown_name


def installed() -> list[EntryPoint]:
    return sorted(entry_points(group="harness.plugins"), key=lambda entry: entry.name)


def provider(entry: EntryPoint) -> str:
    return f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value


def find(name: str) -> EntryPoint:
    entries = installed()
    matching = [entry for entry in entries if entry.name == name]
    if not matching:
        raise unknown_name("plugin", name, {entry.name for entry in entries})
    if len(matching) > 1:
        providers = " and ".join(map(provider, matching))
        raise InputError(f"plugin {name} is provided by both {providers}; uninstall or rename one")
    return matching[0]
