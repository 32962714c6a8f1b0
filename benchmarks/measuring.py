"""Time a command in a process of its own."""

import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

WHYFOR = [sys.executable, "-c", "from whyfor.cli.main import main; main()"]


def measured(command, **environment):
    """Its standard output, and its wall time and peak memory, start-up included."""
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, env=os.environ | environment
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"Failed: {command}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return output, {"seconds": round(seconds, 2), "peak_gb": round(peak / 1e9, 2)}


def processor():
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{name[1] if name else platform.processor()}, {os.cpu_count()} cores"
