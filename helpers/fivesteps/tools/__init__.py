"""Steps 1 and 4: describe a function to a model, and run its calls safely. Knows no vendor."""

from fivesteps.conversation import User
from fivesteps.tools.access import RateLimit
from fivesteps.tools.approval import Waiting
from fivesteps.tools.audit import AuditLog
from fivesteps.tools.definition import Tool, ToolError, tool
from fivesteps.tools.jobs import stop_with
from fivesteps.tools.toolbox import Toolbox

__all__ = ["AuditLog", "RateLimit", "Tool", "ToolError", "Toolbox", "User", "Waiting", "stop_with", "tool"]
