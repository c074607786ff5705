import os
import subprocess
import sys
import tomllib
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

import pytest
from support import ROOT

from botmux.v1.router_pb2 import RATING_DOWN

SDK = ROOT / "sdk/python"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel, made from the sdist, unpacked beside its dependencies and nothing else."""
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, SDK], check=True)
    with ZipFile(*folder.glob("*.whl")) as wheel:
        wheel.extractall(folder)
        # Sharing a folder with botmux, uninstalling either would delete files of the other.
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"botmux_client"}
    for name, path in (("grpcio", "grpc"), ("protobuf", "google"), ("typing_extensions", "typing_extensions.py")):
        (folder / path).symlink_to(distribution(name).locate_file(path))
    return folder


def test_the_wheel_works_alone_against_a_router(site, router):
    environment = os.environ | router.environment | {"PYTHONPATH": str(site)}
    checks = Path(__file__).with_name("python_checks.py")
    subprocess.run([sys.executable, "-S", checks], env=environment, cwd=site, check=True, timeout=300)
    names = ("py_async", "py_sync")
    assert router.feedback("py_") == [(f"{name}-rated", RATING_DOWN, "refund_time") for name in names]
    assert {f"lose-{name}_{call}!" for name in names for call in ("ask", "stream")} <= router.relay.struck


def test_it_shares_a_process_with_another_version_of_the_contract(site):
    program = """
from google.protobuf import descriptor_pb2, descriptor_pool
descriptor_pool.Default().Add(descriptor_pb2.FileDescriptorProto(name="botmux/v1/router.proto", package="botmux.v1"))
from botmux_client import AskResponse
print(AskResponse(text="fine").text)
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=site, text=True) == "fine\n"


def test_it_asks_for_the_same_runtimes_as_botmux():
    """Both hold the same stubs, which refuse an older runtime."""
    own, whole = (tomllib.loads((root / "pyproject.toml").read_text())["project"] for root in (SDK, ROOT))
    assert set(own["dependencies"]) < set(whole["dependencies"])
