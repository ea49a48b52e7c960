"""What sleeping nodes buy on HuGaDB in recorded order, with every person in turn the wearer.

    python benchmarks/sleep.py

Life is the time to the first flat node.
"""

from people import each_wearer, show
from real_days import HUGADB_DAY

import wearsim

UNTIL_FLAT = {"duration": "1 yr", "stop": "first_empty", "nodes.all.battery": "5 mAh"}


def gains(scenario):
    def lived(base, keys):
        summary = wearsim.run(base, UNTIL_FLAT | keys).summary
        return summary["first_node_empty_s"], 100 * summary["qos"]

    own = {"data": scenario.data.model_dump(mode="json", exclude_defaults=True)}
    (life, qos), row = lived(scenario, {}), {}
    for name, (longer, less) in {
        "fewest": lived(scenario, {"policy": "fewest"}),
        "long-life": lived("long-life", own),
    }.items():
        row |= {f"{name}: life x": longer / life, f"{name}: QoS lost": qos - less}
    return row


if __name__ == "__main__":
    show({wearer: gains(scenario) for wearer, scenario in each_wearer(HUGADB_DAY)})
