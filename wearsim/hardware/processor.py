"""The gateway's processor: measured power times modelled run time."""

from typing import Any, NamedTuple

from wearsim.errors import SettingError, position
from wearsim.hardware import profiles
from wearsim.hardware.parameters import SCENARIO, Entry, Parameter, ParameterSet, Steps, overrides
from wearsim.hardware.uplink import resolve_uplink
from wearsim.hardware.work import Core, Cost, Work
from wearsim.scenario.gateway_hardware import OPERATIONS, GatewayCosts, GatewayElectronics, Suspend
from wearsim.units import show


class _Measured(NamedTuple):
    seconds: float | None
    joules: float | None
    per_mb: bool


class Suspension(NamedTuple):
    suspended_w: float
    awake_w: float  # above that
    wake: Cost  # one resume and the return to suspend
    batch: int


class Processor:
    def __init__(self, settings: GatewayElectronics) -> None:
        profile = profiles.load(settings.hardware, "processor", "gateway.hardware")
        parameters = ParameterSet(
            "gateway.hardware", [*profile.entries, *overrides(settings, GatewayCosts, "gateway")]
        )
        self._figures, self._name, self._base_w = parameters, profile.name, settings.base_load
        self._suspend = settings.suspend
        self.cluster = cluster = settings.cluster or _default(parameters, "a7", "default_cluster")
        self.hertz = hertz = settings.frequency or _default(
            parameters, 600e6, "clusters", cluster, "default_frequency"
        )
        position(cluster, parameters.under("clusters"), "cluster", "gateway.cluster")
        if hertz not in (points := operating_points(parameters, cluster)):
            listed = ", ".join(f"{point / 1e6:g}" for point in points)
            raise SettingError(
                "gateway.frequency",
                f"{profile.name} has no measurement of the {cluster} at {show(hertz, 'frequency')}; "
                + (f"choose from {listed} MHz" if points else "it needs both idle and busy power"),
            )
        self._rails = _rails(parameters, settings.rails, cluster)
        self.idle_w = _rails_w(parameters, self._rails, cluster, hertz) + settings.base_load
        self.battery: Entry | None = parameters.entries.get(("battery",))
        if settings.base_load:
            parameters.note(
                Parameter("gateway.base_load", show(settings.base_load, "power"), "assumed", SCENARIO)
            )
        self._core = Core(
            hertz * parameters.take("clusters", cluster, "macs_per_cycle"),
            hertz * parameters.take("clusters", cluster, "bytes_per_cycle"),
            working_w(parameters, cluster, hertz),
        )
        self._measured = {operation: _measured(parameters, operation) for operation in OPERATIONS}
        self.uplink, of_uplink = resolve_uplink(settings.upload, profile.entries)
        parameters.used += of_uplink
        self.parameters: list[Parameter] = parameters.used

    def suspension(self, step: float, sense_every: int = 1) -> Suspension | None:
        """None if it stays awake between windows. The figures join `parameters` if it does not."""
        asked = self._suspend
        if asked is False or not (asked or self._figures.has("suspended")):
            return None
        own = asked or Suspend()
        figures = ParameterSet("gateway.suspend", self._figures.entries.values())
        for entry in overrides(own, Suspend, "gateway.suspend"):
            figures.entries[("suspended",) if entry.steps == ("power",) else entry.steps] = entry
        if not all(map(figures.has, ("suspended", "wake_time", "wake_energy"))):
            raise SettingError(
                figures.key, f"{self._name} has no figures for it; give power, wake_energy and wake_time"
            )
        watts, wake = (
            figures.take("suspended") + self._base_w,
            Cost(figures.take("wake_time"), figures.take("wake_energy")),
        )
        period = max(own.batch, sense_every) * step
        if not asked and (wake.seconds >= period or wake.joules >= (self.idle_w - watts) * period):
            return None
        if watts > self.idle_w:
            raise SettingError(
                figures.key, "it would draw more than the rails do when idle; see gateway.rails"
            )
        if wake.seconds >= period:
            raise SettingError(
                figures.key, f"waking takes {wake.seconds:g} s, and is due every {period:g} s; raise batch"
            )
        self.parameters += [each for each in figures.used if each not in self.parameters]
        return Suspension(watts, self.idle_w - watts, wake, own.batch)

    @property
    def caveat(self) -> str | None:
        """What must be said beside the gateway's life, if most of the device's power is left out."""
        whole = self._figures.entries.get(("whole_device",))
        if not whole or self.idle_w >= whole.value / 2:
            return None
        rails = f"{len(self._rails)} rail{'s' * (len(self._rails) > 1)}"
        return (
            f"The gateway's energy and life count only {rails} of {self._name}. "
            f"The whole device idles at about {whole.parameter.value}."
        )

    def is_measured(self, operation: str) -> bool:
        return any(figure is not None for figure in self._measured[operation][:2])

    def cost(self, operation: str, work: Work, model_bytes: int = 0) -> Cost:
        """What `operation` costs once. `model_bytes` is the stored size of the imputer that it runs."""
        seconds, joules, per_mb = self._measured[operation]
        if seconds is None:
            seconds = self._core.run(work).seconds
        if joules is None:
            return Cost(seconds, seconds * self._core.extra_w)
        return Cost(seconds, joules * model_bytes / 1e6 if per_mb else joules)


def operating_points(parameters: ParameterSet, cluster: str) -> list[float]:
    """The frequencies at which the cluster's power is known both idle and at work."""
    loaded = {
        *parameters.under("clusters", cluster, "busy"),
        *parameters.under("clusters", cluster, "stress"),
    }
    return sorted(loaded.intersection(parameters.under("clusters", cluster, "idle")))


def working_w(parameters: ParameterSet, cluster: str, hertz: float) -> float:
    """The power above idle of one core that runs a real program."""
    loaded = _under_work(parameters, cluster, hertz)
    extra = parameters.take(*loaded) - parameters.take("clusters", cluster, "idle", hertz)
    if extra <= 0:
        point = f"the {cluster} at {show(hertz, 'frequency')}"
        raise SettingError(
            parameters.key, f"the profile's {loaded[2]} power of {point} is not above its idle power"
        )
    if loaded[2] == "stress":
        extra *= parameters.interpolate("clusters", cluster, "program_factor", at=hertz)
    return extra


def derived_busy_power(parameters: ParameterSet, owner: str) -> list[Parameter]:
    """The busy power at the operating points where it follows from `stress`."""
    derived = []
    for cluster in parameters.under("clusters"):
        for hertz in operating_points(parameters, cluster):
            if _under_work(parameters, cluster, hertz)[2] == "stress":
                watts = parameters.take("clusters", cluster, "idle", hertz) + working_w(
                    parameters, cluster, hertz
                )
                name = f"{owner}.clusters.{cluster}.busy at {show(hertz, 'frequency')}"
                formula = "idle + program_factor × (stress − idle)"
                derived.append(Parameter(name, show(float(f"{watts:.4g}"), "power"), "derived", formula))
    return derived


def _under_work(parameters: ParameterSet, cluster: str, hertz: float) -> Steps:
    busy, stress = (("clusters", cluster, state, hertz) for state in ("busy", "stress"))
    return parameters.topmost(busy, stress) or busy


def _default(parameters: ParameterSet, otherwise: Any, *steps: str) -> Any:
    return parameters.entry(*steps).value if parameters.has(*steps) else otherwise


def _rails(parameters: ParameterSet, named: tuple[str, ...] | None, cluster: str) -> list[str]:
    known = [*parameters.under("clusters"), *parameters.under("rails")]
    key = "gateway.hardware" if named is None else "gateway.rails"
    if named is None:
        named = (cluster, *_default(parameters, {"memory"}.intersection(known), "default_rails"))
    rails = list(dict.fromkeys(known[position(rail, known, "rail", key)] for rail in named))
    if cluster not in rails:
        raise SettingError(
            key,
            f"the work runs on the {cluster}, so its rail must be among them; "
            "add it, or change gateway.cluster",
        )
    return rails


def _rails_w(parameters: ParameterSet, rails: list[str], cluster: str, hertz: float) -> float:
    total = 0.0
    for rail in rails:
        if parameters.has("rails", rail):
            total += parameters.take("rails", rail)
        else:
            # A cluster that is powered but has no work rests at its lowest clock.
            lowest = parameters.points("clusters", rail, "idle")[0]
            total += parameters.take("clusters", rail, "idle", hertz if rail == cluster else lowest)
    return total


def _measured(parameters: ParameterSet, operation: str) -> _Measured:
    time, fixed, scaled = (("operations", operation, key) for key in ("time", "energy", "energy_per_mb"))
    energy = parameters.topmost(fixed, scaled)
    if energy == scaled and not operation.startswith("impute."):
        raise SettingError(
            "gateway.operations", f"{operation}: energy_per_mb is for imputers only; give energy"
        )
    return _Measured(
        parameters.take(*time) if parameters.has(*time) else None,
        parameters.take(*energy) if energy else None,
        energy == scaled,
    )
