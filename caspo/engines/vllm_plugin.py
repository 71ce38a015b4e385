"""Runs inside vLLM 0.36.0, and returns each generated token's measurements in place of its top logprobs.

Logprobs are the only values that vLLM carries from a worker to a reply for each token. A request opts in with
`logprobs=5` and the extra argument `caspo_entropy`; other requests are left as they were. Its six columns become
the chosen token, the runner-up, and four spare ids that hold positive numbers, as no logprob does.

vLLM has one model runner. Its sampler runs outside the CUDA graphs and sees the whole vocabulary, also under tensor
parallelism, and the tensors that we write to are copied to the host with the sampled ids.
"""

from typing import Any

FLAG = "caspo_entropy"
LOGPROBS = 5
# Added to each spare column, so that their ranges do not meet and sorting tells them apart.
ENTROPY_OFFSET, SCORE_OFFSET, PROBE_OFFSET, WEIGHTS_OFFSET = 1, 2**10, 2**22, 2**23  # float32 is exact below 2**24


def register() -> None:
    import numpy as np
    from vllm.v1.worker.gpu.sample.sampler import Sampler

    from caspo.engines.measure import measure
    from caspo.engines.probe import served_probe, served_scores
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
        self.caspo_model = config.model_config  # loading other weights changes it in place

    def add_measured_request(self: Any, slot: int, params: Any) -> None:
        asked = (params.extra_args or {}).get(FLAG) and params.logprobs == LOGPROBS
        self.caspo_wanted[slot] = bool(asked and self.caspo_able)
        add_request(self, slot, params)

    def sample_and_measure(self: Any, logits: Any, batch: Any) -> Any:
        wanted = self.caspo_wanted[batch.idx_mapping_np]
        if not wanted.any():
            return sample(self, logits, batch)
        model = self.caspo_model.model, self.caspo_model.revision
        probe, probe_mark = served_probe(*model, logits.device)
        measured, scores = measure(logits), served_scores(logits, probe)
        output = sample(self, logits, batch)
        marks = PROBE_OFFSET + probe_mark, WEIGHTS_OFFSET + served_mark(*model)
        _overwrite(output.logprobs_tensors, wanted, measured, scores, output.sampled_token_ids[:, 0], marks)
        return output

    Sampler.caspo_wanted = None
    Sampler.__init__, Sampler.add_request, Sampler.__call__ = create_measuring, add_measured_request, sample_and_measure


def _overwrite(table: Any, wanted: Any, measured: Any, scores: Any, chosen: Any, marks: tuple[int, int]) -> None:
    import torch

    logprob, runner_up, runner_up_logprob = measured.of(chosen)
    # A reply keys its logprobs by id, so the spare ids are the first of 0-3, 4-7 and 8-11 that neither token is in.
    fours = torch.arange(3, device=chosen.device)
    free = (fours != chosen[:, None] // 4) & (fours != runner_up[:, None] // 4)
    spare = 4 * free.int().argmax(dim=1)
    ids = torch.stack([chosen.long(), runner_up, spare, spare + 1, spare + 2, spare + 3], dim=1)
    columns = [logprob, runner_up_logprob, measured.entropy + ENTROPY_OFFSET, scores + SCORE_OFFSET]
    values = torch.stack([*columns, *(torch.full_like(logprob, mark) for mark in marks)], dim=1)

    rows = torch.from_numpy(wanted)[:, None]
    if chosen.is_cuda:  # only a copy from pinned memory is certain not to wait for the device
        rows = rows.pin_memory()
    rows = rows.to(chosen.device, non_blocking=True)
    for target, ours in ((table.logprob_token_ids, ids), (table.logprobs, values)):
        target[:, : LOGPROBS + 1] = torch.where(rows, ours, target[:, : LOGPROBS + 1])
