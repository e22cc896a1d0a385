"""The page's jump time and tracking rate on ten minutes of 1080p, in Chromium: python -m benchmarks.page"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from playwright.sync_api import Page

from polartrack.choices import DEFAULT_MODEL
from polartrack.geometry import Pose
from polartrack.video.synthetic import paste, texture
from tests.support.clips import write_clip
from tests.ui.running import browser_page, draw, server

SIZE, GOP, LENGTH = (1920, 1080), 60, 18_000
BOX = (900, 480, 120, 120)
JUMP = """async (frame) => {
    const [field, picture] = ["frame", "picture"].map((id) => document.getElementById(id));
    const painted = async (preview) => {
        const shows = () => picture.dataset.frame == frame && (preview || picture.dataset.preview == "false");
        await new Promise((done) => {
            new MutationObserver(() => shows() && done()).observe(picture, { attributes: true });
        });
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        return performance.now() - started;
    };
    const started = performance.now();
    field.value = frame;
    field.dispatchEvent(new Event("change"));
    return Promise.all([painted(true), painted(false)]);
}"""


def write_video(folder: Path) -> Path:
    """Two seconds of a swaying, detailed scene in H.264 at 8 Mbit/s, repeated without encoding again."""
    scene, sprite = texture(2100, 1200, seed=1, grain=6, contrast=0.4), texture(120, 120, seed=2, grain=16)

    def frames():
        for phase in np.arange(GOP) * 2 * np.pi / GOP:
            x, y = round(90 + 80 * np.cos(phase)), round(60 + 50 * np.sin(phase))
            image = scene[y : y + SIZE[1], x : x + SIZE[0]].copy()
            paste(image, sprite, Pose(960 + 100 * np.sin(phase), 540, 120, 120))
            yield image

    options = {"preset": "veryfast", "b": "8M", "sc_threshold": "0"}
    piece = write_clip(folder / "piece.mp4", GOP, SIZE, frames=frames(), gop=GOP, options=options)
    with av.open(folder / "long.mp4", "w") as output:
        for repeat in range(LENGTH // GOP):
            with av.open(piece) as source:
                stream = output.streams[0] if repeat else output.add_stream_from_template(source.streams[0])
                for packet in source.demux():
                    if packet.size:
                        shift = round(2 * repeat / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        output.mux(packet)
    return folder / "long.mp4"


def command_rate(video: Path, count: int, model: str) -> float:
    """Frames a second of `polartrack track` over the last frames, less its start-up."""
    seconds = []
    for length in (GOP, GOP + count):
        command = ["track", video, "--box", ",".join(map(str, BOX)), "--start", str(LENGTH - length)]
        started = time.perf_counter()
        output = ["-o", video.with_name(f"{length}.csv"), "--model", model, "--overwrite"]
        subprocess.run([sys.executable, "-m", "polartrack.cli", *command, *output], check=True)
        seconds.append(time.perf_counter() - started)
    return count / (seconds[1] - seconds[0])


def page_rate(page: Page) -> float:
    """Track on from the drawn box, and take it back."""
    start = int(page.input_value("#frame"))
    with page.expect_response("**/api/track"):
        page.click("#forward")
    while (job := page.request.get(page.url.split("#")[0] + "api/state").json()["job"])["running"]:
        time.sleep(2)
    with page.expect_response("**/api/undo"):
        page.click("#undo")
    page.evaluate(JUMP, start)
    return job["fps"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=1500, help="how many to track; a multiple of 60")
    parser.add_argument("--jumps", type=int, default=20)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        video = write_video(Path(folder))
        print(f"video: {video.stat().st_size * 8 / 600e6:.1f} Mbit/s")
        with server(video, "--model", options.model) as address, browser_page() as page:
            page.goto(address)
            page.wait_for_selector("#picture[data-frame]")
            frames = np.random.default_rng(0).integers(1, LENGTH, options.jumps)
            frames[::2] += GOP - 1 - frames[::2] % GOP  # the worst case: just before a keyframe
            jumps = [page.evaluate(JUMP, frame) for frame in frames.tolist()]
            page.evaluate(JUMP, LENGTH - options.frames)
            draw(page, BOX)
            rates = [(page_rate(page), command_rate(video, options.frames, options.model)) for _ in range(3)]
    for label, times in zip(("shown (target: 300)", "lossless"), np.transpose(jumps), strict=True):
        print(f"jump, {label}: median {np.median(times):.0f} ms, worst {max(times):.0f} ms")
    for ours, baseline in rates:
        print(f"page {ours:.0f} fps, command {baseline:.0f} fps: {ours / baseline:.0%} (target: 80%)")


if __name__ == "__main__":
    main()
