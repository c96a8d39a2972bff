"""Models that give a case any number of labels. Each label is measured as two classes, and then all together."""
