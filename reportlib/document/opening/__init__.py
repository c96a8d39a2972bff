"""The sentences with which a report opens."""
