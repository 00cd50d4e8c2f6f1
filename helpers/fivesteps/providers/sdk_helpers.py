"""The SDKs' own helpers for strict schemas. They compute, and send nothing."""

from typing import Any

from fivesteps.conversation import Json


def openais_strict_schema(schema: Json) -> Json:
    from openai import pydantic_function_tool
    from pydantic import BaseModel

    class Arguments(BaseModel):  # the helper takes only a model, so this one stands for the schema
        @classmethod
        def model_json_schema(cls, *args: Any, **kwargs: Any) -> Any:
            return schema

    return dict(pydantic_function_tool(Arguments)["function"]["parameters"])


def anthropics_strict_schema(schema: Json) -> Json:
    from anthropic import transform_schema

    return transform_schema(schema)
