"""The fast path's table: its pages are never lost, and attention over them is exact."""

import random
from collections import Counter
from types import SimpleNamespace

import pytest
import torch

from caspo.engines.embedded import decoding, memory, runner
from caspo.engines.embedded.batch import Sequence
from caspo.engines.embedded.table import PAGE, Table, pages_for
from caspo.engines.embedded.table_batch import TableBatch
from caspo.engines.protocol import Request
from caspo.models import devices
from caspo.models.attention import attention, visible
from caspo.models.codec import Codec
from tests.embedded import assert_exact, generate
from tests.families import make_family
from tests.tiny import plain_model

CPU = torch.device("cpu")


class RecordingRunner:
    """In place of keys, it stores a number that stands for a token and all before it, and checks what it reads."""

    device = CPU

    def __init__(self):
        self.table, self.batch = Table(torch.Size([1, 1, 1]), CPU, torch.int64), None

    def held(self, pages, length):
        return self.table.read(0, pages, length)[0].flatten().tolist() if length else []

    def add(self, pages, start, tokens):
        before = self.held(pages, start)[-1:] or [0]
        marks = torch.tensor(marks_of(tokens, *before))[None, :, None]
        places = self.table.places([pages] * len(tokens), list(range(start, start + len(tokens))))
        self.table.write(0, places, marks, marks)

    def prefill(self, chunks):
        for chunk in chunks:
            self.add(*chunk)

    def decode(self, tokens, positions, pages):
        for token, position, own in zip(tokens, positions, pages, strict=True):
            assert sum(own[position // PAGE] in other for other in pages) == 1, "a page is shared while written"
            self.add(own, position, [token])
        for row in self.batch.rows:
            assert self.held(row.pages, len(row.tokens)) == marks_of(row.tokens)
        return torch.tensor([[-torch.inf] * 4 + [2.0, 0.0]] * len(tokens))  # the first four are special


def marks_of(tokens, mark=0):
    return [mark := hash((mark, token)) for token in tokens]


def assert_pages_are_accounted_for(batch):
    table, cached = batch.table, batch.cache._pages
    holders = Counter(page for pages in [*(row.pages for row in batch.rows), *cached.values()] for page in pages)
    assert +table._holders == holders
    assert sorted([*table.free, *holders]) == list(range(table.size))
    for tokens, pages in cached.items():
        assert batch.runner.held(pages, len(tokens)) == marks_of(tokens)


@pytest.mark.parametrize(("seed", "max_pages"), list(enumerate([1, 4, 7, 12, 20, 300])))
def test_no_page_is_lost_or_overwritten_as_requests_fork_end_and_are_cancelled(tiny_codec, seed, max_pages):
    rng, model = random.Random(seed), RecordingRunner()
    model.batch = batch = TableBatch(model, tiny_codec, 6, max_pages * model.table.bytes_per_page)
    sequences, going = [], set()
    while going or len(sequences) < 24:
        if len(sequences) < 24 and rng.random() < 0.2:
            earlier = rng.choice(sequences).tokens if sequences else [9]
            cut = rng.choice([len(earlier), PAGE, PAGE + 1, rng.randint(1, len(earlier))])
            prompt = earlier[:cut] + rng.choices(range(4, 99), k=rng.choice([0, 1, 70]))
            for _ in range(rng.randint(1, 3)):
                sequences.append(
                    Sequence(Request(prompt, 0, rng.choice([0, 1]), seed=rng.randrange(99)), rng.randint(1, 70))
                )
                going.add(sequences[-1])
                batch.add(sequences[-1])
        if going and rng.random() < 0.02:
            going.remove(doomed := rng.choice([each for each in sequences if each in going]))
            batch.drop(doomed)
        if going:
            going -= set(batch.step())
        assert_pages_are_accounted_for(batch)
    assert not batch.rows and not batch.waiting
    assert batch.table.size <= max(max_pages, max(pages_for(len(each.tokens)) for each in sequences) + 1)
    while batch.cache:
        batch.cache.forget_oldest()
    assert len(batch.table.free) == batch.table.size


@pytest.mark.parametrize("method", [decoding.WeightedSums, decoding.Gathered])
@pytest.mark.parametrize(("window", "cap"), [(None, None), (5, None), (PAGE + 3, 2.0)])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.03)])
def test_attention_over_scattered_pages_is_plain_attention(method, window, cap, dtype, tolerance):
    """`Gathered` is what an accelerator runs. Slots that no token has filled hold NaN."""
    torch.manual_seed(0)
    lengths, table = [1, PAGE, PAGE + 1, 3 * PAGE - 7], Table(torch.Size([1, 2, 8]), CPU, dtype)
    table.grow(8)
    random.Random(0).shuffle(table.free)
    for stored in table.layers[0]:
        stored.fill_(torch.nan)
    queries, pages, expected = torch.randn(len(lengths), 6, 8).to(dtype), [], []
    for query, length in zip(queries.double(), lengths, strict=True):
        pages.append([table.take() for _ in range(pages_for(length))])
        both = torch.randn(2, 1, 2, length, 8).to(dtype)
        table.write(0, table.places([pages[-1]] * length, list(range(length))), *both[:, 0])
        mask = visible(torch.tensor([length - 1]), length, window)
        expected.append(attention(query[None, :, None], *both.double(), mask, 0.3, cap)[0, :, 0])
    found = method(table, pages, [length - 1 for length in lengths], 6, window)(queries, *table.layers[0], 0.3, cap)
    torch.testing.assert_close(found.double(), torch.stack(expected), atol=tolerance, rtol=0)


@pytest.mark.parametrize("method", [decoding.WeightedSums, decoding.Gathered])
def test_prompts_that_share_pages_and_are_read_in_several_passes_are_exact(tmp_path, monkeypatch, method):
    monkeypatch.setattr(decoding, "WeightedSums", method)
    monkeypatch.setattr(runner, "HOST_PREFILL_TOKENS", 50)
    shared = list(range(10, 10 + 2 * PAGE))
    requests = [Request([*shared[:cut], 300, 301], 8, 1.0, seed=cut) for cut in (2 * PAGE - 5, PAGE, PAGE - 6, 3)]
    completions, model = generate(Codec(make_family(tmp_path, "Gemma 2")), requests), plain_model(tmp_path)
    assert [each.cached_tokens for each in completions[:3]] == [0, PAGE, PAGE - 6]
    for request, completion in zip(requests, completions, strict=True):
        assert_exact(model, request.prompt_ids, completion.trace)


@pytest.mark.parametrize(
    ("limit", "gigabytes"), [(None, 16), ("max\n", 16), (f"{2**63 - 4096}\n", 16), ("6000000000\n", 1)]
)
def test_the_table_gets_a_quarter_of_what_the_weights_leave_of_the_machine_or_container(
    tmp_path, monkeypatch, limit, gigabytes
):
    monkeypatch.setattr(devices, "CONTAINER_LIMITS", [tmp_path / "memory.max"])
    monkeypatch.setattr(devices.os, "sysconf", {"SC_PHYS_PAGES": 66_000_000, "SC_PAGE_SIZE": 1000}.get)
    if limit:
        (tmp_path / "memory.max").write_text(limit)
    assert memory.host_memory(SimpleNamespace(get_memory_footprint=lambda: 2e9)) == gigabytes * 1e9
