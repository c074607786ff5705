import os
import shutil
import subprocess
import sys

from support import ROOT, write_files


def test_a_wheel_holds_every_source_and_data_file_and_works_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "build", "__pycache__", "*.egg-info")
    )
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run([*pip, "--target", site, source], check=True)
    for folder, package in (
        ("src/botmux", ""),
        ("router", "router"),
        ("services", "services"),
        ("examples/shop", "examples/shop"),
    ):
        files = {path.relative_to(source / folder) for path in (source / folder).rglob("*.*")}
        assert {file for file in files if not (site / "botmux" / package / file).exists()} == set()

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    assert run("-c", "import botmux.router as r; print(r.__file__)").startswith(str(site))
    run("-m", "botmux", "init", "made", "--language", "zh")
    assert (tmp_path / "made/docs/社保卡办事指南.md").exists()
    write_files(tmp_path / "small", {"faq.csv": "question,answer\nWhen do you open?,At nine.\n"})
    assert run("-m", "botmux", "ask", "small", "what time do you open") == "At nine.\n"
