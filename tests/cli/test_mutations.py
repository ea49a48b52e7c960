"""Mangled scenarios and data files either run with their invariants intact, or exit with 2 and a message."""

import json
import random
import re
import sys

import numpy as np
import pytest

from wearsim.cli import main

SCENARIO = """\
duration: 20 min
start: 23:50
seed: 3
stop: duration
data:
  source: csv
  path: walk.csv
  columns: {wrist: {acc: [x, y, z]}, ankle: {acc: [u]}}
  window: 2 s
  overlap: 50 %
  split: wearer
  wearer: b
routine: {bout: 1 min, periods: [{hours: 00:00-00:05, weights: {sit: 1, walk: 2}}]}
nodes:
  all:
    hardware: cc2650-mpu9250
    battery: {preset: lipo, capacity: 0.3 mAh, initial: 50 %, cutoff: 5 %, restart: 10 %}
    charging: [{hours: 00:01-00:04, days: mon-fri}]
    charger: {power: 5 C, taper_from: 80 %}
    harvest: [{kind: trace, path: sun.csv, repeat: true}, {kind: activity, power: {walk: 1 mW}}]
    tx_power: -12 dBm
  ankle:
    placement: node
    dropouts: [{kind: random, mean_up: 2 min, mean_down: 20 s}, {kind: once, at: 1 min, duration: 9 s}]
outages: [{nodes: [wrist], dropouts: [{kind: trace, path: lost.csv}]}]
link: {interval: 30 ms, deadline: 1 s, loss: 5 %, retries: 4, fading: {depth: 9 dB, activities: {walk: 2}}}
gateway:
  frequency: 200 MHz
  battery: {capacity: 3 mAh}
  classifier: forest
  imputer: cam
  cam: {clusters: 2, memory: 1 MB, support: 3}
  training: {seed: 1, epochs: 2}
  buffer: 2
  deadline: 2 s
policy: {kind: wake_when_unsure, awake: 1, confidence: 90 %, interval: 30 s, sense_every: 2}
learning:
  interval: 3 min
  batch: 2
  threshold: 0 %
  expiry: 5 min
  routing: deadline
  budget: {queries: 6, cost: 50}
  experts:
    <b>$x_$: {kind: rated, accuracy: 90 %, cost: 1, latency: {median: 9 s, p95: 30 s}, per_day: 3, capacity: 1}
    =1+1: {kind: on_demand, node: wrist, knows: [walk]}
timeline: [{at: 9 min, turn: {node: wrist, angle: 90 deg}}]
report: {resolution: 1 min}
"""
NUMBERS = ["0", "1", "-1", "0.5", "100", "1e-9", "1e9", "1e400", "9" * 30, "nan", ""]
WORDS = [
    "",
    "null",
    "true",
    "[]",
    "{}",
    "[[a]]",
    "{a: b}",
    "all",
    "gateway",
    "wrist",
    "sit",
    "é",
    '"\\0"',
    "..",
    "1",
]
WORDS += [
    "none",
    "cnn",
    "time",
    "random",
    "all_empty",
    "shed",
    "imperfect",
    "failure",
    "daily",
    "MW",
    "d",
    "us",
    "%",
]


def recordings():
    rng, lines = np.random.default_rng(0), ["time (s),subject,label,x,y,z,u"]
    for row in range(1200):
        walking = row // 300 % 2
        values = ",".join(f"{value:.2f}" for value in rng.normal(walking, 0.3 + walking, 4))
        lines.append(f"{row / 10},{'ab'[row // 600]},{['sit', 'walk'][walking]},{values}")
    return "\n".join(lines)


FILES = {
    "day.yaml": SCENARIO,
    "walk.csv": recordings(),
    "sun.csv": "time (s),power (uW)\n0,0\n30,900\n60,0\n",
    "lost.csv": "start (s),end (s)\n10,40\n300,330\n",
}


def mutate(text, rng):
    lines = text.splitlines()
    row, choice = rng.choice([rng.randrange(len(lines)), rng.randrange(len(lines)) % 50]), rng.random()
    if choice < 0.1:
        lines[row : row + rng.choice([1, 1, 400])] = []
    elif choice < 0.15:
        lines.insert(rng.randrange(len(lines)), lines[row])
    elif choice < 0.2:
        return text[: rng.randrange(len(text))]
    else:
        tokens = list(re.finditer(r"[\d.]+|[\w-]+\b(?!:)|\{[^{}]*\}|\[[^][]*\]", lines[row]))
        if tokens:
            token = rng.choice(tokens)
            new = rng.choice(NUMBERS if token[0][0].isdigit() and choice < 0.9 else WORDS)
            lines[row] = lines[row][: token.start()] + new + lines[row][token.end() :]
    return "\n".join(lines)


def attempt(files, folder, monkeypatch):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    arguments = ["run", folder / "day.yaml", "--out", folder / "out"]
    monkeypatch.setattr(sys, "argv", ["wearsim", *map(str, arguments)])
    with pytest.raises(SystemExit) as exit_:
        main()
    return exit_.value.code


def check_invariants(summary):
    for device in summary["devices"].values():
        balance = device["initial_j"] + device["charged_j"] - sum(device["used_j"].values())
        assert balance == pytest.approx(device["final_j"], abs=1e-6)
        assert min(device["final_j"], *device["used_j"].values()) >= 0
        assert 0 <= (device["uptime"] or 0) <= 1
    assert 0 <= (summary["qos"] or 0) <= (summary["availability"] or 0) <= 1
    queries = summary["queries"]
    assert (
        queries["asked"] == queries["answered"] + queries["unsure"] + queries["expired"] + queries["pending"]
    )


def test_the_unmangled_files_run(tmp_path, monkeypatch):
    assert attempt(FILES, tmp_path / "clean", monkeypatch) == 0
    assert json.loads((tmp_path / "clean/out/summary.json").read_text())["queries"]["answered"]
    assert ",'=1+1," in (tmp_path / "clean/out/queries.csv").read_text()


@pytest.mark.parametrize("seed", range(100))
def test_a_mangled_file_runs_or_is_refused(seed, tmp_path, monkeypatch, capsys):
    rng = random.Random(seed)
    name = rng.choice([*FILES, *["day.yaml"] * 4])
    code = attempt(FILES | {name: mutate(FILES[name], rng)}, tmp_path / "mangled", monkeypatch)
    if code == 0:
        check_invariants(json.loads((tmp_path / "mangled/out/summary.json").read_text()))
    else:
        assert code == 2
        assert re.search(r"^error: .*\.(yaml|csv)", capsys.readouterr().err, re.MULTILINE)
