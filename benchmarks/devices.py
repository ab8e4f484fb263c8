"""The two neural networks on a GPU, against the same machine's CPU. All data is simulated.

python -m benchmarks.devices
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch

import taxaloom
from core.analyses.state_types.neural import train_network
from core.analyses.state_types.settings import NeuralParams


def state_types(samples: int, taxa: int, device: str) -> str:
    rng = np.random.default_rng(0)
    centres, types = rng.dirichlet(np.full(taxa, 0.1), 13), rng.integers(13, size=samples)
    shares = rng.gamma(3 * centres[types] + 1e-3).astype(np.float32)
    shares /= shares.sum(axis=1, keepdims=True)
    cut = samples * 3 // 4
    train, tune = (shares[:cut], types[:cut]), (shares[cut:], types[cut:])
    network = train_network(train, tune, NeuralParams(device=device), rng, lambda *_: None).network
    return f"accuracy {np.mean(network.scores(tune[0]).argmax(axis=1) == tune[1]):.3f}"


def bayesian(network: str, iterations: int, device: str) -> str:
    result = taxaloom.predict(
        taxaloom.example("simulated"),
        outcome="status",
        model="bnn",
        network=network,
        iterations=iterations,
        folds=5 if network == "small" else 2,
        device=device,
        cache=False,
    )
    return f"AUROC {result.scores['auroc'].iloc[0]:.3f}, R-hat {result.worst_r_hat:.2f}"


JOBS: dict[str, Callable[[str], str]] = {
    "State types, 1,000 samples × 100 taxa": partial(state_types, 1000, 100),
    "State types, 10,000 × 200": partial(state_types, 10_000, 200),
    "State types, 40,000 × 2,000": partial(state_types, 40_000, 2000),
    "Bayesian network, small": partial(bayesian, "small", 400),
    "Bayesian network, the paper's, 20 iterations": partial(bayesian, "paper", 20),
}

if __name__ == "__main__":
    print(torch.cuda.get_device_name(), "with torch", torch.__version__)
    for device in ("cuda", "cpu"):
        state_types(100, 20, device)  # load torch's parts
    for title, job in JOBS.items():
        taken = {}
        for device in ("cuda", "cpu"):
            start = time.perf_counter()
            score = job(device)
            taken[device] = time.perf_counter() - start
            print(f"{title}, {device}: {taken[device]:.1f} s, {score}", flush=True)
        print(f"{title}: the GPU is {taken['cpu'] / taken['cuda']:.1f} times as fast", flush=True)
