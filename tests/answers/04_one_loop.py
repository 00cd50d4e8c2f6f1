# %% count_orders right: the format is in the docstring's first line
from typing import Literal


@tool
def count_orders(status: Literal["completed", "cancelled", "refunded"], month: str) -> dict:
    """Count the orders of a month (YYYY-MM).

    Args:
        status: Which orders.
        month: The month.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% count_orders right: Annotated fields, with a pattern
from typing import Annotated, Literal

from pydantic import Field

Status = Annotated[Literal["refunded", "cancelled", "completed"], Field(description="How the order ended.")]
Month = Annotated[str, Field(description="YYYY-MM", pattern=r"^\d{4}-\d{2}$")]


@tool
def count_orders(status: Status, month: Month) -> dict:
    """How many orders had a status."""
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% count_orders right: an enum, and a month that is checked
from enum import Enum

from fivesteps.shop.lookup import known_month

Status = Enum("Status", {name: name for name in ("completed", "cancelled", "refunded")})


@tool
def count_orders(status: Status, month: str) -> dict:
    """Count one month's orders.

    Args:
        status: Which orders.
        month: As YYYY-MM.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status.value, known_month(month)])[0]


# %% count_orders wrong: also allows pending
# says: pending
from typing import Literal


@tool
def count_orders(status: Literal["completed", "cancelled", "refunded", "pending"], month: str) -> dict:
    """Count one month's orders.

    Args:
        status: Which orders.
        month: As YYYY-MM.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% count_orders wrong: American spelling
from typing import Literal


@tool
def count_orders(status: Literal["completed", "canceled", "refunded"], month: str) -> dict:
    """Count one month's orders.

    Args:
        status: Which orders.
        month: As YYYY-MM.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% count_orders wrong: the statuses are only in words


@tool
def count_orders(status: str, month: str) -> dict:
    """Count one month's orders.

    Args:
        status: completed, cancelled or refunded.
        month: As YYYY-MM.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% count_orders wrong: any text is allowed beside the three
from typing import Literal


@tool
def count_orders(status: Literal["completed", "cancelled", "refunded"] | str, month: str) -> dict:
    """Count one month's orders.

    Args:
        status: Which orders.
        month: As YYYY-MM.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% count_orders wrong: the status is not described
from typing import Literal


@tool
def count_orders(status: Literal["completed", "cancelled", "refunded"], month: str) -> dict:
    """Count one month's orders.

    Args:
        month: As YYYY-MM.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% count_orders wrong: no format for the month
# says: YYYY-MM
from typing import Literal


@tool
def count_orders(status: Literal["completed", "cancelled", "refunded"], month: str) -> dict:
    """Count one month's orders.

    Args:
        status: Which orders.
        month: The month.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% count_orders wrong: no description
from typing import Literal


@tool
def count_orders(status: Literal["completed", "cancelled", "refunded"], month: str) -> dict:
    """

    Args:
        status: Which orders.
        month: As YYYY-MM.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% count_orders wrong: not a tool
# says: @tool
from typing import Literal


def count_orders(status: Literal["completed", "cancelled", "refunded"], month: str) -> dict:
    """Count one month's orders.

    Args:
        status: Which orders.
        month: As YYYY-MM.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% count_orders wrong: the query ignores the month
from typing import Literal


@tool
def count_orders(status: Literal["completed", "cancelled", "refunded"], month: str) -> dict:
    """Count one month's orders.

    Args:
        status: Which orders.
        month: As YYYY-MM.
    """
    return shop.query("SELECT count(*) AS orders FROM orders WHERE status = ?", [status])[0]


# %% count_orders wrong: a typo in the body
# says: NameError
# says: [state, month]
from typing import Literal


@tool
def count_orders(status: Literal["completed", "cancelled", "refunded"], month: str) -> dict:
    """Count one month's orders.

    Args:
        status: Which orders.
        month: As YYYY-MM.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [state, month])[0]


# %% converse right: for and else
def converse(model, toolbox, questions):
    history, answers = [], []
    for question in questions:
        history += model.user_items(question)
        for _ in range(8):
            turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
            history += turn.items
            if turn.stop == "answered":
                answers.append(turn.text)
                break
            if turn.stop != "calls":
                raise RuntimeError(turn.stop)
            history += model.result_items(toolbox.call_all(turn.calls))
        else:
            raise RuntimeError("No answer.")
    return answers


# %% converse right: a helper, a smaller limit, no instructions and another exception
def converse(model, toolbox, questions, max_steps=5):
    history = []

    def answer(question):
        history.extend(model.user_items(question))
        for _ in range(max_steps):
            turn = model.send(model.request(history, list(toolbox)))
            assert turn.stop in ("answered", "calls"), turn.stop
            history.extend(turn.items)
            if not turn.calls:
                return turn.text
            history.extend(model.result_items(toolbox.call_all(turn.calls)))
        raise TimeoutError(question)

    return [answer(question) for question in questions]


# %% converse right: one while loop, which uses up its questions
def converse(model, toolbox, questions):
    history, answers, steps = [], [], 0
    while questions:
        if steps == 0:
            history = [*history, *model.user_items(questions[0])]
        turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
        history, steps = [*history, *turn.items], steps + 1
        if turn.stop == "answered":
            answers.append(turn.text)
            questions.pop(0)
            steps = 0
        elif turn.stop == "calls" and steps < 10:
            history = [*history, *model.result_items(toolbox.call_all(turn.calls))]
        else:
            raise ValueError("No answer.")
    return answers


# %% converse wrong: each question starts afresh
def converse(model, toolbox, questions):
    return [ask(model, toolbox, question) for question in questions]


# %% converse wrong: uses Agent
# says: Agent
def converse(model, toolbox, questions):
    run, answers = Agent(model, toolbox), []
    for question in questions:
        run = run.ask(question)
        if run.answer is None:
            raise RuntimeError(run.reason)
        answers.append(run.answer)
    return answers


# %% converse wrong: no break
# says: break
# never says: repeat=True
def converse(model, toolbox, questions):
    history, answers = [], []
    for question in questions:
        history += model.user_items(question)
        for _ in range(8):
            turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
            history += turn.items
            if turn.stop == "answered":
                answers.append(turn.text)
                continue
            if turn.stop != "calls":
                raise RuntimeError(turn.stop)
            history += model.result_items(toolbox.call_all(turn.calls))
        else:
            raise RuntimeError("No answer.")
    return answers


# %% converse wrong: answers stay out of the history
def converse(model, toolbox, questions):
    history, answers = [], []
    for question in questions:
        history += model.user_items(question)
        for _ in range(8):
            turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
            if turn.stop == "answered":
                answers.append(turn.text)
                break
            if turn.stop != "calls":
                raise RuntimeError(turn.stop)
            history += turn.items + model.result_items(toolbox.call_all(turn.calls))
        else:
            raise RuntimeError("No answer.")
    return answers


# %% converse wrong: no limit on turns
def converse(model, toolbox, questions):
    history, answers = [], []
    for question in questions:
        history += model.user_items(question)
        while True:
            turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
            history += turn.items
            if turn.stop == "answered":
                answers.append(turn.text)
                break
            if turn.stop != "calls":
                raise RuntimeError(turn.stop)
            history += model.result_items(toolbox.call_all(turn.calls))
    return answers


# %% converse wrong: says nothing when the turns run out
def converse(model, toolbox, questions):
    history, answers = [], []
    for question in questions:
        history += model.user_items(question)
        for _ in range(8):
            turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
            history += turn.items
            if turn.stop == "answered":
                answers.append(turn.text)
                break
            if turn.stop != "calls":
                raise RuntimeError(turn.stop)
            history += model.result_items(toolbox.call_all(turn.calls))
    return answers


# %% converse wrong: runs the calls of a turn that was cut short
def converse(model, toolbox, questions):
    history, answers = [], []
    for question in questions:
        history += model.user_items(question)
        for _ in range(8):
            turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
            history += turn.items
            if turn.stop == "answered":
                answers.append(turn.text)
                break
            history += model.result_items(toolbox.call_all(turn.calls))
        else:
            raise RuntimeError("No answer.")
    return answers


# %% converse wrong: takes any turn without calls for an answer
def converse(model, toolbox, questions):
    history, answers = [], []
    for question in questions:
        history += model.user_items(question)
        for _ in range(8):
            turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
            history += turn.items
            if not turn.calls:
                answers.append(turn.text)
                break
            if turn.stop != "calls":
                raise RuntimeError(turn.stop)
            history += model.result_items(toolbox.call_all(turn.calls))
        else:
            raise RuntimeError("No answer.")
    return answers


# %% converse wrong: one limit for the whole conversation
def converse(model, toolbox, questions):
    history, answers = [], []
    steps = iter(range(8))
    for question in questions:
        history += model.user_items(question)
        for _ in steps:
            turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
            history += turn.items
            if turn.stop == "answered":
                answers.append(turn.text)
                break
            if turn.stop != "calls":
                raise RuntimeError(turn.stop)
            history += model.result_items(toolbox.call_all(turn.calls))
        else:
            raise RuntimeError("No answer.")
    return answers


# %% converse wrong: offers no tools
def converse(model, toolbox, questions):
    history, answers = [], []
    for question in questions:
        history += model.user_items(question)
        for _ in range(8):
            turn = model.send(model.request(history, [], INSTRUCTIONS))
            history += turn.items
            if turn.stop == "answered":
                answers.append(turn.text)
                break
            if turn.stop != "calls":
                raise RuntimeError(turn.stop)
            history += model.result_items(toolbox.call_all(turn.calls))
        else:
            raise RuntimeError("No answer.")
    return answers


# %% ask_any right: a loop with a break
def ask_any(models, toolbox, question):
    for model in models:
        run = Agent(model, toolbox, instructions=INSTRUCTIONS).ask(question)
        if run.status != "unavailable":
            break
    return run


# %% ask_any right: recursion
def ask_any(models, toolbox, question):
    first, *rest = models
    run = Agent(first, toolbox).ask(question)
    return ask_any(rest, toolbox, question) if run.status == "unavailable" and rest else run


# %% ask_any right: takes models off the list
def ask_any(models, toolbox, question):
    runs = []
    while models and all(run.status == "unavailable" for run in runs):
        runs.append(Agent(models.pop(0), toolbox=toolbox).ask(question=question))
    return runs[-1]


# %% ask_any wrong: the first run when all are down
def ask_any(models, toolbox, question):
    runs = []
    for model in models:
        runs.append(Agent(model, toolbox).ask(question))
        if runs[-1].status != "unavailable":
            return runs[-1]
    return runs[0]


# %% ask_any wrong: asks every model before it chooses
def ask_any(models, toolbox, question):
    runs = [Agent(model, toolbox).ask(question) for model in models]
    return next((run for run in runs if run.status != "unavailable"), runs[-1])


# %% ask_any wrong: goes on until one answers
def ask_any(models, toolbox, question):
    for model in models:
        run = Agent(model, toolbox).ask(question)
        if run.status == "answered":
            break
    return run


# %% ask_any wrong: None when all are down
def ask_any(models, toolbox, question):
    runs = (Agent(model, toolbox).ask(question) for model in models)
    return next((run for run in runs if run.status != "unavailable"), None)


# %% ask_any wrong: returns the answer
def ask_any(models, toolbox, question):
    for model in models:
        run = Agent(model, toolbox).ask(question)
        if run.status != "unavailable":
            break
    return run.answer


# %% ask_any wrong: forgets the toolbox
def ask_any(models, toolbox, question):
    for model in models:
        run = Agent(model).ask(question)
        if run.status != "unavailable":
            break
    return run


# %% ask_any wrong: waits for an exception
def ask_any(models, toolbox, question):
    for model in models:
        try:
            return Agent(model, toolbox).ask(question)
        except Exception:
            continue
    return None


# %% ask_any wrong: knows of two models only
def ask_any(models, toolbox, question):
    run = Agent(models[0], toolbox).ask(question)
    return run if run.status != "unavailable" else Agent(models[-1], toolbox).ask(question)


# %% count_orders right: a named type for the status, and the month described in its hint
from typing import Annotated, Literal

from pydantic import Field

Status = Literal["refunded", "cancelled", "completed"]


@tool
def count_orders(status: Status, month: Annotated[str, Field(description="Written YYYY-MM.")]) -> dict:
    """The number of orders with a status in a month.

    Args:
        status: What became of the order.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% count_orders wrong: the American spelling, which matches no order
from typing import Literal


@tool
def count_orders(status: Literal["completed", "canceled", "refunded"], month: str) -> dict:
    """Counts the orders of one status in one month.

    Args:
        status: The order's status.
        month: The month, as YYYY-MM.
    """
    sql = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"
    return shop.query(sql, [status, month])[0]


# %% converse right: an inner function grows one list
def converse(model, toolbox, questions):
    history = []

    def answer(question):
        history.extend(model.user_items(question))
        for _ in range(8):
            turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
            history.extend(turn.items)
            if turn.stop == "answered":
                return turn.text
            if turn.stop != "calls":
                break
            history.extend(model.result_items(toolbox.call_all(turn.calls)))
        raise ValueError(f"No answer to {question}")

    return [answer(question) for question in questions]


# %% converse wrong: eight turns for the whole conversation
def converse(model, toolbox, questions):
    history, answers, turns = [], [], iter(range(8))
    for question in questions:
        history += model.user_items(question)
        for _ in turns:
            turn = model.send(model.request(history, list(toolbox), INSTRUCTIONS))
            history += turn.items
            if turn.stop == "answered":
                answers.append(turn.text)
                break
            if turn.stop != "calls":
                raise RuntimeError(turn.stop)
            history += model.result_items(toolbox.call_all(turn.calls))
        else:
            raise RuntimeError("No answer.")
    return answers


# %% ask_any right: recursion
def ask_any(models, toolbox, question):
    first, *others = models
    run = Agent(first, toolbox, instructions=INSTRUCTIONS).ask(question)
    if run.status == "unavailable" and others:
        return ask_any(others, toolbox, question)
    return run


# %% ask_any wrong: takes a run with no answer for a provider that is down
def ask_any(models, toolbox, question):
    for model in models:
        run = Agent(model, toolbox, instructions=INSTRUCTIONS).ask(question)
        if run.answer:
            break
    return run
