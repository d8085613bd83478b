import subprocess
from pathlib import Path

import pytest

import earl

ROOT = Path(__file__).parents[2]
BUILD = Path(earl.__file__).parents[2]


@pytest.fixture
def trace():
    with earl.open(ROOT / "examples/stencil") as opened:
        yield opened


@pytest.fixture(scope="session")
def ring(tmp_path_factory):
    """A trace whose visits take several batches."""
    folder = tmp_path_factory.mktemp("ring") / "trace"
    subprocess.run([BUILD / "bench/make_trace", folder, "4", "10000"], check=True)
    return earl.open(folder)


@pytest.fixture
def awkward():
    """A trace whose regions have names that could break out of HTML, Lua or JSON."""
    names = ["<script>alert(1)</script>", '"]] \\ \n é', "caf\udce9"]
    code = """local builder = require("earl.test").trace()
        for i, name in ipairs(...) do builder:rank(0):call(name, 10 * i, 11 * i) end
        return builder:open()"""
    return earl.lua(code, names), names
