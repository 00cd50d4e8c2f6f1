"""Does what the loop asks for: sends, runs, saves and tells. Blocking and async code share all of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from fivesteps import loop, tracing
from fivesteps.cache import CallCache
from fivesteps.conversation import Event, Json, ModelError, Result, Turn
from fivesteps.drivers import Actions, callback, in_thread
from fivesteps.keeping import Claim
from fivesteps.providers import Model
from fivesteps.tools import Toolbox

Listener = Callable[[Event], object]


@dataclass
class Errands:
    """Serves one stretch of one run.

    An exception, be it a cancellation, Ctrl-C or a callback's own, does not end the loop on the spot. It is
    kept in `stopped_by`, and from then on nothing new starts. So the loop winds down by itself, with a
    result for every call and every turn saved, and the caller raises the exception afterwards.
    """

    run: Any  # the latest state that the loop has shown
    model: Model
    toolbox: Toolbox
    claim: Claim
    cache: CallCache | None
    stream: bool
    listeners: Sequence[Listener]
    stopped_by: BaseException | None = field(default=None, init=False)

    def serve(self, steps: loop.Loop[Any]) -> Actions[None]:
        outcome: Any = None
        while True:
            try:
                need = steps.send(outcome)
            except StopIteration as end:
                self.run = end.value
                return
            match need:
                case loop.Send(request):
                    outcome = yield from self._caught(self._send(request))
                case loop.RunCalls():
                    outcome = yield from self._run_calls(need)
                case loop.Decide():
                    outcome = yield from self._decide(need)
                case loop.Save(run):
                    outcome = yield from self._caught(self._save(run))
                case Event():
                    self.run = need.run
                    yield from self.tell(need)

    def tell(self, event: Event) -> Actions[None]:
        """Listeners hear of everything, even while the run winds down, so no turn goes unbilled."""
        for listener in self.listeners:
            try:
                yield callback(listener, event)
            except GeneratorExit:
                raise
            except BaseException as exception:
                self.stopped_by = self.stopped_by or exception

    def _caught(self, actions: Actions[Any]) -> Actions[Any]:
        try:
            return (yield from actions)
        except GeneratorExit:
            raise
        except BaseException as exception:
            self.stopped_by = self.stopped_by or exception
            return None

    def _save(self, run: Any) -> Actions[None]:
        self.run = run
        yield self.claim.save(run)

    def _send(self, request: Json) -> Actions[Turn | ModelError | None]:
        if self.stopped_by:
            return None
        if self.cache and not self.run.turns:
            cached: Turn | None = yield in_thread(
                partial(self.cache.find, self.model, self.run.user, request)
            )
            if cached:
                return cached
        try:
            with tracing.request_span(self.model) as span:
                turn = yield from self.model.sending(request, self._pass_on_text if self.stream else None)
                tracing.note_turn(span, turn)
        except ModelError as error:
            return error
        return turn

    def _pass_on_text(self, text: str) -> Actions[None]:
        for listener in self.listeners:
            yield callback(listener, Event("text", self.run, text=text))

    def _run_calls(self, need: loop.RunCalls) -> Actions[list[Result]]:
        refusal = "the run was cancelled" if self.stopped_by else need.refusal
        calls = self.toolbox.checked(need.calls, self.run.user, refusal)
        yield from self._caught(calls.running())
        all_worked = all(result.ok for result in calls.results)
        if self.cache and len(self.run.turns) == 1 and calls.results and all_worked:
            yield from self._caught(self._remember(self.cache))
        return calls.results

    def _remember(self, cache: CallCache) -> Actions[None]:
        yield in_thread(partial(cache.keep, self.model, self.run.user, self.run.turns[0]))

    def _decide(self, need: loop.Decide) -> Actions[Result | None]:
        if self.stopped_by:
            return None
        write = self.toolbox.decided(need.call, need.shown, need.decision, self.run.user)
        yield from self._caught(write.running())
        return write.result
