"""A pretrained language model in memory, and the probability that it gives to texts."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cogmodel.pretrained.boundaries import token_sets
from cogmodel.pretrained.config import FULL_PRECISION
from cogmodel.pretrained.files import CAUSAL, ENCODER_DECODER, MASKED, ModelFiles
from cogmodel.pretrained.passes import Row, Tokens
from cogmodel.pretrained.scoring import prompt_rows
from cogmodel.runs.local import OnProgress
from stimuli.io.errors import InputError

_TOKENS_PER_BATCH = {"cpu": 768, "cuda": 8192}
_NO_LABEL = -100  # How transformers pads the outputs of an encoder-decoder.


class LanguageModel:
    """A causal, masked or encoder-decoder model, by its Hugging Face name, folder or files."""

    def __init__(
        self, name: str | ModelFiles, device: str = "cpu", precision: str = FULL_PRECISION
    ):
        self.files = name if isinstance(name, ModelFiles) else ModelFiles(name)
        self._device, self._precision = device, precision
        self._tokens_per_batch = _TOKENS_PER_BATCH[torch.device(device).type]
        self._token_sets: dict[int, Tensor] = {}
        self._context: tuple[Tokens, Any] = (), None
        self._model = self.files.load(precision)
        try:
            self._model.to(device)
            looks_ahead = self.files.kind == CAUSAL and self._looks_ahead()
        except torch.OutOfMemoryError:
            raise self._too_large() from None
        if looks_ahead:
            raise InputError(
                f"{self.files.source} is not a trained causal language model. Name one that is."
            )

    def choose(
        self, items: Sequence[Sequence[str]], report: OnProgress = lambda _: None
    ) -> Iterator[np.ndarray]:
        """For each item, a causal model's probabilities of its texts, scaled to sum to 1."""
        logs = self.log_probabilities(prompt_rows(self.files, items), report)
        for of_item in np.split(logs, list(accumulate(map(len, items[:-1])))):
            yield torch.tensor(of_item).softmax(dim=0).float().numpy()

    @torch.inference_mode()
    def log_probabilities(
        self, rows: Sequence[Row], report: OnProgress = lambda _: None
    ) -> np.ndarray:
        """The sum of each text's predictions. Batches shrink until they fit in a GPU's memory."""
        totals = np.zeros(1 + max((p.text for row in rows for p in row.predictions), default=-1))
        pending = sorted(rows, key=lambda row: (len(row.source), bool(row.ends), len(row.tokens)))
        while pending:
            batch = self._next_batch(pending)
            try:
                logs = self._predict(batch)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise self._too_large() from None
                self._tokens_per_batch //= 2
                continue
            np.add.at(totals, [p.text for row in batch for p in row.predictions], logs)
            del pending[-len(batch) :]
            report(len(batch) / len(rows))
        if not np.isfinite(totals).all():
            remedy = "Use --precision bfloat16" if self._precision == "float16" else "Check them"
            raise InputError(f"the weights of {self.files.source} give no probabilities. {remedy}.")
        return totals

    def _next_batch(self, pending: Sequence[Row]) -> list[Row]:
        """The longest rows. What is read in both directions has one length, and so no padding."""

        def form(row: Row) -> tuple[object, bool]:
            if self.files.kind == CAUSAL:
                return row.source, bool(row.ends)
            return len(row.tokens if self.files.kind == MASKED else row.source), bool(row.ends)

        count = max(
            1, self._tokens_per_batch // (len(pending[-1].source) + len(pending[-1].tokens))
        )
        return [row for row in pending[-count:] if form(row) == form(pending[-1])]

    def _predict(self, batch: Sequence[Row]) -> np.ndarray:
        """The log probability of each prediction of these rows."""
        tokens = self._padded([row.tokens for row in batch])
        width = tokens.shape[1]
        wanted = [
            (n * width + p.place, p.token) for n, r in enumerate(batch) for p in r.predictions
        ]
        places, predicted = torch.tensor(wanted, device=self._device).T
        places, which = places.unique(return_inverse=True)
        logits = self._logits_at(places, tokens.shape, lambda: self._read(batch, tokens)).float()
        # As logsumexp, but in place: the logits are by far the largest tensor.
        chosen = logits.sub_(logits.amax(dim=-1, keepdim=True))[which, predicted]
        weights = logits.exp_()
        for token_set in predicted[predicted < 0].unique().tolist():
            summed = weights.mv(self._members(token_set, weights.shape[1])).log()
            chosen = torch.where(predicted == token_set, summed[which], chosen)
        return (chosen - weights.sum(dim=-1).log()[which]).cpu().numpy()

    def _members(self, token_set: int, size: int) -> Tensor:
        """1 for each token of a set, and 0 for the others."""
        if not self._token_sets:
            for name, members in token_sets(self.files.tokenizer, size).items():
                self._token_sets[name] = torch.tensor(members, device=self._device).float()
        return self._token_sets[token_set]

    def _read(self, batch: Sequence[Row], tokens: Tensor) -> Any:
        if self.files.kind == MASKED:
            return self._model(input_ids=tokens, attention_mask=torch.ones_like(tokens))
        if self.files.kind == ENCODER_DECODER:
            sources = self._padded([row.source for row in batch])
            different, which = sources.unique(dim=0, return_inverse=True)
            encoded = self._model.get_encoder()(input_ids=different)
            encoded.last_hidden_state = encoded.last_hidden_state[which]
            written = self._decoder_input(batch)
            return self._model(encoder_outputs=encoded, decoder_input_ids=written, use_cache=False)
        before, past = len(batch[0].source), self._after(batch[0].source, len(batch))
        if not batch[0].ends:  # Padding comes last, where a causal model does not see it.
            return self._model(input_ids=tokens, **past)
        mask = self._tree_mask(self._padded([row.ends for row in batch]))
        return self._model(
            input_ids=tokens,
            position_ids=before + self._padded([row.positions for row in batch]),
            attention_mask=torch.nn.functional.pad(mask, (before, 0)),
            **past,
        )

    def _after(self, context: Tokens, rows: int) -> dict[str, Any]:
        """The arguments with which some rows go on from a context, which is read only once."""
        if not context:
            return {"use_cache": False}
        if self._context[0] != context:
            read = self._model.base_model(input_ids=self._padded([context]), use_cache=True)
            self._context = context, read.past_key_values
        past = deepcopy(self._context[1])  # The model adds to it.
        past.batch_repeat_interleave(rows)
        return {"cache": past, "use_cache": True}

    def _decoder_input(self, batch: Sequence[Row]) -> Tensor:
        """The outputs after their start token. That of mBART is the output's own last token."""
        if shift := getattr(self._model, "prepare_decoder_input_ids_from_labels", None):
            return shift(labels=self._padded([row.tokens for row in batch], _NO_LABEL))
        start = self._model.config.decoder_start_token_id
        return self._padded([[start, *row.tokens[:-1]] for row in batch])

    def _tree_mask(self, ends: Tensor) -> Tensor:
        """(rows, 1, reader, read), added to attention: a token sees itself and its own past."""
        read = torch.arange(ends.shape[1], device=self._device)
        reader = read[:, None]
        sees = (read == reader) | ((read < reader) & (reader < ends[:, None, None]))
        mask = torch.zeros(sees.shape, dtype=self._model.dtype, device=self._device)
        return mask.masked_fill(~sees, torch.finfo(mask.dtype).min)

    def _logits_at(self, places: Tensor, shape: torch.Size, read: Callable[[], Any]) -> Tensor:
        """The output layer is up to half of a model's work, so it gets only the wanted places."""
        selected = False

        def select(_: Any, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            nonlocal selected
            if inputs[0].shape[:-1] != shape:
                return inputs
            selected = True
            return (inputs[0].flatten(0, 1)[None, places], *inputs[1:])

        layer = self._model.get_output_embeddings() or torch.nn.Identity()
        with layer.register_forward_pre_hook(select):
            logits = read().logits.flatten(0, 1)
        return logits if selected else logits[places]  # A few models bypass that layer.

    def _padded(self, rows: Sequence[Sequence[int]], padding: int = 0) -> Tensor:
        width = max(map(len, rows))
        padded = [[*row, *[padding] * (width - len(row))] for row in rows]
        return torch.tensor(padded, device=self._device)

    @torch.inference_mode()
    def _looks_ahead(self) -> bool:
        tokens = self._padded([(5, 6, 7), (5, 6, 8)])
        one, other = self._model(input_ids=tokens, use_cache=False).logits[:, 0].float()
        rounding = max(1e-3, 4 * torch.finfo(self._model.dtype).eps * float(one.abs().max()))
        return bool((one - other).abs().max() > rounding)

    def _too_large(self) -> InputError:
        half = "--precision bfloat16, " if self._precision == FULL_PRECISION else ""
        return InputError(
            f"{self.files.source} does not fit in the GPU's free memory. "
            f"Use {half}--device cpu or a smaller model."
        )
