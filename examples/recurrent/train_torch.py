"""Trains a model with a Raido layer to give the moving average of a noisy signal."""

from pathlib import Path

import torch

import raido
import raido.torch

CHANNELS = 16
recur = raido.torch.function(raido.load(Path(__file__).with_name("layer.fut")).recur)


class Smoother(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.memory = torch.nn.Parameter(torch.linspace(0, 0.9, CHANNELS))
        self.into = torch.nn.Parameter(torch.full((CHANNELS,), 0.2))
        self.out = torch.nn.Parameter(torch.zeros(CHANNELS))

    def forward(self, signal: torch.Tensor) -> torch.Tensor:
        return recur(self.memory, signal[..., None] * self.into) @ self.out


def main() -> None:
    torch.manual_seed(0)
    signal = torch.randn(32, 100)
    kernel = 0.3 * 0.7 ** torch.arange(19.0, -1, -1)
    wanted = torch.conv1d(signal[:, None], kernel[None, None], padding=19)[:, 0, :100]
    model = Smoother()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.2)
    for number in range(201):
        error = torch.nn.functional.mse_loss(model(signal), wanted)
        optimiser.zero_grad()
        error.backward()
        optimiser.step()
        if number % 50 == 0:
            print(f"step {number}: loss {error.item():.6f}")


if __name__ == "__main__":
    main()
