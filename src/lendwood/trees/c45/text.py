"""A C4.5 tree as readable text."""

from collections.abc import Sequence

from lendwood.trees.c45.nodes import TOLERANCE
from lendwood.trees.forest import LEAF, Forest


def tree_text(
    tree: Forest,
    names: Sequence[str],
    levels: Sequence[Sequence[str] | None],
    classes: tuple[str, str],
) -> str:
    """`classes` starts with the class whose probability the leaves hold."""
    lines, waiting = [], [(0, -1, "")]
    while waiting:
        node, depth, test = waiting.pop()
        line, column = "|   " * depth + test, tree.column[node]
        if column == LEAF:
            lines.append(f"{line}: {_leaf(tree, node, classes)}")
            continue
        if test:
            lines.append(line)
        cut = f"{round(tree.threshold[node] - TOLERANCE, 10) + 0.0:.12g}"
        answers = [f"= {level}" for level in levels[column] or ()] or [f"<= {cut}", f"> {cut}"]
        for child, answer in reversed(list(zip(tree.children(node), answers, strict=True))):
            waiting.append((child, depth + 1, f"{names[column]} {answer}"))
    return "\n".join(lines)


def _leaf(tree: Forest, node: int, classes: tuple[str, str]) -> str:
    weight, first = tree.cover[node], tree.value[node]
    second_wins = bool((1 - 2 * first) > TOLERANCE)
    errors = weight * (first if second_wins else 1 - first)
    wrong = f"/{round(errors, 2)}" if errors > TOLERANCE else ""
    return f"{classes[second_wins]} ({round(weight, 2)}{wrong})"
