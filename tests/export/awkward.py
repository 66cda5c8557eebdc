"""Rows on which an export is most likely to part from Python."""

import numpy as np
import polars as pl

from lendwood.tables.read import read_table


def awkward_rows(model, data, thresholds=120):
    """Plain rows, NULL and odd values in each column, and values on and beside thresholds."""
    predictors, forest = model.schema.predictors, model.ensemble.forest
    types = {p.name: pl.String if p.levels else pl.Float64 for p in predictors}
    data = data.select(list(types)).cast(types)
    plain = data.rows(named=True)
    rows = [*plain[:40], dict.fromkeys(types)]
    for row, predictor in zip(plain, predictors, strict=False):
        odd_values = ["never seen"] if predictor.levels else [0.0, 5e-324, -1e300]
        rows += [row | {predictor.name: value} for value in [None, *odd_values]]
    values = model.ensemble.features.transform(
        model.schema.encode(read_table(data)).values.T.copy()
    ).T
    on_paths = [
        (row, node)
        for row in range(min(len(plain), 200))
        for node in _path(forest, row % len(forest), values[row])
        if forest.column[node] < len(predictors)
        and not predictors[forest.column[node]].levels
        and abs(forest.threshold[node]) < 1e300
    ]
    for row, node in on_paths[:: 1 + len(on_paths) // thresholds]:
        name, value = predictors[forest.column[node]].name, forest.threshold[node]
        near = np.nextafter(value, -np.inf), value, np.nextafter(value, np.inf)
        rows += [plain[row] | {name: float(value)} for value in near]
    return pl.DataFrame(rows, schema=types)


def _path(forest, tree, row):
    """The tests that a row meets, so that moving its value onto one of them matters."""
    node = forest.starts[tree]
    while forest.child_count[node] and not np.isnan(value := row[forest.column[node]]):
        yield node
        threshold = forest.threshold[node]
        node = forest.first_child[node] + int(value if np.isnan(threshold) else value > threshold)


def assert_agrees(model, rows, pd, grade):
    expected = model.score(rows, reasons=False)
    assert expected["pd"].n_unique() > 2
    np.testing.assert_allclose(pd, expected["pd"], rtol=0, atol=1e-9)
    assert [name or None for name in grade] == expected["grade"].to_list()
