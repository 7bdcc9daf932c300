"""From a picture to its faces, in one way for training and prediction. Nothing here imports PyTorch."""
