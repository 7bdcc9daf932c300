"""The HTTP service of `fer serve`, and its page. Nothing here imports PyTorch."""
