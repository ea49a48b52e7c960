"""Windows that are already cut, saved with `numpy.savez` under the argument names of `from_arrays`."""

import io
from dataclasses import replace
from tokenize import TokenError
from typing import Any
from zipfile import ZipFile

import numpy as np

from wearsim.data.arrays import from_arrays
from wearsim.data.dataset import Dataset
from wearsim.data.files import ARCHIVE_ERRORS, File, check_unpacked
from wearsim.data.framing import case_rate
from wearsim.errors import InputError, SettingError, unknown
from wearsim.scenario.data import Data

_REQUIRED = ("windows", "labels")
_KEYS = (*_REQUIRED, "rate", "nodes", "signals", "activities", "subjects", "recordings", "present", "step")


def read(files: list[File], settings: Data) -> Dataset:
    if len(files) > 1:
        raise SettingError("data.path", f"{settings.path} holds {len(files)} .npz files; name one")
    arrays = _arrays(file := files[0])
    for key in arrays:
        if key not in _KEYS:
            raise InputError(f"{file}: {unknown('array', key, _KEYS)}")
    for key in _REQUIRED:
        if key not in arrays:
            raise InputError(f"{file}: has no array named {key!r}")
    if settings.rate or settings.window:
        arrays["rate"] = case_rate(settings, np.atleast_1d(arrays["windows"]).shape[-1])
    if "rate" not in arrays:
        raise InputError(f"{file}: does not say its sampling rate; save it as 'rate', or set data.rate")
    return replace(from_arrays(**arrays, name=str(file)), name=str(file).rpartition("/")[2])


def _arrays(file: File) -> dict[str, Any]:
    content = file.read()
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            check_unpacked(file, len(content), [member.file_size for member in archive.infolist()])
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            return dict(arrays)
    except (*ARCHIVE_ERRORS, MemoryError, SyntaxError, TokenError, TypeError) as error:
        cause = "it is damaged, or was not written by numpy.savez"
        if "pickle" in str(error):
            cause = "it holds Python objects; save text with .astype(str)"
        raise InputError(f"{file}: cannot be read as .npz: {cause}") from None
