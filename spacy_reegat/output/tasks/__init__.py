"""Pre-annotated tasks, for people to correct in an annotation tool."""
