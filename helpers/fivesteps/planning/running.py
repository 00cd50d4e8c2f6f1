"""Run a plan through a toolbox, each step as soon as those that it waits for have succeeded."""

import threading
from collections.abc import Mapping
from graphlib import TopologicalSorter

from fivesteps.conversation import Call, Result
from fivesteps.drivers import Actions, drive, drive_async, pause
from fivesteps.planning.checking import check_plan, waits_for
from fivesteps.planning.reading import read_plan
from fivesteps.planning.steps import BadPlan, Plan
from fivesteps.tools import Toolbox, Waiting
from fivesteps.tools.access import Who, as_user
from fivesteps.tools.approval import as_decision


def run_plan(text: str, toolbox: Toolbox, *, user: Who = None) -> "PlanRun":
    """Read, check and run a model's plan. If this raises BadPlan, nothing has run."""
    return PlanRun(read_plan(text, toolbox), toolbox, user).resume()


async def run_plan_async(text: str, toolbox: Toolbox, *, user: Who = None) -> "PlanRun":
    return await PlanRun(read_plan(text, toolbox), toolbox, user).resume_async()


class PlanRun:
    """A checked plan, and its results so far. It changes in place, so no write can be asked for twice."""

    def __init__(self, plan: Plan, toolbox: Toolbox, user: Who = None) -> None:
        self.plan, self._toolbox, self._user = plan, toolbox, as_user(user)
        self._results: dict[str, Result] = {}
        self._busy = threading.Lock()
        try:
            check_plan(plan, toolbox, user=user)
        except BadPlan:
            self._refuse(list(plan)[: toolbox.max_calls], "the plan was refused")  # for the audit log
            raise
        self._waits_for = waits_for(plan, toolbox)
        self._order = list(TopologicalSorter(self._waits_for).static_order())

    @property
    def results(self) -> dict[str, Result]:
        """By step, in the plan's order. A step that waits for an undecided write has none yet."""
        return {name: self._results[name] for name in self.plan if name in self._results}

    @property
    def ok(self) -> bool:
        return all(self._succeeded(name) for name in self.plan)

    @property
    def waiting(self) -> list[Call]:
        """The write that needs a decision, with the arguments that it would run with. Its id is its step."""
        return [result.call for result in self.results.values() if isinstance(result, Waiting)]

    def resume(self, decisions: Mapping[str, bool] | None = None, *, by: Who = None) -> "PlanRun":
        """Approve or deny a write by the name of its step, and run all that can then run."""
        return drive(self._resuming(decisions or {}, by))

    async def resume_async(self, decisions: Mapping[str, bool] | None = None, *, by: Who = None) -> "PlanRun":
        return await drive_async(self._resuming(decisions or {}, by))

    def _resuming(self, decisions: Mapping[str, bool], by: Who) -> Actions["PlanRun"]:
        while not self._busy.acquire(blocking=False):  # another click got here first
            yield pause(0.02)
        try:
            for name, held in self._held_writes(decisions).items():
                self._results[name] = yield from held.deciding(decisions[name], by)
            yield from self._running()
        finally:
            self._busy.release()
        return self

    def _held_writes(self, decisions: Mapping[str, bool]) -> dict[str, Waiting]:
        """Those of the decided writes that still wait. Only the first decision on a write counts."""
        held = {}
        for name, approve in decisions.items():
            as_decision(approve)
            result = self._results.get(name)
            if result is None or not self._toolbox[self.plan[name].tool].writes:
                raise ValueError(f"Step {name!r} has not asked for a decision. See `waiting`.")
            if isinstance(result, Waiting):
                held[name] = result
        return held

    def _running(self) -> Actions[None]:
        begun = set(self._results)

        def next_calls(finished: list[Result]) -> list[Call]:
            self._results |= {result.call.id: result for result in finished}
            calls = []
            for name in self._order:  # so that one pass carries a failure to the end of its chain
                if name not in begun and self._has_its_inputs(name):
                    begun.add(name)
                    calls += self._call_or_skip(name)
            return calls

        yield from self._toolbox.calling_as_ready(next_calls, self._user)

    def _has_its_inputs(self, name: str) -> bool:
        inputs = [self._results.get(each) for each in self._waits_for[name]]
        return not any(result is None or isinstance(result, Waiting) for result in inputs)

    def _call_or_skip(self, name: str) -> list[Call]:
        step = self.plan[name]
        failed = [each for each in self._waits_for[name] if not self._succeeded(each)]
        if failed:
            self._refuse([name], f"step {failed[0]} did not succeed")
            return []
        try:
            arguments = step.filled({each: self._results[each].value for each in step.needs})
        except LookupError as error:
            self._refuse([name], str(error))
            return []
        return [Call(name, step.tool, arguments)]

    def _succeeded(self, name: str) -> bool:
        return name in self._results and self._results[name].ok

    def _refuse(self, names: list[str], why: str) -> None:
        calls = [Call(name, self.plan[name].tool, self.plan[name].as_written) for name in names]
        self._results |= zip(names, self._toolbox.refuse(calls, why, user=self._user), strict=True)
