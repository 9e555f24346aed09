"""One seq2seq run's weights and activations, laid out and connected for `kernels.seq2seq`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cogmodel.models.architecture import TREE, Architecture
from cogmodel.models.initial_weights import Weights
from cogmodel.models.registry import CELLS
from cogmodel.training.kernels.linear import PANEL, SPARE_ROWS, Linear, activations, whole_panels
from cogmodel.training.kernels.seq2seq import attention, cells, sequential, trees
from cogmodel.training.kernels.seq2seq.batch import Encoding
from cogmodel.training.kernels.seq2seq.forest import NODE, ROOT, Forest
from cogmodel.training.kernels.seq2seq.model import Model
from cogmodel.training.kernels.simd import aligned_zeros

_SIDES = ("left", "right")


class _Rows(NamedTuple):
    """Activations and their gradient."""

    x: np.ndarray
    d_x: np.ndarray

    def after(self, rows: int) -> "_Rows":
        return _Rows(self.x[rows:], self.d_x[rows:])


class _Block(NamedTuple):
    """The weights of one gate, or of all outputs of a map that has no gates."""

    weight: np.ndarray
    bias: np.ndarray | None


class Layout:
    """A `model` with a copy of some weights, and room for a batch of so many words and steps.

    Parts that the architecture lacks find no weights and get no rows.
    """

    def __init__(
        self,
        architecture: Architecture,
        weights: Weights,
        is_end: np.ndarray,
        *,
        batch: int,
        words: int,
        steps: int,
    ):
        self._architecture, self._batch = architecture, batch
        self._size, self._width = architecture.hidden_size, whole_panels(architecture.hidden_size)
        self._weights = {name: np.array(w, np.float32, order="C") for name, w in weights.items()}
        self._places: list[tuple[np.ndarray, np.ndarray]] = []

        from_tree, to_tree = architecture.encoder == TREE, architecture.decoder == TREE
        embedding = self._table(self._weights["encoder.embedding.weight"])
        cell = self._chain("encoder.cell", architecture.encoder, 0 if from_tree else batch * words)
        last = self._chain("decoder.cell", architecture.decoder, 0 if to_tree else batch * steps)
        leaves = self._rows(batch * steps) if to_tree else _Rows(last.h, last.d_h)
        logits = activations(batch * steps, architecture.words)
        output = self._linear(self._whole("decoder.output"), leaves, logits)
        tree_decoder = self._tree_decoder(steps if to_tree else 0, output)
        first = _Rows(last.recurrent.x, last.recurrent.d_x)
        if to_tree:
            first = _Rows(tree_decoder.h, tree_decoder.d_h).after(ROOT * tree_decoder.forest.zone)
        self.model = Model(
            batch=batch,
            from_tree=from_tree,
            to_tree=to_tree,
            encoder=sequential.Encoder(embedding, self._terms(cell), cell),
            tree_encoder=self._tree_encoder(words if from_tree else 0, embedding),
            encoding=Encoding(*first, last.memory.c, last.memory.d_c),
            decoder=self._decoder(last, _Rows(cell.h, cell.d_h), output, is_end),
            tree_decoder=tree_decoder,
        )

    def weights(self) -> Weights:
        """The model's present weights, as the torch model has them."""
        for weight, packed in self._places:
            weight[...] = packed
        return {name: weight.copy() for name, weight in self._weights.items()}

    def _place(self, weight: np.ndarray, room: np.ndarray) -> None:
        """Copy a view of the weights into a corner of a padded array, and remember the way back."""
        packed = room[tuple(map(slice, weight.shape))]
        packed[...] = weight
        self._places.append((weight, packed))

    def _rows(self, count: int) -> _Rows:
        return _Rows(activations(count, self._size), activations(count, self._size))

    def _table(self, weight: np.ndarray | None) -> np.ndarray:
        if weight is None:
            return activations(0, self._size)
        table = activations(len(weight), self._size)
        self._place(weight, table)
        return table

    def _terms(self, cell: cells.Cell) -> np.ndarray:
        """Room for each word's part of a cell's gates."""
        return aligned_zeros(self._architecture.words if len(cell.h) else 0, cell.input.y.shape[1])

    def _whole(self, name: str) -> list[_Block]:
        weight, bias = (self._weights.get(f"{name}.{part}") for part in ("weight", "bias"))
        return [] if weight is None else [_Block(weight, bias)]

    def _gates(self, name: str) -> list[_Block]:
        size = self._size
        return [
            _Block(weight[:, n : n + size], None if bias is None else bias[n : n + size])
            for weight, bias in self._whole(name)
            for n in range(0, weight.shape[1], size)
        ]

    def _halves(self, name: str, word_first: bool = True) -> tuple[list[_Block], list[_Block]]:
        """A map of a word and another vector, as a map of the word and one of the other."""
        for weight, bias in self._whole(name):
            word, other = np.split(weight, 2)[:: 1 if word_first else -1]
            return [_Block(word, bias)], [_Block(other, None)]
        return [], []

    def _linear(
        self, blocks: Sequence[_Block], x: _Rows, y: np.ndarray, *, adds: bool = False
    ) -> Linear:
        panels = [(b, n) for b in blocks for n in range(0, b.weight.shape[1], PANEL)]
        inputs = whole_panels(len(blocks[0].weight)) if blocks else 0
        shape = len(panels), inputs + SPARE_ROWS, PANEL
        packed = aligned_zeros(shape[0] * shape[1], PANEL).reshape(shape)
        for panel, ((weight, bias), n) in zip(packed, panels, strict=True):
            self._place(weight[:, n : n + PANEL], panel)
            if bias is not None:
                self._place(bias[n : n + PANEL], panel[inputs])
        return Linear(packed, *x, y, any(block.bias is not None for block in blocks), adds)

    def _cell(self, name: str, kind: int, old: _Rows, new: _Rows, rows: int) -> cells.Cell:
        inputs = self._gates(f"{name}.input") + self._gates(f"{name}.candidate_input")
        columns = len(inputs) * self._width
        gates, shared = activations(rows, columns), kind != cells.GRU
        terms = gates if shared else activations(rows, columns)
        candidate = self._gates(f"{name}.candidate_recurrent")
        candidate_rows = rows if candidate else 0
        masters = activations(rows if kind == cells.ON_LSTM else 0, columns)
        return cells.Cell(
            kind=kind,
            input=self._linear(inputs, self._rows(rows), gates),
            recurrent=self._linear(self._gates(f"{name}.recurrent"), old, terms, adds=shared),
            candidate=self._linear(
                candidate, self._rows(candidate_rows), activations(candidate_rows, self._size)
            ),
            h=new.x,
            d_h=new.d_x,
            memory=cells.Memory(*self._rows(rows + self._batch), masters, self._batch, self._size),
        )

    def _chain(self, name: str, unit: str, rows: int) -> cells.Cell:
        """A cell that reads at each step what it wrote at the step before."""
        states = self._rows(self._batch + rows)
        kind = cells.GRU if unit == TREE else getattr(cells, str(CELLS[unit].kernel))
        return self._cell(name, kind, states, states.after(self._batch), rows)

    def _decoder(
        self, cell: cells.Cell, encoded: _Rows, output: Linear, is_end: np.ndarray
    ) -> sequential.Decoder:
        rows = len(cell.h)
        embedding = self._table(self._weights.get("decoder.embedding.weight"))
        tokens, x = np.zeros(rows, np.int64), self._rows(rows)
        dropout = activations(rows, self._size)
        words = sequential.Words(embedding, self._terms(cell), self._size, tokens, dropout, *x)
        states = _Rows(cell.recurrent.x, cell.recurrent.d_x)
        return sequential.Decoder(words, self._attention(x, states, encoded), cell, output, is_end)

    def _attention(self, words: _Rows, states: _Rows, encoded: _Rows) -> attention.Attention:
        kind, slots = self._architecture.attention, self._architecture.slots
        name, content = "decoder.attention", kind == "content"
        rows, keys = 0 if kind == "none" else len(words.x), len(encoded.x) if content else 0
        weights, combined = activations(rows, slots), activations(rows, self._size)
        queries = activations(rows, self._size) if content else weights
        query_word, query_state = self._halves(f"{name}.query", word_first=not content)
        combine_word, combine_context = self._halves(f"{name}.combine")
        v = self._table(self._weights[f"{name}.v.weight"].T if content else None)
        return attention.Attention(
            kind=attention.KINDS.index(kind),
            slots=slots,
            query_word=self._linear(query_word, words, queries),
            query_state=self._linear(query_state, states, queries, adds=True),
            combine_word=self._linear(combine_word, words, combined),
            combine_context=self._linear(combine_context, self._rows(rows), combined, adds=True),
            key=self._linear(self._whole(f"{name}.key"), encoded, activations(keys, self._size)),
            weights=weights,
            d_weights=activations(rows, slots),
            content=attention.Content(activations(keys, self._size), v, activations(1, self._size)),
        )

    def _forest(self, words: int) -> Forest:
        zone = self._batch * words
        order, below = np.zeros(2 * zone, np.int64), np.zeros((words + 1, 3), np.int64)
        return Forest(np.zeros(2 * zone, NODE), order, below, zone)

    def _tree_encoder(self, words: int, embedding: np.ndarray) -> trees.Encoder:
        forest = self._forest(words)
        zone = forest.zone
        nodes, terms = self._rows(ROOT * zone + self._batch), activations(2 * zone, 5 * self._width)
        sums = activations(zone, self._size)
        left_gates, right_gates = (
            self._linear(self._gates(f"encoder.{side}_gates"), nodes.after(n), terms[n:])
            for side, n in zip(_SIDES, (0, zone), strict=True)
        )
        left, right = (
            self._linear(self._gates(f"encoder.{s}"), self._rows(zone), sums, adds=s == "right")
            for s in _SIDES
        )
        return trees.Encoder(
            embedding, forest, trees.Nodes(*nodes, terms), (left_gates, right_gates), (left, right)
        )

    def _tree_decoder(self, words: int, output: Linear) -> trees.Decoder:
        forest = self._forest(words)
        zone = forest.zone
        nodes = self._rows(ROOT * zone + self._batch)
        left, right = (
            self._cell(f"decoder.{side}", cells.GRU, self._rows(zone), nodes.after(n), zone)
            for side, n in zip(_SIDES, (0, zone), strict=True)
        )
        return trees.Decoder(forest, *nodes, (left, right), output, self._architecture.words)
