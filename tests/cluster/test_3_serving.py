"""The chart's server behind its Service, following the bundled MLflow, with its models in the bundled S3."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import openai
import pytest
import yaml

from caspo.registry.promotion import promote, roll_back
from caspo.stages.register import register
from tests.cluster import kube
from tests.cluster.conftest import NAMESPACE
from tests.registry.runs import BASE, make_run, right

URL, KEY = f"http://caspo-serve.{NAMESPACE}.svc.cluster.local:8000", "the-key"
SETTINGS = ("serve.enabled=true", "serve.model=models:/served@champion", "serve.apiKey.secret=serve-key")


def rendered(values, *settings):
    options = kube.chart_options(values, *SETTINGS, *settings)
    return kube.helm(NAMESPACE, "template", "caspo", kube.CHART, "--show-only=templates/serve.yaml", *options)


def crown(count):
    register(make_run(f"s3://caspo/served/{count}", right(2, 40), right(count, 40), weights=BASE, name="served"))
    assert promote("served", 0.02).outcome == "promoted"


def is_ready():
    for pod in kube.core.list_namespaced_pod(NAMESPACE, label_selector="app.kubernetes.io/component=serve").items:
        if any(each.restart_count for each in pod.status.container_statuses or []):
            pytest.fail(kube.shell("kubectl", "logs", "-n", NAMESPACE, pod.metadata.name, "--previous", check=False))
    with suppress(httpx.TransportError):
        return httpx.get(f"{URL}/health", timeout=2).is_success


@pytest.fixture(scope="module")
def client(installed):
    """These objects are applied by themselves, since an upgrade of the release would also run its hook."""
    crown(10)
    kube.apply(kube.manifest("Secret", "serve-key", NAMESPACE, stringData={"api-key": KEY}))
    objects = rendered("values-cpu.yaml", "serve.args[0]=--poll-seconds=0.5", "modelCache.existingClaim=models")
    kube.shell("kubectl", "apply", "-f", "-", text=objects)
    try:
        kube.eventually(is_ready, "the server")
        yield openai.OpenAI(base_url=f"{URL}/v1", api_key=KEY, max_retries=0)
    finally:
        kube.shell("kubectl", "delete", "-f", "-", text=objects)


def ask(client):
    return client.chat.completions.create(model="served", messages=[{"role": "user", "content": "3 + 4?"}])


def test_the_service_wants_the_key_from_the_secret(client):
    assert ask(client).caspo["steps"]
    with pytest.raises(openai.AuthenticationError):
        ask(client.with_options(api_key="another"))


def test_the_service_follows_promotion_and_rollback_and_fails_no_request(client):
    assert ask(client).model == "models:/served/1"
    for move, version in ((lambda: crown(30), "models:/served/2"), (lambda: roll_back("served"), "models:/served/1")):
        with ThreadPoolExecutor(1) as pool:
            asking = pool.submit(kube.eventually, lambda version=version: ask(client).model == version, version)
            move()
            assert asking.result()


def test_on_gpus_it_goes_to_their_pool():
    *_, deployment = yaml.safe_load_all(rendered("values-a800.yaml"))
    pod = deployment["spec"]["template"]["spec"]
    assert "A800" in json.dumps(pod["nodeSelector"]) and pod["tolerations"]
    assert pod["containers"][0]["resources"]["limits"]["nvidia.com/gpu"] == 1
