#!/usr/bin/env python3
"""Packs an existing build as a relocatable tarball, a .deb and a Python wheel. It builds nothing.

The programs find the bundled libraries through their own RPATH. No launcher sets LD_LIBRARY_PATH or a Qt
variable, because a recorded program would inherit it.
"""

import argparse
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

QT_PLUGINS = [
    "platforms/libqoffscreen.so",
    "platforms/libqxcb.so",
    "platforms/libqwayland-generic.so",
    "platforms/libqwayland.so",
    "platforminputcontexts/libcompose*.so",
    "wayland-shell-integration/libxdg-shell.so",
    "wayland-decoration-client/libbradient.so",
    # Nothing here uses EGL, but without this Qt draws no title bar on Wayland.
    "wayland-graphics-integration-client/libqt-plugin-wayland-egl.so",
    "iconengines/libqsvgicon.so",
    "imageformats/libqsvg.so",
]

# Every Linux system has these, and NVIDIA's libraries must share the system's copies.
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|stdc\+\+|gcc_s))\.so")

# Of Ubuntu 22.04, which many GPU servers run: 2.35.
OLDEST_GLIBC = 35


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def cached(build: Path, name: str) -> str:
    return str(re.findall(rf"^{name}:\w+=(.*)$", (build / "CMakeCache.txt").read_text(encoding="utf-8"), re.M)[0])


def libraries_of(binaries: list[Path]) -> dict[str, Path]:
    """What the binaries load, directly or not, by name."""
    listing = run("ldd", *binaries)
    if missing := sorted(set(re.findall(r"(\S+) => not found", listing))):
        sys.exit(f"Cannot package: {', '.join(missing)} not found.")
    found = re.findall(r"^\s(\S+) => (.+) \(0x", listing, re.M)
    return {name: Path(path) for name, path in found if not SYSTEM_LIBRARY.match(name)}


def copy_qt_plugins(build: Path, top: Path) -> list[Path]:
    """Returns the originals."""
    plugins = Path(cached(build, "SMSCOPE_QT_PLUGINS"))
    originals = [path for pattern in QT_PLUGINS for path in plugins.glob(pattern)]
    for path in originals:
        copy_library(path, top / "lib" / "qt-plugins" / path.relative_to(plugins))
    (top / "bin" / "qt.conf").write_text("[Paths]\nPrefix = ..\nPlugins = lib/qt-plugins\n", encoding="utf-8")
    return originals


def copy_library(original: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(original, copy)
    # A library's own search path would hide the program's.
    if run("patchelf", "--print-rpath", copy).strip():
        run("patchelf", "--remove-rpath", copy)


def copy_licences(libraries: list[Path], folder: Path) -> None:
    if not shutil.which("dpkg-query"):
        return
    patterns = [f"*/{path.parent.name}/{path.name}" for path in libraries]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True, check=False).stdout
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    for package in set(re.findall(r"^([a-z0-9.+-]+):", owners, re.M)):
        if (notice := Path("/usr/share/doc") / package / "copyright").exists():
            shutil.copy(notice, folder / package)


def glibc_needed(files: list[Path]) -> int:
    """The minor version: 35 for glibc 2.35."""
    needs = re.findall(r"^\s+0x\w+ 0x\w+ \d+ GLIBC_2\.(\d+)", run("objdump", "--private-headers", *files), re.M)
    return max(map(int, needs), default=0)


def relink_expat(copy: Path) -> None:
    """Debian 12's takes one function from glibc 2.36. libbsd, which X11 brings anyway, has it too."""
    archive = ["-Wl,--whole-archive", "-l:libexpat.a", "-Wl,--no-whole-archive"]
    run("c++", "-shared", "-s", "-o", copy, f"-Wl,-soname,{copy.name},--as-needed", *archive, "-l:libbsd.so.0")


def stage_programs(build: Path, top: Path) -> None:
    """Installs the build, with every library that its programs load."""
    run("cmake", "--install", build, "--prefix", top, "--strip")
    programs = sorted((top / "bin").iterdir())
    for injected in (top / "lib" / "smscope").glob("*.so"):
        if needed := libraries_of([injected]):
            sys.exit(f"Cannot package: {injected.name} would bring {', '.join(needed)} into recorded programs.")
    libraries = libraries_of(programs + copy_qt_plugins(build, top))
    for soname, path in libraries.items():
        copy_library(path, top / "lib" / soname)
    if (expat := top / "lib" / "libexpat.so.1").exists() and glibc_needed([expat]) > OLDEST_GLIBC:
        relink_expat(expat)
    for program in programs:
        # Unlike RUNPATH, RPATH covers indirect dependencies, and wins over a stray LD_LIBRARY_PATH.
        run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", program)
    (top / "share" / "smscope").mkdir(exist_ok=True)
    shutil.copy(ROOT / "resources" / "desktop" / "fonts.conf", top / "share" / "smscope")
    copy_licences(list(libraries.values()), top / "share" / "doc" / "smscope" / "bundled")


def stage_python_package(build: Path, top: Path) -> None:
    """The extension's libraries get names of their own, since its process may hold other versions of them."""
    run("cmake", "--install", build, "--prefix", top, "--strip", "--component", "python")
    (extension,) = top.glob("*.so")
    libraries = libraries_of([extension])
    renames = [word for soname in libraries for word in ("--replace-needed", soname, f"smscope-{soname}")]
    for soname, path in libraries.items():
        copy = top / "lib" / f"smscope-{soname}"
        copy_library(path, copy)
        # patchelf 0.14 spoils a file if it is given both changes at once.
        run("patchelf", "--set-soname", copy.name, copy)
        run("patchelf", *renames, copy)
    run("patchelf", *renames, extension)
    run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/lib", extension)


def oldest_glibc_for(top: Path) -> int:
    """Warns if that is newer than Ubuntu 22.04's, as it is when the build machine is much newer."""
    needed = glibc_needed([*top.rglob("*.so*"), *top.glob("bin/smscope*")])
    if needed > OLDEST_GLIBC:
        print(f"This package needs glibc 2.{needed}. One made on Debian 12 runs on older systems.", file=sys.stderr)
    return max(needed, OLDEST_GLIBC)


def make_tarball(build: Path, output: Path) -> Path:
    name = f"smscope-{cached(build, 'CMAKE_PROJECT_VERSION')}-linux-{platform.machine()}"
    with tempfile.TemporaryDirectory() as stage:
        stage_programs(build, Path(stage) / name)
        oldest_glibc_for(Path(stage) / name)
        tarball = output / f"{name}.tar.gz"
        part = tarball.with_suffix(".part")
        run("tar", "--create", "--gzip", "--owner=0", "--group=0", "--file", part, "--directory", stage, name)
    return part.replace(tarball)


def make_wheel(build: Path, output: Path) -> Path:
    with tempfile.TemporaryDirectory() as stage:
        top = Path(stage) / "smscope"
        stage_programs(build, top)
        stage_python_package(build, top)
        settings = {
            "wheel.cmake": "false",
            "wheel.platlib": "true",
            "wheel.packages": top,
            "wheel.tags": f"cp310-abi3-manylinux_2_{oldest_glibc_for(top)}_{platform.machine()}",
        }
        options = [f"--config-settings={name}={value}" for name, value in settings.items()]
        pip = [f"{ROOT}/build/venv/bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
        run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", stage, *options, ROOT)
        (wheel,) = Path(stage).glob("*.whl")
        return Path(shutil.move(wheel, output / wheel.name))


def make_deb(build: Path, output: Path) -> Path:
    with tempfile.TemporaryDirectory() as stage:
        run("cpack", "--config", build / "CPackConfig.cmake", "-G", "DEB", "-B", stage)
        (deb,) = Path(stage).glob("*.deb")
        return Path(shutil.move(deb, output / deb.name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "release")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    parser.add_argument("--only", choices=["tarball", "deb", "wheel"])
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    if arguments.only in (None, "tarball"):
        print(make_tarball(arguments.build, arguments.output), flush=True)
    if arguments.only in (None, "wheel"):
        print(make_wheel(arguments.build, arguments.output), flush=True)
    if arguments.only == "deb" or (arguments.only is None and shutil.which("dpkg-shlibdeps")):
        print(make_deb(arguments.build, arguments.output))


if __name__ == "__main__":
    main()
