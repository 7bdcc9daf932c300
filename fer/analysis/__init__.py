"""Statistics, calibration, the data audit and Grad-CAM."""
