import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from imputebench import InputError
from imputebench.training.windows import WindowSampler, crossfade


def test_every_window_is_drawn_and_none_crosses_recordings():
    drawn = WindowSampler([10, 3, 6], window=4, stride=3).draw(500, np.random.default_rng(0))
    assert set(zip(*drawn, strict=True)) == {(0, 0), (0, 3), (0, 6), (2, 0)}
    with pytest.raises(InputError, match="window of 4 frames"):
        WindowSampler([3], window=4)


@given(st.integers(1, 300))
def test_crossfading_the_windows_themselves_gives_the_recording(frames):
    values = np.random.default_rng(frames).normal(size=(frames, 2))
    np.testing.assert_allclose(crossfade(values, 64, 32, lambda windows: windows), values)


def test_windows_that_disagree_leave_no_step():
    def offsets(windows):
        return windows + np.arange(len(windows))[:, None, None] % 2

    assert np.abs(np.diff(crossfade(np.zeros((160, 1)), 64, 32, offsets), axis=0)).max() < 0.06
