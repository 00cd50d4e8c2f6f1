# %% price_of
from difflib import get_close_matches

from fivesteps import ToolError, tool


@tool
def price_of(product: str) -> dict:
    """The price of one product, in lei."""
    names = {name.lower(): name for name in PRICES}
    if name := names.get(product.lower()):
        return {"product": name, "price_lei": PRICES[name]}
    closest = ", ".join(names[each] for each in get_close_matches(product.lower(), names, n=3, cutoff=0))
    raise ToolError(f"No product has that name. The closest are: {closest}. Call again if one was meant.")


# %% last_quarter
def last_quarter(today):
    months_so_far = today.year * 12 + today.month - 1
    this_quarter = months_so_far - months_so_far % 3
    return [f"{count // 12}-{count % 12 + 1:02}" for count in range(this_quarter - 3, this_quarter)]


# %% find_tools
def find_tools(tools, questions, user):
    # Filter first, or tools that the user may not call would take up the three places.
    permitted = [each for each in tools if each.permits(user)]
    for question in reversed(questions):
        if found := search(permitted, question):
            return found
    return []
