"""`cmake --install` gives a product that runs outside the checkout."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import BUILD, CommandTest


class Installed(CommandTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        first = Path(scratch.name) / "first"
        subprocess.run(["cmake", "--install", BUILD, "--prefix", first], check=True, stdout=subprocess.DEVNULL)
        cls.prefix = Path(shutil.move(first, Path(scratch.name) / "moved elsewhere"))
        cls.program = cls.prefix / "bin" / "smscope"

    def completions(self, *words):
        script = """source "$1"; shift; COMP_WORDS=(smscope "$@"); COMP_CWORD=$#
                    _smscope smscope "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        file = self.prefix / "share" / "bash-completion" / "completions" / "smscope"
        command = ["bash", "-c", script, "bash", file, *words]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, check=True).stdout.split()

    def test_it_finds_its_agent_after_being_moved(self):
        self.smscope("run", "--grid", 9, "-o", "t.png")
        self.assertTrue(self.files()["t.png"].startswith(b"\x89PNG"))

    def test_the_desktop_files_name_each_other(self):
        share = self.prefix / "share"
        entry = (share / "applications" / "smscope.desktop").read_text(encoding="utf-8")
        fields = dict(line.split("=", 1) for line in entry.splitlines()[1:])
        self.assertTrue((share / "icons" / "hicolor" / "scalable" / "apps" / f"{fields['Icon']}.svg").exists())
        types = (share / "mime" / "packages" / "smscope.xml").read_text(encoding="utf-8")
        self.assertIn(f'type="{fields["MimeType"].rstrip(";")}"', types)

    def test_the_shell_completes_commands_options_and_their_values(self):
        self.assertEqual(self.completions("re"), ["record", "report"])
        self.assertEqual(self.completions("agent", "ins"), ["install"])
        self.assertEqual(self.completions("simulate", "s.json", "--smem"), ["--smem", "--smem-config"])
        self.assertEqual(self.completions("occupancy", "--device", "mi35"), ["mi350x", "mi355x"])
        self.assertEqual(self.completions("export", "--theme", "d"), ["dark"])
        self.assertEqual(self.completions("record", "--", "python", "--ou"), [])
