"""Time every way of calling polartrack, on generated footage: python -m benchmarks"""

import subprocess
import sys

# The slower model gets shorter clips.
COMMANDS = [
    "update fast",
    "update accurate",
    "pipeline --model fast",
    "pipeline --model accurate --work 300 --frames 3000",
    "evaluation",
    "exports",
    "page --model fast",
    "page --model accurate --frames 600",
]

for command in COMMANDS:
    print(f"\n== {command}", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{command}".split()], check=True)
