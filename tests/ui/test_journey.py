"""The whole journey in Chromium, on a rotated, variable-rate video in a codec that browsers lack."""

import os
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from polartrack.video import open_video
from tests.support.clips import true_box, write_clip
from tests.ui.running import CHROMIUM, browser_page, drag, draw, on_screen, server

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="chromium is not on PATH")
expect.set_options(timeout=30_000)
NAME = "<img src=x> ball"
PIXELS = """(canvas) => {
    const pen = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    pen.drawImage(canvas, 0, 0);
    return pen.getImageData(0, 0, canvas.width, canvas.height).data.join();
}"""


def at_frame(page, number):
    expect(page.locator("#picture")).to_have_attribute("data-frame", str(number))
    expect(page.locator("#picture")).to_have_attribute("data-preview", "false")


def go_to(page, number):
    page.fill("#frame", str(number))
    page.keyboard.press("Enter")
    at_frame(page, number)


def press(page, key, action):
    with page.expect_response(f"**/api/{action}"):
        page.keyboard.press(key)


def export(page, label, path):
    page.get_by_role("button", name="Export").click()
    page.get_by_role("radio", name=label).check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#notice")).to_contain_text(f"Saved {path}")
    return path


def test_journey(tmp_path, pytestconfig):
    times = np.cumsum([0] + [0.05] * 50 + [0.1] * 49 + [0.03] * 100)
    video = write_clip(tmp_path / "clip.mkv", times=times, rotation=90, codec="ffv1")
    serve = partial(server, video, module="tests.ui.scripted", cwd=pytestconfig.rootpath)
    with browser_page() as page:
        faults, requests = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("response", lambda answer: answer.ok or faults.append((answer.url, answer.text())))
        page.on("request", lambda request: requests.append(request.url))
        rows = page.locator("#targets li")

        with serve() as address:
            page.goto(address)
            at_frame(page, 0)

            # Scrub, and see the tracker's own pixels.
            lanes = page.locator("#timeline").bounding_box()
            drag(page, (300, lanes["y"] + 10), (lanes["width"] - 2, lanes["y"] + 10))
            at_frame(page, 199)
            go_to(page, 20)
            shown = np.array(page.locator("#picture").evaluate(PIXELS).split(","), int).reshape(240, 320, 4)
            np.testing.assert_array_equal(shown[..., :3], list(open_video(video).frames(0, 21))[20].image)

            # Zoom and draw one box, then draw and tilt another, and name the first.
            fitted = page.inner_text("#fit")
            page.mouse.move(*on_screen(page, 100, 80))
            page.mouse.wheel(0, -100)
            expect(page.locator("#fit")).not_to_have_text(fitted)
            draw(page, true_box(20))
            expect(rows).to_have_count(1)
            page.keyboard.press("0")
            draw(page, (10, 130, 40, 20))
            expect(rows).to_have_count(2)
            handle = page.locator(".turn").bounding_box()
            with page.expect_response("**/api/draw"):
                drag(page, (handle["x"] + 6, handle["y"] + 6), on_screen(page, 60, 110))
            rows.first.get_by_label("Name").fill(NAME)
            press(page, "Enter", "rename")
            expect(page.locator("#overlay text").first).to_have_text(NAME)

            # Track backward; then forward, watch boxes arrive, stop, and go on.
            page.get_by_role("button", name="Track backward").click()
            at_frame(page, 0)
            expect(page.locator("#busy")).to_be_hidden()
            go_to(page, 20)
            page.keyboard.press("t")
            expect(page.locator("#picture")).not_to_have_attribute("data-frame", "20")
            press(page, "Escape", "stop")
            expect(page.locator("#busy")).to_be_hidden()
            assert 20 < int(page.input_value("#frame")) < 199
            page.keyboard.press("t")
            at_frame(page, 199)
            expect(page.locator("#busy")).to_be_hidden()

            # Jump to the doubtful stretch, correct it, undo that, and correct again further on.
            page.keyboard.press("d")
            at_frame(page, 60)
            expect(rows.first).to_contain_text("lost")
            draw(page, true_box(60))
            expect(rows.first).to_contain_text("drawn")
            page.keyboard.press("Control+z")
            expect(rows.first).to_contain_text("lost")
            go_to(page, 170)
            x, y, *_ = true_box(170)
            with page.expect_response("**/api/draw"):
                drag(page, on_screen(page, x + 20, y + 20), on_screen(page, x + 30, y + 20))
            page.keyboard.press("t")
            at_frame(page, 199)
            expect(page.locator("#busy")).to_be_hidden()
            page.wait_for_url("**/#199")
            page.reload()
            at_frame(page, 199)
            assert all(url.startswith(address) for url in requests)

        with serve() as address:
            page.goto(address)
            expect(rows.first.get_by_label("Name")).to_have_value(NAME)
            table = pd.read_csv(export(page, "CSV", tmp_path / "clip-track.csv"))
            assert open_video(export(page, re.compile("^Boxes"), tmp_path / "clip-render.mp4")).count == 200
        assert not faults

    ball, tilted = table[table.target == NAME], table[table.target == "Target 2"]
    assert ball.frame.tolist() == tilted.frame.tolist() == list(range(200))
    np.testing.assert_allclose(ball.time, times, atol=1e-3)
    seen = ball.dropna()
    expected = [np.add(true_box(number), (10 * (number >= 170), 0, 0, 0)) for number in seen.frame]
    np.testing.assert_allclose(seen[list("xywh")], expected, atol=1)
    slope = np.degrees(np.arctan2(tilted.y2 - tilted.y1, tilted.x2 - tilted.x1)).dropna()
    np.testing.assert_allclose(slope % 90, 45, atol=2)
