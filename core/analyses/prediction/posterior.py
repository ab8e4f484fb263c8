"""The Bayesian network's posterior, for several folds side by side. Importing this loads torch.

Weights are Gaussian. Their precision is a layer's own, with a Gamma prior, times a further Gamma
factor for each input, so that inputs which do not help are drawn to zero (Neal 1996). The sampler
moves standardised weights and log precisions, whose posterior has no narrow funnel.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from core.analyses.prediction.rows import Rows
from core.base.arrays import Floats
from core.numerics.hamiltonian import Chains, sample

_INPUT_SHAPE, _LAYER_SHAPE, _NOISE_SHAPE = 2.0, 2.0, 1.0
_OUTPUT_SCALE, _NOISE_SCALE = 2.0, 0.3
LEAPFROG_STEPS = 32


class Posterior:
    """Each fold's rows are padded to one size, with rows of no weight and inputs of zero."""

    def __init__(
        self, folds: Sequence[Rows], hidden: Sequence[int], chains: int, device: str
    ) -> None:
        n_rows, n_inputs = np.max([rows.values.shape for rows in folds], axis=0).tolist()

        def stacked(arrays: list[Floats], width: int) -> Tensor:
            padded = [np.pad(a, ((0, n_rows - len(a)), (0, width - a.shape[1]))) for a in arrays]
            return (
                torch.tensor(np.array(padded), dtype=torch.float32, device=device)
                .repeat_interleave(chains, dim=0)
                .mT.contiguous()
            )

        self.n_classes, n_outputs = folds[0].n_classes, folds[0].targets.shape[1]
        self.values = stacked([rows.values for rows in folds], n_inputs)
        self.targets = stacked([rows.targets for rows in folds], n_outputs)
        # Augmented copies share their originals' weight, for they are no new evidence.
        self.weights = stacked([rows.weights[:, None] * rows.is_real.mean() for rows in folds], 1)
        self.widths = list(pairwise([n_inputs, *hidden, n_outputs]))
        self.sizes = [size for below, above in self.widths for size in (above, above * below)]
        shapes = [_INPUT_SHAPE] * n_inputs + [_LAYER_SHAPE] * len(self.widths) + [_NOISE_SHAPE]
        self.shapes = torch.tensor(shapes, device=device)
        scales = [below**-0.5 for below, _ in self.widths]
        scales[0], scales[-1] = scales[0] / 2, scales[-1] * _OUTPUT_SCALE
        self.scales = torch.tensor([1.0] * n_inputs + scales + [_NOISE_SCALE], device=device)

    def network(self, position: Tensor) -> tuple[list[tuple[Tensor, Tensor]], Tensor, Tensor]:
        """Return each layer's biases and weights, each input's relevance, and the noise."""
        *blocks, log_precisions = position.split([*self.sizes, len(self.shapes)], dim=1)
        deviations = ((-0.5 * log_precisions).exp() * self.scales.to(position.device))[:, None]
        inputs, *by_layer, noise = deviations.split(
            [self.widths[0][0], *[1] * (len(self.widths) + 1)], dim=2
        )
        by_layer[0] = by_layer[0] * inputs
        layers = [
            (biases[:, :, None], weights.unflatten(1, (above, below)) * deviation)
            for biases, weights, deviation, (below, above) in zip(
                blocks[::2], blocks[1::2], by_layer, self.widths, strict=True
            )
        ]
        return layers, by_layer[0][:, 0], noise

    def energy(self, position: Tensor) -> Tensor:
        layers, _, noise = self.network(position)
        signal = self.values
        for depth, (biases, weights) in enumerate(layers):
            signal = torch.baddbmm(biases, weights, signal.tanh() if depth else signal)
        if self.n_classes > 2:
            misfit = -self.targets * signal.log_softmax(dim=1)
        elif self.n_classes:
            misfit = softplus(signal) - self.targets * signal
        else:
            misfit = ((signal - self.targets) / noise).square() / 2 + noise.log()
        standard, logs = position.split([sum(self.sizes), len(self.shapes)], dim=1)
        prior = standard.square().sum(dim=1) / 2 + (logs.exp() - logs) @ self.shapes
        return (misfit * self.weights).sum(dim=(1, 2)) + prior

    def sampled(
        self, seed: int, iterations: int, kept: int, report: Callable[[float], None]
    ) -> Chains:
        device = self.values.device
        generator = torch.Generator(device).manual_seed(seed)
        shape = (len(self.values), sum(self.sizes) + len(self.shapes))
        start = torch.randn(shape, generator=generator, device=device)
        start[:, sum(self.sizes) :] *= 0.3
        return sample(
            self.energy,
            start,
            generator,
            iterations=iterations,
            kept=kept,
            leapfrog_steps=LEAPFROG_STEPS,
            report=report,
        )
