"""Trees as SQL expressions over the columns x0, x1, ..."""

import math
from collections.abc import Sequence

from lendwood.export.sql_dialects import Dialect
from lendwood.trees.forest import LEAF, Forest

# The symbols that one level of a tree adds to a parser's stack
NESTING_OF_CASE = 5
NESTING_OF_MIXTURE = 9
CHAIN_LENGTH = 32  # SQLite and DuckDB allow expressions 1,000 deep


def chain(parts: Sequence[str], operator: str = " + ") -> str:
    """Join any number of operands into a shallow expression."""
    while len(parts) > CHAIN_LENGTH:
        groups = (parts[at : at + CHAIN_LENGTH] for at in range(0, len(parts), CHAIN_LENGTH))
        parts = [f"({operator.join(group)})" for group in groups]
    return f"({operator.join(parts)})" if len(parts) > 1 else parts[0]


class TreeWriter:
    """Writes nested CASEs. A branch too deep to nest becomes a term of its own."""

    def __init__(self, forest: Forest, dialect: Dialect) -> None:
        self.forest, self.dialect = forest, dialect

    def tree(self, tree: int) -> str:
        terms = []
        # Each waiting branch, with the share of a row that each step of its path lets through.
        waiting: list[tuple[int, list[str]]] = [(self.forest.starts[tree], [])]
        while waiting:
            node, path = waiting.pop()
            too_deep: list[tuple[int, list[tuple[int, int]]]] = []
            branch = self._branch(node, self.dialect.nesting, [], too_deep)
            terms.append(f"{chain(path, ' * ')} * {branch}" if path else branch)
            for child, steps in too_deep:
                waiting.append((child, [*path, *(self._share(*step) for step in steps)]))
        return chain(terms)

    def _branch(
        self,
        node: int,
        budget: int,
        steps: list[tuple[int, int]],
        too_deep: list[tuple[int, list[tuple[int, int]]]],
    ) -> str:
        forest, number = self.forest, self.dialect.number
        if forest.column[node] == LEAF:
            return number(forest.value[node])
        children = forest.children(node)
        takers = [child for child in children if forest.share[child] > 0]
        of_leaves = all(forest.column[child] == LEAF for child in takers)
        budget -= NESTING_OF_CASE if len(takers) == 1 or of_leaves else NESTING_OF_MIXTURE
        if budget < 0:
            too_deep.append((node, steps))
            return "0"
        outputs = {c: self._branch(c, budget, [*steps, (node, c)], too_deep) for c in children}
        if len(takers) == 1:
            if_missing = outputs.pop(takers[0])
        elif of_leaves:
            if_missing = number(sum(forest.share[child] * forest.value[child] for child in takers))
        else:
            return chain([self._weighted(node, child, outputs[child]) for child in children])
        cases = " ".join(f"WHEN {self._test(node, c)} THEN {out}" for c, out in outputs.items())
        return f"CASE {cases} ELSE {if_missing} END"

    def _weighted(self, node: int, child: int, output: str) -> str:
        """The child's part of a node's output. Only a missing value evaluates several children."""
        if output == "0":
            return output
        if self.forest.column[child] == LEAF:
            return self._share(node, child, self.forest.value[child])
        share = self.dialect.number(self.forest.share[child])
        weight = f"CASE WHEN x{self.forest.column[node]} IS NULL THEN {share} ELSE 1 END"
        return f"CASE WHEN NOT {self._test(node, child)} THEN 0 ELSE {output} * {weight} END"

    def _share(self, node: int, child: int, of: float = 1.0) -> str:
        """The share of a row that goes to this child, times `of`."""
        whole, part = map(self.dialect.number, (of, of * self.forest.share[child]))
        here, missing = self._test(node, child), f"x{self.forest.column[node]} IS NULL"
        return f"CASE WHEN {here} THEN {whole} WHEN {missing} THEN {part} ELSE 0 END"

    def _test(self, node: int, child: int) -> str:
        """True if the row goes to this child, and NULL if its value is missing."""
        value, threshold = f"x{self.forest.column[node]}", self.forest.threshold[node]
        place = child - self.forest.first_child[node]
        if math.isnan(threshold):
            return f"{value} = {place}"
        if math.isinf(threshold):
            return f"{value} {'=' if (threshold > 0) == (place == 0) else '<>'} {value}"
        return f"{value} {'>' if place else '<='} {self.dialect.threshold(threshold)}"
