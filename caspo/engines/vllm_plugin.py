"""Runs inside vLLM 0.36.0, and returns each generated token's measurements in place of its top logprobs.

Logprobs are the only values that vLLM carries from a worker to a reply for each token. A request opts in with
`logprobs=3` and the extra argument `caspo_entropy`; other requests are left as they were. Its four columns become
the chosen token, the runner-up, and two spare ids that hold positive numbers, as no logprob does.

vLLM has one model runner. Its sampler runs outside the CUDA graphs and sees the whole vocabulary, also under tensor
parallelism, and the tensors that we write to are copied to the host with the sampled ids.
"""

from typing import Any

FLAG = "caspo_entropy"
LOGPROBS = 3
ENTROPY_OFFSET, WEIGHTS_OFFSET = 1, 2**23  # the two ranges do not meet, and float32 is exact below 2**24


def register() -> None:
    import numpy as np
    from vllm.v1.worker.gpu.sample.sampler import Sampler

    from caspo.engines.measure import measure
    from caspo.models.marks import served_mark

    if hasattr(Sampler, "caspo_wanted"):  # vLLM may load a plugin twice in one process
        return
    create, add_request, sample = Sampler.__init__, Sampler.add_request, Sampler.__call__

    def create_measuring(self: Any, *args: Any, **kwargs: Any) -> None:
        create(self, *args, **kwargs)
        config = args[0] if args else kwargs["vllm_config"]
        self.caspo_wanted = np.zeros_like(self.needs_logits_processing)
        # Drafted tokens would go unmeasured. Answering for none makes the client refuse the server at once.
        self.caspo_able = config.speculative_config is None
        self.caspo_mark = served_mark(config.model_config.model, config.model_config.revision)

    def add_measured_request(self: Any, slot: int, params: Any) -> None:
        asked = (params.extra_args or {}).get(FLAG) and params.logprobs == LOGPROBS
        self.caspo_wanted[slot] = bool(asked and self.caspo_able)
        add_request(self, slot, params)

    def sample_and_measure(self: Any, logits: Any, batch: Any) -> Any:
        wanted = self.caspo_wanted[batch.idx_mapping_np]
        if not wanted.any():
            return sample(self, logits, batch)
        measured = measure(logits)
        output = sample(self, logits, batch)
        _overwrite(output.logprobs_tensors, wanted, measured, output.sampled_token_ids[:, 0], self.caspo_mark)
        return output

    Sampler.caspo_wanted = None
    Sampler.__init__, Sampler.add_request, Sampler.__call__ = create_measuring, add_measured_request, sample_and_measure


def _overwrite(table: Any, wanted: Any, measured: Any, chosen: Any, mark: int) -> None:
    import torch

    logprob, runner_up, runner_up_logprob = measured.of(chosen)
    # A reply keys its logprobs by id, so the spare ids are the first pair of 0-1, 2-3 and 4-5 that neither token is in.
    pairs = torch.arange(3, device=chosen.device)
    free = (pairs != chosen[:, None] // 2) & (pairs != runner_up[:, None] // 2)
    spare = 2 * free.int().argmax(dim=1)
    ids = torch.stack([chosen.long(), runner_up, spare, spare + 1], dim=1)
    marks = torch.full_like(logprob, WEIGHTS_OFFSET + mark)
    values = torch.stack([logprob, runner_up_logprob, measured.entropy + ENTROPY_OFFSET, marks], dim=1)

    rows = torch.from_numpy(wanted)[:, None]
    if chosen.is_cuda:  # only a copy from pinned memory is certain not to wait for the device
        rows = rows.pin_memory()
    rows = rows.to(chosen.device, non_blocking=True)
    for target, ours in ((table.logprob_token_ids, ids), (table.logprobs, values)):
        target[:, : LOGPROBS + 1] = torch.where(rows, ours, target[:, : LOGPROBS + 1])
