"""`disclosure: strict`: nothing on a few rows may follow by subtracting one published result from another."""
