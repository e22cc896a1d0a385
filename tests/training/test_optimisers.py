import torch

from polartrack.training.optimisers import Muon


def test_muon_moves_a_convolution_about_equally_along_every_direction_and_downhill():
    seed = torch.Generator().manual_seed(0)
    kernel, bias = torch.zeros(32, 16, 3, 3), torch.zeros(32)
    gradient = torch.randn(kernel.shape, generator=seed) * torch.logspace(0, 1.5, 32)[:, None, None, None]
    kernel.grad, bias.grad = gradient.clone(), torch.ones(32)
    Muon([{"params": [kernel], "orthogonal": True}, {"params": [bias], "orthogonal": False}], lr=0.01).step()
    sizes = torch.linalg.svdvals(kernel.flatten(1))
    assert sizes.max() < 2 * sizes.min()
    assert ((kernel * gradient).sum((1, 2, 3)) < 0).all()
    torch.testing.assert_close(bias, torch.full((32,), -0.01))
