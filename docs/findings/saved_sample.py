import io

import torch
import torch.distributions as td


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        base = td.Normal(torch.tensor(0.5), 1.0)
        self.flow = td.TransformedDistribution(base, [])

    def forward(self):
        return self.flow.sample()


def run(compiled):
    model = Model()
    if compiled:
        exported = torch.export.export(model, ())
        file = io.BytesIO()
        torch.export.save(exported, file)
        file.seek(0)
    fn = torch.export.load(file).module() if compiled else model
    torch.manual_seed(1)
    fn()


torch.set_default_dtype(torch.float64)
td.Distribution.set_default_validate_args(False)
run(compiled=False)  # works
run(compiled=True)  # fails
