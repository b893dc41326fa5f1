"""One plugin behind its own pluggy manager, checked when loaded and blamed when it fails."""

import inspect
import os
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pluggy

from ..errors import CascadeError, ContractError, HarnessError, PluginError
from ..hookspecs import ModelHooks
from ..running.serving import announced, in_worker
from .params import Params

_HOOKS = ("featurize", "fit", "predict")
_SAVING_HOOKS = ("save", "load")
_OUR_FOLDERS = (
    str(Path(pluggy.__file__).parent),
    str(Path(__file__).parent.parent) + os.sep,
    "<frozen importlib",
)


class Plugin:
    """`target` has the hooks. `holder` is the module that it came from, or the target again."""

    def __init__(self, name: str, target: Any, holder: Any) -> None:
        self.name = name
        self.summary = (inspect.getdoc(target) or "").partition("\n\n")[0]
        self.params: type[Params] = getattr(target, "Params", Params)
        self.feature_params: type[Params] = getattr(target, "FeatureParams", self.params)
        self.grid: Mapping[str, Sequence[Any]] = getattr(target, "GRID", {})
        self.declarations = {
            name: getattr(target, name, getattr(holder, name, False)) is True
            for name in ("STATELESS", "SELF_CONTAINED", "GPU")
        }
        self._manager = pluggy.PluginManager("harness")
        self._manager.add_hookspecs(ModelHooks)
        if fault := self._register(target) or self._params_fault():
            raise ContractError(f"plugin {name}: {fault}")

    def _register(self, target: Any) -> str | None:
        try:
            self._manager.register(target, self.name)
            self._manager.check_pending()
        except pluggy.PluginValidationError as error:
            return (
                " ".join(str(error).split())
                + f". The hooks are {', '.join(_HOOKS + _SAVING_HOOKS)}"
            )
        self.saves = any(map(self._implementations, _SAVING_HOOKS))
        for hook in _HOOKS + (_SAVING_HOOKS if self.saves else ()):
            implementations = self._implementations(hook)
            if not implementations:
                marked = hasattr(target, hook)
                return f"{hook} lacks @harness.hookimpl" if marked else f"it has no {hook} hook"
            if len(implementations) > 1:
                return f"it has more than one {hook} hook"
            for argument in inspect.signature(implementations[0].function).parameters.values():
                if argument.default is not argument.empty:
                    return (
                        f"{hook} gives {argument.name!r} a default, so it would never be passed; "
                        "remove the default, and declare settings in Params"
                    )
                if argument.kind > argument.POSITIONAL_OR_KEYWORD:
                    return f"{hook} must name plain arguments, not {argument.kind.description} ones"
        return None

    def _params_fault(self) -> str | None:
        if not (isinstance(self.params, type) and issubclass(self.params, Params)):
            return "Params must be a subclass of harness.Params"
        if not issubclass(self.params, self.feature_params):
            return "Params must be a subclass of FeatureParams"
        if unknown := self.grid.keys() - self.params.model_fields.keys():
            return f"GRID names {', '.join(sorted(unknown))}, which Params does not declare"
        return None

    def _implementations(self, hook: str) -> list[pluggy.HookImpl]:
        return list(getattr(self._manager.hook, hook).get_hookimpls())

    def takes(self, hook: str, argument: str) -> bool:
        return argument in self._implementations(hook)[0].argnames

    def call(self, hook: str, **arguments: Any) -> Any:
        with blaming(self.name, hook):
            result = getattr(self._manager.hook, hook)(**arguments)
        if result is None:
            raise self.fault(hook, "returned None; is a return statement missing?")
        return result

    def fault(self, hook: str, what: str) -> PluginError:
        return PluginError(f"plugin {self.name}: {hook} {what}")


@contextmanager
def blaming(name: str, activity: str) -> Iterator[None]:
    """Run a plugin's code, with its failures put in its name."""
    if not in_worker():
        # Under a debugger, which needs stdout and the exception itself.
        yield
        return
    try:
        with announced(f"plugin {name}: {activity}"):
            yield
    except CascadeError:
        raise
    except HarnessError as error:
        raise type(error)(f"plugin {name}: {error}") from None
    except BaseException as error:
        report = traceback.TracebackException.from_exception(error)
        theirs = [
            frame
            for frame in report.stack
            if not frame.filename.startswith(_OUR_FOLDERS) and "contextlib" not in frame.filename
        ]
        report.stack = traceback.StackSummary.from_list(theirs)
        details = "".join(report.format()).rstrip()
        raise PluginError(f"plugin {name}: {activity} crashed\n{details}") from None
