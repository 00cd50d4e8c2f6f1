"""A Live session as a transcript. It has no `Run` to draw afterwards, so a log listens as it happens."""

import asyncio
import io
import wave
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from fivesteps.conversation import Call, User
from fivesteps.course.errors import SetupError

from .runs import Row, draw, said, signature, tagged
from .source import one_line
from .view import AMBER, BLUE, GREEN, GREY, PURPLE, RED, View, clip

SAMPLES_A_SECOND = 24_000
MOMENTS = ("call", "speech", "turn", "answer", "screen")


@dataclass
class _Speech:
    """What the model says and asks for in one go."""

    words: str = ""
    calls: list[View] = field(default_factory=list)
    has_ended: bool = False


class SessionLog:
    """Notes what crosses a session, in the order that your code sent it or read it."""

    def __init__(self, model: str = "scripted", user: User | None = None) -> None:
        self._model, self._user = model, user
        self._entries: list[Row | _Speech] = []
        self._audio = bytearray()
        self._unanswered: set[str] = set()
        self._has_spoken = False  # since the last question or result
        self._moments: Counter[str] = Counter()  # that nobody has waited for yet
        self._error: Exception | None = None

    def tap(self, session: Any) -> Any:
        """The same session, with this log listening in."""
        return _Tapped(session, self)

    def screen(self, text: str) -> None:
        """Stands for your application's screen."""
        self._entries.append(Row("Screen", "", GREEN, [said(text)]))
        self._moments["screen"] += 1

    async def until(self, moment: str, seconds: float = 30) -> None:
        """Wait for a moment since the user last spoke, while another task reads the session.

        Args:
            moment: A "call", a turn's "speech" (all sent, and still playing), the end of a "turn", a line on
                the "screen", or an "answer": a turn that ends after speech, with no call left open.
            seconds: How long to wait.
        """
        if moment not in MOMENTS:
            raise ValueError(f"There is no moment {moment!r}. Choose one of: {', '.join(MOMENTS)}.")
        clock = asyncio.get_running_loop().time
        deadline = clock() + seconds
        while not self._moments[moment]:
            if self._error:
                raise self._error
            if clock() > deadline:
                raise SetupError(f"No {moment} came within {seconds:g} seconds. So far:\n{self!r}")
            await asyncio.sleep(0.005)
        self._moments[moment] -= 1
        await asyncio.sleep(0)  # so that a task which that message started has begun

    def wav(self) -> bytes:
        """All that the model said, for `IPython.display.Audio`."""
        file = io.BytesIO()
        with wave.open(file, "wb") as sound:
            sound.setnchannels(1)
            sound.setsampwidth(2)
            sound.setframerate(SAMPLES_A_SECOND)
            sound.writeframes(self._audio)
        return file.getvalue()

    def view(self) -> View:
        return draw([self._as_row(entry) for entry in self._entries])

    def __repr__(self) -> str:
        return self.view().text

    def _repr_mimebundle_(self, **_: Any) -> Any:
        return self.view()._repr_mimebundle_()

    def _as_row(self, entry: Row | _Speech) -> Row:
        if isinstance(entry, Row):
            return entry
        lines = entry.calls
        if entry.words or not entry.calls:
            lines = [said(entry.words or "(audio, with no transcription)"), *entry.calls]
        if self._model == "scripted":
            return Row("Scripted model", "a script written by us", PURPLE, lines)
        return Row("Model", self._model, PURPLE, lines)

    def _user_said(self, text: str) -> None:
        who = "" if self._user is None else f"{self._user.role or 'id'} {self._user.id}"
        self._entries.append(Row("User", who, GREY, [said(text)]))
        self._has_spoken = False
        self._moments.clear()

    def _code_sent(self, response: Any) -> None:
        failed = "error" in (response.response or {})
        tag = f"answers {response.id}"
        if response.scheduling:
            tag += f", {response.scheduling.value}"
        color = RED if failed else BLUE
        line = tagged(tag, color, clip(one_line(response.response), 400))
        self._entries.append(Row("Your code", response.name or "", color, [line]))
        self._unanswered.discard(response.id)
        self._has_spoken = False

    def _server_sent(self, message: Any) -> None:
        if message.server_content:
            self._note_content(message.server_content)
        if message.tool_call:
            for each in message.tool_call.function_calls:
                asked = signature(Call(each.id, each.name, each.args or {}), 400)
                self._speech().calls.append(tagged(f"{each.id} asks for", PURPLE, asked))
                self._unanswered.add(each.id)
                self._moments["call"] += 1
        if message.tool_call_cancellation:
            self._unanswered -= set(message.tool_call_cancellation.ids)
            self._notice("tool_call_cancellation", ", ".join(message.tool_call_cancellation.ids))
        if message.go_away:
            self._notice("go_away", f"{message.go_away.time_left} left")
        if update := message.session_resumption_update:
            self._notice("session_resumption_update", "a new handle" if update.resumable else "not resumable")

    def _note_content(self, content: Any) -> None:
        parts = getattr(content.model_turn, "parts", None) or []
        for part in parts:
            if part.inline_data:
                self._audio += part.inline_data.data
                self._speech()
        if content.output_transcription and content.output_transcription.text:
            self._speech().words += content.output_transcription.text
        if content.generation_complete:
            self._moments["speech"] += 1
        self._has_spoken |= bool(parts)
        if content.interrupted:
            self._notice("interrupted", "")
            self._has_spoken = False
        if content.turn_complete:
            self._end_turn()

    def _end_turn(self) -> None:
        if self._entries and isinstance(self._entries[-1], _Speech):
            self._entries[-1].has_ended = True
        self._moments["turn"] += 1
        if self._has_spoken and not self._unanswered:
            self._moments["answer"] += 1

    def _speech(self) -> _Speech:
        """The one that is under way, or else a new one."""
        last = self._entries[-1] if self._entries else None
        if not isinstance(last, _Speech) or last.has_ended:
            last = _Speech()
            self._entries.append(last)
        return last

    def _notice(self, name: str, detail: str) -> None:
        line = tagged(name, AMBER, detail)
        last = self._entries[-1] if self._entries else None
        if isinstance(last, Row) and last.who == "Server":
            last.lines.append(line)
        else:
            self._entries.append(Row("Server", "", AMBER, [line]))


class _Tapped:
    def __init__(self, session: Any, log: SessionLog) -> None:
        self._session, self._log = session, log

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)

    async def send_realtime_input(self, **input: Any) -> None:
        if input.get("text"):
            self._log._user_said(input["text"])
        await self._session.send_realtime_input(**input)

    async def send_tool_response(self, *, function_responses: Any) -> None:
        from google.genai.types import FunctionResponse

        is_several = isinstance(function_responses, list | tuple)
        for each in function_responses if is_several else [function_responses]:
            self._log._code_sent(FunctionResponse.model_validate(each))
        await self._session.send_tool_response(function_responses=function_responses)

    async def receive(self) -> AsyncIterator[Any]:
        try:
            async for message in self._session.receive():
                self._log._server_sent(message)
                yield message
        except Exception as error:
            self._log._error = error
            raise
