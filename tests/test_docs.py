"""The manual's ```python examples run. One fenced as ```py needs a key, a server or your own files."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (
        blocks := re.findall(
            r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
        )
    )
}
del EXAMPLES["mcp.md"]  # test_mcp.py runs those, and checks more


@pytest.mark.parametrize("page", EXAMPLES)
def test_examples_run_from_top_to_bottom(page, tmp_path):
    program = tmp_path / "examples.py"
    program.write_text("\n".join(EXAMPLES[page]), encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-X", "utf8", program], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
