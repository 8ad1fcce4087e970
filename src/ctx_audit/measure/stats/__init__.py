"""Figures over many conversations. Every sum is of whole numbers, so tallies merge in any grouping."""
