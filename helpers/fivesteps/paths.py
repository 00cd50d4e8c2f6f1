"""Where the course's files are: inside an installed package, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

IN_CHECKOUT = not (_PACKAGE / "bundle").is_dir()
ROOT = _PACKAGE.parents[1] if IN_CHECKOUT else _PACKAGE / "bundle"
DATA = ROOT / "data"
CASSETTES = DATA / "cassettes"
EXAMPLES = ROOT / "examples"
NOTEBOOKS = ROOT / "notebooks"
SOLUTIONS = NOTEBOOKS / "solutions"


def lessons(folder: Path = NOTEBOOKS) -> list[Path]:
    return sorted(folder.glob("[0-9][0-9]_*.ipynb"))
