"""The layer check, on small trees of its own."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "check_layers.py"


def check(files):
    with tempfile.TemporaryDirectory() as folder:
        for name, header in files.items():
            path = Path(folder) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f'#include "{header}"\n')
        return subprocess.run([sys.executable, SCRIPT, folder], capture_output=True, text=True, check=False)


class LayersTest(unittest.TestCase):
    def test_accepts_folders_that_use_each_other_one_way(self):
        result = check({"core/a/x.h": "core/b/y.h", "core/b/y.h": "core/c/z.h", "app/w.cpp": "core/a/x.h"})
        self.assertEqual(result.returncode, 0, result.stdout)

    def test_names_each_include_of_a_cycle(self):
        result = check({"core/a/x.h": "core/b/y.h", "core/b/y.h": "core/a/sub/z.h", "core/a/sub/z.h": "core/a/v.h"})
        self.assertEqual(result.returncode, 1)
        self.assertIn("core/b/y.h:1: includes core/a/sub/z.h", result.stdout)
        self.assertIn("core/a/sub/z.h:1: includes core/a/v.h", result.stdout)

    def test_rejects_qt_in_core(self):
        self.assertIn("core is plain C++", check({"core/a/x.h": "QString"}).stdout)
