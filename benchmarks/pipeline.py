"""The speed and memory targets of `track` and `batch`, on generated clips. For two idle cores.

python benchmarks/pipeline.py [start] [track] [targets] [batch] [memory] [--model M] [--frames 100000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np

import polartrack
from polartrack.choices import core_count
from polartrack.geometry import Pose
from polartrack.pipeline import Run
from polartrack.video import Frame, open_video
from polartrack.video.encoder import Encoder
from polartrack.video.synthetic import paste, texture

COMMAND = [sys.executable, "-m", "polartrack.cli"]
LOOP, ROUNDS = 60, 3
HD = (1920, 1080)


def box_in(size, number=0):
    turn, side = 2 * np.pi * number / LOOP, size[1] / 6
    return Pose(size[0] / 2 + side * np.cos(turn), size[1] / 2 + side * np.sin(turn), side, side).box()


@cache
def clip(size, count):
    """A patch that circles over a panning background; one encoded loop, repeated to `count` frames."""
    loop, path = Path(f"loop-{size[1]}.mp4"), Path(f"{size[1]}-{count}.mp4")
    if not loop.exists():
        background, sprite = texture(*size, 1, contrast=0.4), texture(64, 64, 2, 8)
        with closing(Encoder(loop, *size, 30)) as encoder:
            for number in range(LOOP):
                image = np.roll(background, round(20 * np.sin(2 * np.pi * number / LOOP)), 1)
                paste(image, sprite, Pose.from_region(box_in(size, number)))
                encoder.write(image, number / 30)
    with av.open(loop) as source, av.open(path, "w") as output:
        stream = source.streams.video[0]
        copy = output.add_stream_from_template(stream)
        packets = [(bytes(packet), packet.is_keyframe) for packet in source.demux(stream) if packet.size]
        for number in range(count):
            data, key = packets[number % LOOP]
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = copy, stream.time_base, key
            packet.pts = packet.dts = round(number / 30 / stream.time_base)
            output.mux(packet)
    return path


def track_args(size, count, model):
    box = ",".join(map(str, box_in(size)))
    return ["track", clip(size, count), "--box", box, "--model", model, "-o", "track.csv", "--overwrite"]


def timed(*args):
    began = time.perf_counter()
    subprocess.run([*COMMAND, *args], check=True, capture_output=True)
    return time.perf_counter() - began


def report(name, values, target=""):
    """Print a figure, or the median of several rounds and then each."""
    print(
        f"{name:<58}{np.median(values):8.2f}   {target:16}",
        *np.round(values, 2) if np.ndim(values) else (),
        flush=True,
    )


def start(options):
    report("--help, s", min(timed("--help") for _ in range(5)), "at most 0.3")
    args, output, waits = track_args(HD, 600, options.model), Path("track.csv"), []
    for _ in range(3):
        output.unlink(missing_ok=True)
        began = time.perf_counter()
        with subprocess.Popen([*COMMAND, *args], stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not (output.exists() and output.read_text().count("\n") > 1):
                time.sleep(0.01)
            waits.append(time.perf_counter() - began)
            process.terminate()
    report("first row of a 1080p file, s", waits, "at most 1.5")


def track(options):
    """The limit is the one-thread work of decoding to RGB and of tracking, spread evenly over the cores."""
    count, tracker = options.work, polartrack.Tracker(options.model, threads=1)
    args, rounds = track_args(HD, count, options.model), []
    cv2.setNumThreads(1)
    for _ in range(3 * ROUNDS):  # the two sides are timed seconds apart, so one round says little
        frames, work = open_video(clip(HD, count), threads=1).frames(), np.zeros(2)
        tracker.init(next(frames).image, box_in(HD))
        for _ in range(count // 2):
            began = time.thread_time()
            image = next(frames).image
            decoded = time.thread_time()
            tracker.update(image)
            work += decoded - began, time.thread_time() - decoded
        each = (timed(*args) - timed(*args, "--end", "1")) / (count - 1)
        rounds.append([*work / (count // 2), each])
    decoding, tracking, each = 1000 * np.transpose(rounds)
    report("1080p decoding on one thread, ms a frame", decoding)
    report("tracking on one thread, ms a frame", tracking)
    report("track on 1080p, start-up aside, ms a frame", each)
    report("  against the limit", each * core_count() / (decoding + tracking), "at most 1.25")
    rendering = timed(*args, "--end", "300", "--render", "out.mp4") / 300
    report("  with --render, start-up included, ms a frame", 1000 * rendering)


def targets(options):
    size, costs = (640, 360), {}
    video = open_video(clip(size, LOOP))
    images = [frame.image for frame in video.frames()]
    video.frames = lambda *_, **__: (
        Frame(number, number / 30, images[number % LOOP]) for number in range(length)
    )
    for count in (1, 8) * ROUNDS + (64,):
        length = 16 if count > 8 else 120
        steps = Run(video, [box_in(size)] * count, model=options.model).steps()
        next(steps)
        began = time.perf_counter()
        frames = sum(1 for _ in steps)
        costs.setdefault(count, []).append((time.perf_counter() - began) / frames)
    report("8 targets against 1, decoding aside", np.divide(costs[8], costs[1]), "at most 6")
    report("64 targets against 1", costs[64][0] / np.median(costs[1]))


def batch(options):
    size = (640, 360)
    rows = [
        f'{clip(size, options.work)},"{tuple(map(float, box_in(size)))}",{number}.csv\n'
        for number in range(8)
    ]
    Path("jobs.csv").write_text("video,box,output\n" + "".join(rows))
    args = ["batch", "jobs.csv", "--model", options.model, "--overwrite", "--workers"]
    ratios = [timed(*args, "1") / timed(*args, "2") for _ in range(ROUNDS)]
    report("batch, 2 workers against 1", ratios, "at least 1.7")


def memory(options):
    # A child's peak starts at its parent's, so a small process starts the command.
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    lengths = min(1000, options.frames // 10), options.frames
    cases = [((1280, 720), 300, "forward")]
    cases += [((160, 120), count, way) for way in options.directions for count in lengths]
    for size, count, direction in cases:
        args = [*COMMAND, *track_args(size, count, options.model), "--direction", direction]
        began = time.perf_counter()
        peak = int(
            subprocess.run([sys.executable, "-c", script, *args], capture_output=True, check=True).stdout
        )
        pace = 1000 * (time.perf_counter() - began) / count
        report(
            f"peak memory, {count} frames of {size[1]}p {direction}, MB",
            peak / 1024,
            f"({pace:.2f} ms a frame)",
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, track, targets, batch, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--model", default="fast")
    parser.add_argument("--frames", type=int, default=5000, help="length of the long clip in `memory`")
    parser.add_argument("--work", type=int, default=1500, help="length of the clips in `track` and `batch`")
    parser.add_argument("--directions", nargs="+", default=["forward", "backward"], help="for `memory`")
    chosen = parser.parse_args()
    if Path(chosen.model).is_dir():
        chosen.model = str(Path(chosen.model).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in chosen.parts:
            parts[name](chosen)
