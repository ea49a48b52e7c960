"""All of Co-MEAL's experiments, for each wearer and seed."""

import pandas as pd
from threadpoolctl import threadpool_limits

from wearsim.data.dataset import Dataset
from wearsim.papers.co_meal import adaptation, costs
from wearsim.papers.co_meal.exhibits import exhibits
from wearsim.papers.co_meal.trials import BATCH, HUMAN_COST, Trial, trials
from wearsim.papers.co_meal.verdicts import verdicts
from wearsim.papers.reproduction import Reproduction
from wearsim.progress import track
from wearsim.reports.paper.report import Paper
from wearsim.reports.words import counted, data_name

_EXPERIMENTS = (
    adaptation.new_wearer,
    adaptation.new_sensor,
    adaptation.new_activities,
    costs.thresholds,
    costs.on_demand,
    costs.on_demand_counts,
    costs.collaboration,
)
FILES = (
    *(f"{experiment.__name__}.csv" for experiment in _EXPERIMENTS),
    *(f"figure-{number}.png" for number in range(4, 11)),
)


def reproduce(dataset: Dataset, seeds: int) -> Reproduction:
    runs, tables = trials(dataset, seeds), {}
    with threadpool_limits(1):
        for figure, experiment in enumerate(_EXPERIMENTS, start=4):
            rows = [row for trial in track(runs, f"Figure {figure}") for row in experiment(trial)]
            tables[experiment.__name__] = pd.DataFrame(rows)
    source = data_name(dataset.name, dataset.synthetic)
    subtitle = f"{source}, simulated experts; mean ± SD over {len(dataset.subjects)} wearers"
    paper = Paper(
        "Co-MEAL, reproduced",
        "Collaborative Multi-Expert Active Learning for Mobile Health Monitoring, Sensors 2020, 20(7):1932",
        dataset.synthetic,
        _method(runs[0], seeds),
        list(exhibits(tables, subtitle)),
    )
    return Reproduction(pd.DataFrame(verdicts(tables)), tables, paper)


def _method(trial: Trial, seeds: int) -> list[str]:
    dataset = trial.dataset
    return [
        f"Data: {dataset.credit or dataset.name}. The activities are {', '.join(dataset.activities)}. The claims "
        "are those about the paper's sports data, and its percentages of accuracy are read as points.",
        f"Each of {len(dataset.subjects)} people is the new wearer in turn, with {counted(seeds, 'seed')}. "
        f"The learner is on the node {dataset.nodes[0]}, and buys {BATCH} labels a round. The pool is the earlier "
        f"half of each of the wearer's recordings ({len(trial.pool)} windows). Only the later half is scored, and "
        "no expert ever learns from it or is asked about it.",
        "All experts are simulated. The human gives the data set's label, without error unless stated, and "
        f"costs {HUMAN_COST}. The others are forests on the other nodes. They learn from half of the other people, "
        "and their uncertainty is measured on the rest.",
        f"An imperfect expert has seen {costs.IMPERFECT_SHARE:.0%} of its examples, and costs "
        f"{costs.CERTAIN_SENSORS_COST} times its confidence. An on-demand expert has seen all examples of its own "
        f"activities and {costs.FEW:.0%} of the others, and is free. The prices are assumed. The shares were chosen "
        "on the earlier halves of DSADS alone.",
        "A margin (±) is the 95% interval of a paired difference over the wearers.",
    ]
