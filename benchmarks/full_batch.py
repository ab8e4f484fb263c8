"""StrataBionn's training as its paper describes it: a baseline, written with plain torch."""

import numpy as np
import torch
from torch import nn

from core.base.arrays import Floats, Ints


def full_batch_accuracy(train: tuple[Floats, Ints], tune: tuple[Floats, Ints]) -> tuple[float, int]:
    """Descend from a rate of 0.9, halved on plateaus; return the tuning accuracy and the epochs."""
    torch.manual_seed(0)
    (x, y), (tune_x, tune_y) = (
        (torch.tensor(shares, dtype=torch.float32), torch.tensor(types))
        for shares, types in (train, tune)
    )
    n_types = len(np.unique(train[1]))
    units = 2 * x.shape[1] // 3 + n_types
    network = nn.Sequential(
        nn.Linear(x.shape[1], units), nn.LeakyReLU(), nn.Dropout(0.3), nn.Linear(units, n_types)
    )
    optimizer = torch.optim.SGD(network.parameters(), lr=0.9)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=100)
    epochs = 0
    while optimizer.param_groups[0]["lr"] > 1e-5:
        loss = nn.functional.cross_entropy(network(x), y)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step(loss.item())
        epochs += 1
    with torch.no_grad():
        return (network.eval()(tune_x).argmax(dim=1) == tune_y).float().mean().item(), epochs
