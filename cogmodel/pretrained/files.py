"""A pretrained model's files, and all that they tell without loading its weights."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch

from cogmodel.runs.seeds import fingerprint
from stimuli.io.errors import InputError

CAUSAL, MASKED, ENCODER_DECODER = "causal", "masked", "encoder-decoder"
_AUTO_CLASSES = {
    CAUSAL: "AutoModelForCausalLM",
    MASKED: "AutoModelForMaskedLM",
    ENCODER_DECODER: "AutoModelForSeq2SeqLM",
}
_WEIGHTS = "model.safetensors"
_LIMITS = ("max_position_embeddings", "max_seq_len", "max_decoder_position_embeddings")
"""What most configurations, MPT's and LED's call the length of the longest text."""


class ModelFiles:
    """From Hugging Face or a folder. Weights are safetensors, and a model's own code is not run."""

    def __init__(self, source: str, revision: str | None = None):
        is_path = source.startswith(".") or Path(source).is_absolute() or source.count("/") > 1
        if is_path and not Path(source).is_dir():
            raise InputError(f"{source}: there is no such folder. Check the path.")
        if revision and Path(source).is_dir():
            raise InputError(
                f"{source} is a folder, which has no revisions. Drop --revision, and name each "
                "checkpoint's own folder."
            )
        try:
            import transformers
        except ImportError:
            raise InputError(
                'pretrained models need the lm extra. Run: pip install "transformers>=5.27.1,<6"'
            ) from None
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.source, self.revision = source, revision
        options = {"revision": revision or "main", "trust_remote_code": False}
        with self._loading():
            self.config = transformers.AutoConfig.from_pretrained(source, **options)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
        if len(self.tokenizer) <= len(self.tokenizer.all_special_tokens):
            raise InputError(f"{source} has no tokenizer. Save that in the model's folder too.")
        if getattr(self.tokenizer, "tgt_lang", "") is None:  # A choice has its context's language.
            self.tokenizer.tgt_lang = self.tokenizer.src_lang
        self.kind = _kind(self.config)
        self._class = getattr(transformers, _AUTO_CLASSES[self.kind])

    @cached_property
    def size(self) -> int:
        """The number of parameters."""
        with self._loading(), torch.device("meta"):
            return self._class.from_config(self.config, trust_remote_code=False).num_parameters()

    @cached_property
    def hash(self) -> str:
        """Tells whether two models have the same files of weights. Missing ones are downloaded."""
        from transformers.utils import cached_file

        digests, fetch = [], partial(cached_file, self.source, revision=self.revision)
        with self._loading():
            try:
                paths = [fetch(_WEIGHTS)]
            except OSError:
                index = Path(fetch(f"{_WEIGHTS}.index.json"))
                shards = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
                paths = [fetch(shard) for shard in shards]
            for path in paths:
                with Path(path).open("rb") as file:
                    digests.append(hashlib.file_digest(file, "sha256").digest())
        return fingerprint(b"".join(digests))

    @property
    def origin(self) -> str:
        """Where the model is from, without a path of this computer."""
        if Path(self.source).is_dir():
            return "a folder"
        return f"{self.source} at revision {self.revision}" if self.revision else self.source

    @property
    def token_limit(self) -> float:
        """The longest text that the model can read."""
        config = self.config.get_text_config()
        limit = next(filter(None, (getattr(config, name, None) for name in _LIMITS)), -1)
        if self.kind == MASKED:  # RoBERTa has two positions more than it can use.
            limit = min(limit, self.tokenizer.model_max_length)
        return limit if limit > 0 else float("inf")

    @cached_property
    def unknown_token(self) -> int | None:
        """What the tokenizer writes for text that it cannot spell."""
        return self.tokenizer.unk_token_id

    def encode(self, texts: str | list[str] | None, **options: Any) -> Any:
        """A list's text is only text, even where it spells a token such as [MASK]."""
        return self.tokenizer(
            texts, split_special_tokens=True, return_attention_mask=False, **options
        )

    def check_marks_words(self) -> None:
        """Refuse a tokenizer that cannot say which word a token is of, or hide it if it must."""
        if not self.tokenizer.is_fast or (
            self.kind == MASKED and self.tokenizer.mask_token_id is None
        ):
            raise InputError(
                f"the tokenizer of {self.source} marks no words or has no mask. Name another model."
            )

    def load(self, precision: str) -> Any:
        """The model, on the CPU."""
        with self._loading():
            model, loading = self._class.from_pretrained(
                self.source,
                revision=self.revision or "main",
                dtype=getattr(torch, precision),
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
        if loading["missing_keys"]:
            raise InputError(
                f"{self.source} is not a trained {self.kind} language model: it lacks the weights "
                f"{min(loading['missing_keys'])}. Name one that is."
            )
        return model.eval()

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each of the libraries involved has errors of its own.
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
            if self.revision:
                raise InputError(
                    f"{self.source} cannot be loaded at revision {self.revision!r} ({cause}). Name "
                    "one of the model's branches, tags or commits that has safetensors weights."
                ) from None
            raise InputError(
                f"{self.source} cannot be loaded ({cause}). Name a language model with safetensors "
                "weights, such as distilbert/distilgpt2, or its folder."
            ) from None


def _kind(config: Any) -> str:
    """BERT and its kin can be built as decoders too, and then say so."""
    from transformers import MODEL_FOR_MASKED_LM_MAPPING

    if config.is_encoder_decoder:
        return ENCODER_DECODER
    is_decoder = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
    return MASKED if type(config) in MODEL_FOR_MASKED_LM_MAPPING and not is_decoder else CAUSAL
