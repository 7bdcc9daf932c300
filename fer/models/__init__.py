"""One architecture a file: a plain network and its LightningModule."""
