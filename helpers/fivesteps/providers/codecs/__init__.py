"""The five wire formats. A codec writes requests and reads replies, and does no I/O."""

from fivesteps.providers.codecs.anthropic_messages import Messages
from fivesteps.providers.codecs.base import Codec, Options, ToolSpec
from fivesteps.providers.codecs.gemini_content import GenerateContent
from fivesteps.providers.codecs.gemini_interactions import Interactions
from fivesteps.providers.codecs.openai_chat import ChatCompletions
from fivesteps.providers.codecs.openai_responses import Responses

__all__ = ["CODECS", "Codec", "Options", "ToolSpec"]

_ALL: list[type[Codec]] = [Responses, ChatCompletions, Messages, Interactions, GenerateContent]
CODECS = {codec.format: codec for codec in _ALL}
