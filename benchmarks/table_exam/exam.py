"""Score the table tools, and one tool that takes raw SQL, on questions whose truth is an SQL query.

python benchmarks/table_exam/exam.py SET REPLIES.jsonl --local

SET is a folder of clean CSV files and a questions.jsonl, each line of which has:
    id, kind, table   the table is a CSV file's name without its ending, and its name in SQL
    question          and, for a follow-up, "after": the earlier questions
    sql               DuckDB. A right answer states every cell of its result; null if the data can't answer

Each reply is saved as it comes, and a question that has one is not asked again. With neither --local nor
--url, the saved replies are only marked. Both arms are told that today is 2026-12-31.

Marking is by code: a figure may be rounded, a value may be in the plural, and a question with no answer is
right if the reply has no figure that the question lacks. A reply that lists every group passes a "which"
question only if it names the right one first.
"""

import argparse
import calendar
import json
import os
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import cache
from pathlib import Path

import duckdb

from fivesteps import Agent, Toolbox, ToolError, connect, tool
from fivesteps.course.modes import find_sources
from fivesteps.evaluation.cautions import cautions
from fivesteps.evaluation.figures import states, unsupported_figures
from fivesteps.tables import load, statements

TODAY = date(2026, 12, 31)
MARKS = ["right", "wrong with a caution", "wrong with none", "not asked"]


def open_csv(path):
    db = duckdb.connect()
    db.read_csv(str(path)).to_table(path.stem)
    db.execute("SET enable_external_access = false; SET lock_configuration = true")
    return db


@cache
def table_of(path):
    return load(path, progress=False)


def instructions_for(table):
    return f"{table.instructions()} Today is {TODAY}."


def with_tools(model, path):
    table = table_of(path)
    return Agent(model, table.toolbox(today=TODAY), instructions=instructions_for(table), max_steps=4)


def with_sql(model, path):
    """It is told the columns, and the values of those that have few."""
    db, table = open_csv(path), table_of(path)

    @tool
    def run_sql(query: str) -> list[dict[str, object]]:
        """Run one DuckDB SELECT."""
        with db.cursor() as cursor:
            cursor.begin()  # and never commit
            try:
                rows = cursor.execute(query).fetchmany(50)
            except duckdb.Error as error:
                raise ToolError(str(error)[:300]) from error
            names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    columns = json.dumps(table.toolbox().call("describe_table", {}).value["columns"], ensure_ascii=False)
    instructions = (
        f"{instructions_for(table)} The table is {path.stem}, with the columns {columns}. "
        "Get each figure by calling the tool run_sql. In its query, put column names in double quotes."
    )
    return Agent(model, Toolbox([run_sql]), instructions=instructions, max_steps=4)


ARMS = {"tools": with_tools, "sql": with_sql}


def ask(model, arm, case, folder):
    run, started = ARMS[arm](model, folder / f"{case['table']}.csv"), time.monotonic()
    for question in [*case.get("after", []), case["question"]]:
        run = run.ask(question)
        if run.status == "unavailable":
            raise SystemExit(f"The server is not answering ({run.reason}). Run this again to go on.")
    beside = cautions(run)
    if arm == "tools":
        beside = statements(run) + beside
    return {
        "arm": arm,
        "id": case["id"],
        "model": model.name,
        "answer": run.answer,
        "status": run.status,
        "seconds": round(time.monotonic() - started),
        "calls": [[each.call.name, each.call.arguments, each.content] for each in run.results],
        "cautions": [line for line in beside if line.startswith("Caution")],
    }


def is_right(case, answer, path):
    if answer is None:
        return False
    if case["sql"] is None:
        return not unsupported_figures(answer, [case["question"]])
    with open_csv(path) as db:
        cells = [cell for row in db.execute(case["sql"]).fetchall() for cell in row]
        if not cells or None in cells:
            raise SystemExit(f"The SQL of {case['id']} gives no value.")
        if case["kind"] == "which":
            winners = [str(cell) for cell in cells]
            columns = [c.values for c in table_of(path).columns if winners[0] in (c.values or ())]
            rivals = {v for values in columns for v in values if not mentions(case["question"], v)}
            before = re.split("|".join(map(re.escape, wordings(winners[0]))), answer, flags=re.IGNORECASE)[0]
            if any(mentions(before, rival) for rival in rivals - set(winners)):
                return False
    return all(mentions(answer, cell) for cell in cells)


def wordings(cell):
    """The month 2026-05 may be called May, and Factory may be factories."""
    if month := re.fullmatch(r"\d{4}-(\d\d)", str(cell)):
        return [cell, calendar.month_name[int(month[1])]]
    if isinstance(cell, str) and re.search(r"[^\W\d]{3}$", cell):
        return [cell, f"{cell}s", f"{cell}es", re.sub("y$", "ies", cell)]
    return [cell]


def mentions(text, cell):
    return any(states(text, wording) for wording in wordings(cell))


def mark(case, reply, path):
    if reply is None:
        return "not asked"
    if is_right(case, reply["answer"], path):
        return "right"
    if reply["cautions"] or reply["answer"] is None:
        return "wrong with a caution"
    return "wrong with none"


def report(arm, cases, saved, folder):
    marks, asked, right, needless = Counter(), Counter(), Counter(), 0
    for case in cases:
        reply = saved.get((arm, case["id"]))
        earned = mark(case, reply, folder / f"{case['table']}.csv")
        marks[earned] += 1
        asked[case["kind"]] += reply is not None
        if earned == "right":
            right[case["kind"]] += 1
            needless += bool(reply["cautions"]) and case["sql"] is not None
        elif reply:
            print(f"  {arm} {case['id']}: {earned}")
    print(f"{arm}, {len(cases)} questions: " + ", ".join(f"{marks[each]} {each}" for each in MARKS))
    print(f"  right figures that got a needless caution: {needless}")
    print("  right by kind: " + ", ".join(f"{kind} {right[kind]}/{count}" for kind, count in asked.items()))


def model_of(args):
    name, url, key = args.model, args.url, os.environ.get("EXAM_API_KEY", "none")
    if args.local:
        source = find_sources("local", {}, args.model)["openai"]
        name, url, key = source.model, source.url, source.key
    settings = {"temperature": 0, "max_tokens": 400}
    return connect("openai-chat", model=name, base_url=url, api_key=key, timeout=900, extra=settings)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("replies", type=Path)
    parser.add_argument("--local", action="store_true", help="ask the model of local mode")
    parser.add_argument("--url", help="ask this Chat Completions server, with the key in EXAM_API_KEY")
    parser.add_argument("--model")
    parser.add_argument("--arm", choices=ARMS, action="append", help="by default, both")
    parser.add_argument("--only", nargs="+", metavar="ID")
    parser.add_argument("--limit", type=int, metavar="N", help="stop after N new replies")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="ask N questions at once")
    args = parser.parse_args()
    cases, arms = read_lines(args.set / "questions.jsonl"), args.arm or list(ARMS)
    cases = [case for case in cases if not args.only or case["id"] in args.only]
    cases.sort(key=lambda case: case["table"])  # a table's questions share the start of their prompt
    for case in cases:  # a fault in the truth should cost no request
        is_right(case, "", args.set / f"{case['table']}.csv")
    args.replies.touch()
    saved = {(reply["arm"], reply["id"]): reply for reply in read_lines(args.replies)}

    waiting = [(arm, case) for arm in arms for case in cases if (arm, case["id"]) not in saved]
    if waiting and (args.local or args.url):
        model = model_of(args)
        with ThreadPoolExecutor(args.jobs) as pool:
            for reply in pool.map(lambda each: ask(model, *each, args.set), waiting[: args.limit]):
                saved[reply["arm"], reply["id"]] = reply
                with args.replies.open("a", encoding="utf-8") as file:
                    file.write(json.dumps(reply, ensure_ascii=False) + "\n")
                print(f"asked {reply['arm']} {reply['id']} in {reply['seconds']} s", flush=True)
    for arm in arms:
        report(arm, cases, saved, args.set)


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


if __name__ == "__main__":
    main()
