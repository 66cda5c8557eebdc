"""The learning methods, composed from trees, one boosting loop and one subspace loop."""
