"""Plays the kubelet with bubblewrap: a pod's command, environment, user and mounts. The checkout is the image."""

import base64
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import grpc
from deploy.containers import Container, Mount
from deploy.manual import needed
from grpc_health.v1 import health_pb2, health_pb2_grpc
from support import ROOT, write_files

# What deploy/Dockerfile sets.
_IMAGE = {"HOME": "/tmp", "LANG": "C.UTF-8", "BOTMUX_CACHE": "/data/cache", "PYTHONUNBUFFERED": "1"}
_PROGRAMS = {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), str(ROOT / "deploy"), os.defpath]),
    "PYTHONPATH": str(ROOT / "src"),
}


def secrets_of(cluster, namespace):
    items = json.loads(cluster("get", "secrets", "-n", namespace, "-o", "json"))["items"]
    return {
        item["metadata"]["name"]: {key: base64.b64decode(value).decode() for key, value in item["data"].items()}
        for item in items
    }


def _value(variable, pod, secrets):
    source = variable.get("valueFrom", {})
    if reference := source.get("secretKeyRef"):
        value = secrets.get(reference["name"], {}).get(reference["key"])
        assert value, f"the secret {reference['name']} has no {reference['key']}"
        return value
    if reference := source.get("fieldRef"):
        return pod.labels[re.fullmatch(r"metadata\.labels\['(.+)'\]", reference["fieldPath"])[1]]
    return variable["value"]


def _source(volume, secrets, folder):
    if claim := volume.get("persistentVolumeClaim"):
        return folder / claim["claimName"]
    files = secrets[volume["secret"]["secretName"]] if "secret" in volume else {}
    return write_files(Path(tempfile.mkdtemp(dir=folder)), files)


def container_of(pod, names, secrets, folder):
    """Each claim is a folder of its name in `folder`."""
    spec, security = pod.container, pod.spec["securityContext"]
    assert spec["securityContext"]["readOnlyRootFilesystem"]
    environment = {variable["name"]: _value(variable, pod, secrets) for variable in spec.get("env", ())}
    words = [*spec.get("command", ["botmux"]), *spec.get("args", ())]
    command = [re.sub(r"\$\((\w+)\)", lambda name: environment.get(name[1], name[0]), word) for word in words]
    sources = {volume["name"]: _source(volume, secrets, folder) for volume in pod.spec.get("volumes", ())}
    mounts = [Mount(sources[m["name"]], m["mountPath"], m.get("readOnly", False)) for m in spec["volumeMounts"]]
    user = f"{security['runAsUser']}:{security['runAsGroup']}"
    return Container(pod.name, spec["image"], command, environment, mounts, names, user)


def sandbox(container):
    user, group = container.user.split(":")
    words = [needed("bwrap"), "--unshare-user", "--uid", user, "--gid", group, "--die-with-parent", "--clearenv"]
    for folder in ("/bin", "/etc", "/lib", "/lib64", "/run", "/sys", "/usr"):
        words += "--ro-bind-try", folder, folder
    for mount in container.mounts:
        words += "--ro-bind" if mount.read_only else "--bind", mount.source, mount.target
    for folder in (sys.base_prefix, sys.prefix, ROOT):
        words += "--ro-bind", folder, folder
    for name, value in (_IMAGE | _PROGRAMS | container.environment).items():
        words += "--setenv", name, value
    return [*words, "--dev", "/dev", "--ro-bind", "/proc", "/proc", "--remount-ro", "/", "--chdir", "/"]


def passes_probe(address, probe):
    with grpc.insecure_channel(f"{address}:{probe['grpc']['port']}") as channel:
        request = health_pb2.HealthCheckRequest(service=probe["grpc"].get("service", ""))
        return health_pb2_grpc.HealthStub(channel).Check(request, 30).status == health_pb2.HealthCheckResponse.SERVING
