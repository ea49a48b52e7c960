import io
import zipfile

import pytest

from wearsim.data.public import PUBLIC
from wearsim.data.sources import load_dataset
from wearsim.scenario.data import Data


@pytest.fixture(autouse=True)
def _no_real_downloads(monkeypatch):
    """A test that finds no data must fail, not fetch it."""
    for name, known in PUBLIC.items():
        monkeypatch.setitem(PUBLIC, name, known._replace(direct=False))


@pytest.fixture(scope="session")
def zipped():
    def pack(members):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, member in members.items():
                archive.writestr(name, member)
        return content.getvalue()

    return pack


@pytest.fixture
def read(tmp_path):
    def save_and_load(saved, **keys):
        for name, content in (saved if isinstance(saved, dict) else {"walk.csv": saved}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_dataset(Data(**{"source": "csv", "path": tmp_path, "files": "{label}.csv"} | keys))

    return save_and_load
