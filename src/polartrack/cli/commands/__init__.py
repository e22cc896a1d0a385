"""A module per command, each with a Typer `app`. Heavy imports belong inside the functions."""
