"""`polartrack ui` as a process, and Chromium to look at it."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def server(video, *options, module="polartrack.cli", cwd=None):
    """Yields the page's address. The process is killed, not asked to stop."""
    command = [sys.executable, "-m", module, "ui", str(video), "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


@contextmanager
def browser_page():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE) as browser,
    ):
        yield browser.new_page(viewport={"width": 1280, "height": 800})


def on_screen(page, x, y):
    """Where a point of the frame is in the window."""
    area, width = page.locator("#picture").bounding_box(), int(page.get_attribute("#picture", "width"))
    return area["x"] + x * area["width"] / width, area["y"] + y * area["width"] / width


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def draw(page, box):
    x, y, w, h = box
    with page.expect_response("**/api/draw"):
        drag(page, on_screen(page, x, y), on_screen(page, x + w, y + h))
