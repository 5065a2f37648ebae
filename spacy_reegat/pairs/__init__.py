"""From entities to candidate pairs, windows and targets, and from scores back to pairs."""
