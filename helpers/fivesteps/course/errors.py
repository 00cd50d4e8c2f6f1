"""The course's own error."""


class SetupError(Exception):
    """Something that the learner can mend. A notebook shows its message with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]
