"""A researcher's own torch module: finding it, seeding it, and explaining what is wrong with it."""

import inspect
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

import torch
from torch import Tensor, nn

from cogmodel.models.architecture import OWN
from cogmodel.runs.seeds import fingerprint
from stimuli.io.errors import InputError

_RANDOM_STATE = threading.RLock()
"""Torch has one, and the kernels' threads draw their runs' starting weights from it."""


@dataclass(frozen=True)
class OwnModel:
    """A class with its source, which workers and cluster jobs use even if the file changes."""

    class_name: str
    file: str
    source: bytes
    given: type | None = None

    @classmethod
    def find(cls, model: str | type) -> "OwnModel":
        """From ``FILE.py:Class``, or from the class itself."""
        if isinstance(model, type):
            return cls(model.__name__, *_source_of(model), given=model)
        file, _, name = str(model).rpartition(":")
        if not (isinstance(model, str) and file.endswith(".py") and name.isidentifier()):
            raise InputError(
                f"unknown model {str(model)[:60]!r}. Name a file and a class in it, as in "
                "mine.py:MyModel. From Python, give the class and not an instance."
            )
        if not Path(file).is_file():
            raise InputError(f"{file}: there is no such file. Check the path.")
        return cls(name, str(Path(file).absolute()), Path(file).read_bytes())

    @property
    def name(self) -> str:
        """In conditions. The prefix keeps it apart from the built-in models."""
        return OWN + self.class_name

    @property
    def sources(self) -> dict[str, str]:
        """Its entry in a manifest's `sources`."""
        return {f"source lines of {self.class_name}": Path(self.file).name}

    @property
    def hashes(self) -> dict[str, str]:
        """Its entry in a manifest's `hashes`."""
        return dict.fromkeys(self.sources, fingerprint(self.source.replace(b"\r\n", b"\n")))

    def build(self, **sizes: int) -> nn.Module:
        """A new instance. The sizes are passed in order, and their names are for messages."""
        with self.explained("loading the file"):
            found = self.given or getattr(_run(self.file, self.source), self.class_name, None)
        if not (isinstance(found, type) and issubclass(found, nn.Module)):
            raise self.error("there is no subclass of torch.nn.Module by that name. Check it.")
        with self.explained(f"{self.class_name}({', '.join(sizes)})", "Take just these arguments."):
            seed, module = torch.initial_seed(), found(*sizes.values())
        if torch.initial_seed() != seed:
            raise self.error("it sets torch's seed, which would make all runs alike. Remove that.")
        if any(map(nn.parameter.is_lazy, module.parameters())):
            raise self.error("it has lazy layers. Give each layer its input size.")
        return module

    def try_out(self, module: nn.Module, *inputs: Tensor, shape: dict[str, int]) -> Tensor:
        """A dry run, forward and backward. Returns the logits, which must have the named shape."""
        wanted = f"Return logits of shape ({', '.join(shape)}), here {tuple(shape.values())}."
        given = " and ".join(str(tuple(tensor.shape)) for tensor in inputs)
        with self.explained(f"forward on input of shape {given}", wanted):
            logits = module(*inputs)
        if not isinstance(logits, Tensor):
            hint = " Recurrent layers return (outputs, state)." if isinstance(logits, tuple) else ""
            raise self.error(f"forward returns a {type(logits).__name__}.{hint} {wanted}")
        if logits.shape != tuple(shape.values()):
            hint = " Keep one step, as in outputs[:, -1]." if logits.ndim > len(shape) else ""
            raise self.error(f"forward returns shape {tuple(logits.shape)}. {wanted}{hint}")
        if not logits.requires_grad:
            raise self.error(
                "its output depends on no parameter. Keep layers as attributes, and use no "
                "detach, argmax or NumPy in forward."
            )
        if not logits.isfinite().all():
            raise self.error("its output is not finite. Check for a log or division of zero.")
        if logits.min() >= 0 and torch.allclose(logits.sum(dim=-1), logits.new_ones(())):
            raise self.error("forward returns probabilities. Remove the softmax.")
        with self.explained("backward", "Avoid operations in place."):
            logits.sum().backward()
        return logits.detach()

    def try_on_gpu(self, module: nn.Module, *inputs: Tensor) -> None:
        """A second dry run, which finds the tensors that a model leaves on the CPU."""
        remedy = "Make tensors with device=, and keep constants as buffers; or use --device cpu."
        with seeded(0, "cuda"), self.explained("a dry run on the GPU", remedy):
            module.cuda()(*(tensor.cuda() for tensor in inputs)).sum().backward()

    def error(self, problem: str) -> InputError:
        """What to raise about this model."""
        return InputError(f"{self.file}, {self.class_name}: {problem}")

    @contextmanager
    def explained(self, doing: str, remedy: str = "") -> Iterator[None]:
        """Turn an exception into one line, which names the last line that ran in the file."""
        try:
            yield
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f" at line {f.lineno}" for f in frames if f.filename == self.file][-1:]
            cause = f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.')}"
            problem = f"{doing} failed{''.join(lines)} ({cause}). {remedy or 'Correct the model.'}"
            raise self.error(problem) from error


@contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed torch's own random state, which plain modules draw from, and put it back afterwards."""
    gpus = [torch.cuda.current_device()] if device == "cuda" else []
    with _RANDOM_STATE, torch.random.fork_rng(devices=gpus):
        torch.manual_seed(seed)
        yield


@cache
def _run(file: str, source: bytes) -> ModuleType:
    """Run a file as a module. As in a script, it can import its neighbours."""
    module = ModuleType(f"cogmodel_own_{fingerprint(source)}")
    module.__file__, sys.modules[module.__name__] = file, module
    sys.path.append(str(Path(file).parent))
    with seeded(0):  # Whatever the file draws or seeds must not reach the run that loads it.
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module


def _source_of(model: type) -> tuple[str, bytes]:
    """A class's file. In a script or notebook, which holds the study too, only its methods."""
    try:
        if model.__module__ != "__main__":
            return (file := inspect.getfile(model)), Path(file).read_bytes()
        classes = [base for base in model.__mro__ if base.__module__ == "__main__"]
        methods = [
            value for c in classes for value in vars(c).values() if inspect.isfunction(value)
        ]
        return inspect.getfile(methods[0]), "".join(map(inspect.getsource, methods)).encode()
    except (OSError, TypeError, IndexError):
        raise InputError(f"the source of {model.__name__} is unknown. Put it in a file.") from None
