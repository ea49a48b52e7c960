"""Mistakes are told all at once, in wearsim's own words and with round bounds."""

import re

import pytest
import yaml
from support import run

import wearsim
from wearsim.cli.runs import _describe
from wearsim.errors import unknown
from wearsim.hardware import profiles
from wearsim.hardware.processor import Processor
from wearsim.scenario.problem import Problem
from wearsim.scenario.section import Section
from wearsim.scenario.study import Study
from wearsim.scenario.tree import from_python, in_python
from wearsim.scenario.validation import validate

FOREIGN = re.compile(
    r"should|validation|Input|Dictionary|Tuple|literal|function-|equal to|False|kind of value|\d{10}|\d[eE][-+]?\d"
)
WRONG = ["x", "-1", "0", "1e30", "1e30 mAh", "1e-30 mAh", "1e30 Wh", "1 s", [], ["1"], [["a"]], ["1"] * 101]
WRONG += [{}, {"a": "b"}, {f"k{number}": ["1"] for number in range(101)}]


def sections(base=Section):
    for each in base.__subclasses__():
        yield from (each, *sections(each))


def test_no_key_of_any_file_is_refused_in_a_librarys_words():
    every = [each for each in dict.fromkeys(sections()) if each.__module__.startswith("wearsim.")]
    assert {Study, Problem, profiles.Cluster} < set(every)
    told = set()
    for section in every:
        for key in section.model_fields:
            for value in WRONG:
                try:
                    validate(section, from_python({key: value}, in_python()), "file")
                except wearsim.InputError as error:
                    told.update(re.sub(r"'[^']*'", "", str(error)).splitlines())
    assert [line for line in told if FOREIGN.search(line)] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("link: {fading: {depth: 3 W}}", "link.fading.depth: 'W' is a unit of power"),
        ("learning: {experts: {a: {hours: []}}}", "hours: must not be empty"),
        ("nodes: {all: {battery: 1e-20 mAh}}", "must be at least 1 uC"),
        ("nodes: {all: {charging_habit: {notices_every: 1 s}}}", "must be at least 1 min, not '1 s'"),
        ("link: {retries: 300}", "must be at most 255, not '300'"),
        ("link: {loss: 5 %\nseed: 1", r":3: not valid YAML: keys in { } lack .* \(from line 2\)"),
        ('start: "07:00', "a quotation mark is not closed"),
    ],
)
def test_a_mistake_is_told_plainly(tmp_path, text, expected):
    (tmp_path / "day.yaml").write_text(f"duration: 1 h\n{text}\n")
    with pytest.raises(wearsim.InputError, match=expected) as raised:
        wearsim.load(tmp_path / "day.yaml")
    assert "\n" not in str(raised.value)


def test_misspelt_keys_do_not_hide_other_mistakes(tmp_path):
    (tmp_path / "day.yaml").write_text("durtion: 1 h\nsed: 2\nstart: noonish\ndata: {split: wearers}\n")
    with pytest.raises(wearsim.InputError) as raised:
        wearsim.load(tmp_path / "day.yaml")
    assert re.findall(r"(?m)^\S+:(\d): (\S+):", str(raised.value)) == [
        ("1", "durtion"),
        ("2", "sed"),
        ("3", "start"),
        ("4", "data.split"),
    ]
    assert "required" not in str(raised.value)


def test_a_profile_gets_all_its_faults_at_once(tmp_path):
    (path := tmp_path / "board.yaml").write_text(
        """format: 1
part: processor
figures:
  - kind: guess
    source: me
    values: {clusters: {m4: {idle: {64 MHz: 3}, busy: {64 MHz: 9 mW}}}}
  - {kind: measured, source: me, values: {wake_tim: 1 ms}}
"""
    )
    with pytest.raises(wearsim.InputError) as raised:
        wearsim.load("demo", {"gateway.hardware": path})
    assert re.findall(r"(?m)^\S+yaml(:\d)?: ([^:]+):", str(raised.value)) == [
        (":4", "figures.0.kind"),
        (":6", "clusters.m4.idle.64 MHz"),
        (":7", "wake_tim"),
        ("", "clusters.m4.macs_per_cycle"),
        ("", "clusters.m4.bytes_per_cycle"),
    ]


def test_a_profile_with_one_operating_point_need_not_name_it(tmp_path):
    m4 = "{idle: {64 MHz: 3 mW}, busy: {64 MHz: 9 mW}, macs_per_cycle: 1, bytes_per_cycle: 2}"
    group = f"{{kind: assumed, source: me, values: {{clusters: {{m4: {m4}}}}}}}"
    (path := tmp_path / "board.yaml").write_text(f"format: 1\npart: processor\nfigures: {group}")
    processor = Processor(wearsim.load({"duration": "1 h", "gateway": {"hardware": path}}).gateway)
    assert (processor.cluster, processor.hertz, processor.idle_w) == ("m4", 64e6, 0.003)


def test_a_network_profile_names_every_figure_that_it_lacks(tmp_path):
    group = "{kind: assumed, source: me, values: {power: 1 W, bytes_per_second: 9, promotion: 1 s}}"
    (path := tmp_path / "net.yaml").write_text(f"format: 1\npart: network\nfigures: {group}")
    with pytest.raises(wearsim.InputError, match="'promotion_power', 'tail', 'tail_power'; add them"):
        wearsim.load("demo", {"gateway.upload.network": path})


def test_a_gateway_that_nothing_charges_is_pointed_out_with_a_cure_that_works(tmp_path):
    result = run(duration="7 d")
    result.save(tmp_path)
    warning = _describe(result.summary)[2]
    assert "gateway ran flat" in warning
    for page in (result._repr_html_(), (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert re.search(r'class="notice">The gateway ran flat after .* because nothing charged it', page)
    cure = re.search(r"add '(.*)' to", warning)[1]
    cured = run({"gateway.charging": yaml.safe_load(cure)["gateway"]["charging"]}, duration="7 d")
    assert cured.summary["devices"]["gateway"]["first_empty_s"] is None
    assert "gateway ran flat" not in cured._repr_html_()


def test_a_number_without_its_leading_zero_is_not_taken_for_another():
    assert unknown("subject", 2, ["01", "02", "12"]).endswith("did you mean '02'?")


def test_a_key_of_another_kind_names_that_kind():
    with pytest.raises(wearsim.InputError, match="'windows' needs 'kind: majority'"):
        wearsim.load({"gateway": {"smoothing": {"windows": 5}}})
