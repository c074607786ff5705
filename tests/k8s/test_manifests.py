import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
import yaml
from deploy.containers import SERVICES
from deploy.manual import blocks
from k8s.cluster import rendered
from k8s.pods import container_of, secrets_of
from k8s.wiring import Namespace, faults
from support import ROOT, eventually

OVERLAYS = ROOT / "k8s/overlays"
POD = "spec/template/spec"
CONTAINER = f"{POD}/containers/0"


@pytest.fixture(scope="module")
def production(cluster, shell):
    return cluster.apply(rendered(OVERLAYS / "production"))


def test_production_has_every_service_wired_and_two_of_each(production):
    namespace = Namespace(production)
    assert {pod.name for pod in namespace.services} == {f"botmux-{service}" for service in SERVICES}
    assert faults(production) == []
    assert {spec["minReplicas"] for spec in namespace.of("HorizontalPodAutoscaler").values()} == {2}


def test_development_is_wired_and_finds_all_it_needs_in_the_same_secret(cluster, shell, tmp_path):
    objects = cluster.apply(rendered(OVERLAYS / "development"))
    assert faults(objects) == []
    secret = {"botmux": secrets_of(cluster, "botmux")["botmux"]}
    pods = Namespace(objects).pods
    for name in ("valkey", "postgres"):
        pods[name].spec.setdefault("volumes", []).append({"name": "data"})
    containers = {name: container_of(pod, (), secret, tmp_path) for name, pod in pods.items()}
    assert containers["valkey"].command[-2:] == ["--requirepass", secret["botmux"]["VALKEY_PASSWORD"]]
    assert "--only=reader" in containers["botmux-reader"].command


@pytest.mark.parametrize("service", SERVICES)
def test_any_service_can_be_the_canary_and_takes_no_stable_traffic(cluster, production, service, tmp_path):
    overlay = shutil.copytree(ROOT / "k8s", tmp_path / "k8s") / "overlays/canary"
    file = overlay / "kustomization.yaml"
    file.write_text(file.read_text().replace("services/faq", f"services/{service}"))
    canary = cluster.apply(rendered(overlay), "--dry-run=server")
    assert {item["metadata"]["name"] for item in canary} == {f"botmux-{service}-canary"}
    assert faults(production + canary) == []


def test_uploads_give_the_router_alone_the_build_image(cluster, production, tmp_path):
    overlay = shutil.copytree(ROOT / "k8s", tmp_path / "k8s") / "overlays/production"
    file = overlay / "kustomization.yaml"
    file.write_text(file.read_text().replace("components: [", "components: [../../components/uploads, "))
    objects = cluster.apply(rendered(overlay), "--dry-run=server")
    assert faults(objects) == []
    images = {pod.name: pod.container["image"] for pod in Namespace(objects).services}
    assert (images.pop("botmux-router"), set(images.values())) == ("botmux-build:stable", {"botmux:stable"})


def test_the_public_component_opens_the_public_port_and_no_other(cluster, production, tmp_path):
    overlay = shutil.copytree(ROOT / "k8s", tmp_path / "k8s") / "overlays/production"
    file = overlay / "kustomization.yaml"
    file.write_text(file.read_text().replace("components: [", "components: [../../components/public, "))
    objects = cluster.apply(rendered(overlay), "--dry-run=server")
    assert faults(objects) == []
    namespace = Namespace(objects)
    ((rule,),) = (ingress["rules"] for ingress in namespace.of("Ingress").values())
    (service,) = {path["backend"]["service"]["name"] for path in rule["http"]["paths"]}
    reached = [
        namespace.pods["botmux-router"].port(port["targetPort"]) for port in namespace.of("Service")[service]["ports"]
    ]
    assert reached == [8052]
    assert not Namespace(production).of("Ingress")


@pytest.mark.parametrize("overlay", ["development", "production", "canary"])
def test_no_overlay_holds_a_secret_or_fixes_the_replicas(overlay):
    objects = rendered(OVERLAYS / overlay)
    assert "Secret" not in {item["kind"] for item in objects}
    assert not any("replicas" in spec for spec in Namespace(objects).of("Deployment").values())
    for pod in Namespace(objects).pods.values():
        written = [variable["name"] for variable in pod.container.get("env", ()) if "value" in variable]
        assert set(written) <= {"BOTMUX_TLS_CERT", "BOTMUX_TLS_KEY", "BOTMUX_TLS_CA", "POSTGRES_USER", "PGDATA"}


def test_prometheus_looks_up_every_service_and_its_canary(production):
    (job,) = yaml.safe_load((ROOT / "deploy/prometheus/kubernetes.yaml").read_text())["scrape_configs"]
    (lookup,), pods = job["dns_sd_configs"], Namespace(production).services
    names = {f"{pod.name}{track}.botmux.svc.cluster.local" for pod in pods for track in ("", "-canary")}
    assert (set(lookup["names"]), {lookup["port"]}) == (names, {pod.port("metrics") for pod in pods})


def test_the_build_function_makes_a_job_and_waits_for_it(cluster, shell):
    """No controller runs here, so the test ends the Job as one would."""

    def jobs():
        return json.loads(cluster("get", "jobs", "-n", "botmux", "-o", "json"))["items"]

    with ThreadPoolExecutor() as pool:
        # Nor is there a pod to have a log.
        no_logs = 'kubectl() { [ "$3" = logs ] || command kubectl "$@"; }\n'
        building = pool.submit(shell, no_logs + blocks("Shell functions for Kubernetes")[0] + "build")
        (job,) = eventually(lambda: jobs() or (building.done() and building.result()))
        now = job["metadata"]["creationTimestamp"]
        conditions = [{"type": kind, "status": "True"} for kind in ("SuccessCriteriaMet", "Complete")]
        status = {"status": {"conditions": conditions, "startTime": now, "completionTime": now, "succeeded": 1}}
        patch = "--subresource=status", "--type=merge", "-p", json.dumps(status)
        cluster("patch", "job", job["metadata"]["name"], "-n", "botmux", *patch)
        assert building.result().count("condition met") == 2
    assert "--candidate" in job["spec"]["template"]["spec"]["containers"][0]["args"]


def planted(objects, kind, name, path, value):
    objects = deepcopy(objects)
    (target,) = place = [item for item in objects if (item["kind"], item["metadata"]["name"]) == (kind, name)]
    for step in f"0/{path}".split("/")[:-1]:
        place = place[int(step) if step.isdecimal() else step]
    last = path.rpartition("/")[2]
    place[int(last) if last.isdecimal() else last] = value
    return objects, target


@pytest.mark.parametrize(
    ("kind", "path", "value", "message"),
    [
        ("Deployment", f"{POD}/securityContext/runAsNonRoot", False, "runAsNonRoot"),
        ("Deployment", f"{CONTAINER}/securityContext/capabilities", {}, "capabilities"),
        ("Deployment", f"{CONTAINER}/readynessProbe", {}, "unknown field"),
        ("Deployment", f"{CONTAINER}/volumeMounts/0/name", "other", "Not found"),
        ("HorizontalPodAutoscaler", "spec/maxReplicas", 1, "maxReplicas"),
    ],
)
def test_the_api_server_refuses_a_planted_fault(cluster, production, kind, path, value, message):
    _, target = planted(production, kind, "botmux-kg", path, value)
    with pytest.raises(AssertionError, match=message):
        cluster.apply([target], "--dry-run=server")


@pytest.mark.parametrize(
    ("kind", "name", "path", "value", "fault"),
    [
        ("Service", "kg", "spec/selector", {"app": "kg"}, "Service botmux-kg selects []"),
        ("Service", "kg", "spec/selector", {"botmux/track": "stable"}, "Service botmux-kg selects ['botmux-chitchat'"),
        ("Service", "kg", "spec/clusterIP", "10.96.0.9", "is not headless"),
        ("Service", "kg", "spec/ports/0/port", 80, "a port that its pods lack"),
        ("HorizontalPodAutoscaler", "kg", "spec/scaleTargetRef/name", "botmux", "targets Deployment botmux"),
        ("HorizontalPodAutoscaler", "kg", "spec/scaleTargetRef/name", "botmux-faq", "targets Deployment botmux-faq"),
        ("PodDisruptionBudget", "kg", "spec/selector", {}, "PodDisruptionBudget botmux-kg selects"),
        ("PodDisruptionBudget", "kg", "metadata/name", "other", "botmux-kg has no PodDisruptionBudget"),
        ("NetworkPolicy", "kg", "spec/ingress/0/ports/0/port", 50052, "botmux-router cannot reach botmux-kg on 50051"),
        ("NetworkPolicy", "kg", "spec/ingress/0/from", [], "a stranger can reach botmux-kg on 50051"),
        ("NetworkPolicy", "kg", "spec/egress", [{}], "botmux-kg can reach the internet on 443"),
        ("NetworkPolicy", "faq", "spec/egress", [], "botmux-faq cannot reach the internet on 5432"),
        ("Deployment", "kg", f"{CONTAINER}/livenessProbe/grpc/port", 50051, "livenessProbe misses"),
        ("Deployment", "kg", f"{CONTAINER}/args/4", "--host=127.0.0.1", "does not listen on its pod's address"),
        ("Deployment", "kg", f"{CONTAINER}/args/7", "--metrics-port=9091", "does not listen on its metrics port"),
        ("Deployment", "kg", f"{CONTAINER}/volumeMounts/1/readOnly", False, "wrong access to the volume"),
        ("Deployment", "router", f"{CONTAINER}/args/10", "--peer=faq=botmux-kg:50051", "has the wrong peers"),
        ("PersistentVolumeClaim", "data", "metadata/name", "other", "mounts botmux-data, which is not there"),
    ],
)
def test_a_planted_fault_between_objects_is_found(production, kind, name, path, value, fault):
    objects, _ = planted(production, kind, f"botmux-{name}", path, value)
    assert any(fault in found for found in faults(objects)), faults(objects)
