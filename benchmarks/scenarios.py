"""The scenarios on real recordings that the benchmarks share."""

import wearsim

NIGHTS = {"charging": "23:00-07:00"}

DSADS_DAY = wearsim.load(
    {"duration": "1 d", "start": "07:00", "seed": 1, "gateway": NIGHTS},
    {
        "data": {"source": "dsads", "signals": "acc", "wearer": "p8"},
        "nodes.all": {"battery": {"capacity": "40 mAh"}, "charging": "22:00-23:30"},
        "nodes.torso.charging": "05:00-06:30",
        "nodes.right_arm.battery.initial": "5 %",
        "nodes.left_arm.dropouts": {"kind": "daily", "hours": "12:00-14:00"},
        "nodes.left_leg.dropouts": {"kind": "random", "mean_up": "3 h", "mean_down": "20 min"},
    },
)
HUGADB = {
    "source": "hugadb",
    "rate": "25 Hz",
    "rename": {"up_by_elevator": "standing", "down_by_elevator": "standing"},
}
HUGADB_WEEK = wearsim.load(
    {"duration": "7 d", "start": "07:00", "gateway": NIGHTS},
    {
        "data": HUGADB | {"signals": "acc", "wearer": "18"},
        "nodes.all.battery": {"preset": "lipo", "capacity": "80 mAh"},
    },
)
CLINICIAN = {
    "error": "1 %",
    "cost": 10,
    "latency": {"median": "20 min", "p95": "2 h"},
    "hours": "09:00-17:00",
}
LEARNING = {"duration": "7 d", "learning": {"budget": {"queries": 60}, "experts": {"clinician": CLINICIAN}}}
CLINIC = LEARNING | {
    "duration": "28 d",
    "data.wearer": None,
    "learning.experts.clinician": CLINICIAN
    | {"capacity": 3, "days": "mon-fri", "latency": {"median": "4 min", "p95": "12 min"}},
}
