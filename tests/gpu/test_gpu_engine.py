import pytest

from caspo.models.codec import Codec
from tests.embedded import assert_exact, generate, mixed_requests
from tests.tiny import make_model, plain_model


@pytest.mark.parametrize(("kind", "changes"), [("llama", {}), ("qwen2", {}), ("mistral", {"sliding_window": 6})])
def test_the_embedded_engine_on_cuda_measures_what_float64_does(tmp_path, kind, changes):
    codec, requests = Codec(make_model(tmp_path, kind, **changes)), mixed_requests(48, longest=120)
    model = plain_model(tmp_path)
    for request, completion in zip(requests, generate(codec, requests, "cuda", dtype="float32"), strict=True):
        assert_exact(model, request.prompt_ids, completion.trace)
