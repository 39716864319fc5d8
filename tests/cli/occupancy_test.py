import csv

from harness import DATA, CommandTest

PTXAS_LOG = """\
ptxas info    : Compiling entry function '_Z5lightPf' for 'sm_80'
ptxas info    : Used 16 registers, 360 bytes cmem[0]
ptxas info    : Compiling entry function '_Z5heavyPf' for 'sm_80'
ptxas info    : Used 96 registers, used 1 barriers, 8192 bytes smem, 360 bytes cmem[0]
"""


class Occupancy(CommandTest):
    def test_the_answer_has_every_limit_the_waste_and_the_nearest_gain(self):
        answer = self.answer("occupancy", "--device", "h200", "--block", 128, "--regs", 33, "--smem", 44000)
        self.assertEqual((answer["blocks_per_sm"], answer["warps_per_sm"], answer["occupancy"]), (5, 20, 20 / 64))
        self.assertEqual(answer["limiters"], ["shared_memory"])
        self.assertEqual(
            answer["limits"],
            dict(warps=16, blocks=32, registers=12, scalar_registers=None, shared_memory=5, barriers=None),
        )
        self.assertEqual(answer["resources"]["registers"]["wasted"], 7 * 128)
        self.assertEqual([(gain["knob"], gain["value"]) for gain in answer["gains"]], [("smem", 37888)])
        self.assertNotIn("reason", answer)

    def test_the_text_uses_the_vendors_words(self):
        output, errors = self.smscope("occupancy", "--device", "hd7970", "--block", 64, "--smem", "10K")
        self.assertIn("6 work-groups per CU, limited by LDS: 6 of 40 wavefronts", output)
        self.assertEqual(errors, "")

    def test_every_known_case_is_answered_through_the_knobs(self):
        with open(DATA / "occupancy-cases.csv", encoding="utf-8") as table:
            for row in csv.DictReader(table):
                keys = ["device", "block", "regs", "smem", "sgprs", "agprs", "wave", "barriers", "smem_config"]
                knobs = [f"--{key.replace('_', '-')}={row[key]}" for key in keys if row[key]]
                knobs += ["--cu-mode"] if row["cu_mode"].lower() in ("1", "true") else []
                answer = self.answer("occupancy", *knobs)
                self.assertEqual(answer["blocks_per_sm"], int(row["blocks_per_sm"]), row)

    def test_a_launch_that_cannot_fit_is_an_answer(self):
        for knobs, reason in [(["--smem", "228K"], "227 KiB"), (["--device", "a100", "--cluster", 2], "no clusters")]:
            answer = self.answer("occupancy", *knobs)
            self.assertEqual((answer["blocks_per_sm"], answer["occupancy"]), (0, 0))
            self.assertIn(reason, answer["reason"])

    def test_clusters_get_fewer_block_slots(self):
        answer = self.answer("occupancy", "--device", "h200", "--block", 64, "--cluster", 2)
        self.assertEqual((answer["blocks_per_sm"], answer["limiters"]), (8, ["blocks"]))

    def test_a_carveout_gives_the_drivers_answer_and_says_when_more_will_fit(self):
        knobs = ["occupancy", "--block", 32, "--carveout", 0]
        answer = self.answer(*knobs)
        self.assertEqual((answer["blocks_per_sm"], answer["likely_blocks_per_sm"]), (8, 32))
        self.assertIn("likely", self.smscope(*knobs)[0])
        self.assertEqual(self.answer(*knobs, "--smem-config", "16K")["blocks_per_sm"], 16)

    def test_a_build_log_fills_the_knobs_that_are_left_open(self):
        knobs = ["occupancy", "--from", "-", "--kernel", "heavy"]
        answer = self.answer(*knobs, stdin=PTXAS_LOG)
        self.assertEqual((answer["architecture"], answer["regs"], answer["smem"]), ("sm_80", 96, 8192))
        answer = self.answer(*knobs, "--device", "h100", "--regs", 64, stdin=PTXAS_LOG)
        self.assertEqual((answer["architecture"], answer["regs"], answer["smem"]), ("sm_90", 64, 8192))

    def test_a_build_log_that_leaves_a_doubt_is_refused(self):
        log = self.write("build.log", PTXAS_LOG)
        self.assertFails(2, ["occupancy", "--from", log], "light", "heavy")
        self.assertFails(2, ["occupancy", "--from", log, "--kernel", "heavy", "--device", "mi300x"], "NVIDIA")


class Devices(CommandTest):
    def test_it_lists_the_gpus_and_the_catalogue(self):
        answer = self.answer("devices")
        self.assertEqual([(gpu["gpu"], gpu["sms"]) for gpu in answer["gpus"]], [(0, 132)])
        self.assertLessEqual({"h200", "mi300x", "toy"}, {device["id"] for device in answer["catalogue"]})
        self.assertIn("gfx942", answer["architectures"])
        output, errors = self.smscope("devices")
        self.assertIn("Simulated NVIDIA H200", output)
        self.assertEqual(errors, "")

    def test_whatever_is_missing_is_explained(self):
        del self.environment["SMSCOPE_AGENT_SIMULATE"]
        answer = self.answer("devices")
        components = {component["name"]: component for component in answer["components"]}
        self.assertTrue(components["driver"]["found"] or not answer["gpus"])
        self.assertTrue(all(component["detail"] for component in components.values()))

    def test_the_catalogue_needs_no_agent(self):
        self.environment["SMSCOPE_AGENT"] = str(self.folder / "absent")
        answer = self.answer("devices")
        self.assertEqual([(part["name"], part["found"]) for part in answer["components"]], [("agent", False)])
        self.assertTrue(answer["catalogue"])

    def test_a_prefix_reaches_the_agent_or_fails(self):
        self.assertEqual(len(self.answer("devices", "--via", "env")["gpus"]), 1)
        self.assertFails(1, ["devices", "--via", "false"], "smscope: ")

    def test_a_saved_gpu_can_be_used_by_name_or_by_path(self):
        for name in ["my-card", "card.json"]:
            self.smscope("devices", "--save", name)
            self.assertEqual(self.answer("occupancy", "--device", name)["device"], "Simulated NVIDIA H200")
        self.assertIn("my-card", self.smscope("devices", "--names")[0].split())
        self.assertFails(2, ["devices", "--save", "h100"], "built-in")
