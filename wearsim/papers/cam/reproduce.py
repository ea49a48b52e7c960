"""All of CAM's experiments, for each data set and seed."""

from collections.abc import Sequence

import pandas as pd

from wearsim.papers.cam.exhibits import exhibits
from wearsim.papers.cam.measurement import Accuracies, measure
from wearsim.papers.cam.plan import DATA_SETS, Task
from wearsim.papers.cam.verdicts import verdicts
from wearsim.papers.claims import NOT_RUN, Claim
from wearsim.papers.reproduction import Reproduction
from wearsim.reports.paper.report import Paper
from wearsim.reports.words import counted

_TABLES = ("by_missing", "by_set", "overhead", "confusion")
FILES = (*(f"{table}.csv" for table in _TABLES), "figure-1.png", "figure-3.png", "figure-4.png")
_SPLITS = {"random": "60% of the cases train", "time": "the first 60% of each recording trains"}


def reproduce(tasks: Sequence[Task], seeds: int) -> Reproduction:
    measured = measure(tasks, seeds)
    claims = list(verdicts(measured))
    # DSADS is not among the paper's data sets.
    if lacking := [name for name in DATA_SETS if name not in (*measured.about, "dsads")]:
        statement = "The claims hold on each of the paper's data sets"
        claims.append(Claim("Section 5.1", statement, f"not run on {', '.join(lacking)}", NOT_RUN))
    synthetic = any(data["synthetic"] for data in measured.about.values())
    over_seeds = counted(seeds, "training seed")
    paper = Paper(
        "CAM, reproduced",
        "Hussein, Belkhouja, Bhat and Doppa, IJCAI 2024, doi:10.24963/ijcai.2024/807",
        synthetic,
        _method(measured, over_seeds),
        list(exhibits(measured, f"{'synthetic data' if synthetic else 'recordings'}, {over_seeds}")),
    )
    return Reproduction(pd.DataFrame(claims), {name: getattr(measured, name) for name in _TABLES}, paper)


def _method(measured: Accuracies, over_seeds: str) -> list[str]:
    return [
        f"Figures are means over {over_seeds}, on one split of each data set. People in the test windows are also "
        "in the training windows, so a new wearer may fare worse.",
        "CAM is the paper's CNN with the table and robust training, unless it is called frozen. A frozen "
        "classifier has seen only complete windows. The paper's percentages of accuracy are read as points, and a "
        "drop is from the same model's accuracy with every sensor. A lead is the mean over all missing sets.",
        "DSADS is not among the paper's data sets. Like two of those, it has accelerometers on several limbs.",
        *(
            f"{name}: {data['credit'] or 'no credit given'}; {_SPLITS[data['split']]}."
            for name, data in measured.about.items()
        ),
    ]
