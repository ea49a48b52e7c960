"""The counterparts of the paper's Figures 1, 3 and 4 and Tables 1 to 3, and the ablation."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from wearsim.papers.cam.measurement import PROFILES, Accuracies, energy_column
from wearsim.papers.cam.plan import ABLATED, CAM, COMPARED, DEFAULT, IMPUTERS, cnn
from wearsim.papers.cam.verdicts import CONFUSION_TABLES, GAIN, savings
from wearsim.reports.page import NumberCell, PageTable, amount, number, share
from wearsim.reports.paper.plots import PaperPanel, Plot
from wearsim.reports.paper.report import Exhibit

_PAPERS_MB = {  # CAM's and GAIN's, from its Table 3
    "shoaib": (0.92, 43.0),
    "pamap2": (0.15, 102),
    "epilepsy": (0.02, 1.84),
    "ering": (0.22, 0.33),
    "scp1": (64.2, 139),
    "wesad": (0.31, 4.82),
    "emg": (0.78, 12.3),
}


def exhibits(measured: Accuracies, subtitle: str) -> Iterator[Exhibit]:
    over_sets = f"{subtitle}; mean ± SD over the sets of sensors"
    zeros = [_accuracy(measured, data, {cnn("zero", "frozen"): "zero"}) for data in measured.about]
    yield Exhibit(
        "figure-1",
        "Figure 1: What a missing sensor costs",
        "The classifier was trained on complete windows, and gets zeros for the missing sensors.",
        Plot("A frozen classifier, given zeros", over_sets, zeros, columns=3),
    )
    panels = [
        _accuracy(
            measured, data, {cnn(imputer, training): imputer for imputer in IMPUTERS} | beside, training
        )
        for data in measured.about
        for training, beside in (("frozen", {}), ("robust", {DEFAULT: "branched (the default)"}))
    ]
    yield Exhibit(
        "figure-3",
        "Figure 3: Accuracy by imputer",
        "On the left, all imputers serve the same frozen CNN. On the right, each has a CNN that was also trained "
        "on the windows that it fills. The table has the means over all missing sets.",
        Plot("Accuracy by imputer", over_sets, panels),
        _overall(measured),
    )
    yield Exhibit(
        "figure-4",
        "Figure 4: Energy for an imputation",
        f"Nothing here was measured on a board. {PROFILES[0]} is measured power times a run time modelled from "
        f"counts of operations. {PROFILES[1]} gives CAM the paper's upper bound of 10 mJ, and scales its GAIN's "
        "energy by size, so it is no evidence for or against the paper's figures.",
        Plot("Energy for an imputation", f"{subtitle}; modelled, mean over the sets", _energy(measured)),
    )
    for data in sorted(measured.about, key=lambda name: name not in CONFUSION_TABLES):
        title = f"Table {CONFUSION_TABLES[data][0]}" if data in CONFUSION_TABLES else "As Tables 1 and 2"
        text = (
            "Robust CAM with one sensor missing: what each activity (row) was taken for, in % of its windows."
        )
        yield Exhibit(
            f"confusion-{data}", f"{title}: Confusion on {data}", text, table=_confusion(measured, data)
        )
    yield Exhibit(
        "table-3",
        "Table 3: Memory",
        "Our tables are limited to 4 MB, and our GAIN's hidden layers to 256 units. The paper gives neither its "
        "numbers of clusters nor its layers.",
        table=_memory(measured),
    )
    for data in measured.accuracy(next(iter(ABLATED))).index:
        text = "Accuracy by the number of sensors missing. The SD is the largest between seeds."
        yield Exhibit(f"ablation-{data}", f"Ablation on {data}", text, table=_ablation(measured, data))


def _accuracy(measured: Accuracies, data: str, names: Mapping[str, str], training: str = "") -> PaperPanel:
    rows = measured.by_missing[measured.by_missing["data"] == data]
    mean, sd = (
        100 * rows.pivot_table(column, "missing", "model")[list(names)].rename(columns=names)
        for column in ("accuracy", "sd_sets")
    )
    title = f"{data}, {training}" if training else data
    return PaperPanel(title, "Missing sensors", "Accuracy (%)", mean, sd, limits=(0, 103))


def _overall(measured: Accuracies) -> PageTable:
    rows: list[list[NumberCell | str]] = [
        [model, *map(share, measured.accuracy(model))] for model in COMPARED
    ]
    for model in (cnn("cam", "frozen"), CAM, DEFAULT):
        rows.append([f"{model}, with none missing", *map(share, measured.accuracy(model, 0))])
    return PageTable(["Model", *measured.about], rows)


def _energy(measured: Accuracies) -> list[PaperPanel]:
    panels = []
    for profile in PROFILES:
        models = {"cam": CAM, "gain": GAIN, "cam of branched": DEFAULT}
        joules = pd.DataFrame(
            {name: measured.cost(model, energy_column(profile)) for name, model in models.items()}
        )
        powers = np.log10(joules.to_numpy())
        decades = 10 ** np.floor(powers.min() - 0.1), 10 ** np.ceil(powers.max())
        panels += [
            PaperPanel(profile, "", "Energy", joules, log_unit="J", limits=decades),
            PaperPanel(
                profile, "", "Saved against GAIN (%)", 100 * savings(measured, profile).to_frame("cam")
            ),
        ]
    return panels


def _confusion(measured: Accuracies, data: str) -> PageTable:
    counts = measured.matrix(data)
    percents = 100 * counts.div(counts.sum(axis=1), axis=0)
    # Numbers head the columns, since the names of many activities would not fit.
    return PageTable(
        ["Activity", *(str(place) for place in range(1, len(counts) + 1))],
        [
            [f"{place}: {truth}", *(number(value, "{:.0f}".format) for value in row)]
            for place, (truth, row) in enumerate(percents.iterrows(), start=1)
        ],
    )


def _memory(measured: Accuracies) -> PageTable:
    sizes = [measured.cost(model, "imputer_bytes") for model in (CAM, GAIN, DEFAULT)]
    return PageTable(
        ["Data", "CAM", "GAIN", "Table of branched", "The paper's CAM", "The paper's GAIN"],
        [
            [
                data,
                *(amount(size[data], "B") for size in sizes),
                *(amount(1e6 * megabytes, "B") for megabytes in _PAPERS_MB.get(data, (np.nan, np.nan))),
            ]
            for data in measured.about
        ],
    )


def _ablation(measured: Accuracies, data: str) -> PageTable:
    rows = measured.by_missing[measured.by_missing["data"] == data]
    accuracy = rows.pivot_table("accuracy", "model", "missing")
    return PageTable(
        ["Model", *map(str, accuracy.columns), "SD (points)", "Imputer"],
        [
            [
                model,
                *map(share, accuracy.loc[model].to_numpy().tolist()),
                number(100 * rows.loc[rows["model"] == model, "sd_seeds"].max(), "{:.1f}".format),
                amount(measured.cost(model, "imputer_bytes")[data], "B"),
            ]
            for model in accuracy.index
        ],
    )
