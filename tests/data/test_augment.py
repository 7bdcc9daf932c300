import numpy as np
import torch
from scipy.ndimage import gaussian_filter

from fer.data.augment import Augmentation

IMAGES = torch.randint(256, (64, 3, 24, 24), generator=torch.Generator().manual_seed(0), dtype=torch.uint8)


def same(one, other):
    return (one - other).abs().flatten(1).amax(dim=1) < 0.5


def test_no_augmentation_changes_nothing():
    assert same(Augmentation().apply(IMAGES, 24), IMAGES).all()


def test_each_image_is_flipped_or_not_on_its_own():
    torch.manual_seed(0)
    for augmentation in (Augmentation(flip=True), Augmentation(flip=True, rotate=1e-4)):
        changed = augmentation.apply(IMAGES, 24)
        flipped = same(changed, IMAGES.flip(-1))
        assert (flipped ^ same(changed, IMAGES)).all()
        assert 16 < flipped.sum() < 48


def test_a_shift_reaches_its_limit_and_no_further():
    torch.manual_seed(0)
    ramp = torch.arange(40.0).expand(500, 1, 40, 40)
    moved = (Augmentation(shift=0.1).apply(ramp, 40) - ramp)[:, 0, 20, 20].abs()
    assert 3.9 < moved.max() <= 4.001


def test_erasing_takes_its_share_of_the_images():
    torch.manual_seed(0)
    assert 8 < (~same(Augmentation(erase=0.25).apply(IMAGES, 24), IMAGES)).sum() < 28


def test_light_scales_contrast_and_brightness_within_its_limit():
    torch.manual_seed(0)
    dim = (IMAGES // 4 + 90).float()  # so that nothing clips
    changed = Augmentation(light=0.3).apply(dim, 24)
    for measure in (torch.mean, torch.std):
        ratios = measure(changed.flatten(1), dim=1) / measure(dim.flatten(1), dim=1)
        assert 0.7 <= ratios.min() < 0.75 and 1.25 < ratios.max() <= 1.3


def test_mixup_blends_images_and_labels_alike():
    torch.manual_seed(0)
    images, labels = Augmentation(mixup=1).mix(IMAGES.float(), torch.arange(64), classes=64)
    assert same(images, (labels @ IMAGES.flatten(1).float()).view_as(IMAGES)).all()
    assert torch.allclose(labels.sum(dim=1), torch.ones(64))
    assert not same(images, IMAGES).all()


def test_blur_ranges_from_none_to_its_widest_gaussian():
    torch.manual_seed(0)
    dot = torch.zeros(600, 1, 25, 25)
    dot[..., 12, 12] = 100
    blurred = Augmentation(blur=0.06).apply(dot, 25)
    widest = blurred[blurred[:, 0, 12, 12].argmin(), 0]
    np.testing.assert_allclose(widest, gaussian_filter(dot[0, 0], 0.06 * 25), atol=0.15)
    assert 0.3 < same(blurred, dot).float().mean() < 0.55


def slopes(augmentation):
    """How far a step across and a step down move in the source, as (image, source axis, step)."""
    ramp = torch.arange(41.0).expand(41, 41)
    moved = augmentation.apply(torch.stack([ramp, ramp.T]).expand(500, 2, 41, 41), 41)
    return torch.stack([moved[..., 20, 21], moved[..., 21, 20]], dim=-1) - moved[..., 20, 20, None]


def test_a_stretch_keeps_the_area_and_reaches_its_limit_either_way():
    torch.manual_seed(0)
    steps = slopes(Augmentation(stretch=0.4))
    ratios = steps[:, 0, 0] / steps[:, 1, 1]
    assert 1.38 < ratios.max() <= 1.401 and 1.38 < 1 / ratios.min() <= 1.401
    np.testing.assert_allclose(torch.det(steps), 1, atol=1e-3)


def test_a_shear_slides_rows_and_nothing_else():
    torch.manual_seed(0)
    steps = slopes(Augmentation(shear=0.2))
    assert 0.19 < steps[:, 0, 1].abs().max() <= 0.201
    np.testing.assert_allclose(steps.flatten(1)[:, [0, 2, 3]], [[1, 0, 1]] * 500, atol=1e-3)
