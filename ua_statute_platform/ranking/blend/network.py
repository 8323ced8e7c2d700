"""A small neural network that picks one candidate from a shortlist, trained by softmax over the list."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

HIDDEN_UNITS = (64, 32)
LISTS_PER_STEP = 64
PASSES = 2.5
LEARNING_RATE = 6e-3
WARM_UP_STEPS = 50
WEIGHT_DECAY = 0.05
FEATURE_DROPOUT = 0.05
FIRST_FEATURE_WEIGHT = 1.5
"""The network corrects the first feature and starts from no correction, so with little data it does little harm."""

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Network:
    means: Floats
    spreads: Floats
    weights: list[Floats]
    biases: list[Floats]

    @classmethod
    def trained(cls, features: Floats, right: NDArray[np.bool_], seed: int) -> Self:
        """Train a network by AdamW, on list × candidate × feature and the one right candidate of each list."""
        random = np.random.default_rng(seed)
        seen = features[:: len(features) // 4000 + 1]
        shapes = list(pairwise([features.shape[2], *HIDDEN_UNITS, 1]))
        network = cls(
            seen.mean(axis=(0, 1), dtype=np.float64).astype(np.float32),
            seen.std(axis=(0, 1), dtype=np.float64).astype(np.float32) + 0.05,
            [random.standard_normal(shape, np.float32) / shape[0] ** 0.5 for shape in shapes],
            [np.zeros(units, np.float32) for _, units in shapes],
        )
        network.weights[-1][:] = 0
        parameters = network.weights + network.biases
        moments = [np.zeros((2, *parameter.shape), np.float32) for parameter in parameters]
        steps = int(PASSES * len(features) / LISTS_PER_STEP)
        for step in range(1, steps + 1):
            lists = random.integers(len(features), size=LISTS_PER_STEP)
            kept = random.random((LISTS_PER_STEP, 1, features.shape[2])) > FEATURE_DROPOUT
            scales = kept.astype(np.float32) / np.float32(1 - FEATURE_DROPOUT)
            gradients = network.gradients(features[lists], right[lists], scales)
            rate = LEARNING_RATE * min(step / WARM_UP_STEPS, 1) * (1 - step / steps)
            for parameter, gradient, (mean, square) in zip(parameters, gradients, moments, strict=True):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                parameter -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + WEIGHT_DECAY * parameter)
        return network

    def log_chances(self, features: Floats) -> Floats:
        """The logarithm of each candidate's probability, as list × candidate."""
        return self._forward(features, 1)[1]

    def gradients(self, features: Floats, right: NDArray[np.bool_], scales: Floats | int = 1) -> list[Floats]:
        """The gradients of the mean cross-entropy: for each of the weights, then each of the biases."""
        inputs, log_chances = self._forward(features, scales)
        error = ((np.exp(log_chances) - right) / len(right)).reshape(-1, 1)
        of_weights: list[Floats] = []
        of_biases: list[Floats] = []
        for layer in reversed(range(len(inputs))):
            of_weights.insert(0, inputs[layer].T @ error)
            of_biases.insert(0, np.ones(len(error), error.dtype) @ error)
            if layer:
                error = np.dot(error, self.weights[layer].T)
                error *= inputs[layer] > 0
        return of_weights + of_biases

    def _forward(self, features: Floats, scales: Floats | int) -> tuple[list[Floats], Floats]:
        standard = np.subtract(features, self.means, order="C")
        standard *= scales / self.spreads
        inputs = [standard.reshape(-1, features.shape[2])]
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            units = inputs[-1] @ weights
            units += biases
            inputs.append(np.maximum(units, 0, out=units))
        logits = (inputs[-1] @ self.weights[-1]).reshape(features.shape[:2]) + FIRST_FEATURE_WEIGHT * features[:, :, 0]
        logits -= logits.max(axis=1, keepdims=True)
        return inputs, logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
