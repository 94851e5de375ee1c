"""The recipe for the default model: see models/README.md."""
