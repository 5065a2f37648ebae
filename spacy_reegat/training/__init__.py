"""From annotated files to a trained pipeline."""
