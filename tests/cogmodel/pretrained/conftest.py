import pytest
import torch

WORDS = "the key keys to cabinet cabinets is are was lost old a dog dogs sleep sleeps . ##s ##ing"
SIZES = {
    "vocab_size": 32,
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "max_position_embeddings": 256,
    "pad_token_id": 0,
}
BY_ARCHITECTURE = {
    "gptj": {"rotary_dim": 4},
    "opt": {"ffn_dim": 32, "word_embed_proj_dim": 16},
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 4},
    "mixtral": {"num_local_experts": 2},
    "jamba": {
        "num_experts": 2,
        "attn_layer_period": 2,
        "attn_layer_offset": 1,
        "use_mamba_kernels": False,
    },
    "recurrent_gemma": {"lru_width": 16, "block_types": ["recurrent", "attention"]},
    "mobilebert": {"embedding_size": 8, "intra_bottleneck_size": 8, "true_hidden_size": 8},
    "t5": {"d_kv": 8, "d_ff": 32, "num_decoder_layers": 2, "decoder_start_token_id": 0},
    "mpt": {"max_seq_len": 40, "max_position_embeddings": None},
}
LIKE_BART = ("bart", "mbart", "plbart", "m2m_100", "blenderbot", "pegasus")
for name in LIKE_BART:
    BY_ARCHITECTURE[name] = {
        **{"decoder_layers": 1, "decoder_attention_heads": 2},
        **{"encoder_ffn_dim": 32, "decoder_ffn_dim": 32},
        "pad_token_id": 1,  # As in the released models, where 0 is a real token.
    }


@pytest.fixture(scope="session")
def transformers():
    return pytest.importorskip("transformers", reason="needs the lm extra")


@pytest.fixture
def tiny(transformers, tmp_path):
    """Saves a random model of an architecture. Gives its folder, the model and its tokenizer."""

    def save(architecture, kind="CausalLM", bos="[CLS]", **settings):
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS.split()]
        tokenizer = transformers.BertTokenizer({word: n for n, word in enumerate(words)})
        if bos is None:
            tokenizer.backend_tokenizer.post_processor = None
        tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizer.backend_tokenizer,
            bos_token=bos,
            unk_token="[UNK]",
            mask_token="[MASK]",
        )
        settings = SIZES | BY_ARCHITECTURE.get(architecture, {}) | settings
        config = transformers.AutoConfig.for_model(architecture, **settings)
        torch.manual_seed(0)
        model = getattr(transformers, f"AutoModelFor{kind}").from_config(config).eval()
        for weight in model.parameters():  # Large enough for a wrong context to show.
            weight.data += 0.2 * torch.randn_like(weight)
        folder = tmp_path / architecture
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder), model, tokenizer

    return save
