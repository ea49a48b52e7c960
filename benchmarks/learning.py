"""What labels change in the model's accuracy, in points, with each person in turn the wearer.

python benchmarks/learning.py {dsads,hugadb} [--error '10 %'] [--seeds 6]
"""

import argparse

import pandas as pd
from people import each_wearer

import wearsim
from scenarios import DSADS_DAY, HUGADB_WEEK, LEARNING

BUDGETS = (3, 10, 20, 60)
BENCH = wearsim.Workbench()


def gain(scenario, seed, labels):
    accuracy = BENCH.run(scenario, {"seed": seed, "learning.budget.queries": labels}).checkpoints["accuracy"]
    return 100 * (accuracy.iloc[-1] - accuracy.iloc[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=["dsads", "hugadb"])
    parser.add_argument("--error", default="1 %", help="of the simulated clinician")
    parser.add_argument("--seeds", type=int, default=6)
    arguments = parser.parse_args()
    base = wearsim.load(
        DSADS_DAY if arguments.data == "dsads" else HUGADB_WEEK,
        LEARNING | {"learning.experts.clinician.error": arguments.error},
    )
    gains = pd.DataFrame.from_dict(
        {
            (wearer, seed): {labels: gain(scenario, seed, labels) for labels in BUDGETS}
            for wearer, scenario in each_wearer(base)
            for seed in range(arguments.seeds)
        },
        orient="index",
    )
    figures = {
        "mean": gains.mean(),
        "worst run": gains.min(),
        "worst wearer": gains.groupby(level=0).mean().min(),
        "runs that lose over 2": (gains < -2).sum(),
    }
    print(pd.DataFrame(figures).T.round(1).to_string())
