"""A search's answer in words, for the terminal and the report alike."""

import math
from collections.abc import Iterator

from wearsim.reports.study.measures import Measure, Row, condition, suited
from wearsim.reports.words import counted, data_cautions, data_names
from wearsim.results.metrics import WIDENED
from wearsim.results.optimum import Optimum

_MOST_WEARERS = 12


def column(optimum: Optimum, criterion: Row) -> str:
    """Its numbers in `trials`. A key's own column holds text."""
    return str(criterion["column"] + "_value" * (criterion["column"] in optimum.about["keys"]))


def measure(optimum: Optimum, criterion: Row) -> Measure:
    usual = criterion["threshold"] or optimum.trials[column(optimum, criterion)].abs().median()
    title = criterion["title"] + criterion["column"].removeprefix(criterion["figure"])
    return suited(
        criterion["figure"], title, "max" if criterion["sign"] > 0 else "min", criterion["kind"], usual
    )


def statement(criterion: Row) -> str:
    if criterion["threshold"] is None:
        return f"{'maximise' if criterion['sign'] > 0 else 'minimise'} {criterion['column']}"
    return condition(criterion)


def subject(optimum: Optimum) -> str:
    about = optimum.about
    wearers = f" on {counted(len(about['wearers']), 'wearer')}" * bool(about["wearers"])
    designs = counted(int((optimum.trials["runs"] > 0).sum()), "design")
    return f"{designs} in {counted(about['runs'], 'run')}{wearers}; {data_names(about['data'])}"


def verdict(optimum: Optimum) -> str:
    about = optimum.about
    if not about["is_met"]:
        closest = f" The closest is trial {about['trial']}." * bool(about["trial"])
        return f"No design was found that meets every requirement and holds on fresh seeds.{closest}"
    first = about["objectives"][0]
    value = measure(optimum, first).value(optimum.figures["fresh"].iloc[0])
    fresh = counted(about["confirmations"], "fresh seed") + " for each wearer" * bool(about["wearers"])
    held = f"It holds with {100 * about['confidence']:g}% confidence" if about["requirements"] else "That is"
    front = f" The front has {counted(len(optimum.front), 'design')}." * (len(about["objectives"]) > 1)
    return (
        f"The best {first['column']} found is {value}, in trial {about['trial']}. {held} on {fresh}.{front}"
    )


def choices(optimum: Optimum) -> list[tuple[str, str]]:
    """With the nodes that are worn in one row."""
    rows = [(key, value) for key, value in optimum.chosen.items() if not key.endswith(".worn")]
    return rows if len(rows) == len(optimum.chosen) else [("worn", ", ".join(optimum.about["worn"])), *rows]


def _criteria(optimum: Optimum) -> Iterator[tuple[Row, Row]]:
    every = [*optimum.about["objectives"], *optimum.about["requirements"]]
    return zip(every, optimum.figures.to_dict("records"), strict=True)


def figures(optimum: Optimum) -> list[tuple[str, ...]]:
    """A table, under its headers."""
    return [("", "In the search", "On fresh seeds", "Bound")] + [
        (
            statement(each),
            *(measure(optimum, each).value(row[c]) for c in ("searched", "fresh", "bound")),
        )
        for each, row in _criteria(optimum)
    ]


def costs(optimum: Optimum) -> list[str]:
    """What binds, and what the first objective would be without it."""
    about, lines = optimum.about, []
    aim, best = measure(optimum, about["objectives"][0]), optimum.figures["searched"].iloc[0]
    for criterion, row in list(_criteria(optimum))[len(about["objectives"]) :]:
        said = condition(criterion)
        if row["binds"]:
            other = f"without it, trial {row['without_trial']:.0f}"
            if about["is_met"]:
                cost = aim.value(abs(best - row["without"])).replace("%", " points")
                lines.append(
                    f"{said} binds, and costs {cost} or more: {other} reaches {aim.value(row['without'])}."
                )
            else:
                lines.append(
                    f"{said} stands in the way: {other} meets the rest, at {aim.value(row['without'])}."
                )
        elif about["is_met"]:
            lines.append(f"{said} is not seen to bind: no better design was found without it.")
    if keys := ", ".join(about["at_limits"]):
        lines.append(f"At an end of their values, so that any beyond may be worth adding: {keys}.")
    return lines


def failures(optimum: Optimum) -> list[str]:
    """The requirements that the design misses, and the wearers for whom it misses any."""
    lines = []
    for number, (criterion, row) in enumerate(
        list(_criteria(optimum))[len(optimum.about["objectives"]) :], 1
    ):
        shown, sign, threshold = measure(optimum, criterion), criterion["sign"], criterion["threshold"]
        level = row["searched"] if math.isnan(row["fresh"]) else row["bound"]
        wearers = optimum.wearers[optimum.wearers["requirement"] == number]
        missed = wearers[~wearers["meets"].astype(bool)].to_dict("records")
        if len(wearers) and not sign * level >= sign * threshold:
            lines.append(f"{condition(criterion)} is missed, at {shown.value(level)}.")
        elif not criterion["wearers"]:
            continue
        for each in missed[:_MOST_WEARERS]:
            who = f"Wearer {each['wearer']}" if each["wearer"] else "The wearer"
            never = f" No run did better than {shown.value(each['best_seen'])}."
            lines.append(
                f"{who} has {shown.name} {shown.value(each['value'])}{': ' * bool(each['cause'])}{each['cause']}."
                + never * bool(sign * each["best_seen"] < sign * threshold)
            )
        lines += [f"wearers.csv has {len(missed) - _MOST_WEARERS} more."] * (len(missed) > _MOST_WEARERS)
    return lines


def cautions(optimum: Optimum) -> list[str]:
    about, notes = optimum.about, data_cautions(optimum.about["data"])
    if len(refused := optimum.trials[optimum.trials["status"] == "refused"]):
        notes.append(
            f"{counted(len(refused), 'design')} could not be run, and counted as infeasible. "
            f"The first is trial {refused['trial'].iloc[0]}: {refused['note'].iloc[0]}"
        )
    if not about["trial"] and len(optimum.trials):
        notes.append(f"No design was run in full. The commonest note is: {optimum.trials['note'].mode()[0]}")
    unsure = dict.fromkeys(each["figure"] for each in about["requirements"] if each["figure"] in WIDENED)
    if unsure and about["is_met"]:
        notes.append(
            f"The bound on {', '.join(unsure)} covers a run's randomness only. Run the answer to see how far "
            "so few recordings may mislead."
        )
    if not about["is_settled"]:
        notes.append("The search ended for lack of runs, so more may find a better design.")
    if any("gateway" in each["figure"] for each in (*about["objectives"], *about["requirements"])):
        notes += about["caveats"]
    return notes
