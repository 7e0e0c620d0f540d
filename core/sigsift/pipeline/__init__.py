"""Recipes, cached stages, and what a person does with their results."""
