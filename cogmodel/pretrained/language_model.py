"""A causal language model from Hugging Face or a folder, and the probability it gives to texts."""

import copy
import hashlib
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import torch

from stimuli.io.errors import InputError


class LanguageModel:
    """Weights are read as safetensors, and no code that comes with a model is run."""

    def __init__(self, name: str, device: str = "cpu"):
        try:
            import transformers
        except ImportError:
            raise InputError(
                'pretrained models need the lm extra. Run: pip install "transformers>=5.27,<6"'
            ) from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._model, loading = transformers.AutoModelForCausalLM.from_pretrained(
                name,
                dtype=torch.float32,
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
        except Exception as error:  # Each of the libraries involved has errors of its own.
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
            raise InputError(
                f"{name} cannot be loaded ({cause}). Name a causal model with safetensors weights, "
                "such as distilbert/distilgpt2, or its folder."
            ) from None
        self._name, self._device = name, device
        self._model.to(device).eval()
        if loading["missing_keys"] or not self._is_causal():
            raise InputError(f"{name} is not a trained causal language model. Name one that is.")

    @property
    def size(self) -> int:
        """The number of parameters."""
        return self._model.num_parameters()

    @property
    def hash(self) -> str:
        """Tells whether two models have the same weights."""
        digest = hashlib.sha256()
        for weight in self._model.parameters():
            digest.update(weight.detach().cpu().contiguous().numpy())
        return digest.hexdigest()[:16]

    @torch.no_grad()
    def choose(self, items: Sequence[Sequence[str]]) -> Iterator[np.ndarray]:
        """For each item, the probabilities of its texts, scaled to sum to 1.

        What all texts start with is read once, and so is each text that contains another.
        """
        tokens = [list(map(tuple, self._tokenizer(list(texts))["input_ids"])) for texts in items]
        every = [text for texts in tokens for text in texts]
        limit = getattr(self._model.config, "max_position_embeddings", None)
        if limit and max(map(len, every)) > limit:
            raise InputError(f"{self._name} reads only {limit} tokens at once. Name another model.")
        start = max(_shared(every) - 1, 0)
        cache = self._read(every[0][:start], None, 1).cache if start else None
        for texts in tokens:
            first, next_word = _shared(texts), dict[tuple[int, ...], torch.Tensor]()
            for text in sorted(texts, key=len, reverse=True):
                if text[:-1] not in next_word:
                    read = self._read(text[start:-1], copy.deepcopy(cache), len(text) - first)
                    rows = read.logits[0, first - len(text) :].log_softmax(dim=-1).cpu()
                    next_word |= {text[:n]: row for n, row in enumerate(rows, start=first)}
            logs = [sum(float(next_word[t[:n]][t[n]]) for n in range(first, len(t))) for t in texts]
            yield torch.tensor(logs).softmax(dim=0).numpy()

    def _read(self, tokens: Sequence[int], cache: Any, last: int) -> Any:
        inputs = torch.tensor([tokens], device=self._device)
        return self._model(inputs, cache=cache, use_cache=True, logits_to_keep=last)

    @torch.no_grad()
    def _is_causal(self) -> bool:
        one, other = (self._read((5, 6, n), None, 3).logits[0, 0] for n in (7, 8))
        return torch.allclose(one, other, atol=1e-3)


def _shared(texts: Sequence[Sequence[int]]) -> int:
    """How many tokens all texts start with. At least one of each is left."""
    columns = zip(*(text[:-1] for text in texts), strict=False)
    return len(list(takewhile(lambda same: len(set(same)) == 1, columns)))
