"""Training configs, installed as `spacy_reegat.configs`."""
