"""The build backend for pip (PEP 517). make does the building, and nothing is downloaded."""

from __future__ import annotations

import base64
import hashlib
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

SOURCES = "LICENSE Makefile README.md pyproject.toml include lang mk src stdlib tools".split()


def _version() -> str:
    return Path("include/earl/base.h").read_text().split('#define EARL_VERSION "')[1].split('"')[0]


def _metadata() -> bytes:
    return (
        f"Metadata-Version: 2.1\nName: earl\nVersion: {_version()}\n"
        "Summary: Queries and analyses of the traces of parallel programs\n"
        "License: BSD-3-Clause\nRequires-Python: >=3.9\nProvides-Extra: pandas\n"
        "Requires-Dist: pandas>=1.5; extra == 'pandas'\n"
        "Requires-Dist: pyarrow>=15; extra == 'pandas'\n"
    ).encode()


def _build_package() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as build:
        jobs = min(len(os.sched_getaffinity(0)), 8)  # A login node is shared.
        make = ["make", "-s", f"-j{jobs}", f"BUILD={build}", f"PYTHON={sys.executable}", "python"]
        if subprocess.run(make, env={"CFLAGS": "-O2", **os.environ}, check=False).returncode:
            sys.exit("earl could not be built")
        files = sorted(path for path in Path(build, "python/earl").iterdir() if path.is_file())
        return {f"earl/{path.name}": path.read_bytes() for path in files}


def _record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    """Builds a wheel for any CPython from 3.9 on, and returns its name."""
    tag = "cp39-abi3-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
    info, name = f"earl-{_version()}.dist-info", f"earl-{_version()}-{tag}.whl"
    files = _build_package()
    files[f"{info}/LICENSE"] = Path("LICENSE").read_bytes()
    files[f"{info}/METADATA"] = _metadata()
    files[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: earl\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    record = "".join(_record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, data in {**files, f"{info}/RECORD": record.encode()}.items():
            wheel.writestr(path, data)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """Packs what `build_wheel` needs, and returns the archive's name."""
    stem = f"earl-{_version()}"
    with tarfile.open(Path(sdist_directory, f"{stem}.tar.gz"), "w:gz") as archive:
        for source in SOURCES:
            archive.add(source, f"{stem}/{source}")
        with tempfile.NamedTemporaryFile(buffering=0) as metadata:
            metadata.write(_metadata())
            archive.add(metadata.name, f"{stem}/PKG-INFO")
    return f"{stem}.tar.gz"
