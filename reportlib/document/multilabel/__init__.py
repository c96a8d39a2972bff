"""The sections that have another form where a case can have several labels, with or without data sets."""
