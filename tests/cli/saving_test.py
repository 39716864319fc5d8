"""Work that takes long is not begun if it could not be saved, and not lost if saving fails later."""

import csv
import re
import signal
from pathlib import Path

from harness import LAUNCH, CommandTest


def points_in(path):
    with open(path, encoding="utf-8") as file:
        return [row["status"] for row in csv.DictReader(file)]


def rescued_copy(errors):
    return Path(re.search(r"is kept as (\S+)\.", errors)[1])


class Sweeps(CommandTest):
    def sweep(self, script, *options):
        """Three points, each of which launches a kernel and then runs the script, with $1 as its number."""
        program = ["sh", "-c", f'"$0"; {script}', LAUNCH, "{n}"]
        return ["sweep", "--over", "n=1,2,3", "--repeats", 1, *options, "--", *program]

    def test_no_point_runs_unless_every_output_can_be_written(self):
        self.assertFails(1, self.sweep("touch ran", "-o", "s.csv", "-o", "absent/s.png"), "no folder 'absent'")
        self.write("file", "")
        self.assertFails(1, self.sweep("touch ran", "-o", "s.csv", "--keep", "file/kept"), "file/kept")

    def test_an_output_that_fails_costs_neither_the_others_nor_the_points(self):
        (self.folder / "gone").mkdir()
        output, errors = self.smscope(*self.sweep("rm -rf gone", "-o", "gone/s.png", "-o", "s.csv"), status=1)
        self.assertIn("Best: n=1", output)
        self.assertEqual(points_in(self.folder / "s.csv"), ["ok"] * 3)
        self.assertEqual(points_in(rescued_copy(errors)), ["ok"] * 3)

    def test_a_folder_that_takes_no_more_traces_costs_no_point(self):
        errors = self.smscope(*self.sweep("[ $1 = 1 ] || rm -rf kept", "-o", "s.csv", "--keep", "kept"), status=1)[1]
        self.assertIn("kept lacks 2 traces", errors)
        self.assertEqual(points_in(self.folder / "s.csv"), ["ok"] * 3)

    def test_a_terminal_that_closes_leaves_the_points_that_ran(self):
        process = self.start(*self.sweep("[ $1 = 1 ] || { echo waiting; exec sleep 100; }", "-o", "s.csv"))
        while process.stderr.readline() not in ["waiting\n", ""]:
            pass
        process.send_signal(signal.SIGHUP)
        process.communicate(timeout=60)
        self.assertEqual(process.returncode, 1)
        self.assertEqual(points_in(self.folder / "s.csv"), ["ok", "not_run", "not_run"])


class Recordings(CommandTest):
    def test_one_that_cannot_be_written_is_kept_elsewhere(self):
        for output, via in [("t.smtrace", []), ("t.png", []), ("t.smtrace", ["--via", "env"])]:
            with self.subTest(output=output, via=via):
                (self.folder / "gone").mkdir()
                program = ["sh", "-c", '"$0"; rm -rf gone', LAUNCH]
                errors = self.smscope("record", *via, "-o", f"gone/{output}", "--", *program, status=1)[1]
                self.assertEqual(self.blocks_in(rescued_copy(errors)), 3)

    def test_a_warning_that_came_early_is_not_repeated(self):
        for via in [[], ["--via", "env"]]:
            lines = self.smscope("record", *via, "-o", "t.smtrace", "--", LAUNCH)[1].splitlines()
            self.assertEqual(len(lines), len(set(lines)), lines)
