"""Reasons to doubt an answer that can be seen without knowing the truth."""

from fivesteps.agent import Run
from fivesteps.evaluation.figures import unsupported_figures


def cautions(run: Run) -> list[str]:
    """Sentences to show beside the answer. A follow-up may draw on the runs before it."""
    if run.answer is None:
        return []
    runs = [run]
    while runs[-1].previous is not None:
        runs.append(runs[-1].previous)
    results = [result for each in runs for result in each.results]
    sources = [run.agent.instructions, *(each.question for each in runs), *(r.content for r in results)]
    found = []
    if not any(result.ok for result in results):
        found.append("Caution: no call succeeded, so this answer does not come from the data.")
    if figures := unsupported_figures(run.answer, sources):
        found.append(f"Caution: these figures are in no result: {'; '.join(figures)}. Go by the results.")
    return found
