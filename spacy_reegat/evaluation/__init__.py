"""Scoring a pipeline on annotated data, and explaining its mistakes."""
