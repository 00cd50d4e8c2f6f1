"""What a GGUF file says about itself. Only its header is read: the `gguf` package takes seconds over that."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from fivesteps.local import LocalModelError

_STRING, _ARRAY = 8, 9
_NUMBERS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}
_LONGEST_STRING = 50_000_000
_QUANTISATIONS = {
    0: "F32", 1: "F16", 2: "Q4_0", 3: "Q4_1", 7: "Q8_0", 8: "Q5_0", 9: "Q5_1", 10: "Q2_K", 11: "Q3_K_S",
    12: "Q3_K_M", 13: "Q3_K_L", 14: "Q4_K_S", 15: "Q4_K_M", 16: "Q5_K_S", 17: "Q5_K_M", 18: "Q6_K",
    19: "IQ2_XXS", 20: "IQ2_XS", 21: "Q2_K_S", 22: "IQ3_XS", 23: "IQ3_XXS", 24: "IQ1_S", 25: "IQ4_NL",
    26: "IQ3_S", 27: "IQ3_M", 28: "IQ2_S", 29: "IQ2_M", 30: "IQ4_XS", 31: "IQ1_M", 32: "BF16", 38: "MXFP4",
}  # fmt: skip


@dataclass(frozen=True)
class ModelFile:
    name: str  # with its quantisation, and never a path: replies and cassettes carry it
    is_smollm3: bool


def describe(path: Path) -> ModelFile:
    try:
        with path.open("rb") as file:
            header = _read_header(file)
    except (OSError, ValueError, KeyError, struct.error, RecursionError, OverflowError) as error:
        raise LocalModelError(
            f"{path} can't be read as a GGUF model ({error}). If its download was cut short, fetch it again."
        ) from error
    return ModelFile(_name(header, path), header.get("general.architecture") == "smollm3")


def _name(header: dict[str, Any], path: Path) -> str:
    name = str(header.get("general.name", ""))
    is_meaningless = re.fullmatch(r"[0-9a-f]*", name.lower()) or "/" in name or "\\" in name
    is_inherited = "smollm3" in name.lower() and "smollm3" not in path.stem.lower()  # as in a fine-tune
    if is_meaningless or is_inherited:
        name = path.stem
    name = re.sub(r"[^\w.]+", "-", name).strip("-")[:80]
    quantisation = _QUANTISATIONS.get(header.get("general.file_type", -1), "")
    if quantisation.lower() in name.lower():
        return name
    return f"{name}-{quantisation}"


def _read_header(file: BinaryIO) -> dict[str, Any]:
    if file.read(4) != b"GGUF":
        raise ValueError("it does not start with GGUF")
    _version, _tensors, entries = struct.unpack("<IQQ", file.read(20))
    header = {}
    for _ in range(entries):
        key = _read_value(file, _STRING)
        header[key] = _read_value(file, _read_number(file, "I"))
    return header


def _read_value(file: BinaryIO, kind: int) -> Any:
    """A number or a string. An array, such as the vocabulary, is passed over."""
    if kind == _STRING:
        length = _read_number(file, "Q")
        if length > _LONGEST_STRING:
            raise ValueError("its header is damaged")
        return file.read(length).decode("utf-8", "replace")
    if kind != _ARRAY:
        return _read_number(file, _NUMBERS[kind])
    item_kind, count = struct.unpack("<IQ", file.read(12))
    if item_kind in _NUMBERS:
        file.seek(count * struct.calcsize(_NUMBERS[item_kind]), 1)
    else:
        for _ in range(count):
            _read_value(file, item_kind)
    return None


def _read_number(file: BinaryIO, code: str) -> Any:
    return struct.unpack(f"<{code}", file.read(struct.calcsize(code)))[0]
