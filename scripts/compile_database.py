"""What a configured build/release says of each target: its sources and how they are compiled."""

import json
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"


@dataclass
class Target:
    name: str
    compiler: str
    flags: list[str]
    sources: list[Path] = field(default_factory=list)


def sources_in(file: Path) -> list[Path]:
    """The project's own sources that a compiled file stands for."""
    files = [file]
    if file.parent.name == "Unity":
        files = [Path(name) for name in re.findall(r'#include "(.+)"', file.read_text(encoding="utf-8"))]
    return [path.resolve() for path in files if not path.resolve().is_relative_to(ROOT / "build")]


def flags_in(command: str) -> list[str]:
    words = shlex.split(command)
    return [
        word
        for before, word in zip(words, words[1:], strict=False)
        if before == "-isystem" or re.match(r"-(D|I|isystem|std=|fPIC|W(?!error|l,|invalid-pch))", word)
    ]


def targets_under(folders: list[Path]) -> list[Target]:
    """The largest first, each with only its sources under these folders."""
    targets: dict[str, Target] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text(encoding="utf-8")):
        name = re.findall(r"CMakeFiles/([^/]+)\.dir/", entry["command"])[-1]
        for source in sources_in(Path(entry["file"])):
            if any(source.is_relative_to(folder) for folder in folders):
                target = Target(name, shlex.split(entry["command"])[0], flags_in(entry["command"]))
                targets.setdefault(name, target).sources.append(source)
    return sorted(targets.values(), key=lambda target: -len(target.sources))
