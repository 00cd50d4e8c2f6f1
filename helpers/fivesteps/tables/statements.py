"""What to show beside an answer about a table."""

from fivesteps import Run


def statements(run: Run) -> list[str]:
    """What each call computed, and the caution on the last of them. None of it is the model's wording."""
    results = [each.value for each in run.results if each.ok and each.call.name == "aggregate"]
    lines = [f"Computed: {result['computed']}." for result in results if "computed" in result]
    if results and "caution" in results[-1]:
        lines.append(f"Caution: {results[-1]['caution']}")
    return lines
