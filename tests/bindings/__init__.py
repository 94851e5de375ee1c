"""Tests of the Python and C bindings, and that every language finds the same faces."""
