"""Run All from the command line, with a progress bar and a Ctrl-C that stops at once."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from nbclient import NotebookClient
from tqdm import tqdm


def run_all(notebook: Any, folder: Path, environment: dict[str, str], title: str) -> None:
    """Fill in the notebook's outputs. If this process is killed, the kernel notices and ends too."""
    stopped = threading.Event()

    def before_cell(**_: object) -> None:
        if stopped.is_set():
            raise InterruptedError

    cells = sum(cell.cell_type == "code" for cell in notebook.cells)
    with tqdm(total=cells, desc=title, unit="cell", disable=None) as progress:
        client = NotebookClient(
            notebook,
            timeout=None,
            kernel_name="python3",
            record_timing=False,
            coalesce_streams=True,
            store_widget_state=False,
            resources={"metadata": {"path": str(folder)}},
            on_cell_start=before_cell,
            on_cell_executed=lambda **_: progress.update(),
        )
        # This Python's kernel, whichever one "python3" names on this machine.
        manager = client.km = client.create_kernel_manager()
        assert manager.kernel_spec
        manager.kernel_spec.argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        manager.transport_encryption = "auto"

        # On the main thread nbclient takes Ctrl-C for itself, and ends in a traceback.
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(client.execute, env=environment, cleanup_kc=True)
            try:
                while not running.done():
                    wait([running], timeout=0.2)  # on Windows, Ctrl-C does not end a wait
            except KeyboardInterrupt:
                stopped.set()
                if kernel := getattr(manager.provisioner, "process", None):
                    kernel.kill()
                raise
        running.result()
