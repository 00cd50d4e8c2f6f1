"""Files that release 0.1.0 wrote still work. test_store.py has the saved run."""

import json
import shutil
from pathlib import Path

from fivesteps import Agent, AuditLog, Toolbox, User, connect, tool
from fivesteps.course import start
from fivesteps.shop import INSTRUCTIONS, Shop

FORMATS = Path(__file__).parent / "formats"


def test_cassette_1_replays_for_the_program_that_recorded_it(tmp_path, monkeypatch):
    shutil.copy(FORMATS / "cassette-1.json", tmp_path / "mine.json")
    monkeypatch.setenv("FIVESTEPS_CASSETTES", str(tmp_path))
    lesson, shop = start("mine", quiet=True), Shop()
    try:
        toolbox = Toolbox([shop.revenue, shop.customer_spend])
        agent = Agent(connect("openai-responses"), toolbox, instructions=INSTRUCTIONS)
        assert "1,077.78" in agent.ask("How much did user 482 spend in May?").answer
    finally:
        lesson.stop()


def test_audit_record_1_is_what_is_still_appended(tmp_path):
    @tool(writes=True)
    def refund(order_id: int):
        return "refunded"

    path = shutil.copy(FORMATS / "audit-1.jsonl", tmp_path / "audit.jsonl")
    toolbox = Toolbox([refund], audit=AuditLog(path))
    toolbox.call("refund", {"order_id": 7}, user=User(17, "customer")).decide(True, by=1)
    records = [json.loads(line) | {"time": "", "seconds": 0} for line in path.read_text().splitlines()]
    assert len(records) == 6 and records[:3] == records[3:]
