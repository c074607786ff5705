"""A real Kubernetes API server on loopback, with a kubeconfig of its own. It has no nodes, so no pod runs."""

import json
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

import yaml
from deploy.manual import needed
from support import eventually, free_port


def rendered(folder):
    done = subprocess.run([needed("kubectl"), "kustomize", folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return list(yaml.safe_load_all(done.stdout))


class Cluster:
    def __init__(self, folder):
        self.kubeconfig = folder / "kubeconfig"
        self._command = [needed("kubectl"), f"--kubeconfig={self.kubeconfig}", f"--cache-dir={folder / 'cache'}"]

    def run(self, *arguments, stdin=""):
        return subprocess.run([*self._command, *arguments], input=stdin, capture_output=True, text=True)

    def __call__(self, *arguments, stdin=""):
        done = self.run(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def apply(self, objects, *options):
        """Gives them as the server stored them. A breach of the Pod Security profile is a warning, and so an error."""
        options = "--warnings-as-errors", "--validate=strict", "--output=json", *options
        stored = json.loads(self("apply", *options, "-f", "-", stdin=yaml.safe_dump_all(objects)))
        return stored.get("items", [stored])


@contextmanager
def _started(log, name, *arguments):
    with log.open("a") as out, subprocess.Popen([needed(name), *arguments], stdout=out, stderr=out) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def running_cluster(folder):
    store, peers, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    token, key, log, cluster = secrets.token_hex(16), folder / "accounts.key", folder / "log", Cluster(folder)
    (folder / "tokens.csv").write_text(f"{token},operator,1,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(folder / "apiserver.crt")}
    settings = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    cluster.kubeconfig.write_text(json.dumps(settings))
    etcd = (
        *(f"--data-dir={folder / 'etcd'}", "--unsafe-no-fsync", f"--initial-cluster=default={peers}"),
        *(f"--listen-client-urls={store}", f"--advertise-client-urls={store}"),
        *(f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}"),
    )
    api = (
        *(f"--etcd-servers={store}", f"--cert-dir={folder}", f"--secure-port={port}"),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
        *(f"--token-auth-file={folder / 'tokens.csv'}", "--authorization-mode=RBAC"),
        *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
        *("--service-account-issuer=https://127.0.0.1", "--service-cluster-ip-range=10.96.0.0/24"),
    )
    with ExitStack() as stack:
        stack.enter_context(_started(log, "etcd", *etcd))
        process = stack.enter_context(_started(log, "kube-apiserver", *api))

        def is_ready():
            assert process.poll() is None, log.read_text()[-3000:]
            return cluster.run("get", "--raw=/readyz").returncode == 0

        eventually(is_ready, 300)
        yield cluster
