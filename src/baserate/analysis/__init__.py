"""Analyses run any model on any study. None of them names a model."""
