import numpy as np
import pytest
import pywt
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import fftconvolve
from sklearn.pipeline import make_pipeline

from idspace.features import GaborFeatures, WaveletFeatures


@settings(max_examples=20)
@given(
    st.integers(1, 5),
    st.integers(1, 9),
    st.integers(1, 4),
    st.sampled_from([2, np.pi, 2 * np.pi]),
    st.integers(8, 25),
)
def test_gabor_features_are_the_magnitudes_of_direct_convolution(scales, orientations, step, sigma, height):
    images = np.random.default_rng(0).random((2, height, 14))
    y, x = np.mgrid[-30:31, -30:31]
    responses = []
    for k in np.pi / 2 / np.sqrt(2) ** np.arange(scales):
        for angle in np.pi * np.arange(orientations) / orientations:
            envelope = k**2 / sigma**2 * np.exp(-(k**2) * (x**2 + y**2) / (2 * sigma**2))
            wave = np.exp(1j * k * (x * np.cos(angle) + y * np.sin(angle))) - np.exp(-(sigma**2) / 2)
            responses.append(
                np.abs(fftconvolve(images[1], envelope * wave, "same"))[step // 2 :: step, step // 2 :: step]
            )
    found = GaborFeatures(scales, orientations, step, sigma=sigma, standardize=False).transform(images)[1]
    np.testing.assert_allclose(found, np.ravel(responses), atol=2e-5)


def test_each_gabor_response_is_standardised_and_a_blank_image_stays_finite():
    images = np.stack([np.random.default_rng(0).random((64, 44)), np.zeros((64, 44))])
    noisy, blank = make_pipeline(GaborFeatures()).fit_transform(images).reshape(2, 40, 16 * 11)
    np.testing.assert_allclose([noisy.mean(axis=1), noisy.std(axis=1) - 1], 0, atol=1e-4)
    assert not blank.any()


def test_wavelet_faces_have_the_papers_size_and_keep_a_flat_image_flat():
    np.testing.assert_allclose(
        WaveletFeatures().fit_transform(np.ones((3, 112, 92))), np.full((3, 59 * 49), 2)
    )


def test_wavelet_features_are_the_low_pass_convolution_at_every_second_pixel():
    image = np.random.default_rng(0).random((20, 14))
    low_pass = pywt.Wavelet("db4").dec_lo
    mirrored = np.pad(image, len(low_pass) - 1, "symmetric")
    expected = fftconvolve(mirrored, np.outer(low_pass, low_pass), "valid")[1::2, 1::2]
    np.testing.assert_allclose(WaveletFeatures().transform([image])[0], expected.ravel())


@pytest.mark.parametrize("features", [GaborFeatures(), WaveletFeatures()])
def test_flattened_images_are_refused(features):
    with pytest.raises(ValueError, match="height, width"):
        features.transform(np.ones((3, 100)))
