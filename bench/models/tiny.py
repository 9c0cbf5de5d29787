"""Small real models for `fuzz --model`. The first six need `transformers`."""

import torch
from torch import nn

TEXT = {"vocab_size": 64, "hidden_size": 32, "num_attention_heads": 2}
TEXT |= {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}


def _library(factory, kind, depth, **settings):
    import transformers

    config = transformers.AutoConfig.for_model(kind, num_hidden_layers=depth, **settings)
    return getattr(transformers, factory).from_config(config)


def _tokens():
    return {"input_ids": torch.randint(3, 64, (2, 8)), "attention_mask": torch.ones(2, 8).long()}


def llama(depth=2):
    settings = {**TEXT, "intermediate_size": 48, "num_key_value_heads": 1}
    return _library("AutoModelForCausalLM", "llama", depth, **settings), (), _tokens()


def gpt2(depth=2):
    return _library("AutoModelForCausalLM", "gpt2", depth, **TEXT), (), _tokens()


def bert(depth=2):
    settings = {**TEXT, "intermediate_size": 48}
    return _library("AutoModelForMaskedLM", "bert", depth, **settings), (), _tokens()


def t5(depth=2):
    settings = {**TEXT, "d_kv": 8, "d_ff": 48, "num_decoder_layers": 1}
    inputs = {**_tokens(), "decoder_input_ids": torch.randint(3, 64, (2, 5))}
    return _library("AutoModelForSeq2SeqLM", "t5", depth, **settings), (), inputs


def vit(depth=2):
    settings = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 48}
    settings |= {"image_size": 16, "patch_size": 4}
    model = _library("AutoModelForImageClassification", "vit", depth, **settings)
    return model, (torch.randn(2, 3, 16, 16),)


def mixtral(depth=2):
    settings = {**TEXT, "intermediate_size": 24, "num_key_value_heads": 1, "num_local_experts": 4}
    return _library("AutoModelForCausalLM", "mixtral", depth, **settings), (), _tokens()


def encoder(depth=2):
    layer = nn.TransformerEncoderLayer(32, 2, 48, activation=nn.GELU(), batch_first=True)
    model = nn.TransformerEncoder(layer, depth)
    return model, (torch.randn(2, 8, 32),), {"src_key_padding_mask": torch.zeros(2, 8).bool()}


class Tagger(nn.Module):
    def __init__(self, depth):
        super().__init__()
        self.embed, self.head = nn.Embedding(64, 16), nn.Linear(16, 5)
        self.layers = nn.ModuleList(nn.LSTM(16, 16, batch_first=True) for _ in range(depth))
        self.acts = nn.ModuleList(nn.Tanh() for _ in range(depth))

    def forward(self, ids):
        x = self.embed(ids)
        for layer, act in zip(self.layers, self.acts):
            x = x + act(layer(x)[0])
        return self.head(x)


def lstm(depth=2):
    return Tagger(depth), (torch.randint(64, (2, 8)),)
