"""The plots of curves and histograms. Each kind is a `Plot`, which `facets` makes figures of, and `overview` panels."""
