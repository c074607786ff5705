"""Builds and runs the images with buildah, which needs no daemon. Its storage is a folder of the tests' own."""

import json
import subprocess
import sys
from pathlib import Path

from support import ROOT

BASE = "localhost/debian-python"
_TRUSTED = "/etc/ssl/certs/ca-certificates.crt"


class Buildah:
    def __init__(self, folder):
        self.folder = folder
        self.command = ["buildah", "--root", folder / "storage", "--runroot", folder / "run"]
        self.command += ["--storage-driver", "overlay"]

    def __call__(self, *arguments):
        done = subprocess.run([*self.command, *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout.strip()

    def make_base(self):
        """Debian with Python, in place of an image from a registry."""
        if BASE in self("images"):
            return
        root = self.folder / "debian"
        if not (root / "usr/bin/python3").exists() or (root / "debootstrap").exists():
            packages = "--include=python3,python3-venv,ca-certificates"
            subprocess.run(["debootstrap", "--variant=minbase", packages, "bookworm", root], check=True)
        container = self("from", "scratch")
        self("add", "--quiet", container, root, "/")
        # The containers trust what this machine trusts, which matters behind a proxy.
        self("add", "--quiet", container, _TRUSTED, _TRUSTED)
        self("config", "--env", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", container)
        self("commit", "--quiet", "--rm", container, BASE)

    def build(self, target, name):
        """With this machine's settings for pip."""
        settings, mounts = [f"cert = {_TRUSTED}"], []
        listed = subprocess.run([sys.executable, "-m", "pip", "config", "list"], capture_output=True, text=True).stdout
        found = {line.partition("=")[0].rpartition(".")[2]: line.partition("=")[2] for line in listed.splitlines()}
        for key in found.keys() & {"index-url", "extra-index-url", "find-links"}:
            settings.append(f"{key} = {(value := found[key].strip(chr(39)))}")
            # A local index links to files beside it.
            places = [Path(p[7:]).parent if p.startswith("file://") else Path(p) for p in value.split()]
            mounts += [f"--volume={place}:{place}:ro" for place in places if place.is_absolute() and place.is_dir()]
        (pip := self.folder / "pip.conf").write_text("\n".join(["[global]", *settings, ""]))
        options = "--pull-never", "--isolation=chroot", "--layers", f"--secret=id=pip,src={pip}", *mounts
        file = ROOT / "deploy/Dockerfile"
        self("bud", *options, f"--build-arg=BASE={BASE}", f"--target={target}", "-t", name, "-f", file, ROOT)

    def inspect(self, image):
        return json.loads(self("inspect", "--type=image", image))["OCIv1"]["config"]

    def entering(self, container):
        """The words that, put before a command, run it in a container of that name, made on first use."""
        if container.name not in self("containers", "--format={{.ContainerName}}").split():
            self("from", "--pull-never", f"--name={container.name}", container.image)
        mounts = [f"--volume={m.source}:{m.target}:{'ro' if m.read_only else 'rw'}" for m in container.mounts]
        variables = [f"--env={name}={value}" for name, value in container.environment.items()]
        return [*self.command, "run", "--isolation=chroot", "--no-hosts", *mounts, *variables, "--", container.name]

    def written_by(self, name):
        """What a container has written outside its volumes."""
        root = Path(self("mount", name))
        found = subprocess.run(["find", ".", "-user", "10001"], cwd=root, capture_output=True, text=True, check=True)
        return [path[1:] for path in found.stdout.splitlines()]
