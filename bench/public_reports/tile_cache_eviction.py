# After compiling the renderer, the tile that we use most keeps falling out of the cache.
from collections import OrderedDict

import torch


class TileStore:
    def __init__(self, capacity):
        self.capacity = capacity
        self.tiles = OrderedDict()

    def load(self, name, level):
        self.tiles[name] = torch.full((2, 2), level)
        if len(self.tiles) > self.capacity:
            self.tiles.popitem(last=False)


@torch.compile(backend="eager")
def shade(store, name, light):
    store.tiles.move_to_end(name)
    return store.tiles[name] * light


store = TileStore(capacity=3)
for name, level in [("grass", 1.0), ("sand", 2.0), ("rock", 3.0)]:
    store.load(name, level)
print(shade(store, "grass", torch.tensor(0.5)).tolist())
store.load("snow", 4.0)
print("cached:", list(store.tiles))
