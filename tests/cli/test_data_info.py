"""`wearsim data info` on files that come with no scenario."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import wearsim
from wearsim.cli.data import app
from wearsim.data.sources import load_dataset
from wearsim.errors import InputError
from wearsim.scenario import loader

TIMES = np.arange(3000) / 50
FRAME = pd.DataFrame(
    {"Counter": range(3000), "t (ms)": TIMES * 1000}
    | {f"Acc{axis} (g)": np.sin(TIMES + phase) for phase, axis in enumerate("XYZ")}
    | {f"gyr_{axis} [deg/s]": np.where(np.arange(3000) % 2, np.nan, 50 * np.cos(TIMES)) for axis in "xyz"}
)


def info(*arguments):
    return CliRunner().invoke(app, ["info", *map(str, arguments)], catch_exceptions=False).stdout


def suggested(output, folder):
    (folder / "mine.yaml").write_text("duration: 1 h\n" + output[output.index("data:\n") :].split("\n\n")[0])
    return load_dataset(loader.load(folder / "mine.yaml").data)


def test_a_bare_file_is_described_and_its_block_reads_it(tmp_path):
    frame = FRAME.copy()
    frame.loc[777, "AccY (g)"] = 32767
    frame.loc[2000:2199, "AccX (g)"] = np.nan
    frame.to_csv(tmp_path / "walk.csv", index=False)
    output = info(tmp_path / "walk.csv", "--plot", tmp_path / "look.png")
    rows = [line.split() for line in output.splitlines()]
    assert ["sensor", "acc", "g", "3", "50", "Hz", "-1", "32767", "1"] in rows
    assert ["sensor", "gyro", "deg/s", "3", "25", "Hz", "-50", "50", "0"] in rows
    dataset = suggested(output, tmp_path)
    assert (dataset.activities, dataset.units) == (("walk",), ("g",) * 3 + ("deg/s",) * 3)
    assert (tmp_path / "look.png").read_bytes().startswith(b"\x89PNG")
    panel = wearsim.plot(dataset).axes[1]
    assert (panel.get_title("left"), panel.lines[0].get_xdata()) == ("sensor acc (g)", pytest.approx([15]))
    assert max(map(abs, panel.get_ylim())) < 2


def test_a_plot_does_not_replace_a_file_of_the_users(tmp_path):
    FRAME.to_csv(tmp_path / "walk.csv", index=False)
    (photo := tmp_path / "photo.png").write_text("mine")
    with pytest.raises(InputError, match="will not be replaced"):
        info(tmp_path / "walk.csv", "--plot", photo)
    assert photo.read_text() == "mine"


def test_a_device_is_recognised(tmp_path):
    (tmp_path / "ACC.csv").write_text(
        "1741773600.000000, " * 2 + "1741773600.000000\n32.0, 32.0, 32.0\n" + "0,64,1\n" * 64
    )
    output = info(tmp_path / "ACC.csv")
    assert "  format: e4\n" in output
    assert suggested(output, tmp_path).windows[0, :, 0].tolist() == [0, 1, 1 / 64]


def test_what_a_file_cannot_tell_is_asked_for(tmp_path):
    FRAME.rename(columns={"t (ms)": "t"}).to_csv(tmp_path / "walk.csv", index=False)
    assert "  # time_unit: ms  # needed" in info(tmp_path / "walk.csv")
    assert len(suggested(info(tmp_path / "walk.csv", "--set", "data.time_unit=ms"), tmp_path)) == 30
    with pytest.raises(InputError, match="once the keys that are needed"):
        info(tmp_path / "walk.csv", "--plot", tmp_path / "look.png")
