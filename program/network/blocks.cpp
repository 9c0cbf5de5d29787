#include "program/network/blocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "program/python/fill.h"
#include "support/text.h"

namespace torchrift::network {
namespace {

using enum Block::Data;

constexpr std::string_view kEncoder = R"(class Encoder(nn.TransformerEncoderLayer):
    def forward(self, x, padding):
        # A padded position's own result is not promised.
        return super().forward(x, src_key_padding_mask=padding).masked_fill(padding[..., None], 0))";

constexpr std::string_view kDecoder = R"(class Decoder(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layer = nn.TransformerDecoderLayer(width, 2, 2 * width, batch_first=True)

    def forward(self, x):
        mask = torch.ones(x.size(1), x.size(1), dtype=torch.bool).triu(1)
        return self.layer(x, x.flip(1), tgt_mask=mask))";

constexpr std::string_view kAttention = R"(class Attention(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x, padding):
        q, k, v = self.qkv(x).unflatten(2, (3, 2, -1)).permute(2, 0, 3, 1, 4)
        scores = q @ k.transpose(-2, -1) / q.size(-1) ** 0.5
        scores = scores.masked_fill(padding[:, None, None], torch.finfo(scores.dtype).min)
        return x + self.out((scores.softmax(-1) @ v).transpose(1, 2).flatten(2)))";

constexpr std::string_view kRotary = R"(class RotaryAttention(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.q, self.kv = nn.Linear(width, width), nn.Linear(width, width)
        self.register_buffer("rates", 0.1 ** torch.linspace(0, 2, width // 4))

    def turn(self, x):
        angles = (torch.arange(x.size(2))[:, None] * self.rates).repeat(1, 2)
        a, b = x.chunk(2, -1)
        return (x * angles.cos() + torch.cat([-b, a], -1) * angles.sin()).to(x.dtype)

    def forward(self, x):
        q = self.q(x).unflatten(2, (2, -1)).transpose(1, 2)
        k, v = self.kv(x)[:, None].repeat_interleave(2, 1).chunk(2, -1)
        y = F.scaled_dot_product_attention(self.turn(q), self.turn(k), v, is_causal=True)
        return x + y.transpose(1, 2).flatten(2))";

constexpr std::string_view kGrowingCache = R"(class GrowingCache(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.key = nn.Linear(width, width)
        self.keys = None

    def forward(self, x):
        keys = self.key(x) if self.keys is None else torch.cat([self.keys, self.key(x)], 1)
        self.keys = keys.detach()
        return x + F.scaled_dot_product_attention(x.to(keys.dtype), keys, keys))";

constexpr std::string_view kStaticCache = R"(class StaticCache(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.key = nn.Linear(width, width)
        self.register_buffer("keys", torch.zeros(2, 80, width))
        self.register_buffer("length", torch.tensor(0), persistent=False)

    def forward(self, x):
        positions = (self.length + torch.arange(x.size(1))) % 80
        x = self.key(x)
        self.keys.index_copy_(1, positions, x.detach().to(self.keys.dtype))
        self.length += x.size(1)
        keys, mask = self.keys.to(x.dtype), torch.arange(80) <= positions[:, None]
        return x + F.scaled_dot_product_attention(x, keys, keys, mask))";

constexpr std::string_view kGated = R"(class GatedMLP(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.gate, self.up = nn.Linear(width, 40, bias=False), nn.Linear(width, 40, bias=False)
        self.act, self.down = nn.SiLU(), nn.Linear(40, width)

    def forward(self, x):
        return x + self.down(self.act(self.gate(x)) * self.up(x)))";

constexpr std::string_view kNorm = R"(class RMSNorm(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.weight = nn.Parameter(torch.rand(width) + 0.5)

    def forward(self, x):
        scale = (x.float().square().mean(-1, keepdim=True) + 1e-6).rsqrt()
        return self.weight * (x * scale).to(x.dtype))";

constexpr std::string_view kRoutedExperts = R"(class RoutedExperts(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.router = nn.Linear(width, 3)
        self.experts = nn.ModuleList(nn.Linear(width, width) for _ in range(3))

    def forward(self, x):
        tokens = x.flatten(0, 1)
        weights, chosen = self.router(tokens).softmax(-1).topk(2)
        y = tokens.clone()
        for number, expert in enumerate(self.experts):
            rows, ranks = torch.where(chosen == number)
            y.index_add_(0, rows, (expert(tokens[rows]) * weights[rows, ranks, None]).to(y.dtype))
        return y.view_as(x))";

constexpr std::string_view kGatheredExperts = R"(class GatheredExperts(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.router = nn.Linear(width, 4)
        self.experts = nn.Parameter(torch.randn(4, width, width) / width)

    def forward(self, x):
        scores, chosen = self.router(x).topk(2)
        y = torch.einsum("bti,btkio->btko", x, self.experts[chosen])
        return x + (y * scores.softmax(-1)[..., None]).sum(2))";

constexpr std::string_view kRecurrent = R"(class Recurrent(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, x):
        return x + self.network(x)[0])";

constexpr std::string_view kUnrolled = R"(class Unrolled(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.cell = nn.GRUCell(width, width)

    def forward(self, x):
        state = None
        for part in x.chunk(3, 1):
            state = self.cell(part.mean(1), state)
        return x + state[:, None])";

constexpr std::string_view kAlongTime = R"(class AlongTime(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x.transpose(1, 2)).transpose(1, 2))";

constexpr std::string_view kResidual = R"(class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x))";

constexpr std::string_view kExcitation = R"(class Excitation(nn.Sequential):
    def forward(self, x):
        return x * super().forward(F.adaptive_avg_pool2d(x, 1)))";

constexpr std::string_view kDownAndUp = R"(class DownAndUp(nn.Module):
    def __init__(self, width, down, mode):
        super().__init__()
        self.down, self.mode, self.mix = down, mode, nn.Conv2d(2 * width, width, 1)

    def forward(self, x):
        up = F.interpolate(self.down(x), x.shape[2:], mode=self.mode)
        return self.mix(torch.cat([x, up], 1)))";

constexpr std::string_view kPerPixel = R"(class PerPixel(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2))";

constexpr auto kBlocks = std::to_array<Block>({
    {"TransformerEncoderLayer", Sequence, "Encoder($width, 2, 2 * $width, batch_first=True)",
     kEncoder, true},
    {"TransformerEncoderLayer(norm_first)", Sequence,
     R"(Encoder($width, 2, 24, 0.0, "gelu", batch_first=True, norm_first=True))", kEncoder, true},
    {"TransformerDecoderLayer", Sequence, "Decoder($width)", kDecoder},
    {"attention", Sequence, "Attention($width)", kAttention, true},
    {"rotary attention", Sequence, "RotaryAttention($width)", kRotary},
    {"a growing cache", Sequence, "GrowingCache($width)", kGrowingCache, false, true},
    {"a static cache", Sequence, "StaticCache($width)", kStaticCache, false, true},
    {"a gated MLP", Sequence, "GatedMLP($width)", kGated},
    {"an MLP", Sequence,
     "Residual(nn.Linear($width, 33), nn.GELU(), nn.Dropout(0.1), nn.Linear(33, $width))",
     kResidual},
    {"LayerNorm", Sequence, "nn.LayerNorm($width)"},
    {"RMSNorm", Sequence, "RMSNorm($width)", kNorm},
    {"routed experts", Sequence, "RoutedExperts($width)", kRoutedExperts},
    {"gathered experts", Sequence, "GatheredExperts($width)", kGatheredExperts},
    {"LSTM", Sequence,
     "Recurrent(nn.LSTM($width, $width // 2, batch_first=True, bidirectional=True))", kRecurrent},
    {"GRU", Sequence, "Recurrent(nn.GRU($width, $width, 2, batch_first=True))", kRecurrent},
    {"GRUCell", Sequence, "Unrolled($width)", kUnrolled},
    {"Conv1d", Sequence,
     "AlongTime(nn.Conv1d($width, 2 * $width, 3, padding=1, groups=$width), nn.GLU(1))",
     kAlongTime},
    {"BatchNorm1d", Sequence, "AlongTime(nn.BatchNorm1d($width), nn.SiLU())", kAlongTime},

    {"Conv2d with BatchNorm2d", Image,
     "Residual(nn.Conv2d($width, $width, 3, padding=1), nn.BatchNorm2d($width), nn.ReLU(True))",
     kResidual},
    {"a separable convolution", Image,
     "Residual(nn.Conv2d($width, $width, 5, padding=2, groups=$width), nn.Hardswish(), "
     "nn.Conv2d($width, $width, 1))",
     kResidual},
    {"a dilated convolution", Image,
     R"(nn.Conv2d($width, $width, 3, padding=2, dilation=2, padding_mode="replicate"))"},
    {"GroupNorm", Image, "nn.Sequential(nn.GroupNorm(2, $width), nn.SiLU())"},
    {"InstanceNorm2d", Image, "nn.InstanceNorm2d($width, affine=True, track_running_stats=True)"},
    {"squeeze and excitation", Image,
     "Excitation(nn.Conv2d($width, 4, 1), nn.ReLU(), nn.Conv2d(4, $width, 1), nn.Sigmoid())",
     kExcitation},
    {"MaxPool2d", Image, R"(DownAndUp($width, nn.MaxPool2d(3, 2, 1), "nearest"))", kDownAndUp},
    {"AvgPool2d", Image, R"(DownAndUp($width, nn.AvgPool2d(2, ceil_mode=True), "bilinear"))",
     kDownAndUp},
    {"ConvTranspose2d", Image,
     "nn.Sequential(nn.ConvTranspose2d($width, 4, 2, 2), nn.LeakyReLU(), nn.Conv2d(4, $width, 3, "
     "2, "
     "1))"},
    {"PixelShuffle", Image,
     "nn.Sequential(nn.PixelShuffle(2), nn.PReLU(), nn.Conv2d($width // 4, $width, 2, 2))"},
    {"a per-pixel MLP", Image,
     "PerPixel(nn.LayerNorm($width), nn.Linear($width, $width), nn.GELU())", kPerPixel},
    {"Dropout2d", Image, "nn.Dropout2d(0.25)"},
});

constexpr std::string_view kModel = R"(class Model(nn.Module):
    def __init__(self):
        super().__init__()
        $members

    def forward(self, $parameters):
        $body
        return x)";

bool any_block(const Source& source, bool Block::* flag) {
  return std::ranges::any_of(source.blocks,
                             [&](const std::string& name) { return find_block(name)->*flag; });
}

}  // namespace

std::span<const Block> blocks() { return kBlocks; }

const Block* find_block(std::string_view name) {
  const auto* block = std::ranges::find(kBlocks, name, &Block::name);
  return block == kBlocks.end() ? nullptr : block;
}

Interface interface_of_blocks(const Source& source) {
  Interface interface{.arguments = "x",
                      .abilities = {"autocast", "bfloat16", "float16", "float64", "train",
                                    "inference_mode", "backward", "load", "copy"}};
  const std::vector<int64_t> batches = any_block(source, &Block::has_cache)
                                           ? std::vector<int64_t>{2}
                                           : std::vector<int64_t>{2, 1, 3, 5};
  if (find_block(source.blocks.at(0))->data == Image) {
    interface.axes = {batches, {8, 2, 3, 7, 9, 16, 17}, {6, 2, 5, 8, 15, 17, 33}};
    interface.inputs = {{.name = "x", .shape = {2, source.width, 8, 6}, .axes = {0, -1, 1, 2}}};
  } else {
    interface.axes = {batches, {8, 1, 2, 3, 4, 5, 6, 7, 9, 15, 16, 17, 33, 65}};
    interface.inputs = {{.name = "x", .shape = {2, 8, source.width}, .axes = {0, 1, -1}}};
  }
  if (any_block(source, &Block::takes_padding)) {
    interface.inputs.push_back(
        {.name = "padding", .dtype = "bool", .shape = {2, 8}, .axes = {0, 1}, .fill = "mask"});
    interface.arguments += ", padding";
  }
  for (size_t i = 0; source.blocks.size() > 1 && i < source.blocks.size(); ++i)
    interface.submodules.push_back(fmt::format("block{}", i));
  return interface;
}

std::string definitions_of_blocks(const Source& source) {
  python::Lines classes;
  python::Lines members;
  python::Lines body;
  for (const std::string& name : source.blocks) {
    const Block& block = *find_block(name);
    if (!block.definition.empty() && std::ranges::count(classes, block.definition) == 0)
      classes.emplace_back(block.definition);
    const std::string member = fmt::format("self.block{}", members.size());
    members.push_back(member + " = " +
                      python::fill(block.build, {{"width", std::to_string(source.width)}}));
    body.push_back(fmt::format("x = {}(x{})", member, block.takes_padding ? ", padding" : ""));
  }
  classes.push_back(python::fill(kModel, {{"members", join(members, "\n")},
                                          {"parameters", interface_of_blocks(source).arguments},
                                          {"body", join(body, "\n")}}));
  return join(classes, "\n\n\n");
}

}  // namespace torchrift::network
