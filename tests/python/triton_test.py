"""Phases compile into Triton kernels, which needs no GPU."""

import importlib.util
import re
import unittest

from harness import PackageTest

HAS_TRITON = importlib.util.find_spec("triton") is not None

if HAS_TRITON:
    import triton
    import triton.language as tl

    from smscope.triton import begin, end, mark

    @triton.jit
    def fill(out, value, name: tl.constexpr):
        begin(name, value)
        tl.store(out + tl.arange(0, 128), value)
        mark("stored", 7)
        end(name)


@unittest.skipUnless(HAS_TRITON, "Triton is not installed")
class TritonPhases(PackageTest):
    def compiled(self, name):
        source = triton.compiler.ASTSource(fill, {"out": "*i32", "value": "i32", "name": "constexpr"}, {"name": name})
        return triton.compile(source, target=triton.backends.compiler.GPUTarget("cuda", 90, 32)).asm

    def test_each_call_writes_a_stamp_of_its_kind_and_length(self):
        code = self.compiled("thirteen: µs")
        counts = [int(count) for count in re.findall(r"atom.global.add.u64 wide, \[address\], (\d+)", code["ptx"])]
        self.assertEqual(counts, [1 << 32 | 3, 1 << 32 | 2, 3])
        flags = [int(flag) for flag in re.findall(r"or.b32 high, high, (\d+)", code["ptx"])]
        self.assertEqual(flags, [0x1A0, 0x0E0, 0x140])
        self.assertIn(str(int.from_bytes(b"thir", "little")), code["ptx"])
        self.assertIn(b"smscope_phase_log", code["cubin"])

    def test_a_name_that_is_too_long_is_refused(self):
        with self.assertRaisesRegex(triton.CompilationError, "_stamp|begin") as caught:
            self.compiled("x" * 201)
        causes = [caught.exception]
        while causes[-1].__cause__:
            causes.append(causes[-1].__cause__)
        self.assertIn("1 to 200 bytes", str(causes[-1]))
