"""A finished run's summary. `results/metrics.py` describes each of its numbers."""

import math
from typing import Any

import numpy as np

from wearsim.hardware.battery import NANO
from wearsim.hardware.connection import AIR, ARRIVED, RETRIES
from wearsim.results.intervals import intervals
from wearsim.results.outcomes import OUTCOMES, QUERY_OUTCOMES, REASONS
from wearsim.results.statistics import macro_f1, ratio, ratios
from wearsim.scenario.schema import Scenario
from wearsim.sim.engine.calendar import SECOND, ticks
from wearsim.sim.monitor import scoring
from wearsim.sim.monitor.activities import by_activity, calibration_error
from wearsim.sim.monitor.monitor import Monitor
from wearsim.sim.monitor.recovery import recoveries
from wearsim.sim.processes.device import Device
from wearsim.sim.processes.learner import ActiveLearning
from wearsim.sim.stages import flags
from wearsim.sim.stages.link import UNITS

_PERCENTILES = {"median": 0.5, "p95": 0.95, "p99": 0.99}


def summary(monitor: Monitor, scenario: Scenario, order: str, about: dict[str, Any]) -> dict[str, Any]:
    """`about` describes the data and the model."""
    clock, totals, nodes = monitor.clock, monitor.totals, monitor.gateway.nodes
    outcomes = totals.outcomes.sum(axis=0).tolist()
    scored, answered, right = sum(outcomes), sum(outcomes[: scoring.IMPUTED + 1]), outcomes[scoring.RIGHT]
    latency = {name: totals.latency.at(share) for name, share in _PERCENTILES.items()}
    emptied = [node.first_empty / SECOND for node in nodes if node.first_empty is not None]
    handovers = sum(bool(change.wearer) and ticks(change.at) < clock.now for change in scenario.timeline)
    pieces, activities = monitor.pool.pieces, _activities(monitor)
    qos, f1 = intervals(totals.answers, pieces.blocks, pieces.labels)
    return {
        "start_s": scenario.week_offset + clock.origin // SECOND,
        "duration_s": clock.now / SECOND,
        "stop_reached": None if scenario.stop == "duration" else clock.now < clock.end,
        "windows": totals.windows,
        "scored": scored,
        "distinct_windows": sum(activity["distinct_windows"] for activity in activities.values()),
        "qos": ratio(right, scored),
        "qos_low": qos[0],
        "qos_high": qos[1],
        "accuracy": ratio(right, answered),
        "availability": ratio(answered, scored),
        "macro_f1": macro_f1(totals.confusion),
        "macro_f1_low": f1[0],
        "macro_f1_high": f1[1],
        "adherence": ratio(monitor.adherence.worn, monitor.adherence.prescribed),
        "calibration_error": calibration_error(monitor),
        "latency_s": {name: value and float(f"{value / SECOND:.4g}") for name, value in latency.items()},
        "first_node_empty_s": min(emptied, default=None),
        "lost": {
            name: ratio(count, scored) for name, count in list(zip(OUTCOMES, outcomes, strict=True))[1:]
        },
        "lost_to_nodes": {
            node.name: {reason: round(share, 9) for reason, share in _by_reason(lost, scored).items()}
            for node, lost in zip(nodes, totals.blame, strict=True)
        },
        "link": {
            "airtime": ratio(totals.usage[AIR].sum() / UNITS[AIR], totals.windows * clock.step / SECOND),
            "interval_s": round(monitor.gateway.radio.link.cycle, 6),
        },
        "activities": activities,
        "devices": _devices(monitor),
        "queries": _queries(monitor.learning),
        "changes": recoveries(monitor.checkpoints),
        **about,
        "data": about["data"]
        | {
            "wearers": about["data"]["wearers"][: 1 + handovers],
            "order": order,
            "held_out": scenario.holds_out,
            "only_worn": scenario.scoring.only_worn,
            "only_hours": bool(scenario.scoring.hours),
        }
        | ({"rate_assumed": True} if scenario.data.assumes_rate else {}),
    }


def _activities(monitor: Monitor) -> dict[str, Any]:
    names, columns = monitor.gateway.model.layout.activities, by_activity(monitor)
    columns["detected_share"] = ratios(columns["detected"], columns["episodes"])
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return {
        name: {key: None if math.isnan(value) else value for key, value in zip(columns, row, strict=True)}
        | {
            "answers": {
                answer: count / sum(answers) for answer, count in zip(names, answers, strict=True) if count
            }
        }
        for name, row, answers in zip(names, rows, monitor.totals.confusion.tolist(), strict=True)
    }


def _by_reason(states: np.ndarray, whole: int) -> dict[str, float]:
    return {
        reason: count / whole for reason, count in zip(REASONS, states[1:].tolist(), strict=True) if count
    }


def _devices(monitor: Monitor) -> dict[str, Any]:
    states = monitor.over_time.states
    devices = {device.name: _device(device, own) for device, own in zip(monitor.devices, states, strict=True)}
    totals = monitor.totals
    for node in monitor.gateway.nodes:
        in_time, sent = totals.in_time[node.index], totals.sent[node.index]
        usage = totals.usage[:, node.index] / UNITS
        sensed = node.electronics.payload * (sent + totals.sensed_steps[node.index] * node.sends_samples)
        arrived = ratio(usage[ARRIVED], sensed)
        devices[node.name] |= {
            "delivery_ratio": ratio(in_time, sent),
            "arrival_ratio": arrived and min(round(arrived, 9), 1.0),
            "mean_retries": ratio(usage[RETRIES], sent),
            "faults": _faults(*totals.checks[:, node.index].tolist()),
        }
        if not node.is_ever_worn:
            devices[node.name]["battery_mass_g"] = 0.0
    devices[monitor.gateway.name]["caveat"] = monitor.gateway.processor.caveat or ""
    return devices


def _faults(checked: int, faulty: int, distrusted: int, detected: int) -> dict[str, float | None]:
    """Of the node's windows that went into an answer."""
    return {
        "faulty": ratio(faulty, checked),
        "detected": ratio(detected, faulty),
        "false_alarms": ratio(distrusted - detected, checked - faulty),
    }


def _device(device: Device, states: np.ndarray) -> dict[str, Any]:
    battery, clock = device.battery, device.clock
    gaps = int(states[flags.FIRST_REASON[flags.GAP]]) * clock.step
    return {
        "uptime": ratio(device.status.uptime - gaps, clock.now),
        "first_empty_s": None if device.first_empty is None else device.first_empty / SECOND,
        "projected_life_s": battery.projected_life(device.first_empty, device.most_energy),
        "capacity_j": battery.nominal / NANO,
        "battery_mass_g": round(battery.cell.mass_g, 6),
        "initial_j": battery.initial / NANO,
        "charged_j": battery.charged / NANO,
        "harvested_j": battery.harvested / NANO,
        "final_j": battery.level / NANO,
        "used_j": {cause: used / NANO for cause, used in battery.used.items()},
        "missing": _by_reason(states, int(states.sum())),
    }


def _queries(learning: ActiveLearning | None) -> dict[str, Any]:
    queries = learning.manager.queries if learning else []
    experts: dict[str, dict[str, Any]] = {}
    for expert, annotator in learning.manager.annotators.items() if learning else ():
        requests = [request for query in queries for asked, request in query.requests if asked is expert]
        waits = [request.answered - request.asked for request in requests if request.answered is not None]
        experts[expert.name] = {
            "asked": len(requests),
            "answered": len(waits),
            "cost": float(expert.cost * len(waits)),
            "mean_response_s": ratio(sum(waits) / SECOND, len(waits)),
            "queue": annotator.queue.statistics(),
        }
    outcomes = [query.outcome for query in queries]
    return {
        "asked": len(queries),
        **{outcome: outcomes.count(outcome) for outcome in QUERY_OUTCOMES},
        "cost": float(sum(expert["cost"] for expert in experts.values())),
        "refits": learning.refits if learning else 0,
        "experts": experts,
    }
