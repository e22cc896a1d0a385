"""Time every way of calling polartrack, on generated footage: python -m benchmarks"""

import subprocess
import sys

MODELS = ("fast", "accurate")
COMMANDS = [
    *(f"update {model}" for model in MODELS),
    *(f"pipeline --model {model}" for model in MODELS),
    "evaluation",
    "exports",
    "page",
]

for command in COMMANDS:
    print(f"\n== {command}", flush=True)
    subprocess.run([sys.executable, "-m", *f"benchmarks.{command}".split()], check=True)
