"""Running independent jobs on local processes or on a Ray cluster."""

import logging
import multiprocessing
import os
import signal
import socket
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from polartrack.choices import core_count
from polartrack.errors import InputError, PolartrackError, needs_extra

RETRIES = 2
_DIED = f"its worker process died {RETRIES + 1} times"
_Answers = Generator[tuple[int, tuple[Any, str | None]]]


class Outcome[J, V](NamedTuple):
    """How a job ended: with a value, or with one line that says what went wrong."""

    job: J
    value: V | None
    error: str | None


def run_jobs[J, V](
    function: Callable[[J], V], jobs: Sequence[J], *, workers: int | None = None, ray: str | None = None
) -> Generator[Outcome[J, V]]:
    """Call `function` on each job, and yield the outcomes as they finish. Closing this stops the rest.

    A job that raises does not stop the others, and one whose process dies is run again. Workers are reused,
    so `functools.cache` keeps a model loaded from job to job. Each job should use one thread.

    Args:
        function: a module's top-level function, or a `functools.partial` of one; jobs and values must pickle.
        workers: jobs at a time; by default one a core. One local worker is this process itself.
        ray: the address of a running Ray cluster, whose nodes have polartrack and see the same files.
    """
    local = min(workers or core_count(), len(jobs))
    if ray and jobs:
        answers = _on_ray(function, jobs, ray, workers or len(jobs))
    elif local > 1:
        answers = _on_processes(function, jobs, local)
    else:
        answers = ((place, _attempt(function, job)) for place, job in enumerate(jobs))
    try:
        for place, (value, error) in answers:
            yield Outcome(jobs[place], value, error)
    finally:
        answers.close()


def _attempt[J, V](function: Callable[[J], V], job: J) -> tuple[V | None, str | None]:
    try:
        return function(job), None
    except PolartrackError as error:
        return None, str(error)
    except Exception as error:
        return None, " ".join(f"{type(error).__name__}: {error}".split())


def _serve(function: Callable[[Any], Any], parent: Connection) -> None:
    # Ctrl-C reaches the parent, which then ends its workers in a way that lets them close their files.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        while True:
            parent.send(_attempt(function, parent.recv()))


def _on_processes[J](function: Callable[[J], Any], jobs: Sequence[J], count: int) -> _Answers:
    # Not a ProcessPoolExecutor: one dead worker breaks all its jobs, and it cannot stop a running one.
    context = multiprocessing.get_context("spawn")
    waiting = deque((place, 0) for place in range(len(jobs)))
    processes: dict[Any, multiprocessing.process.BaseProcess] = {}
    running: dict[Any, tuple[int, int]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < count:
                pipe = next((pipe for pipe in processes if pipe not in running), None)
                if pipe is None:
                    pipe, far_end = context.Pipe()
                    with far_end:
                        process = context.Process(target=_serve, args=(function, far_end), daemon=True)
                        process.start()
                    processes[pipe] = process
                running[pipe] = waiting.popleft()
                with suppress(ConnectionError):  # a dead worker shows below
                    pipe.send(jobs[running[pipe][0]])
            ready: Any = wait(list(running))[0]
            place, deaths = running.pop(ready)
            try:
                answer = ready.recv()
            except EOFError, ConnectionError:
                processes.pop(ready).join()
                if deaths < RETRIES:
                    waiting.append((place, deaths + 1))
                    continue
                answer = None, _DIED
            yield place, answer
    finally:
        for pipe, worker in processes.items():
            if pipe in running:
                worker.terminate()
            pipe.close()
        for worker in processes.values():
            worker.join()


def _on_ray[J](function: Callable[[J], Any], jobs: Sequence[J], address: str, count: int) -> _Answers:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    with needs_extra("ray"):
        import ray

    joined = not ray.is_initialized()
    if joined:
        try:
            if address != "auto":  # Ray itself would retry for many minutes, or start a cluster of its own
                parts = urlsplit(address if "://" in address else f"//{address}")
                if not (parts.hostname and parts.port):
                    raise ValueError("give HOST:PORT, ray://HOST:PORT or auto")
                socket.create_connection((parts.hostname, parts.port), timeout=10).close()
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot join a Ray cluster at {address}: {error}") from error
    running: dict[Any, int] = {}
    try:
        remote: Any = ray.remote(num_cpus=1, max_retries=RETRIES)(_attempt)
        waiting = deque(enumerate(jobs))
        while waiting or running:
            while waiting and len(running) < min(count, 1000):
                place, job = waiting.popleft()
                running[remote.remote(function, job)] = place
            (done,), _ = ray.wait(list(running))
            try:
                answer = ray.get(done)
            except ray.exceptions.WorkerCrashedError:
                answer = None, _DIED
            except ray.exceptions.RayError as error:
                answer = None, str(error).strip().splitlines()[-1]
            yield running.pop(done), answer
    finally:
        for task in running:
            ray.cancel(task)
        if joined:
            ray.shutdown()
