"""The instructor's side: which lessons can be graded, and the files that each runs with."""

from pathlib import Path

from fivesteps.course.errors import SetupError
from fivesteps.course.exercises.finding import has_checks, own_checks
from fivesteps.course.folders import lesson_files
from fivesteps.course.notebooks import lessons_in
from fivesteps.paths import lessons


class Syllabus:
    """The course's lessons, and those in the instructor's `folder`."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise SetupError(f"There is no folder {folder}. Name the one that holds your own lessons.")
        self.folder = folder.resolve()
        beside = [path.stem for path in lessons_in(self.folder)]
        self.own = [name for name in beside if own_checks(name, self.folder).is_file()]
        self.known = sorted({*beside, *(path.stem for path in lessons())})
        self.graded = [name for name in self.known if has_checks(name, self.folder)]

    def choose(self, wanted: list[str]) -> list[str]:
        """The lessons that these numbers, names or file names mean."""
        chosen = set()
        for word in wanted:
            name = word.removesuffix(".ipynb")
            prefix = f"{name.zfill(2)}_" if name.isdigit() else name
            found = [name] if name in self.graded else [n for n in self.graded if n.startswith(prefix)]
            if not found:
                raise SetupError(f"No lesson {word!r} has exercises. These do: {', '.join(self.graded)}.")
            chosen.update(found)
        return sorted(chosen)

    def files_for(self, lesson: str, hand_ins: Path) -> dict[Path, Path]:
        """By place. A lesson of the instructor's own may read any file that is beside it."""
        if lesson in self.own:
            return lesson_files(self.folder, leave_out=[hand_ins.resolve(), self.folder / "solutions"])
        cassette = Path("cassettes", f"{lesson}.json")
        return {cassette: self.folder / cassette} if (self.folder / cassette).is_file() else {}
