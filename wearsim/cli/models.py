"""`wearsim evaluate`, `train` and `export`."""

from pathlib import Path
from typing import Annotated

import typer

import wearsim
from wearsim.cli.options import Assignments, OutFolder, ScenarioName, out_folder, scenario_from
from wearsim.reports import words
from wearsim.terminal import text_table

_HEADERS = (
    "missing", "sets", "accuracy", "95% interval", "SD", "worst set", "macro-F1", "imputing", "classifying",
)  # fmt: skip


def evaluate(
    scenario: ScenarioName,
    assignments: Assignments = None,
    wearers: Annotated[
        str | None,
        typer.Option(metavar="NAMES", help="'all', or names with commas: each is held out in turn."),
    ] = None,
    out: OutFolder = None,
) -> None:
    """Measure the model's accuracy with each set of nodes missing."""
    settings, out = scenario_from(scenario, assignments), out_folder(out, scenario, "-evaluation")
    evaluation = wearsim.evaluate(settings, wearers=wearers, out=out)
    model = evaluation.summary["model"]
    rows = [
        (
            str(row["missing"]),
            str(row["sets"]),
            words.percent(row["accuracy"]),
            words.between(row["accuracy_low"], row["accuracy_high"]),
            *(words.percent(row[key]) for key in ("sd", "worst", "macro_f1")),
            *(words.scaled(row[key], "J") for key in ("impute_j", "classify_j")),
        )
        for row in evaluation.by_missing.to_dict("records")
    ]
    print(f"{evaluation.summary['windows']:,} windows; {words.subject(evaluation.summary)}")
    sizes = (f"{part} {words.scaled(model[f'{part}_bytes'], 'B')}" for part in ("classifier", "imputer"))
    print(f"Size: {', '.join(sizes)}\n")
    print(text_table([_HEADERS, *rows]))
    for caution in words.evaluation_cautions(evaluation.summary):
        print(caution)
    print(f"\nReport: {out / 'report.html'}")


def train(
    scenario: ScenarioName,
    assignments: Assignments = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default NAME.safetensors.")] = None,
) -> None:
    """Write the scenario's trained model to a file that scenarios can name."""
    settings = scenario_from(scenario, assignments)
    path = wearsim.train(settings, out=out or f"{Path(scenario).stem}.safetensors")
    print(f"Wrote {path}; name it in a scenario as gateway.model")


def export(
    scenario: ScenarioName,
    assignments: Assignments = None,
    form: Annotated[str, typer.Option("--format", metavar="FORMAT", help="'onnx' or 'c'.")] = "onnx",
    out: OutFolder = None,
) -> None:
    """Write the scenario's model, with its imputer and fault check, as ONNX or C."""
    settings, out = scenario_from(scenario, assignments), out_folder(out, scenario, f"-{form.lower()}")
    if footprints := wearsim.export(settings, format=form, out=out):
        rows = [(name, *(words.scaled(size, "B") for size in sizes)) for name, *sizes in footprints]
        print(text_table([("device", "flash", "RAM"), *rows]))
    print(f"Wrote {out}; see {out / 'README.md'}")
