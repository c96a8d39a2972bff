"""What may be published: no result on a few rows, and none that gives one away when it is subtracted from another."""
