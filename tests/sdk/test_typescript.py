import json
import os
import shutil
import subprocess
from pathlib import Path

from support import ROOT, write_files

from botmux.v1.router_pb2 import RATING_DOWN
from botmux.version import VERSION

SDK = ROOT / "sdk/typescript"


def test_the_package_works_against_a_router(router, tmp_path):
    def run(folder, *command):
        subprocess.run(command, cwd=folder, env=os.environ | router.environment, check=True, timeout=600)

    sdk = shutil.copytree(SDK, tmp_path / "sdk/typescript", ignore=shutil.ignore_patterns("node_modules", "*.tgz"))
    shutil.copytree(ROOT / "protos", tmp_path / "protos")
    shutil.copy(ROOT / "LICENSE", tmp_path)
    run(sdk, "npm", "ci", "--prefer-offline", "--no-audit", "--ignore-scripts")
    run(sdk, "npm", "pack")
    # A user's project. It finds the locked dependencies in the folder above it.
    checks = Path(__file__).with_name("node_checks.ts").read_bytes()
    app = write_files(sdk / "app", {"package.json": '{"type": "module"}', "src/checks.ts": checks})
    shutil.copy(sdk / "tsconfig.json", app)
    shutil.unpack_archive(*sdk.glob("*.tgz"), app / "node_modules")
    (app / "node_modules/package").rename(app / "node_modules/botmux-client")
    run(app, sdk / "node_modules/.bin/tsc")
    run(sdk, "npm", "prune", "--omit=dev", "--prefer-offline", "--no-audit", "--ignore-scripts")
    run(app, "node", "dist/checks.js")
    run(app, "node", "--input-type=commonjs", "--eval", "new (require('botmux-client').Client)().close()")
    assert router.feedback("node-") == [("node-rated", RATING_DOWN, "refund_time")]
    assert {"lose-node_ask!", "lose-node_stream!", "lose-receive!"} <= router.relay.struck


def test_it_has_the_version_of_botmux_and_names_no_registry():
    lock = json.loads((SDK / "package-lock.json").read_text())
    assert VERSION.split(".")[:3] == json.loads((SDK / "package.json").read_text())["version"].split(".")
    assert [name for name, package in lock["packages"].items() if "resolved" in package] == []
