"""Generated scenarios in which much happens in half an hour."""

from hypothesis import strategies as st
from support import NODES

one_of = st.sampled_from


def seconds(lowest, highest, odd=0):
    """`odd` microseconds keep a time from coinciding with others, where the order would be arbitrary."""
    return st.integers(lowest * 10, highest * 10).map(lambda tenths: f"{tenths * 100_000 + odd} us")


def keys(required=None, **optional):
    return st.fixed_dictionaries(required or {}, optional=optional)


def kind(name, **required):
    return st.fixed_dictionaries({"kind": st.just(name), **required})


hours = one_of(["23:50-00:10", "00:05-00:12", "00:11-00:25", "00:02:01-00:20:03"])
dropouts = st.lists(
    kind("daily", hours=hours)
    | kind("random", mean_up=seconds(5, 600), mean_down=seconds(1, 120))
    | kind("once", at=seconds(0, 1500, 3), duration=seconds(1, 600))
    | kind("failure", mean_life=seconds(600, 6000)),
    max_size=2,
)


def powered(millijoules, milliwatts):
    battery = keys(
        {"capacity": st.integers(*millijoules).map("{} mJ".format)},
        initial=one_of([1, 0.3, 0]),
        cutoff=one_of([0, 0.1]),
        restart=one_of([0, 0.05, 0.5]),
        self_discharge=st.just(1),
        under_load=st.just({"current": "10 mA", "capacity": 0.7}),
        ageing=st.just({"cycles": 5, "capacity": 0.5}),
    )
    power = st.integers(0, 20).map(lambda tenths: f"{tenths * milliwatts / 10} mW")
    harvest = kind("constant", power=power) | kind("daily", hours=hours, power=power)
    harvest |= kind("activity", power=st.fixed_dictionaries({"walking": power, "running": power}))
    return {
        "battery": battery,
        "charging": st.lists(hours, max_size=2),
        "charger": keys({"power": one_of(["2.3 C", "19 C"])}, taper_from=one_of([0, 0.8, 1])),
        "harvest": st.lists(harvest, max_size=2),
    }


faults = st.lists(
    kind("stuck", schedule=dropouts)
    | kind("drift", over=seconds(20, 400), schedule=dropouts)
    | kind("swapped", schedule=dropouts)
    | kind("noise", size=one_of([0.3, 2])),
    max_size=2,
)
smoothing = (
    kind("none")
    | kind("majority", windows=st.integers(3, 6))
    | keys({"kind": st.just("hmm")}, bout=seconds(5, 99))
)
node = keys(
    faults=st.just([]) | faults,
    dropouts=dropouts,
    out_of_range=dropouts,
    placement=one_of(["node", "gateway"]),
    tx_power=one_of(["-20 dBm", "0 dBm"]),
    **powered((20, 2000), 1),
)
latency = {"latency": seconds(0, 120, 101) | st.just({"mean": "1 min"})}
availability = {
    "no_answer": one_of([0, 0.3]),
    "timeout": seconds(30, 300, 1009),
    "hours": hours,
    "capacity": one_of([1, 3]),
    "per_day": st.integers(0, 4),
}
experts = keys(
    {"clinician": keys({"cost": one_of([10, 1])} | latency, **availability)},
    wearer=keys({"kind": st.just("rated"), "accuracy": one_of([0.6, 0.9])} | latency, **availability),
    shoe=kind("on_demand", node=st.just("left_leg"), knows=st.just(["walking", "running"])),
    watch=kind("imperfect", node=st.just("right_arm"), cost=st.just(0.5), **latency),
)
learning = keys(
    {
        "experts": experts,
        "interval": seconds(60, 400, 7),
        "batch": st.integers(1, 4),
        "threshold": st.just(0),
        "expiry": seconds(100, 900, 3001),
        "refit_after": seconds(60, 900, 10_007),
    },
    budget=keys(
        queries=st.integers(0, 8),
        cost=st.integers(0, 60),
        queries_per_day=st.integers(1, 5),
        cost_per_day=st.integers(5, 30),
    ),
    routing=one_of(["cheapest", "deadline"]),
    deadline=seconds(30, 300),
    memory=seconds(30, 900),
    collaborate=st.booleans(),
)
reacting = {"interval": seconds(4, 120), "sense_every": st.integers(1, 3)}
policy = (
    kind("all_on", sense_every=st.integers(1, 6))
    | kind("subset", nodes=st.just(["torso", "left_leg"]), sense_every=st.integers(1, 3))
    | kind("rotate", awake=st.integers(1, 2), turn=seconds(4, 200), sense_every=st.integers(1, 3))
    | kind("shed", below=one_of([0.31, 0.9]), keep=st.integers(1, 2), **reacting)
    | kind("fewest", within=one_of([0.02, 0.2]), **reacting)
    | kind("wake_when_unsure", awake=st.integers(1, 2), **reacting)
)
operations = keys(
    classify=one_of([{"time": "5 s"}, {"time": "3.9 s"}]),
    retrain=st.just({"time": "40 s", "energy": "5 J"}),
    select=st.just({"time": "3 s", "energy": "1 J"}),
)
timelines = [
    [],
    [{"at": "7 min", "remove": "torso", "turn": {"node": "left_leg"}}],
    [{"at": "201.5 s", "add": "right_arm"}, {"at": "602.5 s", "remove": "right_arm", "wearer": "s1"}],
]


def scenarios(learning=learning, models=True):
    """Without `models`, none changes what is trained."""
    return st.fixed_dictionaries(
        {
            "duration": seconds(900, 1800),
            "start": one_of(["00:00", "23:52", "12:00"]),
            "habits.taking_off": st.just(False)
            | keys(
                {
                    "per_day": st.just(150),
                    "median": seconds(20, 200),
                    "p90": st.just("4 min"),
                    "nights": st.just(0.2),
                },
                nodes=st.just(["torso"]),
            ),
            "seed": st.integers(0, 99),
            "routine.bout": seconds(10, 120),
            "nodes": st.fixed_dictionaries(dict.fromkeys(NODES, node)),
            "policy": policy,
            "link": keys(
                fading=one_of([False, {"activities": {"running": 2}}]),
                event_length=st.just("4 ms"),
                interval=st.just("200 ms"),
                loss=one_of([0, 0.3]),
                deadline=one_of(["0.2 s", "6 s"]),
            ),
            "stop": one_of(["duration"] * 5 + ["first_empty", "nodes_empty", "all_empty"]),
            "learning": learning,
            "gateway.operations": operations,
            "gateway.upload": keys(
                network=one_of(["wifi", "lte"]), bytes_per_second=st.just(500), tail=one_of(["0 s", "40 s"])
            ),
            "gateway.hold": one_of(["5 min", "9 s"]),
            "gateway.smoothing": smoothing,
            "gateway.fault_detection": one_of([True, True, False]),
            "gateway.suspend": one_of(
                [False, {"power": "5 mW", "wake_energy": "90 mJ", "wake_time": "0.3 s"}]
            ),
            "gateway.buffer": st.integers(0, 3),
            "gateway.deadline": one_of(["5 s", "12 s"]),
            "gateway.always_available": one_of([[], [], ["left_leg"]] if models else [[]]),
            "outages": st.lists(
                keys({"dropouts": dropouts}, nodes=st.just(NODES[1:]), cause=st.just("power")), max_size=1
            ),
            "timeline": one_of(timelines if models else timelines[:2]),
        }
        | {f"gateway.{key}": value for key, value in powered((20_000, 150_000), 50).items()}
    )
