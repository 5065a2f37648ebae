"""Relations on a doc, their store, and its sentences."""
