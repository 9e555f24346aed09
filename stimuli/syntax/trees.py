"""Binary trees over tokens, and their bracketed form."""

from collections.abc import Sequence
from typing import TypeAlias

from stimuli.io.errors import InputError

Tokens: TypeAlias = tuple[str, ...]
Tree: TypeAlias = str | tuple["Tree", "Tree"]
BRACKETS = ("[", "]")
MAX_TOKENS = 100
"""The longest input or target, brackets included. Decoding stops here too."""


def leaves(tree: Tree) -> Tokens:
    """The tokens of a tree, from left to right."""
    return (tree,) if isinstance(tree, str) else leaves(tree[0]) + leaves(tree[1])


def right_branching(tokens: Sequence[str]) -> Tree:
    """The tree that ignores syntax: [my [yak [does [read .]]]]."""
    tree: Tree = tokens[-1]
    for token in reversed(tokens[:-1]):
        tree = (token, tree)
    return tree


def bracketed(tree: Tree) -> Tokens:
    """The tree as tokens, with `[` and `]` around every node but the root."""
    return (tree,) if isinstance(tree, str) else _enclosed(tree)[1:-1]


def _enclosed(tree: Tree) -> Tokens:
    if isinstance(tree, str):
        return (tree,)
    return ("[", *_enclosed(tree[0]), *_enclosed(tree[1]), "]")


def from_brackets(tokens: Sequence[str]) -> Tree:
    """The tree that bracketed tokens spell out, with or without the outermost pair."""
    open_nodes: list[list[Tree]] = [[]]
    for token in tokens:
        if token == "[":
            open_nodes.append([])
        elif token != "]":
            open_nodes[-1].append(token)
        elif len(open_nodes) == 1:
            raise InputError("a ']' closes nothing. Remove it, or add its '['.")
        else:
            node = _node(open_nodes.pop())
            open_nodes[-1].append(node)
    if len(open_nodes) > 1:
        raise InputError("a '[' is never closed. Remove it, or add its ']'.")
    return _node(open_nodes[0])


def _node(children: list[Tree]) -> Tree:
    if len(children) not in (1, 2):
        raise InputError(
            f"the brackets make a node with {len(children)} children, but trees are binary. "
            "Bracket the words and phrases in pairs."
        )
    return children[0] if len(children) == 1 else (children[0], children[1])


def without_brackets(tokens: Sequence[str]) -> Tokens:
    """The tokens that are not brackets."""
    if "[" in tokens or "]" in tokens:
        return tuple([token for token in tokens if token not in BRACKETS])
    return tuple(tokens)
