"""The figures of a design that need no run: its mass, its count of nodes and the price of its parts."""

from collections.abc import Sequence
from pathlib import Path

from wearsim.errors import fold
from wearsim.results.metrics import Metric
from wearsim.scenario.problem import Prices
from wearsim.scenario.schema import Scenario
from wearsim.sim.prepare.checks import cell_of
from wearsim.studies.causes import Figures

NODES_WORN = Metric("nodes_worn", "Nodes worn", "number", "min")
PRICES = (
    Metric("price", "Price of parts and labels", "number", "min"),
    Metric("parts_price", "Price of parts", "number", "min"),
    Metric("labels_price", "Price of labels", "number", "min"),
)
_COULOMBS_PER_MAH = 3.6


def part_name(name: object) -> str:
    """A profile goes by its file's name."""
    return fold(Path(str(name)).name).removesuffix(".yaml").removesuffix(".yml")


def parts_of(scenario: Scenario, worn: Sequence[str]) -> list[str]:
    names: list[object] = [scenario.gateway.hardware]
    for node in map(scenario.node, worn):
        names += [node.hardware.sensor, node.hardware.radio, node.hardware.profile, node.battery.preset]
    return [part_name(name) for name in names if name]


def known_figures(scenario: Scenario, worn: Sequence[str], prices: Prices | None) -> dict[str, float]:
    cells = [cell_of(name, scenario.node(name)) for name in worn]
    figures = {
        "battery_mass_g": round(sum(round(cell.mass_g, 6) for cell in cells), 6),
        "nodes_worn": len(worn),
    }
    if prices:
        listed = {part_name(name): price for name, price in prices.parts.items()}
        mah = sum(cell.capacity_j / cell.voltage / _COULOMBS_PER_MAH for cell in cells)
        chips = sum(listed.get(part, 0) for part in parts_of(scenario, worn))
        figures["parts_price"] = round(prices.node * len(worn) + prices.battery_mah * mah + chips, 9)
        if not scenario.learning.experts:
            figures |= {"labels_price": 0, "price": figures["parts_price"]}
    return figures


def with_labels(figures: Figures, prices: Prices | None) -> Figures:
    """A run's figures and its design's, with the prices that follow from both."""
    if not prices:
        return figures
    cost, answered, parts = (
        figures[name] or 0 for name in ("queries.cost", "queries.answered", "parts_price")
    )
    wearers = figures.get("cohort.size") or 1  # the parts are one wearer's too
    labels = (cost if prices.label is None else prices.label * answered) / wearers
    return {**figures, "labels_price": labels, "price": parts + labels}
