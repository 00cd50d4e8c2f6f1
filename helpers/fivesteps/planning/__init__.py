"""A plan: calls that refer to each other's results. Read it, check it, and run each call when it can run."""

from fivesteps.planning.checking import check_plan
from fivesteps.planning.reading import read_plan
from fivesteps.planning.running import PlanRun, run_plan, run_plan_async
from fivesteps.planning.steps import BadPlan, Plan, Reference, Step

__all__ = [
    "BadPlan",
    "Plan",
    "PlanRun",
    "Reference",
    "Step",
    "check_plan",
    "read_plan",
    "run_plan",
    "run_plan_async",
]
