import torch
import torch.nn.attention.flex_attention


def flex(query, key, value, attn_mask=None, is_causal=False, scale=None):
    module, biased, blocks = torch.nn.attention.flex_attention, None, None
    if attn_mask is not None:
        biased = lambda score, batch, head, i, j: score + attn_mask[i, j]
    if is_causal:
        sizes = None, None, query.size(2), key.size(2)
        blocks = module.create_block_mask(lambda batch, head, i, j: i >= j, *sizes, query.device)
    return module.flex_attention(query, key, value, biased, blocks, scale)


def f(x, y):
    return flex(y, x, x)


x = torch.arange(256.0).reshape(2, 2, 8, 8)
y = torch.arange(64.0).reshape(2, 2, 2, 8)
eager = f(x, y)
compiled = torch.compile(f)(x, y)
torch.testing.assert_close(compiled, eager, rtol=1.3e-06, atol=0.00024)
