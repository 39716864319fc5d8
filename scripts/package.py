#!/usr/bin/env python3
"""Packs an existing build as a relocatable tarball and a .deb. It builds nothing.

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


def make_tarball(build: Path, output: Path) -> Path:
    name = f"smscope-{cached(build, 'CMAKE_PROJECT_VERSION')}-linux-{platform.machine()}"
    with tempfile.TemporaryDirectory() as stage:
        top = Path(stage) / name
        run("cmake", "--install", build, "--prefix", top, "--strip")
        programs = sorted((top / "bin").iterdir())
        for injected in (top / "lib" / "smscope").glob("*.so"):
            if needed := libraries_of([injected]):
                sys.exit(f"Cannot package: {injected.name} would bring {', '.join(needed)} into recorded programs.")
        libraries = libraries_of(programs + copy_qt_plugins(build, top))
        for soname, path in libraries.items():
            copy_library(path, top / "lib" / soname)
        for program in programs:
            # Unlike RUNPATH, RPATH covers indirect dependencies, and wins over a stray LD_LIBRARY_PATH.
            run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib", program)
        (top / "share" / "smscope").mkdir(exist_ok=True)
        shutil.copy(ROOT / "resources" / "desktop" / "fonts.conf", top / "share" / "smscope")
        copy_licences(list(libraries.values()), top / "share" / "doc" / "smscope" / "bundled")
        tarball = output / f"{name}.tar.gz"
        part = tarball.with_suffix(".part")
        run("tar", "--create", "--gzip", "--owner=0", "--group=0", "--file", part, "--directory", stage, name)
    return part.replace(tarball)


def make_deb(build: Path, output: Path) -> Path:
    with tempfile.TemporaryDirectory() as stage:
        run("cpack", "--config", build / "CPackConfig.cmake", "-G", "DEB", "-B", stage)
        (deb,) = Path(stage).glob("*.deb")
        return Path(shutil.move(deb, output / deb.name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "release")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    parser.add_argument("--only", choices=["tarball", "deb"])
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    if arguments.only != "deb":
        print(make_tarball(arguments.build, arguments.output), flush=True)
    if arguments.only == "deb" or (arguments.only is None and shutil.which("dpkg-shlibdeps")):
        print(make_deb(arguments.build, arguments.output))


if __name__ == "__main__":
    main()
