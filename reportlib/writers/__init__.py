"""Blocks to files, one module a format. A writer knows how to draw and escape, and nothing about AUC."""
