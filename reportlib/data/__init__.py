"""Files to aligned arrays: readers, labels, numbers and joins."""
