// Compiled several times with different values of MARK, which the fake driver finds in the machine code, and
// by which it tells which module's kernel, or whose twin, it has been asked to run.

__constant__ unsigned factor;

extern "C" __global__ void same_name(unsigned* out, unsigned argument) {
    *out = argument ^ MARK;
}

extern "C" __global__ void scaled(unsigned* out, unsigned argument) {
    *out = argument * factor ^ MARK;
}
