"""Times wearsim through its API and its command line, beside the yardstick, and prints Markdown tables.

    python benchmarks/speed.py [--only PATTERN]

A case whose recordings cannot be had is left out. Run it on an idle machine.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cases import cases
from yardstick import WINDOWS, seconds_a_day

import wearsim
from scenarios import DSADS_DAY

LIBRARIES = "import torch, pandas, matplotlib.backends.backend_agg, simpy, pydantic, yaml, jinja2, typer"

STUDY = """
scenario: day.yaml
replications: 20
vary:
  gateway.frequency: [200 MHz, 600 MHz, 1400 MHz]
  link.interval: [30 ms, 50 ms]
  nodes.left_leg.battery.capacity: [5 mAh, 10 mAh, 20 mAh, 40 mAh]
"""

# A child inherits its parent's peak memory, so a small process stands in between.
MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3)
"""


def measured(*command, repeats=3, **environment):
    """The least seconds, and the megabytes, of a whole command."""
    line = [sys.executable, "-c", MEASURE, *map(str, command)]
    outputs = (subprocess.check_output(line, env=os.environ | environment) for _ in range(repeats))
    return min(tuple(map(float, output.split())) for output in outputs)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def time_simulations(only):
    """The yardstick is timed after each case, and its best time counts, so a busy moment flatters no case."""
    timed, yardsticks = {}, []
    for name, (scenario, overrides) in cases().items():
        if not re.search(only, name):
            continue
        try:
            results = [wearsim.run(scenario, overrides) for _ in range(2)]
        except wearsim.InputError as error:
            print(f"{name}: {error}", file=sys.stderr)
            continue
        timed[name] = results[0].summary["windows"], min(r.run["seconds"]["simulate"] for r in results)
        yardsticks.append(seconds_a_day(repeats=1))
    print(f"The yardstick: {min(yardsticks):.2f} s for a day, and {max(yardsticks):.2f} s at worst")
    header("Case", "Windows", "Seconds", "Times as fast")
    for name, (windows, seconds) in timed.items():
        row(name, f"{windows:,}", f"{seconds:.2f}", f"{min(yardsticks) / WINDOWS * windows / seconds:.0f}")


def time_calls(day, scratch):
    header("API call, model cached", "Seconds")
    result, bench = wearsim.run(day), wearsim.Workbench()
    for name, call in {
        "load": lambda: wearsim.load(day),
        "run, a day": lambda: wearsim.run(day),
        "Workbench.run, a day": lambda: bench.run(day),
        "Result.plot": result.plot,
        "Result.save": lambda: result.save(scratch / "saved"),
        "evaluate": lambda: wearsim.evaluate(day),
    }.items():
        call()
        started = time.perf_counter()
        call()
        row(name, f"{time.perf_counter() - started:.3f}")


def time_commands(scratch):
    day, study, out = scratch / "day.yaml", scratch / "study.yaml", ("--out", scratch / "out")
    day.write_text(DSADS_DAY.to_yaml(), encoding="utf-8")
    study.write_text(STUDY, encoding="utf-8")
    header("Command", "Seconds", "Peak MB")

    def command(name, *arguments, **options):
        seconds, megabytes = measured(sys.executable, *arguments, **options)
        row(name, f"{seconds:.2f}", f"{megabytes:.0f}")

    def cli(name, *arguments, **options):
        command(name, "-m", "wearsim", *arguments, **options)

    cli("`--help`", "--help")
    cli("`list`", "list")
    cli("`check`", "check", day)
    cli("`data info`", "data", "info", day)
    command("importing the libraries that `run` needs", "-c", LIBRARIES)
    cli("`run`, a day", "run", day, *out)
    cli("`run`, a year", "run", day, "--set", "duration=365 d", *out)
    row("its `report.html`", "", f"{(scratch / 'out' / 'report.html').stat().st_size / 1e6:.2f}")
    cli("`plot`", "plot", scratch / "out", "--out", scratch / "plot.pdf", repeats=1)
    cli("`evaluate`", "evaluate", day, *out)
    cli("`study`, 480 days", "study", study, "--out", scratch / "study", repeats=1)

    fresh = {"repeats": 1, "WEARSIM_CACHE": str(scratch / "cache")}
    cli("`run demo`, first time", "run", "demo", *out, **fresh)
    cli("reading DSADS, first time", "data", "info", day, **fresh)
    for name, settings in {
        "branched": [],
        "cnn": ["--set", "gateway.classifier=cnn"],
        "frozen cnn, then its table": ["--set", "gateway.classifier=cnn", "--set", "gateway.robust=false"],
    }.items():
        cli(f"`train` {name}", "train", day, *settings, "--out", scratch / name, **fresh)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="only the simulations whose name matches this")
    only = parser.parse_args().only
    time_simulations(only)
    if not only:
        with tempfile.TemporaryDirectory() as folder:
            time_calls(DSADS_DAY, Path(folder))
            time_commands(Path(folder))
