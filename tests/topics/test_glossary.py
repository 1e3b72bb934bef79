import pytest

from addresses import shown
from attnlab.topics.glossary.terms import terms
from attnlab.views.blocks import Html
from rendering import opened
from support import ROOT


def test_the_docs_hold_the_apps_glossary():
    rows = (ROOT / "docs/glossary.md").read_text(encoding="utf-8").partition("|---|---|\n")[2].splitlines()
    assert rows == [f"| {term} | {meaning} |" for term, meaning in terms().items()]


def test_a_search_puts_a_terms_own_entry_first_and_stays_text():
    [table] = shown(Html, "glossary", term=" SOFTMAX")
    assert table.html.index("<b>Softmax") < table.html.index("<b>Logits")
    assert "Warmup" not in table.html
    assert "<b>Key–value" in shown(Html, "glossary", term="key-value")[0].html
    assert "\\*\\*zq" in opened("glossary", term="**zq**").info[0].value


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    ("typed", "english", "chinese"),
    [
        ("embeddings", "Embedding", "嵌入"),
        ("multi-head attention", "Multi-head attention", "多头注意力"),
        ("KV cache", "Key–value cache", "缓存"),
        ("rope", "RoPE", "旋转"),
        ("Transformer", "Transformer", "Transformer"),
    ],
)
def test_a_term_is_found_as_students_type_it(typed, english, chinese, language):
    first = shown(Html, "glossary", term=typed, lang=language)[0].html.partition("<b>")[2].partition("</b>")[0]
    assert (english if language == "en" else chinese) in first
