"""Reading frames on a second thread, beside the work done on them."""

import queue
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import Any


def read_ahead[T](
    items: Generator[T], depth: int = 3, pause: Callable[[], None] = lambda: None
) -> Generator[T]:
    """The same items, made up to `depth` ahead by a thread. An error arrives after the items before it.

    The thread calls `pause` between items.
    """
    ready: queue.Queue[tuple[bool, Any]] = queue.Queue(depth)
    stop = threading.Event()

    def produce() -> None:
        try:
            with closing(items):
                for item in items:
                    ready.put((True, item))
                    pause()
                    if stop.is_set():
                        return
            ready.put((False, None))
        except BaseException as error:
            ready.put((False, error))

    thread = threading.Thread(target=produce, name="polartrack-read", daemon=True)
    thread.start()
    try:
        while (message := ready.get())[0]:
            yield message[1]
        if message[1]:
            raise message[1]
    finally:
        stop.set()
        with suppress(queue.Empty):
            for _ in range(depth):
                ready.get_nowait()
        thread.join()
