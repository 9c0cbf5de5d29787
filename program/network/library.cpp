#include "program/network/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "program/python/fill.h"

namespace torchrift::network {
namespace {

using enum Architecture::Task;

constexpr int64_t kVocabulary = 50;

constexpr auto kArchitectures = std::to_array<Architecture>({
    {"llama", Causal, "intermediate_size=40, num_key_value_heads=1"},
    {"mistral", Causal, "intermediate_size=40, num_key_value_heads=1, sliding_window=4"},
    {"mixtral", Causal, "intermediate_size=24, num_key_value_heads=1, num_local_experts=4"},
    {"qwen2", Causal, "intermediate_size=40, num_key_value_heads=2"},
    {"qwen3", Causal, "intermediate_size=40, num_key_value_heads=1, head_dim=8"},
    {"qwen2_moe", Causal,
     "num_key_value_heads=1, num_experts=4, num_experts_per_tok=2, moe_intermediate_size=16, "
     "shared_expert_intermediate_size=16"},
    {"gemma2", Causal, "intermediate_size=40, num_key_value_heads=1, head_dim=8, sliding_window=4"},
    {"phi3", Causal, "intermediate_size=40"},
    {"olmo2", Causal, "intermediate_size=40"},
    {"starcoder2", Causal, "intermediate_size=40, num_key_value_heads=1"},
    {"gpt2", Causal, ""},
    {"gpt_neox", Causal, "intermediate_size=40, rotary_pct=0.5"},
    {"opt", Causal, "ffn_dim=40, word_embed_proj_dim=$width"},
    {"falcon", Causal, ""},
    {"bloom", Causal, "", false},
    {"bert", Masked, "intermediate_size=40"},
    {"roberta", Masked, "intermediate_size=40"},
    {"distilbert", Masked, "hidden_dim=40"},
    {"albert", Masked, "intermediate_size=40, embedding_size=8"},
    {"electra", Masked, "intermediate_size=40, embedding_size=8"},
    {"deberta-v2", Masked,
     R"(intermediate_size=40, relative_attention=True, pos_att_type=["p2c", "c2p"])", false},
    {"t5", Seq2Seq, "d_kv=8, d_ff=40, num_decoder_layers=$depth, decoder_start_token_id=0", false},
    {"bart", Seq2Seq,
     "decoder_layers=$depth, decoder_attention_heads=2, encoder_ffn_dim=40, decoder_ffn_dim=40"},
    {"vit", Vision,
     "hidden_size=$width, num_hidden_layers=$depth, num_attention_heads=2, intermediate_size=40, "
     "image_size=16, patch_size=4"},
    {"swin", Vision,
     "embed_dim=$width, depths=[$depth, 1], num_heads=[2, 2], window_size=2, image_size=16, "
     "patch_size=2",
     false},
    {"convnext", Vision, "hidden_sizes=[$width, 24], depths=[$depth, 1], num_stages=2", false},
    {"resnet", Vision, "embedding_size=8, hidden_sizes=[$width, 24], depths=[$depth, 1]", false},
});

/// In the order of `Task`.
constexpr std::array kFactories{"AutoModelForCausalLM", "AutoModelForMaskedLM",
                                "AutoModelForSeq2SeqLM", "AutoModelForImageClassification"};
constexpr std::string_view kTextSettings =
    "vocab_size=$vocabulary, hidden_size=$width, num_hidden_layers=$depth, num_attention_heads=2, "
    "pad_token_id=0, bos_token_id=1, eos_token_id=2";

}  // namespace

std::span<const Architecture> architectures() { return kArchitectures; }

const Architecture* find_architecture(std::string_view name) {
  const auto* found = std::ranges::find(kArchitectures, name, &Architecture::name);
  return found == kArchitectures.end() ? nullptr : found;
}

std::vector<std::string> attentions_of(const Architecture& architecture) {
  if (!architecture.has_sdpa) return {"eager"};
  return {"eager", "sdpa"};
}

Interface interface_of_library(const Source& source) {
  const Architecture::Task task = find_architecture(source.architecture)->task;
  Interface interface{.axes = {{2, 1, 3}},
                      .result = R"(out["logits"])",
                      .abilities = {"autocast", "bfloat16", "float16", "train", "inference_mode",
                                    "backward", "load", "copy"},
                      .submodules = {"base_model"}};
  if (task == Vision) {
    interface.inputs = {{.name = "pixel_values", .shape = {2, 3, 16, 16}, .axes = {0, -1, -1, -1}}};
    interface.arguments = "pixel_values=pixel_values";
    return interface;
  }
  const std::vector<int64_t> lengths{8, 1, 2, 3, 4, 5, 6, 7, 9, 16, 17, 33};
  const auto tokens = [](const char* name, int axis) {
    return Input{name, "", "int64", {2, 8}, {0, axis}, "indices", 3, kVocabulary - 1};
  };
  interface.axes.push_back(lengths);
  interface.inputs = {tokens("input_ids", 1),
                      {"attention_mask", "", "int64", {2, 8}, {0, 1}, "mask", 1}};
  interface.arguments = "input_ids=input_ids, attention_mask=attention_mask";
  if (task == Causal) interface.abilities.insert({"generate", "static_cache"});
  if (task == Seq2Seq) {
    interface.axes.push_back(lengths);
    interface.inputs.push_back(tokens("decoder_input_ids", 2));
    interface.arguments += ", decoder_input_ids=decoder_input_ids";
    interface.submodules.clear();
  }
  return interface;
}

std::vector<std::string> building_of_library(const Source& source) {
  const Architecture& architecture = *find_architecture(source.architecture);
  std::string settings(architecture.settings);
  if (architecture.task != Vision)
    settings = std::string(kTextSettings) + (settings.empty() ? "" : ", ") + settings;
  return {fmt::format(R"(config = transformers.AutoConfig.for_model("{}", {}))", architecture.name,
                      python::fill(settings, {{"vocabulary", std::to_string(kVocabulary)},
                                              {"width", std::to_string(source.width)},
                                              {"depth", std::to_string(source.depth)}})),
          fmt::format(R"(model = transformers.{}.from_config(config, attn_implementation="{}"))",
                      kFactories.at(static_cast<size_t>(architecture.task)), source.attention)};
}

}  // namespace torchrift::network
