"""Time a command in a process of its own."""

import os
import platform
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

WHYFOR = [sys.executable, "-c", "from whyfor.cli.main import main; main()"]


class Watch:
    """The most memory that a process and its children hold together, while the block runs."""

    def __init__(self, pid):
        self.peak_gb, self._process = 0.0, psutil.Process(pid)
        self._ended = threading.Event()

    def __enter__(self):
        threading.Thread(target=self._look, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._ended.set()

    def _look(self):
        while not self._ended.wait(0.1):
            with suppress(psutil.Error):
                family = [self._process, *self._process.children(recursive=True)]
                held = sum(each.memory_info().rss for each in family)
                self.peak_gb = max(self.peak_gb, round(held / 1e9, 2))


def measured(command, **environment):
    """Its standard output, and its wall time and peak memory, start-up included."""
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, env=os.environ | environment
    )
    with Watch(process.pid) as watch:
        output = process.stdout.read()
        code = process.wait()
    seconds = time.perf_counter() - started
    if code:
        sys.exit(f"Failed: {command}")
    return output, {"seconds": round(seconds, 2), "peak_gb": watch.peak_gb}


def processor():
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{name[1] if name else platform.processor()}, {os.cpu_count()} cores"
