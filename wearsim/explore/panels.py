"""The page's figures and tables as HTML, from the pieces of a run's report."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from wearsim.api.results import Result
from wearsim.explore import detail
from wearsim.explore.timeline import PIN_COLOURS, device_colours
from wearsim.reports import page, words
from wearsim.reports.page import NumberCell, PageTable, Segment, Tile
from wearsim.reports.palette import INK
from wearsim.reports.run import tables
from wearsim.reports.run.findings import warnings
from wearsim.results.metrics import of_summary
from wearsim.results.outcomes import OUTCOMES
from wearsim.scenario.schema import Scenario

_OWN_STYLE = """
:host { font: 14px/1.45 system-ui, sans-serif; } .bk-clearfix { display: block !important; width: 100%; }
.tiles { grid-template-columns: repeat(auto-fit, minmax(7.5rem, 1fr)); margin: .4rem 0; }
.tiles b { font-size: 1.35rem; } .tiles div { padding: .5rem .6rem; font-size: .75rem; }
h2 { margin-top: 1.2rem; font-size: 1.1rem; } .bar { width: min(11rem, 18vw); } .key span { display: inline-block; }
#pins .bar { width: 1.2rem; height: .25rem; vertical-align: middle; } #losses td:last-child { min-width: 14rem; }
"""


class Design(NamedTuple):
    changes: Mapping[str, str]
    scenario: Scenario
    result: Result


@cache
def style() -> str:
    return page.templates().get_template("page.css").render().replace(":root", ":host") + _OWN_STYLE


@cache
def _macros() -> Any:
    return page.templates().from_string(Path(__file__).with_name("panels.html").read_text("utf-8")).module


def progress(doing: str, share: float) -> str:
    return str(_macros().progress(doing, share))


def headlines(result: Result) -> str:
    summary, figures = result.summary, of_summary(result.summary)
    tiles = [
        *tables.headlines(summary),
        Tile("Node life", words.duration(figures["node_life_s"]), "of the shortest-lived node, on a charge"),
        Tile("Battery mass", words.scaled(figures["battery_mass_g"], "g"), "of the nodes that are worn"),
    ]
    subject = f"{words.duration(summary['duration_s'])} of {words.subject(summary)}"
    return str(_macros().headlines(subject, tiles, [*warnings(summary), *words.cautions(summary)]))


def causes(shown: Design, pinned: Sequence[Design]) -> str:
    summary = shown.result.summary
    met = ["right", *(name for name, share in summary["lost"].items() if share)]
    return str(
        _macros().causes(
            device_colours(shown.result),
            {OUTCOMES[name].label: detail.COLOURS.get(name, INK) for name in met},
            _comparison(shown, pinned),
            tables.losses(summary),
            tables.energy(summary),
            tables.cause_colours(summary),
        )
    )


def _comparison(shown: Design, pinned: Sequence[Design]) -> PageTable:
    named = [(f"Pin {index + 1}", PIN_COLOURS[index], design) for index, design in enumerate(pinned)]
    rows = [
        {
            **of_summary(design.result.summary),
            "name": NumberCell(name, bar=[Segment(1, colour)]),
            "changes": "; ".join(f"{key}={text}" for key, text in design.changes.items()) or "none",
        }
        for name, colour, design in ([*named, ("Now", INK, shown)] if pinned else [])
    ]
    return page.tabulate(
        rows,
        ("Design", "name", lambda cell: cell),
        ("QoS", "qos", page.share),
        ("Availability", "availability", page.share),
        ("Node life", "node_life_s", page.duration),
        ("Battery mass", "battery_mass_g", lambda grams: page.amount(grams, "g")),
        ("Nodes' energy", "nodes_used_j", page.joules),
        ("Gateway's energy", "gateway_used_j", page.joules),
        ("Changes", "changes", str),
    )
