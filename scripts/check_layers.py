#!/usr/bin/env python3
"""Checks that each folder includes only what its layer may use."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SUFFIXES = {".cpp", ".cc", ".h", ".cu", ".cuh"}
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')

QT = r"Q[A-Z]\w*$|Qt\w*(/|$)"
CUDA = r"(cuda|cupti|nvrtc|sanitizer|nvml)\w*\.h$|nvtx3/"
LINUX_ONLY = r"linux/|(link|elf|malloc|pty)\.h$|sys/(epoll|eventfd|inotify|prctl|sendfile|signalfd|syscall|sysinfo)\.h$"
VIEWER_CORE = r"core/(analysis|client|formats|run/sweep|text|timeline)/"

# Files whose path matches the first pattern may include nothing that matches the second.
RULES = [
    ("core/", r"(app|gpu)/", "core lies below app and gpu"),
    ("core/", f"{QT}|{CUDA}", "core is plain C++"),
    ("core/base/", r"core/(?!base/)", "core/base lies below the rest of core"),
    (f"(?!{VIEWER_CORE})(core|gpu)/", VIEWER_CORE, "the agent builds without the viewer's part of core"),
    ("app/", f"gpu/|{CUDA}", "the GPU is always in another process"),
    ("app/(?!cli/|main.cpp)", r"app/cli/|CLI/", "nothing but main depends on the command line"),
    ("gpu/", f"app/|{QT}", "the agent has no Qt"),
    ("(app|core)/", LINUX_ONLY, "app and core are portable"),
    ("(app|core|gpu)/", r"tests/|\.\./", "includes start at the root, and never reach the tests"),
]


def violations(name: str, text: str) -> list[str]:
    rules = [(banned, why) for folder, banned, why in RULES if re.match(folder, name)]
    found = []
    for number, line in enumerate(text.splitlines(), 1):
        if include := INCLUDE.match(line):
            header = include[1]
            found += [f"{name}:{number}: includes {header}, but {why}" for ban, why in rules if re.match(ban, header)]
    return found


def main() -> int:
    files = [path for layer in ("app", "core", "gpu") for path in (ROOT / layer).rglob("*") if path.suffix in SUFFIXES]
    found = [
        line
        for path in sorted(files)
        for line in violations(path.relative_to(ROOT).as_posix(), path.read_text(encoding="utf-8"))
    ]
    print("\n".join(found) or f"{len(files)} files keep to their layers.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
