"""The thinc layers that join spaCy to the torch modules."""
