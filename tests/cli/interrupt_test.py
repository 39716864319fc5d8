"""Ctrl+C stops each long command with a message, and leaves the old output as it was."""

import os
import re
import signal
import time
from pathlib import Path

from harness import CommandTest

LONG_KERNEL = ["--duration-us", 600e6, "--grid", 1, "--timeout", 1000]


def catches_interrupts(process):
    status = Path(f"/proc/{process.pid}/status").read_text(encoding="utf-8")
    return int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16) >> (signal.SIGINT - 1) & 1


class Interrupt(CommandTest):
    def assertStops(self, *arguments, output="out.csv", after=0.3, request=signal.SIGINT):
        self.write(output, "old")
        before = self.files()
        # A terminal signals the whole process group.
        process = self.start(*arguments, start_new_session=True)
        while process.poll() is None and not catches_interrupts(process):
            time.sleep(0.005)
        time.sleep(after)
        os.killpg(process.pid, request)
        errors = process.communicate(timeout=60)[1]
        self.assertEqual((process.returncode, errors), (1, "smscope: Cancelled.\n"))
        self.assertEqual(self.files(), before)

    def test_simulate(self):
        self.assertStops("simulate", "--grid", 150_000_000, "-o", "out.csv")

    def test_a_terminal_that_closes(self):
        self.assertStops("simulate", "--grid", 150_000_000, "-o", "out.csv", request=signal.SIGHUP)

    def test_run(self):
        self.assertStops("run", *LONG_KERNEL, "-o", "out.csv")

    def test_sweep(self):
        self.assertStops("sweep", "--simulate", "--grid", 100_000_000, "--over", "block=1:1024:1", "-o", "out.csv")
        self.assertStops("sweep", *LONG_KERNEL, "--over", "block=32,64", "-o", "out.csv")

    def test_validate(self):
        self.assertStops("validate", "--count", 100_000)

    def test_waiting_for_a_remote_agent(self):
        self.assertStops("devices", "--via", "sh -c 'sleep 600'")

    def test_commands_that_read_a_file(self):
        self.smscope("simulate", "--grid", 8_000_000, "--jitter-us", 20, "-o", "t.smtrace")
        self.assertStops("report", "t.smtrace", after=0)
        self.assertStops("compare", "t.smtrace", "t.smtrace", after=0)
        self.assertStops("export", "t.smtrace", "-o", "out.csv")
