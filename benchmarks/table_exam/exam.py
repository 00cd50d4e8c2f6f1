"""Score the table tools, and one tool that takes raw SQL, on questions whose truth is an SQL query.

python benchmarks/table_exam/exam.py SET REPLIES.jsonl --url http://127.0.0.1:PORT/v1 --model NAME

SET is a folder of clean CSV files and a questions.jsonl, each line of which has:
    id, kind, table   the table is a CSV file's name without its ending, and its name in SQL
    question          and, for a follow-up, "after": the earlier questions
    sql               DuckDB. A right answer states every cell of its result; null if the data can't answer

Each reply is saved as it comes, and a question that has one is not asked again. The server's key is read from
EXAM_API_KEY. Marking is by code: a figure may be rounded, and a question with no answer is right if the reply
has no figure that the question lacks. A reply that lists every group passes a "which" question only if it
names the right one first.
"""

import argparse
import json
import os
from collections import Counter
from pathlib import Path

import duckdb

from fivesteps import Agent, Toolbox, ToolError, connect, tool
from fivesteps.evaluation.cautions import cautions
from fivesteps.evaluation.figures import states, unsupported_figures
from fivesteps.tables import load, statements

TODAY = " Today is 2026-12-31."


def open_csv(path):
    db = duckdb.connect()
    db.read_csv(str(path)).to_table(path.stem)
    db.execute("SET enable_external_access = false; SET lock_configuration = true")
    return db


def with_tools(model, path):
    table = load(path, progress=False)
    return Agent(model, table.toolbox(), instructions=table.instructions() + TODAY, max_steps=4)


def with_sql(model, path):
    """It is told the columns, and the values of those that have few."""
    db, table = open_csv(path), load(path, progress=False)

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
    instructions = f"{table.instructions()}{TODAY} The table is {path.stem}, with the columns {columns}."
    return Agent(model, Toolbox([run_sql]), instructions=instructions, max_steps=4)


ARMS = {"tools": with_tools, "sql": with_sql}


def ask(agent, case):
    run = agent
    for question in [*case.get("after", []), case["question"]]:
        run = run.ask(question)
        if run.status == "unavailable":
            raise SystemExit(f"The server is not answering ({run.reason}). Run this again to go on.")
    return {
        "answer": run.answer,
        "calls": [[each.call.name, each.call.arguments, each.content] for each in run.results],
        "cautions": [line for line in statements(run) + cautions(run) if line.startswith("Caution")],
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
            columns = [c.values for c in load(path, progress=False).columns if winners[0] in (c.values or ())]
            rivals = {v for values in columns for v in values if not states(case["question"], v)}
            before = answer.casefold().partition(winners[0].casefold())[0]
            if any(states(before, rival) for rival in rivals - set(winners)):
                return False
    return all(states(answer, cell) for cell in cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("replies", type=Path)
    parser.add_argument("--url", help="without it, only the saved replies are marked")
    parser.add_argument("--model", default="local")
    parser.add_argument("--arm", choices=ARMS, action="append")
    parser.add_argument("--only", nargs="+", metavar="ID")
    args = parser.parse_args()
    cases = [json.loads(line) for line in (args.set / "questions.jsonl").read_text("utf-8").splitlines()]
    cases = [case for case in cases if not args.only or case["id"] in args.only]
    args.replies.touch()
    saved = {(r["arm"], r["id"]): r for r in map(json.loads, args.replies.read_text("utf-8").splitlines())}

    for arm in args.arm or ARMS:
        marks, by_kind = Counter(), Counter()
        for case in cases:
            path, reply = args.set / f"{case['table']}.csv", saved.get((arm, case["id"]))
            is_right(case, "", path)  # a fault in the truth should cost no request
            if reply is None and args.url:
                key = os.environ.get("EXAM_API_KEY", "none")
                settings = {"base_url": args.url, "api_key": key, "timeout": 900, "extra": {"temperature": 0}}
                model = connect("openai-chat", model=args.model, **settings)
                reply = {"arm": arm, "id": case["id"], "model": args.model} | ask(
                    ARMS[arm](model, path), case
                )
                with args.replies.open("a", encoding="utf-8") as file:
                    file.write(json.dumps(reply, ensure_ascii=False) + "\n")
            if reply is None:
                mark = "not asked"
            elif is_right(case, reply["answer"], path):
                mark = "right"
            elif reply["cautions"] or reply["answer"] is None:
                mark = "wrong, with a caution"
            else:
                mark = "wrong, with no caution"
            marks[mark] += 1
            by_kind[case["kind"]] += mark == "right"
            if mark.startswith("wrong"):
                print(f"  {arm} {case['id']}: {mark}", flush=True)
        print(f"{arm}, {len(cases)} questions: {dict(marks)}\n  right by kind: {dict(by_kind)}")


if __name__ == "__main__":
    main()
