"""Training and evaluating whole pipelines."""
