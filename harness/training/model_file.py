"""Model files: a zip of one JSON tree, its arrays as .npy, and any code or pickles apart."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import require_readable_version, require_replaceable, write_atomically
from .state import Saved

FORMAT = "cascade-harness-predictor"
FORMAT_VERSION = 1

_INDEX = "predictor.json"
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, MemoryError)


def require_model_file(path: Path) -> None:
    require_replaceable(path, rb"PK\x03\x04.{26}" + _INDEX.encode(), "a model file")


def write_model_file(path: Path, tree: dict[str, Any]) -> None:
    members: dict[str, bytes] = {}
    index = {"format": FORMAT, "version": FORMAT_VERSION, "content": _encoded(tree, members)}
    whole = io.BytesIO()
    with zipfile.ZipFile(whole, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in {_INDEX: json.dumps(index).encode(), **members}.items():
            archive.writestr(name, data)
    require_model_file(path)
    write_atomically(path, whole.getvalue())


def _encoded(value: Any, members: dict[str, bytes]) -> Any:
    """Every JSON object has one key, which says what it stands for."""
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        members[name := f"arrays/{len(members)}.npy"] = buffer.getvalue()
        return {"array": name}
    if isinstance(value, bytes):
        members[name := f"code/{len(members)}"] = value
        return {"code": name}
    if isinstance(value, Saved):
        return {"state": _encoded([value.data, value.classes, value.seed], members)}
    if isinstance(value, dict):
        return {"dict": {key: _encoded(each, members) for key, each in value.items()}}
    if isinstance(value, list | tuple):
        listed = [_encoded(each, members) for each in value]
        return {"tuple": listed} if isinstance(value, tuple) else listed
    return value


def read_model_file(path: Path, trust: bool) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            index = json.loads(archive.read(_INDEX))
            if index["format"] != FORMAT:
                raise damaged(path)
            require_readable_version(path, "model", index["version"], FORMAT_VERSION)
            return dict(_decoded(index["content"], archive, trust))
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (*DAMAGE, *_BROKEN_ZIP, OSError, RuntimeError):
        raise damaged(path) from None


def _decoded(value: Any, archive: zipfile.ZipFile, trust: bool) -> Any:
    if isinstance(value, list):
        return [_decoded(each, archive, trust) for each in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "array":
        return np.lib.format.read_array(io.BytesIO(archive.read(content)), allow_pickle=False)
    if kind == "code":
        require_trust(Path(str(archive.filename)), trust)
        return archive.read(content)
    if kind == "dict":
        return {key: _decoded(each, archive, trust) for key, each in content.items()}
    parts = _decoded(content, archive, trust)
    return {"state": lambda: Saved(*parts), "tuple": lambda: tuple(parts)}[kind]()


def require_trust(path: Path, trust: bool) -> None:
    if not trust:
        raise InputError(
            f"{path} holds a plugin's code or a pickle, which can run anything when opened. "
            "If you made it or trust who did, pass --trust"
        )


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged, or is not a model file from harness train")
