import subprocess
import sys

from support import ROOT


def test_the_committed_stubs_are_what_the_protos_generate(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/generate_stubs.py", tmp_path], check=True)

    def stubs(root):
        return {path.name: path.read_text() for path in (root / "botmux/v1").glob("*_pb2*")}

    assert stubs(tmp_path)
    assert stubs(tmp_path) == stubs(ROOT / "src"), "run `make protos`"
