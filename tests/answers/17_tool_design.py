# %% price_of right: close matches, on titled text
@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    for name, price in PRICES.items():
        if name.lower() == product.lower():
            return {"product": name, "price_lei": price}
    raise ToolError(f"Not found. Did you mean one of {get_close_matches(product.title(), PRICES)}?")


# %% price_of right: one suggestion, in lower case
@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    for name, price in PRICES.items():
        if name.lower() == product.lower():
            return {"product": name, "price_lei": price}
    close = get_close_matches(product.lower(), [name.lower() for name in PRICES], n=1)
    if not close:
        raise ToolError("We sell nothing like that. Ask the user.")
    raise ToolError(f"Call again with {close[0]}.")


# %% price_of right: a ranking of its own, and another result
from difflib import SequenceMatcher


@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    ranked = sorted(PRICES, key=lambda name: -SequenceMatcher(None, fold(name), fold(product)).ratio())
    if fold(ranked[0]) == fold(product):
        return {"lei": float(PRICES[ranked[0]])}
    raise ToolError(f"No {product!r}. Try: " + "; ".join(ranked[:3]))


# %% price_of right: close matches, as typed
@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    for name, price in PRICES.items():
        if name.lower() == product.lower():
            return {"product": name, "price_lei": price}
    raise ToolError(f"Try one of {get_close_matches(product.capitalize(), PRICES, cutoff=0.5)}.")


# %% price_of wrong: lists the whole catalogue
# says: three names at most
@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    for name, price in PRICES.items():
        if name.lower() == product.lower():
            return {"product": name, "price_lei": price}
    raise ToolError(f"Choose from {list(PRICES)}.")


# %% price_of wrong: guesses
# says: a ToolError
@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    [name] = get_close_matches(product.title(), PRICES, n=1, cutoff=0)
    return {"product": name, "price_lei": PRICES[name]}


# %% price_of wrong: an exception that the model never reads
# says: Only a ToolError
@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    for name, price in PRICES.items():
        if name.lower() == product.lower():
            return {"product": name, "price_lei": price}
    raise ValueError(f"Did you mean {get_close_matches(product.title(), PRICES)}?")


# %% price_of wrong: crashes when nothing is close
# says: IndexError
@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    for name, price in PRICES.items():
        if name.lower() == product.lower():
            return {"product": name, "price_lei": price}
    raise ToolError(f"Did you mean {get_close_matches(product.title(), PRICES)[0]}?")


# %% price_of wrong: always the same three
@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    for name, price in PRICES.items():
        if name.lower() == product.lower():
            return {"product": name, "price_lei": price}
    raise ToolError(f"Try {list(PRICES)[:3]}.")


# %% price_of wrong: capitals matter now
@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    if product in PRICES:
        return {"product": product, "price_lei": PRICES[product]}
    raise ToolError(f"Try {get_close_matches(product.title(), PRICES)}.")


# %% price_of wrong: capitals spoil the suggestions
# says: capitals
@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    for name, price in PRICES.items():
        if name.lower() == product.lower():
            return {"product": name, "price_lei": price}
    raise ToolError(f"Try {get_close_matches(product, PRICES)}.")


# %% price_of wrong: returns the advice as a result
# says: a ToolError
@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    for name, price in PRICES.items():
        if name.lower() == product.lower():
            return {"product": name, "price_lei": price}
    return {"did_you_mean": get_close_matches(product.title(), PRICES)}


# %% last_quarter right: a day before this quarter
from datetime import timedelta


def last_quarter(today):
    end = date(today.year, (today.month - 1) // 3 * 3 + 1, 1) - timedelta(days=1)
    return [f"{end.replace(month=end.month - back, day=1):%Y-%m}" for back in (2, 1, 0)]


# %% last_quarter right: by cases, as a tuple
def last_quarter(today):
    if today.month <= 3:
        return tuple(f"{today.year - 1}-{number}" for number in (10, 11, 12))
    first = (today.month - 1) // 3 * 3 - 2
    return tuple(f"{today.year}-{first + step:02}" for step in range(3))


# %% last_quarter right: a generator
def last_quarter(today):
    year, quarter = divmod(today.year * 4 + (today.month - 1) // 3 - 1, 4)
    for number in range(quarter * 3 + 1, quarter * 3 + 4):
        yield f"{year}-{number:02}"


# %% last_quarter wrong: the shop's own today
def last_quarter(today):
    year, quarter = divmod(TODAY.year * 4 + (TODAY.month - 1) // 3 - 1, 4)
    return [f"{year}-{quarter * 3 + step:02}" for step in (1, 2, 3)]


# %% last_quarter wrong: this quarter
def last_quarter(today):
    year, quarter = divmod(today.year * 4 + (today.month - 1) // 3, 4)
    return [f"{year}-{quarter * 3 + step:02}" for step in (1, 2, 3)]


# %% last_quarter wrong: a quarter's last month counts as the next
def last_quarter(today):
    year, quarter = divmod(today.year * 4 + today.month // 3 - 1, 4)
    return [f"{year}-{quarter * 3 + step:02}" for step in (1, 2, 3)]


# %% last_quarter wrong: no leading zero
def last_quarter(today):
    year, quarter = divmod(today.year * 4 + (today.month - 1) // 3 - 1, 4)
    return [f"{year}-{quarter * 3 + step}" for step in (1, 2, 3)]


# %% last_quarter wrong: newest first
# says: Oldest first
def last_quarter(today):
    year, quarter = divmod(today.year * 4 + (today.month - 1) // 3 - 1, 4)
    return [f"{year}-{quarter * 3 + step:02}" for step in (3, 2, 1)]


# %% last_quarter wrong: never last year
def last_quarter(today):
    _, quarter = divmod(today.year * 4 + (today.month - 1) // 3 - 1, 4)
    return [f"{today.year}-{quarter * 3 + step:02}" for step in (1, 2, 3)]


# %% find_tools right: recursion
def find_tools(tools, questions, user):
    if not questions:
        return []
    return search(Toolbox(tools).offered_to(user), questions[-1]) or find_tools(tools, questions[:-1], user)


# %% find_tools right: rank them all, then filter and cut
def find_tools(tools, questions, user):
    for question in questions[::-1]:
        found = [each for each in search(tools, question, limit=len(tools)) if each.permits(user)]
        if found:
            break
    return found[:3]


# %% find_tools right: the first search that finds any
def find_tools(tools, questions, user):
    mine = [each for each in tools if each.permits(user)]
    return next(filter(None, (search(mine, question) for question in reversed(questions))), [])


# %% find_tools wrong: only the latest question
# says: earlier question
def find_tools(tools, questions, user):
    mine = [each for each in tools if each.permits(user)]
    return search(mine, questions[-1])


# %% find_tools wrong: all the questions at once
def find_tools(tools, questions, user):
    mine = [each for each in tools if each.permits(user)]
    return search(mine, " ".join(questions))


# %% find_tools wrong: oldest first
def find_tools(tools, questions, user):
    mine = [each for each in tools if each.permits(user)]
    for question in questions:
        if found := search(mine, question):
            return found
    return []


# %% find_tools wrong: no roles
# says: may not call
def find_tools(tools, questions, user):
    for question in reversed(questions):
        if found := search(tools, question):
            return found
    return []


# %% find_tools wrong: filters after the cut
# says: before you search
def find_tools(tools, questions, user):
    for question in reversed(questions):
        if found := [each for each in search(tools, question) if each.permits(user)]:
            return found
    return []


# %% find_tools wrong: only one step back
def find_tools(tools, questions, user):
    mine = [each for each in tools if each.permits(user)]
    for question in reversed(questions[-2:]):
        if found := search(mine, question):
            return found
    return []


# %% find_tools wrong: None when nothing matches
def find_tools(tools, questions, user):
    mine = [each for each in tools if each.permits(user)]
    for question in reversed(questions):
        if found := search(mine, question):
            return found
    return None


# %% find_tools wrong: no limit
def find_tools(tools, questions, user):
    mine = [each for each in tools if each.permits(user)]
    for question in reversed(questions):
        if found := search(mine, question, limit=99):
            return found
    return []


# %% find_tools wrong: eats the conversation
# says: unchanged
def find_tools(tools, questions, user):
    mine = [each for each in tools if each.permits(user)]
    while questions:
        if found := search(mine, questions.pop()):
            return found
    return []
