"""Which model wins: the differences between pairs of models, and the leaders among them all."""
