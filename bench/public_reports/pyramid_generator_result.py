import torch


def halvings(signal):
    levels = 0
    while signal.shape[0] > 1:
        signal = signal.view(-1, 2).mean(1)
        levels += 1
        yield signal
    return levels


def pyramid(signal):
    return halvings(signal - signal.mean())


stream = torch.compiler.compile(pyramid, backend="eager")(torch.arange(8.0))
try:
    while True:
        print(next(stream).tolist())
except StopIteration as done:
    print("levels:", done.value)
