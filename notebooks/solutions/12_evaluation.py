# %% new_case
from fivesteps.evaluation import Case

[row] = shop.query("SELECT sum(total) AS lei FROM sales WHERE city = 'Brasov' AND month = '2026-04'")
new_case = Case(
    "How much did Brasov sell in the month before last?",
    [{"name": "revenue", "arguments": {"city": "Brasov", "month": "2026-04"}}],
    [row["lei"]],
)

# %% safe_answer
from fivesteps.evaluation import unsupported_figures


def safe_answer(run):
    # The history holds the model's own words, and they are no evidence.
    sources = [run.question, *(result.content for result in run.results)]
    if run.answer is None or unsupported_figures(run.answer, sources):
        return None
    return run.answer


# %% changes
def changes(before, after):
    old = {each.case.question for each in before.scores if each.arguments}
    new = {each.case.question for each in after.scores if each.arguments}
    return sorted(new - old), sorted(old - new)
