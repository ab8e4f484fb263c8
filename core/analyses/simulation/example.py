"""The built-in example: a simulated case-control study with five guilds of microbes."""

import numpy as np
import pandas as pd

from core.base.arrays import Floats

_GUILDS = "ABCDE"
_GUILD_SIZE = 12


def example_tables(n_samples: int = 200, seed: int = 0) -> dict[str, pd.DataFrame]:
    """Return the tables `counts`, `metadata`, `taxonomy` and `true_edges`.

    Log abundances are normal with a sparse precision matrix, and reads are drawn from them at
    uneven depths. Disease raises the first three taxa and lowers two in the next guild.
    """
    rng = np.random.default_rng(seed)
    taxa = [f"Sim-{guild}{n:02d}" for guild in _GUILDS for n in range(1, _GUILD_SIZE + 1)]
    samples = pd.Index([f"sample-{n:03d}" for n in range(1, n_samples + 1)], name="sample_id")
    links = _guild_links(rng)
    covariance = np.linalg.inv(np.eye(len(taxa)) * (np.linalg.eigvalsh(links)[-1] + 0.1) - links)
    deviation = np.sqrt(covariance.diagonal())
    mixing = np.linalg.cholesky(covariance / np.outer(deviation, deviation))
    logs = rng.normal(size=(n_samples, len(taxa))) @ mixing.T + rng.normal(0, 1.2, len(taxa))

    diseased = rng.permutation(n_samples) < n_samples // 2
    logs[diseased, :3] += 0.9
    logs[diseased, _GUILD_SIZE : _GUILD_SIZE + 2] -= 0.9
    shares = np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True)
    counts = rng.multinomial(rng.lognormal(9, 0.5, n_samples).astype(int), shares)

    source, target = np.nonzero(np.triu(links))
    metadata = {
        "status": np.where(diseased, "diseased", "healthy"),
        "site": rng.choice(["north", "south", "west"], n_samples),
        "age": rng.integers(20, 80, n_samples),
    }
    taxonomy = {
        "Kingdom": "Simulated",
        "Phylum": [f"Simulated phylum {name[4]}" for name in taxa],
        "Family": [f"Simulated family {name[4]}{(int(name[5:]) + 2) // 3}" for name in taxa],
    }
    true_edges = {
        "target": np.take(taxa, target),
        "sign": np.sign(links[source, target]).astype(int),
    }
    return {
        "counts": pd.DataFrame(counts, index=samples, columns=taxa),
        "metadata": pd.DataFrame(metadata, index=samples),
        "taxonomy": pd.DataFrame(taxonomy, index=pd.Index(taxa, name="taxon")),
        "true_edges": pd.DataFrame(
            true_edges, index=pd.Index(np.take(taxa, source), name="source")
        ),
    }


def _guild_links(rng: np.random.Generator) -> Floats:
    """Join each guild by a random tree and a few more links, and oppose neighbouring guilds."""
    size = len(_GUILDS) * _GUILD_SIZE
    links = np.zeros((size, size))
    for first in range(0, size, _GUILD_SIZE):
        for taxon in range(first + 1, first + _GUILD_SIZE):
            links[taxon, rng.integers(first, taxon, size=1 + (taxon % 3 == 0))] = 1
        if first:
            links[first + rng.integers(3), first - _GUILD_SIZE + rng.integers(3)] = -1
    links += links.T
    # Without this, the hubs would take nearly all of the correlation that the matrix allows.
    scale = np.abs(links).sum(axis=1) ** -0.5
    return links * np.outer(scale, scale)
