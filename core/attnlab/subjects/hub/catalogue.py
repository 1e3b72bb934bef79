"""The hub models that the menu offers, and example sentences for each kind of model."""

from attnlab.storage import bundled
from attnlab.subjects.abilities import Ability
from attnlab.subjects.examples import Example, read_examples

BERT = "hf:google-bert/bert-base-uncased"
MULTILINGUAL_BERT = "hf:google-bert/bert-base-multilingual-cased"
DISTIL_GPT_2 = "hf:distilbert/distilgpt2"
T5 = "hf:google-t5/t5-small"
GPT_2, BART = "hf:openai-community/gpt2", "hf:facebook/bart-base"
SMOL, SMOL_TUNED = "hf:HuggingFaceTB/SmolLM2-135M", "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
VIT, DINO, WHISPER = "hf:google/vit-base-patch16-224", "hf:facebook/dinov2-small", "hf:openai/whisper-tiny"
ESM = "hf:facebook/esm2_t6_8M_UR50D"
OFFERED = {
    T5: "T5-small (en-de)",
    BERT: "BERT",
    DISTIL_GPT_2: "DistilGPT2",
    BART: "BART",
    SMOL_TUNED: "SmolLM2 (tuned to chat)",
    SMOL: "SmolLM2 (base)",
    GPT_2: "GPT-2",
    MULTILINGUAL_BERT: "BERT (multilingual)",
    VIT: "ViT (pictures)",
    DINO: "DINOv2 (pictures)",
    WHISPER: "Whisper (speech)",
    ESM: "ESM-2 (proteins)",
}
NO_WRITERS = (T5, BERT, BART, MULTILINGUAL_BERT, VIT, DINO, WHISPER, ESM)
IN_LESSONS = (BERT, DISTIL_GPT_2, MULTILINGUAL_BERT, GPT_2, SMOL, SMOL_TUNED, VIT, DINO, WHISPER, ESM)

TIRED, WIDE = (f"The animal didn't cross the street because it was too {word}." for word in ("tired", "wide"))
TIRED_ZH, WIDE_ZH = (f"那只狗没有过河，因为它太{word}了。" for word in ("累", "宽"))
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
REPEATED = "Words: lamp tiger seven blue river oak coin lamp tiger seven blue river oak"


def hub_examples(family: str, abilities: frozenset[Ability], mask: str | None, prefix: str) -> list[Example]:
    if prefix:  # the model translates English to German, and accepts other task prefixes
        return [*read_examples(bundled("pretrained") / "en-de"), Example("translate English to French: " + TIRED, "")]
    if family == "esm":  # a protein: each letter is an amino acid
        return [Example(UBIQUITIN, ""), Example(UBIQUITIN.replace("KQLED", f"KQ{mask}ED"), "")]
    if family in ("t5", "mt5"):  # T5 needs a task prefix
        told = "translate English to German: "
        return [
            Example(
                told + "The house is small.",
                "Das Haus ist klein.",
                {"das": "the", "haus": "house", "ist": "is", "klein": "small"},
            ),
            Example(told + TIRED, ""),
        ]
    texts = [TIRED, WIDE, *([f"The capital of France is {mask}."] if mask else [])]
    if Ability.CONTINUE in abilities:  # after a full stop, GPT-2 writes only line breaks
        texts = [TIRED.removesuffix(" too tired."), REPEATED, "The Eiffel Tower stands in the city of"]
    return [Example(text, "") for text in texts]
