"""The tables, figures and sentences of models with several classes, from three to thousands."""
