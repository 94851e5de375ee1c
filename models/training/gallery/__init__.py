"""The recipe of the gallery network."""
