"""The figures of a node's sensor."""

from typing import Annotated

from wearsim.scenario.fields import (
    DISTINCT_KEYS,
    Current,
    Delay,
    Frequency,
    Key,
    Microcoulombs,
    Power,
    Size,
    ValueSize,
)
from wearsim.scenario.section import Section


class SensorParameters(Section):
    """A sensor."""

    standby: Current | None = None
    """The sensor's current when it is off."""
    current: dict[Key, Current] | None = None
    """Current by signal of up to three axes, or by signals that are on together, as in `acc+gyro`."""
    duty_cycled: dict[Key, Annotated[dict[Frequency, Current], DISTINCT_KEYS]] | None = None
    """Current by signal and sample rate. The lowest rate that is fast enough replaces `current`."""
    sample_charge: dict[Key, Microcoulombs] | None = None
    """Charge a sample, by signal of up to three axes, for a sensor that powers down in between."""
    channel_power: dict[Key, Power] | None = None
    """Power a channel, by signal. `other` serves the signals that have no figure."""
    sample_size: ValueSize | None = None
    """The size of one sample of one channel."""
    max_rate: Annotated[dict[Key, Frequency], DISTINCT_KEYS] | None = None
    """The highest sample rate, by signal. Faster data is refused."""
    fifo: dict[Key, Size] | None = None
    """The FIFO's size, by the signals that share it, as in `acc+gyro`. Others are read sample by sample."""
    bus_clock: Frequency | None = None
    """The clock of the bus to the sensor. The CPU is awake while it reads."""
    read_overhead: Delay | None = None
    """The CPU's time to wake for one read, beside the transfer."""
