"""Writes requirements.lock: the versions that pip would install today, keeping the pinned PyTorch."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOCK = ROOT / "requirements.lock"

if __name__ == "__main__":
    torch = re.findall(r"^torch==.*", LOCK.read_text(), re.MULTILINE)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--dry-run", "--ignore-installed", "--report", "-"]
    report = json.loads(subprocess.run([*pip, f"{ROOT}[dev]", *torch], check=True, stdout=subprocess.PIPE).stdout)
    found = {
        item["metadata"]["name"].lower(): item["metadata"]["version"].partition("+")[0] for item in report["install"]
    }
    pins = [f"{name}=={version}" for name, version in sorted(found.items()) if name != "botmux"]
    LOCK.write_text("\n".join(["# Written by `make lock`, for Python 3.11 on Linux.", *pins, ""]))
