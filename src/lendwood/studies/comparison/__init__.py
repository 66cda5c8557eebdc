"""The paper's experiment: several methods on the same folds."""
