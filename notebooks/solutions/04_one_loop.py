# %% count_orders
from typing import Literal

from fivesteps import tool


@tool
def count_orders(status: Literal["completed", "cancelled", "refunded"], month: str) -> dict:
    """How many orders of one month have a given status.

    Args:
        status: What became of the order.
        month: The month in which it was placed, as YYYY-MM.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% converse
from fivesteps.shop import INSTRUCTIONS


def converse(model, toolbox, questions, max_steps=8):
    history, answers = [], []
    for question in questions:
        history += model.user_items(question)
        for _ in range(max_steps):
            turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
            history += turn.items  # an answer is part of the conversation too
            if turn.stop != "calls":
                break
            history += model.result_items(toolbox.call_all(turn.calls))
        if turn.stop != "answered":
            raise RuntimeError(f"No answer to {question!r}: the last turn ended with {turn.stop}.")
        answers.append(turn.text)
    return answers


# %% ask_any
from fivesteps import Agent


def ask_any(models, toolbox, question):
    for model in models:
        # Each model starts from the question, because one format's history means nothing to another.
        run = Agent(model, toolbox).ask(question)
        if run.status != "unavailable":
            break
    return run
