import numpy as np

from lendwood.schema.sample import Sample


def sample_of(values, risky, category_counts=None, groups=None):
    counts = np.zeros(values.shape[1], np.int32) if category_counts is None else category_counts
    return Sample(
        risky,
        np.ones(len(risky)),
        groups,
        values=values,
        category_counts=np.array(counts, np.int32),
    )


def mixed_sample(seed=0, rows=600, blank_share=0.1):
    """Four numeric columns and one of four categories, with blanks in the last three."""
    rng = np.random.default_rng(seed)
    values = np.column_stack([rng.normal(size=(rows, 4)), rng.integers(4, size=rows)])
    danger = 2 * values[:, 0] + 2 * values[:, 1] * values[:, 2] + 2 * (values[:, 4] == 2)
    values[:, 2:][rng.random((rows, 3)) < blank_share] = np.nan
    return sample_of(values, danger + rng.logistic(size=rows) > 1.5, [0, 0, 0, 0, 4])
