"""The networks, written once in PyTorch and exported for tracking."""
