"""IPython as a notebook has it, except that a cell goes on after a statement fails."""

import ast
from collections.abc import Callable
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


class PatientShell(InteractiveShell):
    """A line that worked for the learner may fail here, for want of their key, their file or Colab."""

    may_run: Callable[[ast.stmt], bool]
    on_error: Callable[[BaseException], None]

    @classmethod
    def create(cls) -> "PatientShell":
        return cls.instance(config=Config(HistoryManager={"enabled": False}))

    async def run_source(self, source: str) -> None:
        """On a running event loop, as in a kernel, so that `await` and `asyncio.run` do as they do there."""
        try:
            python = self.transform_cell(source)  # type: ignore[no-untyped-call]
        except Exception as error:
            self.on_error(error)
            return
        result = await self.run_cell_async(source, store_history=True, transformed_cell=python)
        if result.error_before_exec:
            self.on_error(result.error_before_exec)

    async def run_ast_nodes(self, nodelist: list[ast.stmt], cell_name: str, **options: Any) -> bool:  # type: ignore[override]
        result = options["result"]
        options["interactivity"] = "none"
        for statement in nodelist:
            if self.may_run(statement) and await super().run_ast_nodes([statement], cell_name, **options):
                self.on_error(result.error_in_exec or result.error_before_exec)
                result.error_in_exec = result.error_before_exec = None
        return False

    system = InteractiveShell.system_raw  # so that a `!command` stays in this process group

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        """Nobody is watching."""

    def enable_gui(self, gui: str | None = None) -> None:
        """For `%matplotlib inline`."""

    def ask_exit(self) -> None:
        """For `exit()`."""
