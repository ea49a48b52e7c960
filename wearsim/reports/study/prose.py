"""A study's findings in words, for the terminal and the report alike."""

from typing import TYPE_CHECKING

from wearsim.reports.study.measures import Measure, Row, condition, measure, measures
from wearsim.reports.words import counted, data_cautions, data_names
from wearsim.results.metrics import WIDENED

if TYPE_CHECKING:
    from wearsim.results.findings import Findings


def design_name(findings: "Findings", row: Row) -> str:
    return f"{row['design']}: {', '.join(row[key] for key in findings.keys)}".removesuffix(": ")


def confidence(findings: "Findings") -> str:
    return f"{100 * findings.about['confidence']:g}%"


def extent(findings: "Findings") -> str:
    about = findings.about
    parts = [counted(about["designs"], "design")]
    parts += [counted(len(about["wearers"]), "wearer")] if about["wearers"] else []
    parts += [counted(about["trainings"], "training seed")] if about["trainings"] > 1 else []
    text = " × ".join([*parts, counted(about["replications"], "replication")])
    if sizes := about.get("cohorts"):
        text += f", of cohorts of {sizes[0]:,}" + f" to {sizes[-1]:,}" * (len(sizes) > 1)
    return text


def subject(findings: "Findings") -> str:
    return f"{extent(findings)}; {data_names(findings.about['data'])}"


def coverage(findings: "Findings") -> str:
    """What the intervals do and do not allow for."""
    about, level = findings.about, confidence(findings)
    chance = "a run's randomness (routine, dropouts, fades, experts)"
    if about["wearers"]:
        training = " and of training" if about["trainings"] > 1 else "; each wearer's model is trained once"
        return (
            f"{level} t intervals over the means of {len(about['wearers'])} wearers, taken as a sample of people. "
            f"They cover the choice of wearer and {chance}{training}."
        )
    widened = ", ".join(each["name"] for each in about["figures"] if each["name"] in WIDENED)
    recordings = (
        f" Those of the means of {widened} also hold how far so few recordings may mislead; "
        "those of differences do not."
    ) * bool(widened)
    if about["trainings"] > 1:
        return (
            f"{level} t intervals over the means of {about['trainings']} trained models. They cover the training "
            f"seed and {chance}, but not the choice of wearer.{recordings}"
        )
    if about["replications"] == 1:
        return "One replication gives no intervals, so a difference may be noise."
    return (
        f"{level} t intervals over {about['replications']:,} replications. They cover {chance}, "
        f"but not the choice of wearer or of training seed.{recordings}"
    )


def cautions(findings: "Findings") -> list[str]:
    notes, comparison = data_cautions(findings.about["data"]), findings.comparison
    if len(failed := findings.failed):
        notes.append(
            f"{counted(len(failed), 'run')} failed, and the means and differences leave out what failed. "
            f"The first is run {failed['run'].iloc[0]}: {failed['error'].iloc[0]}"
        )
    for each in measures(findings):
        if runs := int(comparison[f"{each.name}_undefined"].sum()):
            partner = ""
            if each.name.endswith("empty_s"):
                partner = " The battery outlasted those runs; nodes_lasted_s counts them up to their end."
            elif ".recovery_" in each.name:
                partner = (
                    f" Those runs did not recover; {each.name.rpartition('.')[0]}.unrecovered_s counts them."
                )
            notes.append(
                f"{each.name} is undefined in {counted(runs, 'run')}, so their designs have no mean of it.{partner}"
            )
    if any(map(_is_of_gateway_battery, measures(findings))):
        notes += findings.about.get("caveats", ())
    if not findings.about["is_precise"]:
        more = " Intervals over wearers or models narrow little with more replications."
        is_pooled = findings.about["wearers"] or findings.about["trainings"] > 1
        notes.append(
            f"The precision asked for was not reached within the most replications allowed.{more * bool(is_pooled)}"
        )
    return notes


def _is_of_gateway_battery(metric: Measure) -> bool:
    return metric.name.startswith(("devices.gateway.", "gateway_used_j"))


def answers(findings: "Findings") -> list[str]:
    found = [*_goal(findings), *_sensitivity(findings)]
    if findings.about["pareto"]:
        front = findings.comparison.query("pareto")["design"].astype(str).tolist()
        titles = ", ".join(findings.about["pareto"])
        if required := " and ".join(map(condition, findings.about.get("require", ()))):
            titles += f", among the {int(findings.comparison['feasible'].sum()):,} with {required}"
        listed = ", ".join(front[:20]) + (", ..." if len(front) > 20 else "") or "none qualifies"
        found.append(
            f"On the Pareto front of the means of {titles}: {counted(len(front), 'design')} ({listed})."
        )
    if findings.about["precision"] and findings.about["is_precise"]:
        found.append(
            f"The precision asked for was reached with {findings.about['replications']:,} replications."
        )
    return found


def goal_statement(findings: "Findings") -> str:
    goal = findings.about["goal"]
    metric = measure(findings, goal["figure"])
    bound = f"{metric.name} {'≥' if goal['sign'] > 0 else '≤'} {metric.value(goal['threshold'])}"
    if not goal["share"]:
        return f"mean {bound}"
    each = (
        " of every wearer"
        if findings.about["wearers"]
        else " of every model" * (findings.about["trainings"] > 1)
    )
    return f"{bound} in {100 * goal['share']:g}% of the runs{each}"


def goal_context(findings: "Findings", row: Row) -> str:
    """The other factors' levels in one search."""
    key = findings.about["goal"]["key"]
    others = [k for factor in findings.about["factors"] if key not in factor["keys"] for k in factor["keys"]]
    return ", ".join(f"{other}={row[other]}" for other in others)


def _goal(findings: "Findings") -> list[str]:
    if findings.goal is None:
        return []
    goal, searches = findings.about["goal"], findings.goal.groupby("search")
    key, lines = goal["key"], []
    for _, search in list(searches)[:12]:
        rows = search.to_dict("records")
        context = goal_context(findings, rows[0])
        opening = (
            f"The {goal['wanted']} {key} with {goal_statement(findings)}{f' ({context})' * bool(context)}"
        )
        if not (shown := int(search["shown"].sum())):
            lines.append(f"{opening}: none found, since even {rows[0][key]} is not shown to meet it.")
            if "worst" in rows[0]:
                lines[-1] += f" There {rows[0]['estimate']:.0%} of all runs meet it."
        else:
            beyond = (
                f"{rows[shown][key]} is not shown to meet it"
                if rows[shown:]
                else "it is the last value tried"
            )
            lines.append(
                f"{opening}: {rows[shown - 1][key]}, with {confidence(findings)} confidence; {beyond}."
            )
        if unserved := rows[0].get("unserved"):
            lines.append(f"No value of {key} that was tried serves these wearers: {unserved}.")
    return lines + ["goal.csv has the other answers."] * (len(searches) > 12)


def _sensitivity(findings: "Findings") -> list[str]:
    if findings.sensitivity is None:
        return []
    is_sobol = findings.about["sensitivity"] == "sobol"
    index, name = ("total", "total Sobol index") if is_sobol else ("mu_star", "Morris μ*")
    lines = []
    for metric, rows in findings.sensitivity.dropna(subset=index).groupby("figure", sort=False):
        shown = measure(findings, str(metric))
        size, unit = (1, "") if is_sobol else (shown.size, f", {shown.difference_unit}".rstrip(", "))
        ranked = ", ".join(
            f"{row['input']} {row[index] / size:.2f} ± {row[f'{index}_margin'] / size:.2f}"
            for row in rows.head(3).to_dict("records")
            if row[index] > rows[index].max() / 100
        )
        lines += [f"{metric} depends most on ({name}{unit}): {ranked}."] * bool(ranked)
    return lines
