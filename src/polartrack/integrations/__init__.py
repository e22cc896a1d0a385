"""Adapters to other tools. Import the one that you need: each loads only its own tool."""
