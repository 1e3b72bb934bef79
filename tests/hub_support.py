"""Small random Hugging Face models, and a stand-in for the hub that serves them on loopback."""

import hashlib
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

SIZES = {
    "vocab_size": 300,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "hidden_size": 16,
    "intermediate_size": 24,
}
IDS = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
FAMILIES = {
    "bert": lambda: hf.BertForMaskedLM(hf.BertConfig(**SIZES, max_position_embeddings=64)),
    "distilbert": lambda: hf.DistilBertForMaskedLM(
        hf.DistilBertConfig(vocab_size=300, n_layers=2, n_heads=4, dim=16, hidden_dim=24)
    ),
    "albert": lambda: hf.AlbertForMaskedLM(hf.AlbertConfig(**SIZES, embedding_size=8)),
    "gpt2": lambda: hf.GPT2LMHeadModel(
        hf.GPT2Config(vocab_size=300, n_layer=2, n_head=4, n_embd=16, n_positions=64, **IDS)
    ),
    "llama": lambda: hf.LlamaForCausalLM(hf.LlamaConfig(**SIZES, num_key_value_heads=2, **IDS)).bfloat16(),
    "gemma2": lambda: hf.Gemma2ForCausalLM(
        hf.Gemma2Config(
            **SIZES, num_key_value_heads=2, head_dim=4, query_pre_attn_scalar=1, attn_logit_softcapping=2.0, **IDS
        )
    ),
    "roberta": lambda: hf.RobertaForMaskedLM(hf.RobertaConfig(**SIZES, max_position_embeddings=20, pad_token_id=1)),
    "t5": lambda: hf.T5ForConditionalGeneration(
        hf.T5Config(
            vocab_size=300,
            d_model=16,
            d_kv=6,
            d_ff=24,
            num_layers=3,
            num_decoder_layers=2,
            num_heads=4,
            decoder_start_token_id=0,
            eos_token_id=2,
        )
    ),
    "bart": lambda: hf.BartForConditionalGeneration(
        hf.BartConfig(
            vocab_size=300,
            d_model=16,
            encoder_layers=2,
            decoder_layers=2,
            encoder_attention_heads=4,
            decoder_attention_heads=2,
            encoder_ffn_dim=24,
            decoder_ffn_dim=24,
            **IDS,
        )
    ),
    "pegasus": lambda: hf.PegasusForConditionalGeneration(
        hf.PegasusConfig(
            vocab_size=300,
            d_model=16,
            encoder_layers=2,
            decoder_layers=1,
            encoder_attention_heads=2,
            decoder_attention_heads=2,
            encoder_ffn_dim=24,
            decoder_ffn_dim=24,
            pad_token_id=0,
            eos_token_id=2,
        )
    ),
    "headless": lambda: hf.BertModel(hf.BertConfig(**SIZES)),
    "bloom": lambda: hf.BloomForCausalLM(hf.BloomConfig(vocab_size=300, hidden_size=16, n_layer=1, n_head=2)),
}


def save_tiny_viewer(folder):
    torch.manual_seed(0)
    config = hf.ViTConfig(**{**SIZES, "image_size": 16, "patch_size": 4, "num_labels": 7, "initializer_range": 0.5})
    hf.ViTForImageClassification(config).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps({"size": 16}), encoding="utf-8")
    return folder


def save_tiny(family, folder):
    if family == "vit":
        return save_tiny_viewer(folder)
    torch.manual_seed(0)
    model = FAMILIES[family]()
    with torch.no_grad():  # as drawn, attention would be all but even
        for parameter in model.parameters():
            parameter += 0.2 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    special = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>", "mask_token": "<mask>"}
    trainer = trainers.BpeTrainer(
        vocab_size=300,
        special_tokens=list(special.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(
        ["the dog runs", "a bank of the river flows quickly past my small old house in town"], trainer
    )
    if family not in ("gpt2", "llama"):
        tokenizer.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 2)])
    hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    return folder


@contextmanager
def mock_hub(repositories, gate=None):
    """`repositories` maps a name to a folder, or to an HTTP status. Gives the address, and the files that were fetched.

    Like a mirror, it passes on Xet's headers but is no Xet server. Weights stall until the event `gate` is set.
    """
    fetched = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = urlsplit(self.path).path.strip("/")
            name, _, file = path.removeprefix("api/models/").partition("/resolve/")
            if isinstance(status := repositories.get(name, 404), int):
                return self.send_error(status)
            listing = {"id": name, "siblings": [{"rfilename": each.name} for each in repositories[name].iterdir()]}
            body = (repositories[name] / file.partition("/")[2]).read_bytes() if file else json.dumps(listing).encode()
            self.send_response(200)
            for header, value in {
                "Content-Length": len(body),
                "ETag": hashlib.sha1(body).hexdigest(),
                "X-Repo-Commit": "0" * 40,
                "X-Xet-Hash": "1" * 64,
                "X-Xet-Refresh-Route": f"http://127.0.0.1:{server.server_port}/xet",
            }.items():
                self.send_header(header, value)
            self.end_headers()
            if self.command == "GET":
                fetched.extend([file.partition("/")[2]] * bool(file))
                if gate and file.endswith(".safetensors"):
                    gate.wait(60)
                with suppress(ConnectionError):
                    self.wfile.write(body)

        def do_HEAD(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", fetched
        server.shutdown()
