"""Every speed benchmark, each part in a process of its own: `make bench ARGS="readers maps --scale 3"`.

A case runs on two simulated inputs, one ten times the other, from a new seed. After one unmeasured call, its
time is the best of up to three, and its memory is the most that the process and its children gain meanwhile.
A row that names a command is a whole process on the smaller input, with its imports, and all its memory.
Inputs lie in the page cache. `own` names all the parts that take the options below.
"""

import argparse
import platform
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.benchmarks.suite.harness import shared_options

OWN = (
    "readers",
    "features",
    "maps",
    "clusterers",
    "identifying",
    "exports",
    "commands",
    "pages",
    "recordings",
)
HEADLINES = ("vectors", "archives", "browser", "load", "spectralnet", "spreading", "restore")


def lines(parts, options):
    yield f"# Benchmarks of {time.strftime('%Y-%m-%d')}\n\n"
    memory = psutil.virtual_memory().total / 1e9
    machine = f"{platform.platform(terse=True)}, {psutil.cpu_count()} cores, {memory:.0f} GB"
    clock = "Wall" if options.clock is time.perf_counter else "Processor"
    yield f"{machine}, Python {platform.python_version()}. {clock} times, "
    yield f"`--scale {options.scale:g} --seed {options.seed}`.\n"
    passed = [f"--scale={options.scale}", f"--seed={options.seed}"]
    passed += ["--python-only"] * options.python_only + ["--processor-time"] * (clock != "Wall")
    passed += ["--only", *options.only] if options.only else []
    for part in parts:
        module = (
            [f"tests.benchmarks.suite.{part}", *passed] if part in OWN else [f"tests.benchmarks.bench_{part}"]
        )
        with subprocess.Popen(
            [sys.executable, "-u", "-X", "utf8", "-m", *module], stdout=subprocess.PIPE, encoding="utf-8"
        ) as process:
            yield from process.stdout
        if process.returncode:
            options.failed.append(part)
            yield f"\nThe part `{part}` FAILED, with exit status {process.returncode}.\n"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, parents=[shared_options()], formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help=f"default: all\n{' '.join(OWN)}\n{' '.join(HEADLINES)}")
    parser.add_argument("--out", type=Path, default=Path(".bench", time.strftime("%Y%m%d-%H%M%S.md")))
    options = parser.parse_args(namespace=argparse.Namespace(failed=[]))
    parts = [part for name in options.parts for part in (OWN if name == "own" else [name])]
    for unknown in set(parts) - {*OWN, *HEADLINES}:
        parser.error(f"There is no part '{unknown}'. Choose from: own, {', '.join(OWN + HEADLINES)}.")
    options.out.parent.mkdir(parents=True, exist_ok=True)
    with options.out.open("w", encoding="utf-8", buffering=1) as saved:
        for line in lines(parts or OWN + HEADLINES, options):
            print(line, end="", flush=True)
            saved.write(line)
    print(f"\nSaved in {options.out}.", file=sys.stderr)
    sys.exit(f"Failed: {', '.join(options.failed)}." if options.failed else 0)


if __name__ == "__main__":
    main()
