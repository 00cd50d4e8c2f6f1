"""The built-in model: a warm question on the shop, and what our wrapping adds to the bare server.

Run it on idle cores: `python benchmarks/local.py [FILE.gguf]`. It takes about two minutes on two.
"""

import json
import statistics
import sys
import time
import urllib.request
from pathlib import Path

from fivesteps import Agent, Toolbox, connect
from fivesteps.conversation import Json
from fivesteps.course import start
from fivesteps.course.local_mode import download_model
from fivesteps.local import servers
from fivesteps.shop import INSTRUCTIONS, Shop

WARM_UP = "How much did we sell in Sibiu in January 2026?"
QUESTIONS = [
    "How much did we sell in Cluj in May 2026?",
    "How much did user 482 spend in April 2026?",
    "What were the sales in Iasi last month?",
    "Give me the revenue of Brasov for March 2026.",
    "What did customer 17 spend in February 2026?",
    "Total sales for Timisoara in April 2026, please.",
    "How much did user 90 spend last month?",
]


def bare(server: servers.Server, body: Json) -> tuple[float, Json]:
    """The seconds that llama.cpp takes with nothing of ours in the way, and its reply."""
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {server.key}"}
    request = urllib.request.Request(f"{server.url}/v1/chat/completions", json.dumps(body).encode(), headers)
    began = time.perf_counter()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        reply = json.load(response)
    return time.perf_counter() - began, reply


def working_seconds(reply: Json) -> float:
    """By the server's own clock. Taking this away leaves the overhead, without the model's own noise."""
    return float(reply["timings"]["prompt_ms"] + reply["timings"]["predicted_ms"]) / 1000


def main(path: Path) -> None:
    lesson = start("benchmark", "local", model=str(path))
    server = servers.ensure_running(path)
    questions, added = [], []
    with Shop() as shop:
        toolbox = Toolbox([shop.revenue, shop.customer_spend])
        agent = Agent(connect("openai-chat"), toolbox, instructions=INSTRUCTIONS)
        print(f"{'seconds':>8} {'added':>8} requests")
        for question in [WARM_UP, *QUESTIONS]:
            already, began = len(lesson.exchanges), time.perf_counter()
            run = agent.ask(question)
            seconds = time.perf_counter() - began
            if run.status != "answered":
                raise SystemExit(f"{question} got no answer: {run.reason}")
            exchanges = lesson.exchanges[already:]
            ours = seconds - sum(working_seconds(each.reply) for each in exchanges)
            for each in exchanges:  # the bare server's own overhead, on the same requests, now cached
                bare_seconds, reply = bare(server, each.request | {"max_completion_tokens": 1})
                ours -= bare_seconds - working_seconds(reply)
            print(f"{seconds:8.2f} {ours:8.3f} {len(exchanges):8} {question}", flush=True)
            if question != WARM_UP:
                questions.append(seconds)
                added.append(ours / (seconds - ours))
    print(f"A warm question takes {statistics.median(questions):.1f} s at the median (target: 10 s).")
    print(f"Our wrapping, with the tools' own time, adds {statistics.median(added):.1%} (target: under 5%).")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute() if sys.argv[1:] else download_model())
