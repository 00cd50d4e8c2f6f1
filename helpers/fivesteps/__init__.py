"""The five-step tool loop, on OpenAI, Anthropic and Gemini. Start reading at loop.py."""

from fivesteps.agent import Agent, Run, StillWaiting
from fivesteps.cache import CallCache
from fivesteps.conversation import Call, Event, Result, Turn, Usage
from fivesteps.providers import FORMATS, Model, ModelError, connect
from fivesteps.tools import AuditLog, RateLimit, Tool, Toolbox, ToolError, User, Waiting, stop_with, tool

__all__ = [
    "FORMATS",
    "Agent",
    "AuditLog",
    "Call",
    "CallCache",
    "Event",
    "Model",
    "ModelError",
    "RateLimit",
    "Result",
    "Run",
    "StillWaiting",
    "Tool",
    "ToolError",
    "Toolbox",
    "Turn",
    "Usage",
    "User",
    "Waiting",
    "connect",
    "stop_with",
    "tool",
]
