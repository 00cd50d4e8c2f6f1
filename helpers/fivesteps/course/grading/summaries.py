"""Rows in words: where a class got stuck, and how far one learner has come."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from fivesteps.course.grading.classroom import MISSING
from fivesteps.course.grading.marks import STATUSES, Row
from fivesteps.course.grading.spreadsheet import one_line
from fivesteps.course.show.view import clip

MOST_LISTED = 10


def class_summary(rows: list[Row], due: list[str]) -> str:
    answers = [row for row in rows if row.exercise and row.lesson in due]
    learners = {row.learner for row in rows if row.learner}
    lines = [
        f"Learners: {len(learners)}. Lessons due: {', '.join(due) or 'none'}.",
        f"Exercises: {_tally(answers) or 'none'}.",
    ]
    if faults := [row for row in rows if not row.exercise]:
        missing = sum(row.message.startswith(MISSING) for row in faults)
        lines.append(f"Files: {missing} missing, {len(faults) - missing} with a fault. Each has its own row.")

    by_exercise = defaultdict(list)
    for row in answers:
        by_exercise[f"{row.lesson} {row.exercise}"].append(row)
    stuck = [name for name, its_rows in by_exercise.items() if _trouble(its_rows) > (0, 0)]
    stuck.sort(key=lambda name: _trouble(by_exercise[name]), reverse=True)
    if stuck:
        lines += ["", "Where the class got stuck, most first:"]
    for name in stuck[:MOST_LISTED]:
        lines.append(f"  {name}: {_tally(by_exercise[name])}")
        causes = Counter(_cause(row) for row in by_exercise[name] if row.status in ("failed", "error"))
        lines += [f"      {count} x {cause}" for cause, count in causes.most_common(2)]
    if len(stuck) > MOST_LISTED:
        lines.append(f"  and {len(stuck) - MOST_LISTED} more")
    return "\n".join(map(one_line, lines))


def own_progress(rows: list[Row]) -> str:
    by_lesson = defaultdict(list)
    for row in rows:
        by_lesson[row.lesson].append(row)
    lines = []
    for lesson, its_rows in by_lesson.items():
        lines.append(f"{lesson or 'Other files'}: {_score(its_rows)}")
        if any(row.status != "unsolved" for row in its_rows):
            for row in its_rows:
                cause = f": {_cause(row)}" if row.status in ("failed", "error") else ""
                lines.append(f"    {row.status:8}  {row.exercise or 'the file'}{cause}")
    lines += ["", f"In all: {_score(rows)}. This is what you last saved, run from top to bottom."]
    if left := next((row for row in rows if row.exercise and row.status != "passed"), None):
        lines.append(f"Next: {left.exercise}, in {left.lesson}.")
    return "\n".join(map(one_line, lines))


def _score(rows: list[Row]) -> str:
    statuses = [row.status for row in rows if row.exercise]
    return f"{statuses.count('passed')} of {len(statuses)} passed" if statuses else "not run"


def _tally(rows: Iterable[Row]) -> str:
    counts = Counter(row.status for row in rows)
    return ", ".join(f"{counts[status]} {status}" for status in STATUSES if counts[status])


def _trouble(rows: list[Row]) -> tuple[int, int]:
    """Those who tried and did not pass say more than those who have not begun."""
    counts = Counter(row.status for row in rows)
    return counts["failed"] + counts["error"], counts["unsolved"]


def _cause(row: Row) -> str:
    """The line of a message that is most alike among learners who made the same mistake."""
    lines = row.message.splitlines()
    for label in ("Raised: ", "Hint: ", "Expected: "):
        if found := next((line for line in lines if line.startswith(label)), None):
            return clip(found, 160)
    return clip(lines[0], 160)
