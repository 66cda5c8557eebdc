"""Prepared rows as the sample that a method learns from."""

import numpy as np

from lendwood.methods.sample import Sample
from lendwood.schema.dataset import Dataset
from lendwood.schema.names import name_key


def sample_of(dataset: Dataset) -> Sample:
    """Methods see the columns by name, so moving one in the file changes no random draw."""
    schema = dataset.schema
    order = np.argsort([name_key(name) for name in schema.names], kind="stable")
    return Sample(
        dataset.values, schema.category_counts, dataset.risky, dataset.weight, dataset.firms, order
    )
