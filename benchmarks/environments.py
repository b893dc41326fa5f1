"""Set up the paper's stack and the fastest peers, each apart from the harness.

Needs micromamba, for the Python 3.8 that StellarGraph's last release requires.
"""

import subprocess
import sys
from pathlib import Path

WORK = Path(__file__).parent / ".work"
_PACKAGES = {
    "reference": "stellargraph==1.2.1 tensorflow-cpu==2.4.* chardet protobuf<3.21 networkx==2.5",
    "peers": "torch==2.13.0 torch_geometric igraph",
}


def python_of(name: str) -> Path:
    home = WORK / name
    python, ready = home / "bin/python", home / "ready"
    if not ready.exists():
        create = [sys.executable, "-m", "venv", str(home)]
        if name == "reference":
            create = ["micromamba", "create", "-qy", "-p", str(home), "-c", "conda-forge"]
            create += ["python=3.8", "pip"]
        subprocess.run(create, check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *_PACKAGES[name].split()], check=True)
        ready.touch()
    return python


if __name__ == "__main__":
    for environment in _PACKAGES:
        print(python_of(environment))
