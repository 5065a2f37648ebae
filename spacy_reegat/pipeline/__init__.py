"""The spaCy components, and scoring, loading, saving and quantizing their pipelines."""
