"""Recipes, training pairs, losses, the training loop and the export."""
