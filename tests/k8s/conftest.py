import pytest
from deploy.manual import Shell, blocks
from k8s.cluster import running_cluster


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def shell(cluster, valkey, postgres, tmp_path_factory):
    """An operator's, who has installed the production overlay as docs/operations.md says."""
    shell = Shell(tmp_path_factory.mktemp("operator"), KUBECONFIG=str(cluster.kubeconfig))
    shell.add_to_path("kubectl")
    shell.secrets(valkey.url, postgres.new_database())
    shell(blocks("Apply")[0])
    return shell
