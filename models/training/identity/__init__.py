"""The recipe of the identity network."""
