"""Finds where code hands a context over, and turns what it hands over into the model."""
