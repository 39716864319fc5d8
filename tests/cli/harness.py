"""Runs smscope as a user on a server would: in an empty folder, with no display and a simulated GPU."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SMSCOPE_BUILD", ROOT / "build" / "release"))
DATA = ROOT / "tests" / "data"
# Under `record`, this program launches one kernel of three blocks, with no GPU.
LAUNCH = BUILD / "bin" / "smscope-fake-program"


class CommandTest(unittest.TestCase):
    program = BUILD / "bin" / "smscope"

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name) / "work"
        self.folder.mkdir()
        self.environment = {
            "PATH": f"{self.program.parent}:{os.environ['PATH']}",
            "HOME": scratch.name,
            "TMPDIR": scratch.name,
            "SMSCOPE_AGENT_SIMULATE": "1",
        }

    def start(self, *arguments, **options):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            encoding="utf-8",
            **(streams | options),
        )
        self.addCleanup(process.kill)
        return process

    def smscope(self, *arguments, status=0, stdin=None, **options):
        """Returns stdout and stderr."""
        process = self.start(*arguments, **options)
        output, errors = process.communicate(stdin, timeout=120)
        self.assertEqual(process.returncode, status, f"{arguments}: {errors}")
        return output, errors

    def answer(self, *arguments, **options):
        return json.loads(self.smscope(*arguments, "--json", **options)[0])

    def blocks_in(self, trace):
        return sum(launch["blocks"] for launch in self.answer("report", trace)["launches"])

    def assertFails(self, status, arguments, *words):
        """A failure explains itself on stderr, and leaves nothing behind."""
        before = self.files()
        output, errors = self.smscope(*arguments, status=status)
        self.assertEqual(output, "")
        for word in words:
            self.assertIn(word, errors)
        self.assertEqual(self.files(), before)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}
