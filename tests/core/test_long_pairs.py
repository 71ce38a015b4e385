"""Rows for the general path, and masks and packs that grow no faster than long pairs need."""

import random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.utils._python_dispatch import TorchDispatchMode

from caspo.core.records import Pair
from caspo.training import tree_attention
from caspo.training.packing import micro_batches, pack, room_for
from caspo.training.rows import pack_rows, row_batches
from caspo.training.tree_attention import FLEX_BLOCK, block_mask, dense_attention
from tests.tiny import random_forest, random_pairs


@settings(derandomize=True, max_examples=40)
@given(st.integers(0, 10**6), st.integers(5, 200), st.integers(1, 4), st.none() | st.integers(2, 20))
def test_rows_predict_each_target_once_from_its_own_prefix_and_ranks_get_equally_many(seed, limit, ranks, switch):
    pairs, found = random_pairs(4, seed, longest=4), {}
    shares = row_batches(pairs, list(range(len(pairs))), limit, ranks, switch)
    assert len(shares) == ranks and len({len(share) for share in shares}) == 1
    for packed in (pack_rows(pairs, group, switch) for share in shares for group in share):
        assert len(packed.tokens) <= limit or len(packed.pairs) == 1
        for read, token, owner in zip(packed.target_reads, packed.target_ids, packed.target_owners, strict=True):
            node = packed.reads[read]
            seen = packed.tokens[node - packed.positions[node] : node + 1]
            if switch:  # the row is as long or short as the prefix
                assert (packed.positions[packed.ends[node] - 1] >= switch) == (len(seen) > switch)
            found.setdefault((packed.pairs[owner // 3], owner % 3 == 1), []).append([*seen, token])
    for index, pair in enumerate(pairs):
        for rejected, ids in enumerate([pair.chosen_ids + pair.tail_ids, pair.rejected_ids]):
            assert sorted(found[index, rejected]) == [pair.prefix_ids + ids[: end + 1] for end in range(len(ids))]


@pytest.mark.parametrize("window", [None, 100, 300])
@pytest.mark.parametrize("forking", [0.002, 0.05])
def test_the_block_mask_shows_the_kernel_exactly_what_the_dense_mask_does(window, forking):
    ends, positions = random_forest(1024, random.Random(1), forking)
    nodes, mask = torch.arange(1024), block_mask(ends, positions, window)
    dense = (nodes <= nodes[:, None]) & (nodes[:, None] < ends) & (positions[:, None] - positions < (window or 1024))

    def tokens_of(counts, indices):
        listed = (torch.arange(indices.shape[-1]) < counts[0, 0, :, None]).int()
        blocks = torch.zeros_like(listed).scatter(1, indices[0, 0].long(), listed).bool()
        return blocks.repeat_interleave(FLEX_BLOCK, 0).repeat_interleave(FLEX_BLOCK, 1)

    partial = tokens_of(mask.kv_num_blocks, mask.kv_indices)
    whole = tokens_of(mask.full_kv_num_blocks, mask.full_kv_indices)
    assert not (partial & whole).any()
    assert torch.equal(whole | (partial & mask.mask_mod(0, 0, nodes[:, None], nodes[None])), dense)
    if not window:  # nor is any block visited, or masked, for nothing
        blocks = dense.view(8, FLEX_BLOCK, 8, FLEX_BLOCK)
        assert torch.equal(whole[::FLEX_BLOCK, ::FLEX_BLOCK], blocks.all(dim=(1, 3)))
        assert torch.equal((partial | whole)[::FLEX_BLOCK, ::FLEX_BLOCK], blocks.any(dim=(1, 3)))


class LargestTensor(TorchDispatchMode):
    elements = 0

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **kwargs or {})
        self.elements = max(self.elements, result.numel() if isinstance(result, torch.Tensor) else 0)
        return result


def test_no_mask_is_tokens_by_tokens_and_little_is_kept_for_the_backward_pass(monkeypatch):
    with LargestTensor() as largest:
        block_mask(torch.full([16384], 16384), torch.arange(16384), 4096)
    assert largest.elements < 2 * 16384

    monkeypatch.setattr(tree_attention, "KEPT_KEYS", 200)
    length, saved = 3072, {}
    inputs = torch.randn(3, 1, length, 4, requires_grad=True)

    def note(tensor):
        saved[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with LargestTensor() as largest, torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        dense_attention(torch.full([length], length), torch.arange(length))(0, *inputs, None, None)
    assert largest.elements <= tree_attention.DENSE_BLOCK * length and sum(saved.values()) < 200 * length


def test_pairs_along_a_solution_of_16000_tokens_compute_it_once():
    solution = [4 + place % 8 for place in range(16000)]
    pairs = [
        Pair("p", "unsure", solution[:cut], solution[cut : cut + 50], [20] * 50, 1, "", "", "")
        for cut in range(950, 16000, 1000)
    ]
    batch = list(range(len(pairs)))
    (groups,) = micro_batches(pairs, batch, room_for(pairs, batch, 4096), 1)
    assert sum(len(pack(pairs, group).tokens) for group in groups) < 16000 + 50 * len(pairs)
    assert room_for(pairs, batch[:4], 4096) == 4096
