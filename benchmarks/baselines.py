"""The same work as ferlab's, done the usual way. `benchmarks.overhead` runs each in a process of its own."""

import sys
import tempfile
import time

import torch
from torch import nn


def bare_mlp() -> None:
    """Five folds of 10,000 steps, on one thread, which is the faster way."""
    torch.set_num_threads(1)
    for _ in range(5):
        rows, labels = torch.randn(539, 10), torch.randint(7, (539,))
        network = nn.Sequential(nn.Linear(10, 10), nn.Sigmoid(), nn.Linear(10, 7))
        optimizer = torch.optim.Adam(network.parameters())
        for _ in range(10_000):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(rows), labels).backward()
            optimizer.step()


def stock_lightning(model: str, epochs: int, train: int, val: int) -> None:
    """Print the seconds of an epoch. The images are already decoded, and what they show takes no time."""
    from pytorch_lightning import LightningModule, Trainer
    from torch.utils.data import DataLoader, Dataset
    from torchvision.transforms import v2

    from fer.models.resnet_mini import resnet_mini
    from fer.models.shallow_cnn import shallow_cnn

    if model == "shallow_cnn":
        network, shape, batch_size = shallow_cnn([64, 128, 256, 512], 0.25, 48, 7), (1, 48, 48), 64
        augment = v2.Compose([v2.RandomHorizontalFlip(), v2.RandomAffine(10, (0.1, 0.1), (0.9, 1.1))])
    else:
        network, shape, batch_size = resnet_mini([16, 32, 64, 128], 7), (3, 224, 224), 90
        augment = nn.Identity()
    network[0] = v2.Normalize([127.5] * shape[0], [64.0] * shape[0])  # ours also changes the memory layout

    class Images(Dataset):
        def __init__(self, count: int, transform: nn.Module) -> None:
            self.images, self.transform = torch.randint(256, (count, *shape), dtype=torch.uint8), transform

        def __len__(self) -> int:
            return len(self.images)

        def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
            return self.transform(self.images[index]).float(), index % 7

    class Module(LightningModule):
        def __init__(self) -> None:
            super().__init__()
            self.network = network

        def training_step(self, batch: list[torch.Tensor]) -> torch.Tensor:
            return nn.functional.cross_entropy(self.network(batch[0]), batch[1])

        def validation_step(self, batch: list[torch.Tensor]) -> None:
            self.log("val_loss", self.training_step(batch))

        def configure_optimizers(self) -> torch.optim.Optimizer:
            return torch.optim.Adam(self.parameters())

    training = DataLoader(Images(train, augment), batch_size, shuffle=True)
    validation = DataLoader(Images(val, nn.Identity()), batch_size)
    with tempfile.TemporaryDirectory() as scratch:
        trainer = Trainer(max_epochs=epochs, default_root_dir=scratch, num_sanity_val_steps=0)
        started = time.perf_counter()
        trainer.fit(Module(), training, validation)
        print(f"\n{(time.perf_counter() - started) / epochs}")


if __name__ == "__main__":
    if sys.argv[1] == "mlp":
        bare_mlp()
    else:
        stock_lightning(sys.argv[1], *map(int, sys.argv[2:]))
