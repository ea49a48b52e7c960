import pytest
import support
import yaml

import wearsim

# Three nodes and one epoch: these tests are about runs and their statistics, not about accuracy.
# With no imputer, QoS follows the dropouts.
QUICK = {
    "duration": "6 h",
    "data": {"nodes": list(support.NODES), "activities": ["lying", "sitting", "walking"]},
    "gateway": {"training": {"epochs": 1}, "imputer": "none"},
    "nodes": {"torso": {"dropouts": [{"kind": "random", "mean_up": "1 h", "mean_down": "20 min"}]}},
}


@pytest.fixture(scope="session")
def quick():
    return QUICK


@pytest.fixture(scope="session")
def study():
    """Run a study of the quick scenario in this process."""

    def run(keys, out=None, jobs=1, **options):
        return wearsim.study({"scenario": QUICK, "replications": 3} | keys, out=out, jobs=jobs, **options)

    return run


@pytest.fixture
def study_file(tmp_path):
    """Write a study of the quick scenario. The given lines start at line 2."""

    def write(lines):
        (tmp_path / "quick.yaml").write_text(yaml.safe_dump(QUICK))
        (path := tmp_path / "what.yaml").write_text(f"scenario: quick.yaml\n{lines}\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def without_report(monkeypatch):
    """Drawing takes longer than these studies' runs."""
    from wearsim.reports.study import report

    monkeypatch.setattr(report, "VIEW", report.VIEW._replace(write_report=lambda *_: None))


@pytest.fixture
def simulated(monkeypatch):
    """The seeds of the runs that this process simulates."""
    from wearsim.studies import worker

    seeds, simulate = [], worker._simulate

    def counting(scenario, setup):
        seeds.append(scenario.seed)
        return simulate(scenario, setup)

    monkeypatch.setattr(worker, "_simulate", counting)
    return seeds
