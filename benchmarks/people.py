"""Each person of a data set in turn as the wearer, with a model that never saw them."""

import pandas as pd

import wearsim


def each_wearer(scenario):
    """Yields a name and its scenario."""
    for wearer in wearsim.read_data(scenario).subjects:
        yield wearer, wearsim.load(scenario, {"data.wearer": wearer})


def show(rows):
    """`rows` maps each wearer to their figures."""
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(2).to_string(), flush=True)
