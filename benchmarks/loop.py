"""CPU of the whole loop against the peers, and the wall time of parallel calls."""

import gc
import time
from collections.abc import Callable, Iterator
from statistics import median
from typing import Any

from contenders import PEERS, bare_sdk, fivesteps
from server import Mock

from fivesteps import FORMATS, Call, Toolbox, tool
from fivesteps.practice import call

ANSWER = "We sold a great deal in all of those cities last month."
CASES = [(2, False, 21), (20, False, 7), (20, True, 7), (200, False, 1)]  # requests, streamed, rounds


def sales_tool(name: str) -> Callable[..., Any]:
    def function(city: str, month: str, limit: int = 3) -> dict[str, Any]:
        """Sales of one city in one month.

        Args:
            city: The city's name.
            month: The month, as YYYY-MM.
            limit: How many products.
        """
        rows = [{"product": f"Kettle {n}", "units": 12 * n, "lei": "1,204.50"} for n in range(limit)]
        return {"city": city, "month": month, "rows": rows}

    function.__name__ = name
    return function


FUNCTIONS = [sales_tool(name) for name in ("revenue", "returns", "margin", "stock", "reviews")]


def loop_cpu(mock: Mock) -> Iterator[dict[str, str]]:
    for requests, stream, rounds in CASES:
        for format in FORMATS:
            cpu = measure(mock, format, requests, stream, rounds)
            ours, peers = cpu["Five Steps"], [cpu[name] for name in PEERS if name in cpu]
            yield {
                "Requests": f"{requests}{', streamed' * stream}",
                "Format": format,
                "Ours, ms a request": f"{ours / requests * 1000:.2f}",
                **{name: f"{cpu[name] / ours:.1f}x" if name in cpu else "-" for name in PEERS},
                "Ours / bare SDK": f"{ours / cpu['Bare SDK']:.2f}" if "Bare SDK" in cpu else "-",
                "Ours / fastest peer": f"{ours / min(peers):.2f}" if peers else "no peer",
            }


def measure(mock: Mock, format: str, requests: int, stream: bool, rounds: int) -> dict[str, float]:
    """Median CPU seconds, on all threads. The contenders take turns, after one run to warm up."""
    calls = (
        call(FUNCTIONS[n % 5].__name__, city=f"City {n}", month="2026-05", limit=3)
        for n in range(requests - 1)
    )
    url = mock.play(*calls, ANSWER) + "/v1" * format.startswith("openai")
    makers = {"Five Steps": fivesteps, "Bare SDK": bare_sdk, **PEERS}
    asks = {name: ask for name, make in makers.items() if (ask := make(format, url, FUNCTIONS, stream))}
    times: dict[str, list[float]] = {name: [] for name in asks}
    gc.collect()
    gc.freeze()  # or each collection would walk every contender's modules
    for _ in range(rounds + (rounds > 1)):  # the longest case comes last, when all is warm
        for name, ask in asks.items():
            gc.collect()
            started = time.process_time()
            answer = ask()
            times[name].append(time.process_time() - started)
            assert answer == ANSWER, (name, format, answer)
            assert str(mock.last_request()).count("Kettle 2") == requests - 1, f"{name} lost results"
    return {name: median(each[-rounds:]) for name, each in times.items()}


def parallel_calls() -> Iterator[dict[str, str]]:
    def wait() -> None:
        time.sleep(0.2)

    def seconds(count: int) -> float:
        started = time.perf_counter()
        assert all(each.ok for each in toolbox.call_all([Call(str(n), "wait", {}) for n in range(count)]))
        return time.perf_counter() - started

    toolbox = Toolbox([tool(wait, parallel=True)])
    yield {"Eight 200 ms calls / one": f"{median(seconds(8) / seconds(1) for _ in range(5)):.3f}"}
