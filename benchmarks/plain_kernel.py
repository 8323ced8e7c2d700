"""The rank kernel's inner loops with no intrinsics, for `hand_written`. It skips the same panels; `strict` only."""

from typing import Any

import numpy as np
from numba import njit

from ua_statute_platform.ranking.kernel import _targets
from ua_statute_platform.ranking.simd import LANES


@njit(nogil=True)
def rank_with_loops(*arguments: Any) -> None:  # noqa: C901 - as flat as the kernel that it is set against
    panels, maxima, magnitudes, columns, starts, cited, _, above, tied = arguments
    placed, totals, fresh = columns[cited], np.empty(LANES), np.empty(LANES)
    lows, highs, fragile = _targets(panels, magnitudes, starts, cited, placed)
    open_to, any_open = np.empty(len(cited), np.uint64), np.empty(len(starts) - 1, np.uint64)
    for panel in range(len(panels)):
        if panel % LANES == 0:
            _open_panels(maxima[panel // LANES], starts, cited, lows, fragile, open_to, any_open)
        weights, bit = panels[panel], np.uint64(1) << np.uint64(panel % LANES)
        for decision in range(len(starts) - 1):
            if not any_open[decision] & bit:
                continue
            first, end = np.uint32(starts[decision]), np.uint32(starts[decision + 1])
            for lane in range(LANES):
                totals[lane] = 0 if panel * LANES + lane < len(columns) else -np.inf
            for position in range(first, end):
                voter = np.uint32(cited[position])
                for lane in range(LANES):
                    totals[lane] += weights[voter, lane]
            for position in range(first, end):
                if placed[position] // LANES == panel:
                    totals[placed[position] % LANES] = -np.inf
            for prediction in range(first, end):
                if not open_to[prediction] & bit:
                    continue
                hidden, low, high, ahead, level = (
                    np.uint32(cited[prediction]),
                    lows[prediction],
                    highs[prediction],
                    0,
                    0,
                )
                if fragile[prediction]:
                    for lane in range(LANES):
                        fresh[lane] = -np.inf if totals[lane] == -np.inf else 0
                    for other in range(first, end):
                        for lane in range(LANES * (other != prediction)):
                            fresh[lane] += weights[np.uint32(cited[other]), lane]
                    for lane in range(LANES):
                        ahead += fresh[lane] > high
                        level += fresh[lane] >= low
                else:
                    for lane in range(LANES):
                        score = totals[lane] - weights[hidden, lane]
                        ahead += score > high
                        level += score >= low
                above[prediction] += ahead
                tied[prediction] += level - ahead


@njit(nogil=True)
def _open_panels(maxima: Any, starts: Any, cited: Any, lows: Any, fragile: Any, open_to: Any, any_open: Any) -> None:
    ceilings = np.empty(LANES)
    for decision in range(len(starts) - 1):
        ceilings[:], any_open[decision] = 0, 0
        for position in range(starts[decision], starts[decision + 1]):
            voter = np.uint32(cited[position])
            for lane in range(LANES):
                ceilings[lane] += maxima[voter, lane]
        for prediction in range(starts[decision], starts[decision + 1]):
            hidden, low, bits = np.uint32(cited[prediction]), lows[prediction], np.uint64(0)
            for lane in range(LANES):
                bits |= np.uint64(ceilings[lane] - maxima[hidden, lane] >= low) << np.uint64(lane)
            open_to[prediction] = ~np.uint64(0) if fragile[prediction] else bits
            any_open[decision] |= open_to[prediction]
