"""The folder and the environment that a learner's code gets: copies of files, and none of your keys."""

import hashlib
import os
import site
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fivesteps.course.folders import copy_files, files_in

MOST_MEGABYTES = 50
MOST_FILES = 500

_NEVER_THEIRS = ("cassettes", "checks", "solutions", "fivesteps")
# Only what Python needs in order to run is passed on, since a secret can have any name.
_PASSED_ON = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE"),
)


@dataclass(frozen=True)
class Belongings:
    """What a learner keeps beside a notebook, such as a module or a data file that it reads."""

    files: dict[Path, Path]
    digest: str

    @classmethod
    def beside(cls, notebook_folder: Path) -> "Belongings":
        files: dict[Path, Path] = {}
        digest, room = hashlib.sha256(), MOST_MEGABYTES * 10**6
        for path in files_in(notebook_folder, [notebook_folder / name for name in _NEVER_THEIRS]):
            if len(files) == MOST_FILES:
                break
            if path.suffix == ".ipynb" or path.is_symlink():  # a link could lead to a file of yours
                continue
            with suppress(OSError):
                if path.stat().st_size <= room:
                    place, content = path.relative_to(notebook_folder), path.read_bytes()
                    digest.update(bytes(place) + hashlib.sha256(content).digest())
                    files[place] = path
                    room -= len(content)
        return cls(files, digest.hexdigest())


def furnish(scratch: Path, lesson: str, files: dict[Path, Path]) -> Path:
    """Returns the folder to work in."""
    work = scratch / "work"
    for folder in (work, scratch / "home", scratch / "temp"):
        folder.mkdir()
    copy_files(files, work)
    (work / f"{lesson}.ipynb").touch()  # `start` knows a lesson with no cassette by its notebook
    (work / ".env").touch()  # or the search for one would go on, up to your home folder
    return work


def environment(scratch: Path) -> dict[str, str]:
    import matplotlib

    variables = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    variables |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(scratch / "home"))
    variables |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch / "temp"))
    if paths := os.environ.get("PYTHONPATH"):
        variables["PYTHONPATH"] = os.pathsep.join(str(Path(p).absolute()) for p in paths.split(os.pathsep))
    return variables | {
        "FIVESTEPS_FORCE_MODE": "replay",
        "NO_PROXY": "*",
        "PYTHONUSERBASE": site.getuserbase(),
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": matplotlib.get_cachedir(),  # or every notebook would list the fonts afresh
        # A `%pip install` left in a cell must not change the Python that grades everybody else.
        "PIP_DRY_RUN": "1",
        "PIP_NO_INDEX": "1",
        "UV_OFFLINE": "1",
        "CONDA_DRY_RUN": "1",
        "CONDA_OFFLINE": "1",
    }
