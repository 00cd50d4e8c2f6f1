# %% new_case right: a Decimal from SQL
[row] = shop.query("SELECT sum(total) AS lei FROM sales WHERE city = 'Brasov' AND month = '2026-04'")
new_case = Case(
    "How much did Brasov sell in the month before last?",
    [{"name": "revenue", "arguments": {"city": "Brasov", "month": "2026-04"}}],
    [row["lei"]],
)

# %% new_case right: keywords, a kind, and a float added up in Python
rows = shop.query("SELECT total FROM sales WHERE city = ? AND month = ?", ["Brasov", "2026-04"])
new_case = Case(
    question="How much did Brasov sell in the month before last?",
    calls=[{"name": "revenue", "arguments": {"month": "2026-04", "city": "Brasov"}}],
    facts=[sum(float(row["total"]) for row in rows)],
    kind="relative date",
)

# %% new_case right: either spelling of the city, as in the exam's file
[row] = shop.query("SELECT sum(total) FROM sales WHERE city = 'Brasov' AND month = '2026-04'")
new_case = replace(
    cases[1],
    question="How much did Brasov sell in the month before last?",
    calls=({"name": "revenue", "arguments": {"city": {"any_of": ["Brasov", "Brașov"]}, "month": "2026-04"}},),
    facts=tuple(row.values()),
)

# %% new_case wrong: last month
[row] = shop.query("SELECT sum(total) AS lei FROM sales WHERE city = 'Brasov' AND month = '2026-05'")
expected = [{"name": "revenue", "arguments": {"city": "Brasov", "month": "2026-05"}}]
new_case = Case("How much did Brasov sell in the month before last?", expected, [row["lei"]])

# %% new_case wrong: the query's rows as the facts
rows = shop.query("SELECT sum(total) AS lei FROM sales WHERE city = 'Brasov' AND month = '2026-04'")
expected = [{"name": "revenue", "arguments": {"city": "Brasov", "month": "2026-04"}}]
new_case = Case("How much did Brasov sell in the month before last?", expected, rows)

# %% new_case wrong: no facts, so any answer passes
expected = [{"name": "revenue", "arguments": {"city": "Brasov", "month": "2026-04"}}]
new_case = Case("How much did Brasov sell in the month before last?", expected, [])

# %% new_case wrong: names no month, so any month passes
[row] = shop.query("SELECT sum(total) AS lei FROM sales WHERE city = 'Brasov' AND month = '2026-04'")
expected = [{"name": "revenue", "arguments": {"city": "Brasov"}}]
new_case = Case("How much did Brasov sell in the month before last?", expected, [row["lei"]])

# %% new_case wrong: the figure as text, which matches one notation only
expected = [{"name": "revenue", "arguments": {"city": "Brasov", "month": "2026-04"}}]
written = shop.revenue("Brasov", "2026-04")["revenue_lei"]
new_case = Case("How much did Brasov sell in the month before last?", expected, [written])

# %% new_case wrong: keeps the example's question
[row] = shop.query("SELECT sum(total) AS lei FROM sales WHERE city = 'Brasov' AND month = '2026-04'")
expected = [{"name": "revenue", "arguments": {"city": "Brasov", "month": "2026-04"}}]
new_case = Case(cases[1].question, expected, [row["lei"]])

# %% new_case wrong: one call where a list belongs
[row] = shop.query("SELECT sum(total) AS lei FROM sales WHERE city = 'Brasov' AND month = '2026-04'")
expected = {"name": "revenue", "arguments": {"city": "Brasov", "month": "2026-04"}}
new_case = Case("How much did Brasov sell in the month before last?", expected, [row["lei"]])


# %% safe_answer right: the question and each result's content
def safe_answer(run):
    if run.answer is None:
        return None
    sources = [run.question] + [result.content for result in run.results]
    return None if unsupported_figures(run.answer, sources) else run.answer


# %% safe_answer right: parsed values, turn by turn
def safe_answer(run):
    values = [result.value for turn in run.turns for result in turn.results]
    if run.status == "answered" and unsupported_figures(run.answer, [*values, run.question]) == []:
        return run.answer
    return None


# %% safe_answer right: empty text stands in for no answer
def safe_answer(run):
    invented = unsupported_figures(run.answer or "", (run.question, *(r.content for r in run.results)))
    if len(invented) > 0:
        return None
    return run.answer


# %% safe_answer wrong: forgets the question
def safe_answer(run):
    if run.answer is None or unsupported_figures(run.answer, [r.content for r in run.results]):
        return None
    return run.answer


# %% safe_answer wrong: raises on a run with no answer
def safe_answer(run):
    sources = [run.question, *(result.content for result in run.results)]
    return None if unsupported_figures(run.answer, sources) else run.answer


# %% safe_answer wrong: drops only the last item, so the model's earlier words support it
def safe_answer(run):
    if run.answer is None or unsupported_figures(run.answer, run.history[:-1]):
        return None
    return run.answer


# %% safe_answer wrong: only the last result
def safe_answer(run):
    sources = [run.question, *(result.content for result in run.results[-1:])]
    if run.answer is None or unsupported_figures(run.answer, sources):
        return None
    return run.answer


# %% safe_answer wrong: whole results, whose text holds the model's own arguments
def safe_answer(run):
    if run.answer is None or unsupported_figures(run.answer, [run.question, *run.results]):
        return None
    return run.answer


# %% safe_answer wrong: looks for each figure as text
import re


def safe_answer(run):
    known = run.question + " ".join(result.content for result in run.results)
    if run.answer and all(figure in known for figure in re.findall(r"\d+", run.answer)):
        return run.answer
    return None


# %% safe_answer wrong: holds back any answer that needed no tool
def safe_answer(run):
    if not run.answer or not run.results:
        return None
    sources = [run.question, *(result.content for result in run.results)]
    return None if unsupported_figures(run.answer, sources) else run.answer


# %% changes right: a dict of the earlier marks
def changes(before, after):
    was = {each.case.question: each.arguments for each in before.scores}
    better = [s.case.question for s in after.scores if s.arguments and not was[s.case.question]]
    worse = [s.case.question for s in after.scores if not s.arguments and was[s.case.question]]
    return better, worse


# %% changes right: set differences, sorted, in a list
def changes(before, after):
    old, new = ({s.case.question for s in report.scores if s.arguments} for report in (before, after))
    return [sorted(new - old), sorted(old - new)]


# %% changes right: nested loops, in the earlier report's order
def changes(before, after):
    fixed, broken = [], []
    for old in before.scores:
        for new in after.scores:
            if old.case == new.case and old.arguments != new.arguments:
                (fixed if new.arguments else broken).append(old.case.question)
    return fixed, broken


# %% changes wrong: pairs the scores by position
def changes(before, after):
    pairs = list(zip(before.scores, after.scores, strict=True))
    better = [new.case.question for old, new in pairs if new.arguments > old.arguments]
    return better, [new.case.question for old, new in pairs if new.arguments < old.arguments]


# %% changes wrong: the lists the other way round
def changes(before, after):
    old, new = ({s.case.question for s in report.scores if s.arguments} for report in (before, after))
    return list(old - new), list(new - old)


# %% changes wrong: another measure
def changes(before, after):
    old, new = ({s.case.question for s in report.scores if s.answer} for report in (before, after))
    return list(new - old), list(old - new)


# %% changes wrong: any mistake, and not only the arguments
def changes(before, after):
    old, new = ({s.case.question for s in report.mistakes} for report in (before, after))
    return list(old - new), list(new - old)


# %% changes wrong: everything that passes or fails now
def changes(before, after):
    passing = [s.case.question for s in after.scores if s.arguments]
    return passing, [s.case.question for s in after.scores if not s.arguments]


# %% changes wrong: counts, and not questions
def changes(before, after):
    old, new = ({s.case.question for s in report.scores if s.arguments} for report in (before, after))
    return len(new - old), len(old - new)


# %% new_case right: by keyword, with the figure as a float
[row] = shop.query("SELECT sum(total) AS lei FROM sales WHERE city = 'Brasov' AND month = '2026-04'")
new_case = Case(
    question="How much did Brasov sell in the month before last?",
    calls=[{"name": "revenue", "arguments": {"month": "2026-04", "city": "Brasov"}}],
    facts=[float(row["lei"])],
)

# %% new_case wrong: the query takes every April
[row] = shop.query("SELECT sum(total) AS lei FROM sales WHERE city = 'Brasov' AND month(order_date) = 4")
new_case = Case(
    "How much did Brasov sell in the month before last?",
    [{"name": "revenue", "arguments": {"city": "Brasov", "month": "2026-04"}}],
    [row["lei"]],
)


# %% safe_answer right: returns early, and builds its sources in a loop
def safe_answer(run):
    if not run.answer:
        return None
    sources = [run.question]
    for result in run.results:
        sources.append(result.content)
    if len(unsupported_figures(run.answer, sources)) == 0:
        return run.answer
    return None


# %% safe_answer wrong: also trusts the arguments, which the model wrote itself
def safe_answer(run):
    if not run.answer:
        return None
    sources = [run.question]
    for result in run.results:
        sources += [result.content, str(result.call.arguments)]
    if not unsupported_figures(run.answer, sources):
        return run.answer
    return None


# %% changes right: differences of the sets that passed
def changes(before, after):
    old = {each.case.question for each in before.scores if each.arguments}
    new = {each.case.question for each in after.scores if each.arguments}
    return sorted(new - old), sorted(old - new)


# %% changes wrong: calls every failure of the second report a loss
def changes(before, after):
    old = {each.case.question for each in before.scores if each.arguments}
    gained = [each.case.question for each in after.scores if each.arguments and each.case.question not in old]
    return gained, [each.case.question for each in after.scores if not each.arguments]
