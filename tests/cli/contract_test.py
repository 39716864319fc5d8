"""The promises of docs/commands.md that hold across commands."""

import csv
import json
import os
import re
import resource
import signal

from harness import DATA, CommandTest

COMMANDS = "devices occupancy simulate run record sweep validate report compare export agent".split()
TWO_LAUNCHES = """{"device": "toy", "launches": [{"name": "a", "grid": 4}, {"name": "b", "grid": 8}]}"""


class Usage(CommandTest):
    def test_the_version_is_one_line(self):
        self.assertRegex(self.smscope("--version")[0], r"^smscope \d+\.\d+\.\d+\n$")

    def test_every_help_has_examples(self):
        for command in [[], *([name] for name in COMMANDS)]:
            with self.subTest(command):
                self.assertRegex(self.smscope(*command, "--help")[0], r"Examples?:\n +\S")

    def test_wrong_usage_is_status_2_with_a_suggestion(self):
        self.assertFails(2, ["simulat"], "Did you mean 'simulate'?")
        self.assertFails(2, ["occupancy", "--blok", 64], "Did you mean '--block'?")
        self.assertFails(2, ["occupancy", "--block", "many"], "block")
        self.assertFails(2, ["occupancy", "--device", "h2000"], "Did you mean 'h200'?")
        self.assertFails(2, ["simulate"], "--output")
        self.assertFails(2, ["simulate", "-o", "out.bmp"], ".png")

    def test_an_input_is_never_overwritten(self):
        scenario = self.write("s.json", TWO_LAUNCHES)
        self.smscope("simulate", scenario, "-o", "t.csv")
        self.assertFails(2, ["simulate", scenario, "-o", "./s.json"], "would replace the input")
        self.assertFails(2, ["export", "t.csv", "-o", "t.csv"], "would replace the input")
        self.assertFails(2, ["export", "t.csv", "--scenario", scenario, "-o", scenario], "would replace the input")

    def test_a_trace_given_as_a_scenario_points_to_what_takes_it(self):
        self.smscope("simulate", "-o", "t.smtrace")
        self.assertFails(1, ["simulate", "t.smtrace", "-o", "t.png"], "not a scenario", "export", "--replay")

    def test_no_knob_is_ignored_in_silence(self):
        self.assertIn("--grid has no effect", self.smscope("occupancy", "--workload", "gemm", "--grid", 10)[1])
        self.assertFails(1, ["simulate", "--workload", "absent.cu", "-o", "t.png"], "absent.cu")

    def test_with_no_display_it_says_how_to_export(self):
        self.assertFails(1, [], "no display", "-o tail.png")


class Outputs(CommandTest):
    def test_the_extension_picks_the_format_and_nothing_else_is_printed(self):
        starts = dict(smtrace=b"\x89SMTRC", png=b"\x89PNG", svg=b"<?xml", pdf=b"%PDF", csv=b"launch,", json=b"{")
        for extension, start in starts.items():
            self.assertEqual(self.smscope("simulate", "--grid", 9, "-o", f"t.{extension}"), ("", ""))
            self.assertTrue(self.files()[f"t.{extension}"].startswith(start), extension)
        self.assertEqual(len(self.files()), len(starts))

    def test_the_report_has_the_promised_keys(self):
        self.smscope("simulate", "--device", "h200", "--grid", 1057, "--block", 256, "-o", "t.smtrace")
        report = self.answer("report", "t.smtrace")
        self.assertEqual((report["source"], report["devices"][0]["sms"]), ("simulated", 132))
        (launch,) = report["launches"]
        expected = dict(name="k0", source="simulated", device=0, blocks=1057, start_ns=0, sms_used=132)
        expected |= dict(peak_blocks_per_sm=8, blocks_per_sm=8, waves=1057 / 1056)
        self.assertEqual({key: launch[key] for key in expected}, expected)
        self.assertAlmostEqual(launch["end_ns"], 100_000, delta=1000)
        self.assertAlmostEqual(launch["achieved_occupancy"], 0.5, delta=0.01)
        self.assertAlmostEqual(launch["active_occupancy"], 0.99, delta=0.01)
        self.assertGreaterEqual(launch["smem_config"], 8 * 1024)
        finding = report["findings"][0]
        self.assertEqual((finding["kind"], finding["launch"]), ("tail", 0))
        self.assertTrue(finding["text"] and finding["lost_ns"] > 0)

    def test_what_a_file_cannot_tell_is_null_until_knobs_supply_it(self):
        recording = DATA / "h200" / "blocks" / "tail.csv.gz"
        self.assertIsNone(self.answer("report", recording)["launches"][0]["blocks_per_sm"])
        report = self.answer("report", recording, "--device", "h200", "--block", 256)
        self.assertEqual((report["source"], report["launches"][0]["blocks_per_sm"]), ("measured", 8))

    def test_knobs_change_the_first_launch_or_the_one_named(self):
        scenario = self.write("s.json", TWO_LAUNCHES)
        for knobs, expected in [([], [2, 8]), (["--launch", "b"], [4, 2])]:
            self.smscope("simulate", scenario, "--grid", 2, *knobs, "-o", "t.csv")
            rows = list(csv.DictReader(self.files()["t.csv"].decode().splitlines()))
            self.assertEqual([sum(row["launch"] == name for row in rows) for name in "ab"], expected)
            self.assertEqual(list(rows[0])[:5], ["launch", "block", "sm", "start_ns", "end_ns"])
            self.assertEqual((rows[-1]["launch_index"], rows[-1]["source"]), ("1", "simulated"))

    def test_export_sweep_and_compare_take_the_promised_options(self):
        self.smscope("simulate", "--grid", 1057, "-o", "a.smtrace")
        self.smscope("run", "--grid", 1056, "--gpu", 0, "-o", "b.smtrace")
        view = ["--size", "800x450", "--range", "10us:50us", "--sms", "0-15", "--theme", "dark"]
        self.smscope("export", "a.smtrace", *view, "-o", "a.png")
        self.assertEqual(self.files()["a.png"][16:24], (800).to_bytes(4, "big") + (450).to_bytes(4, "big"))
        self.assertTrue(self.answer("compare", "a.smtrace", "b.smtrace"))
        self.smscope("sweep", "--over", "block=32:128:32", "--over", "smem=0,16K", "--simulate", "-o", "s.csv")
        self.assertEqual(len(self.files()["s.csv"].splitlines()), 1 + 4 * 2)


class Failures(CommandTest):
    def test_a_launch_that_cannot_fit_fails_with_the_value_that_works(self):
        for command in ["simulate", "run"]:
            self.assertFails(1, [command, "--block", 1024, "--regs", 65, "-o", "t.png"], "At 64 registers")

    def test_run_never_falls_back_to_the_simulator(self):
        del self.environment["SMSCOPE_AGENT_SIMULATE"]
        self.environment["CUDA_VISIBLE_DEVICES"] = ""
        self.assertFails(1, ["run", "-o", "t.smtrace"], "smscope: ")

    def test_a_bad_file_is_named(self):
        self.assertFails(1, ["report", "absent.smtrace"], "absent.smtrace")
        scenario = self.write("s.json", json.dumps({"launches": [{"blok": 64}]}))
        self.assertFails(1, ["simulate", scenario, "-o", "t.png"], "s.json, line 1", "Did you mean 'block'?")

    def test_a_trace_cut_short_opens_with_a_warning(self):
        self.smscope("simulate", "--grid", 100_000, "--jitter-us", 20, "-o", "t.smtrace")
        os.truncate(self.folder / "t.smtrace", len(self.files()["t.smtrace"]) // 2)
        self.assertIn("cut short", "".join(self.smscope("report", "t.smtrace")))

    def test_a_full_disk_keeps_the_old_file_in_every_format(self):
        def fill_the_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

        for extension in ["smtrace", "png", "svg", "pdf", "csv", "json"]:
            name = self.write(f"t.{extension}", "old")
            errors = self.smscope("simulate", "-o", name, status=1, preexec_fn=fill_the_disk)[1]
            self.assertTrue(re.search(rf"Cannot write {name}", errors), errors)
        self.assertEqual(list(self.files().values()), [b"old"] * 6)
