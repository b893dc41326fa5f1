"""How one command runs plugin code: where, and what it may take from earlier commands."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ..errors import InputError, PluginError
from ..plugin.importing import LONE_FILE_PREFIX
from ..running import cache, code, libraries
from ..running.backend import Backend, Bulk, InThisProcess, Job, Usage
from ..running.local import Pool
from ..running.progress import Bars
from ..running.serving import Reply, is_loading_plugin
from ..running.sharing import share
from ..running.worker import start_server
from ..spec import Spec
from .catalogue import Catalogue
from .configure import Configured, configure
from .model import AnyModel

Digests = dict[str, dict[str, str]]
"""Of modules, by home and then by name."""


class Runner:
    def __init__(
        self,
        jobs: int | None = None,
        scheduler: str | None = None,
        resume: bool = False,
        debug: bool = False,
        progress: bool = False,
        cached: bool = True,
        reuses: bool = True,
    ) -> None:
        """Without `cached` nothing is saved or reused. Without `reuses`, work is only saved."""
        if debug and (scheduler or resume):
            raise InputError("--debug runs everything in this process, and reuses nothing")
        if is_loading_plugin():
            raise InputError(
                "its file starts an evaluation whenever it is imported; put that under "
                'if __name__ == "__main__":'
            )
        cache.limit()
        self.resume, self.debug, self._scheduler = resume, debug, scheduler
        self.cached = cached and not debug
        self.reuses = self.cached and reuses
        self.local: Backend = InThisProcess() if debug else Pool(jobs)
        self.catalogue, self.bars = Catalogue(debug), Bars(progress and not debug)
        self._open = ExitStack()
        for each in self.bars, self.catalogue, self.local:
            self._open.callback(each.close)
        if not debug:
            start_server()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._open.close()

    @cached_property
    def trainers(self) -> Backend:
        """Where fits run. Features are always computed on this machine."""
        if not self._scheduler:
            return self.local
        from ..running.cluster import Cluster

        cluster = Cluster(self._scheduler)
        self._open.callback(cluster.close)
        return cluster

    @cached_property
    def environment(self) -> str:
        return libraries.environment_digest()

    def for_trainers(self, data: bytes) -> Bulk:
        """In the form in which many fits can best be given it."""
        return data if self._scheduler or self.debug else share(data)

    def configure(
        self,
        plugins: Sequence[Any],
        spec: Spec,
        on_crash: Callable[[PluginError], None] | None = None,
    ) -> list[Configured]:
        configured = configure(self.catalogue, plugins, spec, on_crash)
        self.catalogue.close()
        return configured


class ModelRunner:
    """Runs the jobs of one model, and keeps track of the code and libraries that they load."""

    def __init__(self, runner: Runner, model: AnyModel) -> None:
        self.runner, self.model, self.name = runner, model, model.plugin.name
        self.plugins = list({each.origin: each for each in model.plugins()}.values())
        self.self_contained = all(each.self_contained for each in self.plugins)
        self.may_reuse = runner.reuses and (runner.resume or self.self_contained)
        self.usage = Usage()
        self._search_paths: dict[str, list[str]] = {}
        self._reused_code: Digests = {}
        for each in self.plugins:
            loaded = runner.catalogue.usage(each.origin)
            code.merge(self.usage.code, loaded.code)
            self.usage.libraries |= loaded.libraries
            self._search_paths.setdefault(each.origin.home, []).extend(each.search_path)
        for home in self._search_paths:
            code.merge(self.usage.code, {home: runner.catalogue.stored.get(home, {})})

    def start(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        bulk: Sequence[Bulk] = (),
        trains: bool = False,
        fresh: bool = False,
    ) -> Future[Reply]:
        """Calls `function(model, *arguments, *bulk)` in a worker."""
        top, by_path = self.model.plugin, [p.origin for p in self.plugins if p.origin.folder]
        job = Job(
            function,
            (self.model, *arguments),
            self.usage,
            tuple(bulk),
            warm=top.origin.company if top.stateless and not fresh else None,
            gpu=any(each.gpu for each in self.plugins),
            folders=tuple({str(origin.folder) for origin in by_path}),
            packages=tuple(str(Path(str(o.folder), o.module.partition(".")[0])) for o in by_path),
            search_paths=self._search_paths,
        )
        return (self.runner.trainers if trains else self.runner.local).submit(job)

    def finish(self, future: Future[Reply]) -> Any:
        return self.usage.take(future.result())

    def later_code(self) -> Digests:
        """What was imported after the plugins had loaded, which the model's key cannot cover."""
        later = {home: dict(digests) for home, digests in self._reused_code.items()}
        for home, modules in list(self.usage.code.items()):
            early = {name for p in self.plugins if p.origin.home == home for name in p.modules}
            for name, digest in code.digests(modules).items():
                if name not in early and not name.startswith(LONE_FILE_PREFIX):
                    later.setdefault(home, {})[name] = digest
        return later

    def is_current(self, digests: Digests) -> bool:
        return all(
            code.current_digest(name, self._search_paths.get(home, ())) == digest
            for home, modules in digests.items()
            for name, digest in modules.items()
        )

    def store(self, section: str, key: str, value: object) -> None:
        if self.runner.cached:
            entry = self.later_code(), dict(self.usage.libraries), value
            cache.write(section, self._cache_key(key), pickle.dumps(entry))

    def recall(self, section: str, key: str) -> Any:
        """What `store` kept, if it may be reused and its code has not changed. Otherwise None."""
        if not self.may_reuse or not (stored := cache.read(section, self._cache_key(key))):
            return None
        digests, loaded, value = pickle.loads(stored)
        if not self.is_current(digests):
            return None
        self.usage.libraries |= loaded
        for home, modules in digests.items():
            self._reused_code.setdefault(home, {}).update(modules)
        return value

    def _cache_key(self, key: str) -> str:
        # Copies of a plugin in two folders may lie beside different files.
        return cache.digest(key, self.runner.environment, sorted(self._search_paths))
