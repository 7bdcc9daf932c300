import os

# Tiny networks gain nothing from threads. Set before PyTorch is imported, so that the tests' own process and
# those that it starts round alike.
os.environ.setdefault("OMP_NUM_THREADS", "1")
