# %% delivery_tool right: catches KeyError
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            raise ToolError(f"Unknown city. We deliver to: {', '.join(couriers.cities)}.") from None

    return delivery_days


# %% delivery_tool right: looks in the list first
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        if city not in couriers.cities:
            raise ToolError(f"No courier goes to {city}. Choose from {sorted(couriers.cities)}")
        return couriers.days(city)

    return delivery_days


# %% delivery_tool right: a plain function, which raises the rest again
def delivery_tool(couriers):
    def days_to(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except Exception as error:
            if isinstance(error, KeyError):
                raise ToolError("Known cities: " + " / ".join(couriers.cities)) from error
            raise

    return days_to


# %% delivery_tool right: wraps the other exceptions, for the log
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            raise ToolError(f"Unknown city. We deliver to: {', '.join(couriers.cities)}.") from None
        except Exception as error:
            raise RuntimeError("The couriers are down") from error

    return delivery_days


# %% delivery_tool wrong: an outage reads as an unknown city
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except Exception:
            raise ToolError(f"Unknown city. We deliver to: {', '.join(couriers.cities)}.") from None

    return delivery_days


# %% delivery_tool wrong: an IndexError in an outage reads as an unknown city
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except LookupError:
            raise ToolError(f"Unknown city. We deliver to: {', '.join(couriers.cities)}.") from None

    return delivery_days


# %% delivery_tool wrong: lists the shop's cities, not the couriers'
from fivesteps.shop import CITIES


def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            raise ToolError(f"Unknown city. We deliver to: {', '.join(CITIES)}.") from None

    return delivery_days


# %% delivery_tool wrong: lists only some cities
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            raise ToolError(f"Unknown city. We deliver to: {', '.join(couriers.cities[:3])}.") from None

    return delivery_days


# %% delivery_tool wrong: lists no cities
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            raise ToolError("Unknown city.") from None

    return delivery_days


# %% delivery_tool wrong: returns the message as if it were a result
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            return f"Unknown city. We deliver to: {', '.join(couriers.cities)}."

    return delivery_days


# %% delivery_tool wrong: raises the lesson's Failure, which a toolbox keeps private
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            raise Failure(
                "unknown_city", f"Unknown city. We deliver to: {', '.join(couriers.cities)}."
            ) from None

    return delivery_days


# %% delivery_tool wrong: still passes on the text of other exceptions
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            raise ToolError(f"Unknown city. We deliver to: {', '.join(couriers.cities)}.") from None
        except Exception as error:
            raise ToolError(f"The couriers failed: {error}") from error

    return delivery_days


# %% delivery_tool wrong: passes on the text of a timeout
# says: was sent a password
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            raise ToolError(f"Unknown city. We deliver to: {', '.join(couriers.cities)}.") from None
        except TimeoutError as error:
            raise ToolError(str(error)) from error

    return delivery_days


# %% delivery_tool wrong: hides an outage from the log
# says: nothing was logged
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            raise ToolError(f"Unknown city. We deliver to: {', '.join(couriers.cities)}.") from None
        except Exception:
            raise ToolError("The couriers are down.") from None

    return delivery_days


# %% delivery_tool wrong: an outage becomes a figure
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            raise ToolError(f"Unknown city. We deliver to: {', '.join(couriers.cities)}.") from None
        except Exception:
            return 0

    return delivery_days


# %% delivery_tool wrong: forgets to return the days
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            couriers.days(city)
        except KeyError:
            raise ToolError(f"Unknown city. We deliver to: {', '.join(couriers.cities)}.") from None

    return delivery_days


# %% delivery_tool wrong: runs the cities together
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except KeyError:
            raise ToolError(f"Unknown city. We deliver to: {''.join(couriers.cities)}.") from None

    return delivery_days


# %% fit_rows right: counts down
def fit_rows(rows, cap):
    for count in range(len(rows), -1, -1):
        text = json.dumps({"rows": rows[:count], "missing": len(rows) - count})
        if len(text) <= cap:
            return text
    return None


# %% fit_rows right: counts up
def fit_rows(rows, cap):
    def text(count):
        return json.dumps({"missing": len(rows) - count, "rows": rows[:count]})

    count = 0
    while count < len(rows) and len(text(count + 1)) <= cap:
        count += 1
    return text(count)


# %% fit_rows right: bisects
from bisect import bisect_right


def fit_rows(rows, cap):
    def text(count):
        return json.dumps({"rows": rows[:count], "missing": len(rows) - count})

    return text(bisect_right(range(len(rows) + 1), cap, key=lambda count: len(text(count))) - 1)


# %% fit_rows right: uses the lesson's to_json, which fits more in
def fit_rows(rows, cap):
    for count in range(len(rows), -1, -1):
        text = to_json({"rows": rows[:count], "missing": len(rows) - count}).decode()
        if len(text) <= cap:
            return text
    return None


# %% fit_rows wrong: wastes a row that fits exactly
def fit_rows(rows, cap):
    for count in range(len(rows), -1, -1):
        text = json.dumps({"rows": rows[:count], "missing": len(rows) - count})
        if len(text) < cap:
            return text
    return None


# %% fit_rows wrong: one character too many
def fit_rows(rows, cap):
    for count in range(len(rows), -1, -1):
        text = json.dumps({"rows": rows[:count], "missing": len(rows) - count})
        if len(text) <= cap + 1:
            return text
    return None


# %% fit_rows wrong: never tries no rows
def fit_rows(rows, cap):
    for count in range(len(rows), 0, -1):
        text = json.dumps({"rows": rows[:count], "missing": len(rows) - count})
        if len(text) <= cap:
            return text
    return None


# %% fit_rows wrong: never tries all the rows
def fit_rows(rows, cap):
    for count in range(len(rows) - 1, -1, -1):
        text = json.dumps({"rows": rows[:count], "missing": len(rows) - count})
        if len(text) <= cap:
            return text
    return None


# %% fit_rows wrong: keeps the last rows
def fit_rows(rows, cap):
    for count in range(len(rows), -1, -1):
        text = json.dumps({"rows": rows[len(rows) - count :], "missing": len(rows) - count})
        if len(text) <= cap:
            return text
    return None


# %% fit_rows wrong: reports the number kept
def fit_rows(rows, cap):
    for count in range(len(rows), -1, -1):
        text = json.dumps({"rows": rows[:count], "missing": count})
        if len(text) <= cap:
            return text
    return None


# %% fit_rows wrong: measures the rows alone
def fit_rows(rows, cap):
    for count in range(len(rows), -1, -1):
        text = json.dumps({"rows": rows[:count], "missing": len(rows) - count})
        if len(json.dumps(rows[:count])) <= cap:
            return text
    return None


# %% fit_rows wrong: measures with a count of one digit
def fit_rows(rows, cap):
    for count in range(len(rows), -1, -1):
        text = json.dumps({"rows": rows[:count], "missing": len(rows) - count})
        if len(json.dumps({"rows": rows[:count], "missing": 0})) <= cap:
            return text
    return None


# %% fit_rows wrong: returns a dict
def fit_rows(rows, cap):
    for count in range(len(rows), -1, -1):
        text = json.dumps({"rows": rows[:count], "missing": len(rows) - count})
        if len(text) <= cap:
            return json.loads(text)
    return None


# %% fit_rows wrong: slices the text
def fit_rows(rows, cap):
    return json.dumps({"rows": rows, "missing": 0})[:cap]


# %% fit_rows wrong: still halves
def fit_rows(rows, cap):
    shown = rows
    while len(text := json.dumps({"rows": shown, "missing": len(rows) - len(shown)})) > cap:
        shown = shown[: len(shown) // 2]
    return text


# %% fit_rows wrong: skips a long row, and keeps later ones
def fit_rows(rows, cap):
    kept = []
    for row in rows:
        if len(json.dumps({"rows": [*kept, row], "missing": len(rows) - len(kept) - 1})) <= cap:
            kept.append(row)
    return json.dumps({"rows": kept, "missing": len(rows) - len(kept)})


# %% fit_rows wrong: takes rows out of the caller's list
def fit_rows(rows, cap):
    missing = 0
    while len(json.dumps({"rows": rows, "missing": missing})) > cap:
        rows.pop()
        missing += 1
    return json.dumps({"rows": rows, "missing": missing})


# %% text_for right: reads the status
def text_for(run):
    grounded = not run.results or any(result.ok for result in run.results)
    if run.status == "answered" and grounded:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for right: the lesson's no_data, and the answer in place of the status
def text_for(run):
    no_data = run.results and not any(result.ok for result in run.results)
    return "Sorry, I could not look that up." if no_data or run.answer is None else run.answer


# %% text_for right: walks the turns
def text_for(run):
    sorry = "Sorry, I could not look that up."
    if not run.answer:
        return sorry
    if not any(each.calls for each in run.turns):
        return run.answer
    for each in run.turns:
        if any(result.error is None for result in each.results):
            return run.answer
    return sorry


# %% text_for wrong: trusts any answer
def text_for(run):
    if run.status == "answered":
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: wants every call to have worked
def text_for(run):
    grounded = not run.results or all(result.ok for result in run.results)
    if run.status == "answered" and grounded:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: refuses an answer that needed no call
def text_for(run):
    grounded = any(result.ok for result in run.results)
    if run.status == "answered" and grounded:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: looks only at the last result
def text_for(run):
    grounded = not run.results or run.results[-1].ok
    if run.status == "answered" and grounded:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: looks only at the first result
def text_for(run):
    grounded = not run.results or run.results[0].ok
    if run.status == "answered" and grounded:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: looks only at the first turn
def text_for(run):
    grounded = not run.results or any(result.ok for result in run.turns[0].results)
    if run.status == "answered" and grounded:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: never asks whether there is an answer
def text_for(run):
    grounded = not run.results or any(result.ok for result in run.results)
    if grounded:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: knows only one way to stop
def text_for(run):
    grounded = not run.results or any(result.ok for result in run.results)
    if run.status != "step_limit" and grounded:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: shows the words of a turn that was cut short
def text_for(run):
    grounded = not run.results or any(result.ok for result in run.results)
    if run.turns and run.turns[-1].text and grounded:
        return run.turns[-1].text
    return "Sorry, I could not look that up."


# %% text_for wrong: knows only one way for a call to fail
def text_for(run):
    grounded = not run.results or any(result.error != "tool_failed" for result in run.results)
    if run.status == "answered" and grounded:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: takes the word error in a result for a failure
def text_for(run):
    grounded = not run.results or any("error" not in result.content for result in run.results)
    if run.status == "answered" and grounded:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: reads the lesson's run, not its own
def text_for(run):
    grounded = not asked.results or any(result.ok for result in asked.results)
    if run.status == "answered" and grounded:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: changes the apology
def text_for(run):
    grounded = not run.results or any(result.ok for result in run.results)
    if run.status == "answered" and grounded:
        return run.answer
    return "Sorry, I couldn't look that up."


# %% delivery_tool right: looks in the list before it asks
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        if city in couriers.cities:
            return couriers.days(city)
        raise ToolError(f"We deliver only to {couriers.cities}.")

    return delivery_days


# %% delivery_tool wrong: takes an IndexError for an unknown city too
def delivery_tool(couriers):
    @tool
    def delivery_days(city: str) -> int:
        """How many days a parcel takes to reach a city."""
        try:
            return couriers.days(city)
        except LookupError:
            raise ToolError(f"We deliver only to {couriers.cities}.") from None

    return delivery_days


# %% fit_rows right: the first text that fits, counting down
def fit_rows(rows, cap):
    counts = range(len(rows), -1, -1)
    texts = (json.dumps({"rows": rows[:n], "missing": len(rows) - n}) for n in counts)
    return next(text for text in texts if len(text) <= cap)


# %% fit_rows wrong: counts down, but never reaches no rows
def fit_rows(rows, cap):
    for n in range(len(rows), 0, -1):
        text = json.dumps({"rows": rows[:n], "missing": len(rows) - n})
        if len(text) <= cap:
            return text
    return None


# %% text_for right: names the two conditions
def text_for(run):
    all_failed = run.results and all(result.error for result in run.results)
    if run.answer and not all_failed:
        return run.answer
    return "Sorry, I could not look that up."


# %% text_for wrong: trusts only the first call
def text_for(run):
    if run.answer and (not run.results or run.results[0].ok):
        return run.answer
    return "Sorry, I could not look that up."
