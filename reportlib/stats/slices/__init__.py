"""The search for sets of rows on which a model does worse. `search.py` leads; docs/methods.md has the method."""
