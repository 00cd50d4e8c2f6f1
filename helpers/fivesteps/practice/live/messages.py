"""What a client's set-up asks for, and the messages that a Live server sends."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...conversation import Json
from ..formats.gemini import fields, listed
from ..neutral import Refusal, pieces
from ..turns import ScriptedCall

INVALID, POLICY, INTERNAL = 1007, 1008, 1011  # WebSocket close codes
SILENCE = base64.b64encode(bytes(480)).decode()  # 10 ms of 16-bit samples, at 24 kHz


@dataclass
class Close(Exception):
    """A session has no error replies. The server closes it, and gives a reason."""

    code: int
    reason: str

    @classmethod
    def of(cls, refusal: Refusal) -> "Close":
        is_servers_fault = refusal.status == 429 or refusal.status >= 500
        return cls(INTERNAL if is_servers_fault else INVALID, refusal.message)


@dataclass(frozen=True)
class Setup:
    blocking: frozenset[str]  # the tools that the model waits for
    transcribes: bool
    sends_handles: bool
    handle: str  # of the session to resume, if any


def read_setup(setup: Json) -> Setup:
    modalities = listed(fields(setup.get("generation_config")).get("response_modalities"))
    if modalities not in ([], ["AUDIO"]):
        asked = ", ".join(modalities)
        raise Close(
            INVALID,
            f"The requested combination of response modalities ({asked}) is not supported by the model.",
        )
    groups = map(fields, listed(setup.get("tools")))
    declared = [tool for group in groups for tool in listed(group.get("function_declarations"))]
    for tool in declared:
        _check_parameters(tool.get("parameters", {}), tool["name"])
    return Setup(
        blocking=frozenset(tool["name"] for tool in declared if tool.get("behavior") == "BLOCKING"),
        transcribes="output_audio_transcription" in setup,
        sends_handles="session_resumption" in setup,
        handle=fields(setup.get("session_resumption")).get("handle", ""),
    )


def _check_parameters(schema: Json, tool: str) -> None:
    """`parameters` takes Gemini's own dialect, which is narrower than JSON Schema."""
    if "additional_properties" in fields(schema):
        raise Close(
            INVALID, f'Unknown name "additional_properties" in the parameters of {tool}: Cannot find field.'
        )
    for inner in [*schema.get("properties", {}).values(), *listed(schema.get("items"))]:
        _check_parameters(inner, tool)


def content(**parts: object) -> Json:
    return {"serverContent": parts}


def speech(text: str, transcribed: bool) -> Iterator[Json]:
    """A script has no voice, so its audio is silence."""
    audio = {"inlineData": {"mimeType": "audio/pcm;rate=24000", "data": SILENCE}}
    for piece in pieces(text):
        yield content(modelTurn={"role": "model", "parts": [audio]})
        if transcribed:
            yield content(outputTranscription={"text": piece})


def tool_call(calls: Sequence[ScriptedCall]) -> Json:
    asked = [{"id": call.id, "name": call.name, "args": call.fields} for call in calls]
    return {"toolCall": {"functionCalls": asked}}


def cancellation(ids: Sequence[str]) -> Json:
    return {"toolCallCancellation": {"ids": list(ids)}}


def go_away(seconds: float) -> Json:
    return {"goAway": {"timeLeft": f"{seconds:g}s"}}


def resumption(handle: str) -> Json:
    """With no handle, it says that the session can't be resumed at this point."""
    return {"sessionResumptionUpdate": {"newHandle": handle, "resumable": bool(handle)}}
