import pytest
from kubernetes.client import V1Node, V1NodeSpec, V1NodeStatus, V1ObjectMeta, V1Taint

from caspo.cluster.checks import check_devices, cluster_checks, service_checks
from caspo.cluster.resolving import training_recipe
from caspo.cluster.scheduling import check_nodes, demand_of, room_on_nodes
from caspo.cluster.steps import Step
from caspo.recipe.load import load_recipe
from tests.kubeflow.submitting import form_for

TOLERATED = V1Taint(key="nvidia.com/gpu", value="present", effect="NoSchedule")


def node(gpus=8, memory="1Ti", product="NVIDIA-A800-SXM4-80GB", driver="580", taint=TOLERATED):
    labels = {"nvidia.com/gpu.product": product, "nvidia.com/cuda.driver-version.major": driver}
    room = {"cpu": "127500m", "memory": memory, "ephemeral-storage": "2Ti"} | (
        {"nvidia.com/gpu": str(gpus)} if gpus else {}
    )
    return V1Node(
        metadata=V1ObjectMeta(name=f"has-{gpus}", labels=labels),
        spec=V1NodeSpec(taints=[taint]),
        status=V1NodeStatus(allocatable=room),
    )


def check(site, nodes, gpus=4, together=1, **pool):
    site = site.model_copy(update={"gpu_pool": site.gpu_pool.model_copy(update=pool)})
    recipe = training_recipe(form_for("demo", gpus=gpus, nodes=together))
    return check_nodes(demand_of(Step("train", 1), recipe, site), nodes)


def test_pods_that_train_together_must_fit_at_once(site):
    assert check(site, [node(8), node(4)], together=3).ok
    assert "and 3 fit. Lower nodes" in check(site, [node(8), node(4)], together=4).detail


def test_room_is_counted_by_the_scarcest_resource(site):
    demand = demand_of(Step("generate", 1), training_recipe(form_for("demo", gpus=2)), site)
    assert room_on_nodes(demand, [node(8), node(8, memory="300Gi"), node(1), node(product="NVIDIA-L4")]) == 4 + 2


@pytest.mark.parametrize(
    ("setting", "resource", "ok"),
    [
        ("train.device=cuda", "nvidia.com/gpu", True),
        ("train.device=cuda", "", False),
        ("engine.device=cuda", "", False),
        ("engine.kind=sglang", "", False),
        ("engine.device=mps", "nvidia.com/gpu", False),
        ("engine.device=cpu", "", True),
    ],
)
def test_a_device_that_the_installation_lacks_is_refused(site, setting, resource, ok):
    found = check_devices(load_recipe("demo", [setting]), site.model_copy(update={"gpu_resource": resource}))
    assert found.ok == ok
    assert ok or setting.partition("=")[2] in found.detail


@pytest.mark.parametrize(
    ("nodes", "ok", "detail"),
    [
        ([node(2), node(4)], True, "fits 1 of the pool's 2"),
        ([node(taint=V1Taint(key="node.kubernetes.io/unschedulable", effect="NoSchedule"))], True, "fits 1"),
        ([node(taint=V1Taint(key="spot", effect="PreferNoSchedule"))], True, "fits 1"),
        ([node(2), node(3)], False, "has-3 has only 3 nvidia.com/gpu"),
        ([node(0)], False, "has only 0 nvidia.com/gpu"),
        ([node(memory="320G")], False, "has only 320G memory"),
        ([node(driver="570")], False, "driver 570"),
        ([node(taint=V1Taint(key="team", value="b", effect="NoSchedule"))], False, "taint team=b:NoSchedule"),
        ([node(taint=V1Taint(key="nvidia.com/gpu", effect="NoExecute"))], False, "NoExecute"),
        ([node(product="NVIDIA-L4")], False, "No node has the labels nvidia.com/gpu.product=NVIDIA-A800"),
    ],
)
def test_what_fits(site, nodes, ok, detail):
    found = check(site, nodes)
    assert found.ok == ok
    assert detail in found.detail


@pytest.mark.parametrize(
    ("nodes", "gpus", "ok"), [([], 8, True), ([node(0)], 8, True), ([], 16, False), ([node(memory="1Gi")], 8, False)]
)
def test_a_pool_that_scales_from_zero(site, nodes, gpus, ok):
    assert check(site, nodes, gpus, scales_from_zero=True).ok == ok


def test_no_kubeconfig_is_a_failed_check(monkeypatch, tmp_path):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "none"))
    (found,) = cluster_checks(load_recipe("demo"), "kubeflow")
    assert not found.ok
    assert "KUBECONFIG" in found.detail


def test_a_server_that_is_neither_s3_nor_mlflow_fails_both_checks(kfp, monkeypatch):
    for name in ("AWS_ENDPOINT_URL", "MLFLOW_TRACKING_URI"):
        monkeypatch.setenv(name, kfp.url)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "test")
    checks = service_checks(load_recipe("demo"), "s3://bucket/runs")
    assert [(each.name, each.ok, kfp.url in each.detail) for each in checks] == [
        ("bucket", False, True),
        ("MLflow", False, True),
    ]
