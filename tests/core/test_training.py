import math
import os
import random
import signal
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import logsigmoid

from caspo.core.errors import CaspoError
from caspo.core.records import Problem
from caspo.recipe.schema import TrainSettings
from caspo.store.artifacts import Store
from caspo.training import head, scoring, tree_attention
from caspo.training.checkpoints import Checkpoints, State
from caspo.training.loss import pair_losses
from caspo.training.packing import micro_batches, pack, plan_batches, tree_size
from caspo.training.trainer import Trainer
from caspo.training.weights import held_dtype, load_trainable
from tests.families import FAMILIES, FAST, make_family
from tests.tiny import BOS, EOT, make_model, plain_logprobs, plain_model, random_forest, random_pairs

CPU = torch.device("cpu")
PAIRS = random_pairs(4)
LENGTHS = torch.tensor([len(pair.chosen_ids + pair.tail_ids) for pair in PAIRS])


def settings(**changes):
    usual = {"device": "cpu", "precision": "fp32", "learning_rate": 1e-3, "batch_size": 4, "pack_tokens": 40}
    return TrainSettings(**usual | {"beta": 0.1, "dpo_weight": 1} | changes)


def parts(pair):
    """The prefix and the tokens of the chosen step, the rejected step and the tail."""
    prefix = pair.prefix_ids
    return [(prefix, pair.chosen_ids), (prefix, pair.rejected_ids), (prefix + pair.chosen_ids, pair.tail_ids)]


def plain_scores(model, pairs):
    scores = [
        plain_logprobs(model, *part)[range(len(part[1])), part[1]].sum() for pair in pairs for part in parts(pair)
    ]
    return torch.stack(scores).view(-1, 3)


def packed_loss(folder, reference, chosen):
    """The model, with the gradients of its packed loss on PAIRS, and that loss."""
    model = load_trainable(folder, torch.float32, chosen, 0, recompute=chosen.gradient_checkpointing is True)
    policy = scoring.TreeScorer(model)(model, pack(PAIRS, list(range(len(PAIRS)))), CPU)
    loss = pair_losses(policy, reference[:, :2].float(), LENGTHS, chosen)[0].mean()
    loss.backward()
    return model, loss.item()


def assert_same_gradients(ours, theirs):
    for (name, one), other in zip(ours.named_parameters(), theirs.parameters(), strict=True):
        torch.testing.assert_close(one.grad, other.grad.float(), atol=2e-5, rtol=1e-3, msg=name)


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_each_target_is_predicted_from_exactly_its_own_prefix(seed, problems):
    pairs = random_pairs(problems, seed, longest=4)
    packed = pack(pairs, list(range(len(pairs))))
    assert len(packed.tokens) == tree_size(pairs, packed.pairs)
    found = {}
    for read, token, owner in zip(packed.target_reads, packed.target_ids, packed.target_owners, strict=True):
        (prefix, _), node = parts(pairs[owner // 3])[owner % 3], packed.reads[read]
        seen = [key for key in range(node + 1) if node < packed.ends[key]]
        assert [packed.tokens[key] for key in seen] == prefix + found.setdefault(owner, [])
        assert [packed.positions[key] for key in seen] == list(range(len(seen)))
        found[owner].append(token)
    assert [found[owner] for owner in sorted(found)] == [ids for pair in pairs for _, ids in parts(pair) if ids]


@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(5, 120), st.integers(1, 4), st.integers(1, 20))
def test_every_pair_is_trained_once_and_ranks_get_equal_numbers_of_micro_batches(seed, problems, limit, ranks, size):
    pairs, trained = random_pairs(problems, seed), []
    for batch in plan_batches(pairs, size, seed):
        shares = micro_batches(pairs, batch, limit, ranks)
        assert len(batch) <= size and len(shares) == ranks and len({len(share) for share in shares}) == 1
        groups = [group for share in shares for group in share]
        assert all(tree_size(pairs, group) <= limit or len(group) == 1 for group in groups)
        trained += [index for group in groups for index in group]
    assert sorted(trained) == list(range(len(pairs)))


@pytest.mark.parametrize("checkpointing", [False, True])
@pytest.mark.parametrize(
    ("kind", "changes"), [("llama", {"tie_word_embeddings": True}), ("qwen2", {}), ("mistral", {"sliding_window": 5})]
)
def test_packed_loss_and_gradients_match_an_unpacked_computation(tmp_path, monkeypatch, kind, changes, checkpointing):
    monkeypatch.setattr(head, "CHUNK_LOGITS", 448 * 7)
    monkeypatch.setattr(head, "CACHED_LOGITS", 448 * 3)
    monkeypatch.setattr(tree_attention, "DENSE_BLOCK", 16)
    monkeypatch.setattr(tree_attention, "KEPT_KEYS", 20)
    plain = plain_model(make_model(tmp_path, kind, **changes))
    policy = plain_scores(plain, PAIRS)
    reference = policy.detach() + 5 * torch.randn(policy.shape)
    change = policy - reference
    likelihood = (policy[:, 0] + policy[:, 2]) / LENGTHS
    expected = (-logsigmoid(0.3 * (change[:, 0] - change[:, 1])) - 0.5 * likelihood).mean()
    expected.backward()
    model, loss = packed_loss(
        tmp_path, reference, settings(beta=0.3, nll_weight=0.5, gradient_checkpointing=checkpointing)
    )
    assert loss == pytest.approx(expected.item(), abs=1e-4)
    assert_same_gradients(model, plain)


@pytest.mark.parametrize("kind", ["llama", "qwen2"])
def test_packed_loss_and_gradients_match_trl_on_the_same_ids(tmp_path, kind):
    from benchmarks.support.trl_peer import trl_trainer

    policy, reference = make_model(tmp_path / "policy", kind), make_model(tmp_path / "reference", kind, seed=1)
    theirs = trl_trainer(
        plain_model(policy, "float32"),
        plain_model(reference, "float32"),
        policy,
        PAIRS,
        tmp_path,
        use_cpu=True,
        bf16=False,
    )
    expected = theirs.compute_loss(theirs.model, theirs.data_collator(list(theirs.train_dataset)))
    expected.backward()
    model, loss = packed_loss(policy, plain_scores(plain_model(reference), PAIRS).detach(), settings(nll_weight=0))
    assert loss == pytest.approx(expected.item(), abs=1e-4)
    assert abs(loss - math.log(2)) > 0.01
    assert_same_gradients(model, theirs.model)


@pytest.mark.filterwarnings("ignore:flex_attention called without")
def test_the_block_sparse_mask_gives_the_same_scores_as_the_dense_one(tmp_path):
    from torch.nn.attention.flex_attention import flex_attention

    pairs, scores = random_pairs(6, longest=20), []
    for attention in (
        tree_attention.dense_attention,
        lambda *tree: tree_attention.flex_attention(*tree, flex_attention),
    ):
        model = load_trainable(make_family(tmp_path, "Gemma 2", sliding_window=30), torch.float32, settings(), 0)
        with torch.no_grad():
            scores.append(scoring.TreeScorer(model, attention)(model, pack(pairs, list(range(len(pairs)))), CPU))
    torch.testing.assert_close(*scores, atol=1e-3, rtol=0)


@pytest.mark.parametrize(("key_heads", "window", "autocast"), [(2, None, False), (6, 20, True)])
def test_bfloat16_attention_on_a_cpu_follows_float64_even_with_high_scores(monkeypatch, key_heads, window, autocast):
    """Qwen's queries and keys have large biases. Scores of about 100 that were merely rounded would be off by 5%."""
    monkeypatch.setattr(tree_attention, "DENSE_BLOCK", 48)
    monkeypatch.setattr(tree_attention, "KEPT_KEYS", 60)
    torch.manual_seed(0)
    attend = tree_attention.dense_attention(*random_forest(200, random.Random(0), forking=0.03))
    query, key, value = (torch.randn(heads, 200, 32).bfloat16() for heads in (6, key_heads, key_heads))
    query[..., 0] = key[..., 0] = 24
    weights = torch.randn(200, 6, 32).bfloat16()

    def output_and_gradients(*inputs):
        inputs = [each.requires_grad_() for each in inputs]
        with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
            output = attend(0, *inputs, None, window)
        found = output.detach(), *torch.autograd.grad(output, inputs, weights.to(output.dtype))
        return [each[..., 1:] for each in found]

    exact = output_and_gradients(query.double(), key.double(), value.double())
    rotated = torch.float32 if autocast else torch.bfloat16  # as rotary embedding leaves them
    for ours, wanted in zip(output_and_gradients(query.to(rotated), key.to(rotated), value), exact, strict=True):
        assert (ours - wanted).norm() < 0.01 * wanted.norm()


def trained(folder, chosen, store=None, pairs=PAIRS, job_settings=None):
    trainer = Trainer(folder, pairs, chosen, seed=0)
    if store:
        return trainer, trainer.run(Checkpoints(store.job("train", job_settings or {}), chosen)).log
    state = State()
    list(trainer.steps(state, "train"))
    return trainer, state.log


@pytest.mark.parametrize("lora", [None, {"rank": 4}])
def test_the_first_dpo_loss_is_ln_2_training_widens_the_margin_and_the_saved_model_keeps_it(tmp_path, lora):
    start = make_model(tmp_path / "start", attention_dropout=0.5)
    trainer, log = trained(start, settings(epochs=4, lora=lora))
    assert log[0]["dpo_loss"] == pytest.approx(math.log(2), abs=1e-5)
    assert log[-1]["margin"] > 0.1 and log[-1]["accuracy"] > 0.5
    assert log[-1]["margin"] == pytest.approx(log[-1]["chosen_reward"] - log[-1]["rejected_reward"], abs=1e-5)
    trainer.save(tmp_path / "saved")
    in_memory = trainer.scorer(trainer.model, pack(PAIRS, list(range(len(PAIRS)))), CPU)
    torch.testing.assert_close(
        plain_scores(plain_model(tmp_path / "saved"), PAIRS).float(), in_memory, atol=1e-3, rtol=0
    )


def test_micro_batches_add_up_to_the_whole_batch(tiny_model):
    small, whole = (trained(tiny_model, settings(batch_size=10, pack_tokens=limit))[1][0] for limit in (10, 1000))
    assert small["tokens"] > whole["tokens"]
    assert [small[key] for key in ("loss", "gradient_norm")] == pytest.approx(
        [whole["loss"], whole["gradient_norm"]], rel=1e-4
    )


@pytest.fixture
def terminate_once(monkeypatch):
    """Sends this process SIGTERM during the second update."""
    update, sent = Trainer._update, []

    def interrupted(self, batch, state, rate):
        sent.append(len(state.log))
        if sent == [0, 1]:
            os.kill(os.getpid(), signal.SIGTERM)
        update(self, batch, state, rate)

    monkeypatch.setattr(Trainer, "_update", interrupted)
    return sent


def test_sigterm_saves_and_training_resumes_to_the_same_weights(tiny_model, tmp_path, terminate_once):
    with pytest.raises(SystemExit, match="143"):
        trained(tiny_model, settings(epochs=2), Store(str(tmp_path)))
    resumed, log = trained(tiny_model, settings(epochs=2), Store(str(tmp_path)))
    assert terminate_once == list(range(6))
    unbroken, whole_log = trained(tiny_model, settings(epochs=2))
    assert log == whole_log
    torch.testing.assert_close(resumed.model.state_dict(), unbroken.model.state_dict(), atol=0, rtol=0)


def test_a_checkpoint_resumes_with_another_layout(tiny_model, tmp_path, terminate_once, monkeypatch):
    automatic = settings(epochs=2, pack_tokens="auto")
    with pytest.raises(SystemExit, match="143"):
        trained(tiny_model, automatic, Store(str(tmp_path)))
    unbroken, whole_log = trained(tiny_model, automatic)
    monkeypatch.setattr("caspo.training.room.rank_memory", lambda *_: 0)
    terminate_once.clear()
    resumed, log = trained(tiny_model, automatic, Store(str(tmp_path)))
    assert terminate_once == [2, 3, 4, 5]
    assert resumed.model.model.gradient_checkpointing and not unbroken.layout.recompute
    assert resumed.layout.pack_tokens < unbroken.layout.pack_tokens
    assert [each["loss"] for each in log] == pytest.approx([each["loss"] for each in whole_log], rel=1e-4)


def test_sft_resumes_with_another_micro_batch_size_to_the_same_weights(tiny_model, tmp_path, monkeypatch):
    from caspo.recipe.load import load_recipe
    from caspo.training.sft import warm_up

    problems = [Problem(str(number), f"{number} + 1?", "2", f"1 + {number} = 2") for number in range(12)]
    save_if_due, updates = Checkpoints.save_if_due, []

    def interrupted(self, state, optimizer):
        updates.append(len(state.log))
        if updates == [1]:
            signal.raise_signal(signal.SIGTERM)
        save_if_due(self, state, optimizer)

    def warmed(name, pack_tokens):
        recipe = load_recipe("demo", ["train.precision=fp32", "train.device=cpu", f"train.pack_tokens={pack_tokens}"])
        checkpoints = Checkpoints(Store(str(tmp_path / name)).job("sft", {}), recipe.train)
        warm_up(tiny_model, problems, recipe, checkpoints, tmp_path / name / "saved")
        return plain_model(tmp_path / name / "saved").state_dict()

    monkeypatch.setattr(Checkpoints, "save_if_due", interrupted)
    with pytest.raises(SystemExit, match="143"):
        warmed("broken", "auto")
    resumed = warmed("broken", 1)
    assert updates == [1, 2, 3]
    torch.testing.assert_close(resumed, warmed("unbroken", "auto"), atol=2e-5, rtol=0)


def test_an_altered_checkpoint_is_never_unpickled(tiny_model, tmp_path, terminate_once):
    with pytest.raises(SystemExit):
        trained(tiny_model, settings(), Store(str(tmp_path)))
    (file,) = tmp_path.rglob("state.pt")
    torch.save({}, file)
    with pytest.raises(CaspoError, match=r"state\.pt is missing or was altered"):
        trained(tiny_model, settings(), Store(str(tmp_path)))


def test_reference_scores_of_other_settings_are_never_resumed(tiny_model, tmp_path, terminate_once):
    with pytest.raises(SystemExit):
        trained(tiny_model, settings(), Store(str(tmp_path)), job_settings={"model": "one"})
    other = make_model(tmp_path / "other", seed=1)
    _, log = trained(other, settings(), Store(str(tmp_path)), job_settings={"model": "other"})
    assert log == trained(other, settings())[1]


def test_a_loss_that_is_not_finite_stops_training(tiny_model):
    trainer = Trainer(tiny_model, PAIRS, settings(), 0)
    trainer.model.model.norm.weight.data[0] = math.nan
    with pytest.raises(CaspoError, match="not finite at update 1"):
        list(trainer.steps(State(), "train"))


@pytest.mark.parametrize("family", ["Gemma 2", "Granite", "LFM2", "Phi-4-mini"])
def test_gradients_are_the_models_own_with_capped_or_scaled_logits_and_on_the_general_path(tmp_path, family):
    plain = plain_model(make_family(tmp_path, family))
    plain_scores(plain, PAIRS[:4]).mean().backward()
    model = load_trainable(tmp_path, torch.float32, settings(), 0)
    scorer = scoring.scorer_for(model, PAIRS[:4])
    assert isinstance(scorer, scoring.TreeScorer) == (FAMILIES[family][0] == FAST)
    (packed,) = scorer.packs(PAIRS, [0, 1, 2, 3], 4096, 1)
    scorer(model, packed, CPU).mean().backward()
    assert_same_gradients(model, plain)


def test_a_model_that_does_more_than_scale_and_cap_its_logits_is_scored_from_them(tiny_model):
    def without_token_30(module, inputs, output):
        output.logits = output.logits.index_fill(-1, torch.tensor([30]), -1e4) * 2

    model, plain = load_trainable(tiny_model, torch.float32, settings(), 0), plain_model(tiny_model, "float32")
    for each in (model, plain):
        each.register_forward_hook(without_token_30)
    ours = scoring.TreeScorer(model)(model, pack(PAIRS, [0, 1]), CPU)
    torch.testing.assert_close(ours, plain_scores(plain, PAIRS[:2]), atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("device", "lora", "held"),
    [("cuda", {"rank": 4}, torch.bfloat16), ("cuda", None, torch.float32), ("cpu", {"rank": 4}, torch.float32)],
)
def test_only_frozen_weights_on_cuda_are_held_in_half_precision(tiny_model, device, lora, held):
    assert held_dtype(settings(precision="bf16", lora=lora), tiny_model, torch.device(device), sharded=False) == held


def test_an_sft_example_has_one_bos_one_end_and_no_loss_on_the_prompt(tiny_codec):
    from caspo.recipe.load import load_recipe
    from caspo.training.sft import IGNORED, example

    problem = replace(Problem("p", "Why?", "2"), solution="1 + 1 = 2")
    made = example(problem, tiny_codec, load_recipe("demo"))
    learned = [label for label in made["labels"] if label != IGNORED]
    assert made["input_ids"].count(BOS) == 1 and learned.index(EOT) == len(learned) - 1
    assert tiny_codec.decode(learned) == "1 + 1 = 2\nThe answer is \\boxed{2}."


@pytest.mark.parametrize("kind", ["dpo", "sft"])
def test_an_update_too_small_for_bf16_is_still_in_the_saved_model(kind, tiny_model, tmp_path):
    from caspo.recipe.load import load_recipe
    from caspo.training.sft import warm_up

    if kind == "dpo":
        trained(tiny_model, settings(precision="bf16", learning_rate=1e-6))[0].save(tmp_path / "saved")
    else:
        recipe = load_recipe("demo", ["train.precision=bf16", "train.device=cpu", "sft.learning_rate=1e-6"])
        checkpoints = Checkpoints(Store(str(tmp_path)).job("sft", {}), recipe.train)
        warm_up(tiny_model, [Problem("p", "Why?", "2", "1 + 1 = 2")], recipe, checkpoints, tmp_path / "saved")
    before, after = (plain_model(folder).lm_head.weight for folder in (tiny_model, tmp_path / "saved"))
    assert 5e-7 < (after - before).abs().max() < 1e-5
