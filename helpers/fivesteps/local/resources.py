"""Whether this machine has room for a model, and how many threads suit it."""

import os
import shutil
from pathlib import Path

import psutil

from fivesteps.local import LocalModelError

# A container, as on Binder, sees the host's memory and cores, and may use only what these files allow.
MEMORY_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
CPU_LIMIT = Path("/sys/fs/cgroup/cpu.max")
_MEMORY_FOR_EACH_BYTE = 1.3  # the weights, and the conversation beside them
_SPARE_DISK = 200_000_000


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def free_memory() -> int:
    limits = [limit for path in MEMORY_LIMITS for limit in _numbers_in(path)]
    return min([psutil.virtual_memory().available, *limits])


def check_memory(model_size: int) -> None:
    needed, free = model_size * _MEMORY_FOR_EACH_BYTE, free_memory()
    if free < needed:
        raise LocalModelError(
            f"The model needs about {gigabytes(needed)} of memory, and {gigabytes(free)} is free. Close "
            "other programs (`fivesteps model stop` ends other models), or set FIVESTEPS_LOCAL_MODEL to a "
            "smaller GGUF file. Replay needs no model."
        )


def check_disk(folder: Path, size: int) -> None:
    existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    free = shutil.disk_usage(existing).free
    if free < size + _SPARE_DISK:
        raise LocalModelError(
            f"The download needs {gigabytes(size + _SPARE_DISK)} of disk in {folder}, and {gigabytes(free)} "
            "is free. Make room, or set HF_HOME to a folder on another disk."
        )


def usable_cores(logical: bool = False) -> int:
    """A thread more than there are cores makes llama.cpp many times slower, as its threads wait in step."""
    counts = [psutil.cpu_count(logical=logical) or 1]
    if hasattr(os, "sched_getaffinity"):
        counts.append(len(os.sched_getaffinity(0)))
    match _numbers_in(CPU_LIMIT):
        case [quota, period]:
            counts.append(max(1, quota // period))
    return min(counts)


def _numbers_in(path: Path) -> list[int]:
    try:
        return [int(word) for word in path.read_text(encoding="ascii").split() if word.isdecimal()]
    except OSError:
        return []
