"""Prints pip constraints that hold each dependency at its lower bound in pyproject.toml."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["dask"]:
    name, lower_bound = requirement.split(">=")
    print(f"{name}=={lower_bound}")
