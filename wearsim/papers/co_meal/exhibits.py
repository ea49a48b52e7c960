"""The counterparts of the paper's Figures 4 to 10."""

from collections.abc import Iterator, Mapping

import pandas as pd

from wearsim.papers.co_meal.adaptation import ERRING, UPPER_BOUND
from wearsim.papers.co_meal.costs import LITTLE_TRAINING
from wearsim.papers.co_meal.summaries import after, mean_and_sd
from wearsim.papers.co_meal.trials import HUMAN
from wearsim.reports.page import PageTable, number, share
from wearsim.reports.paper.plots import PaperPanel, Plot
from wearsim.reports.paper.report import Exhibit

_LABELS, _ACCURACY, _HUMAN = "Labels bought", "Accuracy (%)", "Queries to the human"
_DASHED = {ERRING: "CAL", LITTLE_TRAINING: "CAL"}


def exhibits(tables: Mapping[str, pd.DataFrame], subtitle: str) -> Iterator[Exhibit]:
    def figure(
        index: int, title: str, text: str, panels: list[PaperPanel], table: PageTable | None = None
    ) -> Exhibit:
        plot = Plot(title, subtitle, panels, dashed=_DASHED)
        return Exhibit(f"figure-{index}", f"Figure {index}: {title}", text, plot, table)

    wearer = tables["new_wearer"]
    yield figure(
        4,
        "A new wearer",
        "CAL asks about the windows of highest entropy, and RAL about random ones. STL asks nobody: it takes "
        "as large a share of the other people's windows as CAL buys of the pool. wearsim's best is extra trees "
        "started on all other people, with the strategy diverse; its corrections are the simulator's learner on those "
        "trees. The upper bound is the paper's forest with "
        "the whole pool labelled.",
        [_recovery(wearer)],
        _by_labels(wearer),
    )
    yield figure(
        5,
        "A new sensor",
        "The learner now has two nodes. Each had learnt half of the activities from the first third of the "
        "wearer's earlier halves, and the pool is the other two thirds. CAL* starts with the labels of which "
        "the surer node is sure; CAL starts from other people alone.",
        [_recovery(tables["new_sensor"])],
    )
    yield figure(
        6,
        "New activities",
        "The same two nodes and pool. Two activities, drawn for each run, are new to the earlier model and to "
        "the related people. CAL* keeps the earlier model's sure labels, among them any that it gives to the "
        "new activities, and never asks about those windows.",
        [_recovery(tables["new_activities"])],
    )
    yield figure(
        7,
        "The uncertainty threshold",
        "The human and an imperfect expert on each other node label 20% of the pool. At a threshold of 0 only "
        "the human is sure enough.",
        _by_variant(tables["thresholds"], "Threshold"),
    )
    yield figure(
        8,
        "On-demand experts",
        "The human and six on-demand experts, each of which knows a quarter of the activities.",
        [_curve(tables["on_demand"], HUMAN, _HUMAN), _curve(tables["on_demand"], "accuracy", _ACCURACY)],
    )
    counts = tables["on_demand_counts"]
    yield figure(
        9,
        "The number of on-demand experts",
        "They and the human label 10% of the pool. The table has each wearer's queries to the human.",
        _by_variant(counts, "On-demand experts"),
        _by_wearer(counts),
    )
    together = tables["collaboration"]
    measures = {
        HUMAN: _HUMAN,
        "imperfect": "Queries to imperfect experts",
        "cost": "Cost",
        "accuracy": _ACCURACY,
    }
    yield figure(
        10,
        "Collaboration",
        "All three kinds of expert label 20% of the pool. Under CAL the experts that are classifiers retrain on "
        "every label bought; under NCAL they do not. The dashed line is CAL with imperfect experts that have "
        "seen only 5% of their examples, the paper's starting point. The table has the means at the end.",
        [_curve(together, column, label) for column, label in measures.items()],
        _totals(together),
    )


def _panel(mean: pd.DataFrame, sd: pd.DataFrame, x_label: str, y_label: str) -> PaperPanel:
    if y_label == _ACCURACY:
        return PaperPanel("", x_label, y_label, 100 * mean, 100 * sd, limits=(None, 100))
    return PaperPanel("", x_label, y_label, mean, sd, limits=(0, None))


def _curve(table: pd.DataFrame, column: str, y_label: str, x_label: str = _LABELS) -> PaperPanel:
    return _panel(*mean_and_sd(table, column), x_label, y_label)


def _recovery(table: pd.DataFrame) -> PaperPanel:
    bound = table["variant"] == UPPER_BOUND
    runs = table[~bound]
    pool = (runs["labels"] / runs["share"]).mean()
    panel = _curve(runs, "accuracy", _ACCURACY, f"{_LABELS}, from a pool of {pool:.0f} windows")
    return panel._replace(level=(UPPER_BOUND, 100 * table.loc[bound, "accuracy"].mean()))


def _by_variant(table: pd.DataFrame, x_label: str) -> list[PaperPanel]:
    """For a table whose variants are numbers, and which has only the end of each run."""
    panels = []
    for column, y_label in ((HUMAN, _HUMAN), ("accuracy", _ACCURACY)):
        wearers = table.pivot_table(column, "wearer", "variant")
        panels.append(_panel(wearers.mean().to_frame("CAL"), wearers.std().to_frame("CAL"), x_label, y_label))
    return panels


def _by_labels(table: pd.DataFrame) -> PageTable:
    mean, _ = mean_and_sd(table[table["variant"] != UPPER_BOUND], "accuracy")
    return PageTable(
        [_LABELS, *map(str, mean.index)], [[str(name), *map(share, mean[name])] for name in mean]
    )


def _by_wearer(table: pd.DataFrame) -> PageTable:
    human = table.pivot_table(HUMAN, "variant", "wearer", sort=False)
    return PageTable(
        ["On-demand experts", *map(str, human.index)],
        [[str(wearer), *(number(count, "{:.1f}".format) for count in human[wearer])] for wearer in human],
    )


def _totals(table: pd.DataFrame) -> PageTable:
    counts = ["labels", HUMAN, "imperfect", "on_demand", "cost", "wrong_labels"]
    means = after(table).groupby("variant", sort=False)[[*counts, "accuracy"]].mean()
    return PageTable(
        [
            "Variant",
            "Labels",
            "To the human",
            "To imperfect",
            "To on-demand",
            "Cost",
            "Wrong labels",
            "Accuracy",
        ],
        [
            [
                str(variant),
                *(number(row[column], "{:.1f}".format) for column in counts),
                share(row["accuracy"]),
            ]
            for variant, row in means.iterrows()
        ],
    )
