"""The sections that take another form with several data sets. The grid of models by data sets is their unit."""
