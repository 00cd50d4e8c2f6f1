"""Try a learner's pydantic class on a model's reply."""

import json
from typing import Any

from pydantic import BaseModel, ValidationError

from fivesteps.conversation import Json
from fivesteps.course.exercises import Trial, attempt, look_at


def expect_form(answer: Any) -> None:
    is_form = isinstance(answer, type) and issubclass(answer, BaseModel)
    look_at(answer).expect(is_form, "a class that extends pydantic's BaseModel")


def fill_in(form: type[BaseModel], reply: Json) -> Trial:
    """The trial's value is the form as plain data. A refusal is a ValidationError."""
    text = json.dumps(reply, ensure_ascii=False)
    return attempt(
        lambda: form.model_validate_json(text).model_dump(mode="json"),
        tried=f"the reply {text}",
        may_raise=ValidationError,
    )


def complaints(trial: Trial) -> str:
    """What a refusal tells the model."""
    if isinstance(trial.error, ValidationError):
        return "; ".join(each["msg"] for each in trial.error.errors())
    return ""


def expect_accepted(form: type[BaseModel], reply: Json) -> None:
    trial = fill_in(form, reply)
    if trial.refused:
        look_at(form, trial.tried).fail("it is accepted", got=f"a refusal: {complaints(trial)}")
    trial.expect(reply.items() <= trial.value.items(), "it is accepted, with the same values")
