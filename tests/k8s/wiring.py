"""Finds the faults that an API server accepts: those between one object and another."""

from dataclasses import dataclass

from deploy.containers import SERVICES

# The port that each URL in the secret leads to, and the store of the development overlay that has it.
_STORES = {"BOTMUX_DATABASE_URL": (5432, "postgres"), "BOTMUX_SESSIONS_URL": (6379, "valkey")}
COMPONENT = "app.kubernetes.io/component"


@dataclass(frozen=True)
class Pod:
    """Of a workload, or one outside the namespace if it has that namespace's labels."""

    name: str
    labels: dict
    spec: dict | None = None
    namespace: dict | None = None

    @property
    def container(self):
        (container,) = self.spec["containers"]
        return container

    def port(self, name_or_number):
        ports = self.container.get("ports", ())
        return next((p["containerPort"] for p in ports if name_or_number in (p["name"], p["containerPort"])), None)

    def options(self, name):
        return [word.partition("=")[2] for word in self.container.get("args", ()) if word.startswith(f"--{name}=")]


CLIENT = Pod("a client", {}, namespace={"botmux/client": "true"})
PROMETHEUS = Pod("Prometheus", {}, namespace={"kubernetes.io/metadata.name": "monitoring"})
INGRESS = Pod("the ingress controller", {}, namespace={"botmux/ingress": "true"})
# Another namespace can give its pods any label.
STRANGER = Pod("a stranger", {COMPONENT: "router"}, namespace={"kubernetes.io/metadata.name": "default"})
INTERNET = Pod("the internet", {})


def selects(selector, labels):
    expressions = selector.get("matchExpressions", ())
    assert all(expression["operator"] == "In" for expression in expressions)
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(expression["key"]) in expression["values"] for expression in expressions
    )


def _is_peer(peer, pod):
    if "namespaceSelector" in peer:
        inside = pod.namespace is not None and selects(peer["namespaceSelector"], pod.namespace)
    else:
        inside = pod.spec is not None
    return inside and selects(peer.get("podSelector", {}), pod.labels)


class Namespace:
    def __init__(self, objects):
        self._objects, self.pods = objects, {}
        for kind in ("Deployment", "StatefulSet", "CronJob"):
            for name, spec in self.of(kind).items():
                template = (spec["jobTemplate"]["spec"] if kind == "CronJob" else spec)["template"]
                self.pods[name] = Pod(name, template["metadata"]["labels"], template["spec"])
        self.services = [pod for pod in self.pods.values() if pod.labels.get(COMPONENT) in SERVICES]

    def of(self, kind):
        return {item["metadata"]["name"]: item["spec"] for item in self._objects if item["kind"] == kind}

    def selected(self, selector):
        return [name for name, pod in self.pods.items() if selects(selector, pod.labels)]

    def names_of(self, pod):
        return tuple(
            name for name, spec in self.of("Service").items() if selects({"matchLabels": spec["selector"]}, pod.labels)
        )

    def _lets(self, pod, direction, other, port):
        policies = [p for p in self.of("NetworkPolicy").values() if pod.spec and selects(p["podSelector"], pod.labels)]
        policies = [policy for policy in policies if direction.title() in policy["policyTypes"]]
        side = "from" if direction == "ingress" else "to"
        return not policies or any(
            (not rule.get("ports") or port in [allowed["port"] for allowed in rule["ports"]])
            and (not rule.get(side) or any(_is_peer(peer, other) for peer in rule[side]))
            for policy in policies
            for rule in policy.get(direction, ())
        )

    def reaches(self, source, target, port):
        return self._lets(source, "egress", target, port) and self._lets(target, "ingress", source, port)


def _selection_faults(namespace):
    for kind, selector_of in (
        ("Service", lambda spec: {"matchLabels": spec["selector"]}),
        ("Deployment", lambda spec: spec["selector"]),
        ("PodDisruptionBudget", lambda spec: spec["selector"]),
        ("NetworkPolicy", lambda spec: spec["podSelector"]),
    ):
        specs = namespace.of(kind)
        yield from (f"{pod.name} has no {kind}" for pod in namespace.services if pod.name not in specs)
        for name, spec in specs.items():
            wanted = {"closed-by-default": list(namespace.pods), "botmux-public": ["botmux-router"]}.get(name, [name])
            if (found := namespace.selected(selector_of(spec))) != wanted:
                yield f"{kind} {name} selects {found}"
    scalers, deployments = namespace.of("HorizontalPodAutoscaler"), namespace.of("Deployment")
    yield from (f"{pod.name} has no autoscaler" for pod in namespace.services if pod.name not in scalers)
    for name, spec in scalers.items():
        target = spec["scaleTargetRef"]
        if target != {"apiVersion": "apps/v1", "kind": "Deployment", "name": name} or name not in deployments:
            yield f"autoscaler {name} targets {target['kind']} {target['name']}"


def _pod_faults(namespace, pod):
    for name, option in (
        ("grpc", "port"),
        ("health", "health-port"),
        ("metrics", "metrics-port"),
        ("http", "http-port"),
        ("public", "public-port"),
    ):
        if list(map(int, pod.options(option))) != list(filter(None, [pod.port(name)])):
            yield f"{pod.name} does not listen on its {name} port"
    if pod.options("host") != ["0.0.0.0"]:
        yield f"{pod.name} does not listen on its pod's address"
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        if pod.container.get(probe, {}).get("grpc", {}).get("port") != pod.port("health"):
            yield f"{pod.name}'s {probe} misses its health port"
    if service := namespace.of("Service").get(pod.name):
        if service.get("clusterIP") != "None":
            yield f"Service {pod.name} is not headless"
        # A headless Service maps no port to another.
        yield from (
            f"Service {pod.name} has a port that its pods lack"
            for port in service["ports"]
            if pod.port(port["targetPort"]) != port["port"]
        )
    for volume in pod.spec["volumes"]:
        claim = volume.get("persistentVolumeClaim", {}).get("claimName")
        if claim and claim not in namespace.of("PersistentVolumeClaim"):
            yield f"{pod.name} mounts {claim}, which is not there"
    data = [mount for mount in pod.container["volumeMounts"] if mount["name"] == "data"]
    if [mount.get("readOnly", False) for mount in data] != [pod.labels[COMPONENT] != "router"]:
        yield f"{pod.name} has the wrong access to the volume"
    if pod.labels[COMPONENT] == "router":
        wanted = {f"{bot}=botmux-{bot}:{namespace.pods[f'botmux-{bot}'].port('grpc')}" for bot in SERVICES[1:]}
        if set(pod.options("peer")) != wanted:
            yield f"{pod.name} has the wrong peers"


def _network_faults(namespace):
    def expect(source, target, port, allowed=True):
        if namespace.reaches(source, target, port) != allowed:
            yield f"{source.name} {'cannot' if allowed else 'can'} reach {target.name} on {port}"

    for source in (*namespace.pods.values(), CLIENT, PROMETHEUS, INGRESS, STRANGER):
        role = source.labels.get(COMPONENT) if source.spec else None
        for target in namespace.services:
            at_router = target.labels[COMPONENT] == "router" and (source is CLIENT or role == "admin")
            yield from expect(source, target, target.port("grpc"), role == "router" or at_router)
            yield from expect(source, target, target.port("metrics"), source is PROMETHEUS)
            for port, allowed in (("http", CLIENT), ("public", INGRESS)):
                if source in (CLIENT, INGRESS, STRANGER) and target.port(port):
                    yield from expect(source, target, target.port(port), source is allowed)
        if role:
            variables = {variable["name"] for variable in source.container.get("env", ())}
            for variable, (port, store) in _STORES.items():
                yield from expect(source, namespace.pods.get(store, INTERNET), port, variable in variables)
            yield from expect(source, INTERNET, 53)
            yield from expect(source, INTERNET, 443, role in ("router", "task", "build"))


def faults(objects):
    namespace = Namespace(objects)
    of_pods = [fault for pod in namespace.services for fault in _pod_faults(namespace, pod)]
    return [*_selection_faults(namespace), *of_pods, *_network_faults(namespace)]
