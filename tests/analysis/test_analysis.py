import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attnlab.analysis.inside_head import SITES, InsideHead
from attnlab.analysis.maps import AttentionMaps, merge
from attnlab.analysis.tokens import differing, piece_labels, split_words, swap_two_words, word_labels
from attnlab.analysis.traits import head_traits, most_telling_head, ranked_heads
from attnlab.figures.sentences import sentence_html
from attnlab.trace import ATTENTIONS, Site


def test_pieces_join_into_words_and_punctuation_stands_alone():
    tokens = ["▁At", "tention", ",", "▁don", "'", "t", "▁", "猫", "狗", ".", "</s>"]
    assert word_labels(tokens) == ["Attention", ",", "don't", "猫", "狗", ".", "</s>"]
    assert piece_labels(tokens) == ["At", "·tention", ",", "don", "'", "·t", "␣", "猫", "狗", ".", "</s>"]


def test_a_word_receives_the_sum_and_gives_the_mean():
    weights, tokens = np.array([[0.1, 0.2, 0.7], [0.3, 0.4, 0.3], [0.5, 0.5, 0]]), ["▁a", "b", "▁c"]
    np.testing.assert_allclose(merge(weights, tokens, tokens), [[0.5, 0.5], [1, 0]])


@given(*[st.text("ab XÄ.'-猫<>/s1", min_size=1, max_size=20).filter(str.strip)] * 2, st.sampled_from(list(ATTENTIONS)))
def test_merged_rows_sum_to_one_and_have_their_labels(en_de, text, target, kind):
    maps = AttentionMaps.of(en_de.trace(text, target), kind, words=True)
    assert maps.weights.shape[2:] == (len(maps.queries), len(maps.keys))
    np.testing.assert_allclose(maps.weights.sum(-1), 1, atol=1e-5)
    assert kind != "decoder" or not np.triu(maps.weights, 1).any()


def test_a_decoder_position_is_labelled_with_what_it_reads_and_predicts(en_de):
    maps = AttentionMaps.of(en_de.trace("A dog.", "Ein Hund."), "cross")
    assert maps.queries == ["<s> → Ein", "Ein → Hund", "Hund → .", ". → </s>"]
    np.testing.assert_allclose(maps.head(2, "mean"), sum(maps.head(2, head) for head in range(4)) / 4, atol=1e-6)
    assert np.array_equal(maps.head(2, "max"), np.maximum.reduce([maps.head(2, head) for head in range(4)]))


def test_traits_find_heads_built_to_have_them():
    heads = [np.eye(4)[keys] for keys in ([0, 0, 1, 2], [1, 2, 3, 3], [0, 1, 2, 3], [2, 3, 3, 2])] + [
        np.full((4, 4), 0.25)
    ]
    labels = ["a", "b", ".", "</s>"]
    maps = AttentionMaps("encoder", np.array([heads]), labels, labels)
    for head, trait in enumerate(["previous", "next", "itself", "end"]):
        assert head_traits(maps)[trait][0, head] == 1
        assert ranked_heads(maps, trait)[0] == (0, head)
    assert head_traits(maps)["entropy"].tolist() == [[0, 0, 0, 0, 2]]
    assert ranked_heads(maps, "entropy")[-1] == (0, 4)
    assert most_telling_head(maps) == (0, 2)


@pytest.mark.parametrize("kind", list(ATTENTIONS))
def test_each_step_inside_a_head_follows_from_the_last_and_the_models_weights(en_de, kind):
    trace = en_de.trace("The girl reads a book.", record=[*SITES, "scores"])
    inside = InsideHead.of(trace, kind, layer=1, head=2, query=3)
    stack, sublayer = ATTENTIONS[kind]
    module = en_de.network.get_submodule(f"{stack}.1.{sublayer}_attention.sublayer")
    weights = {name: each.numpy() for name, each in module.named_parameters()}
    exponentials = np.exp(inside.scores) * inside.visible
    for actual, expected in [
        (inside.q, (weights["w_q.weight"] @ inside.x + weights["w_q.bias"])[96:144]),
        (inside.scores, trace[Site.of_attention(kind, 1, "scores")][2, 3]),
        (inside.scores, inside.products / np.sqrt(48)),
        (inside.weights, exponentials / exponentials.sum()),
        (inside.heads[2], inside.weights @ inside.v),
        (inside.output, weights["w_o.weight"] @ inside.heads.ravel() + weights["w_o.bias"]),
    ]:
        np.testing.assert_allclose(actual, expected, atol=1e-3)


def test_one_extra_word_marks_only_itself():
    assert differing(["a", "x", "b", "c"], ["a", "b", "c"]) == [False, True, False, False]
    assert differing(["dog", "bites", "man"], ["man", "bites", "dog"]) == [True, False, True]


def test_words_without_spaces_are_glossed_marked_and_swapped_whole():
    assert split_words("我的朋友 Tom 来。", ["朋友", "to"]) == ["我", "的", "朋友 ", "Tom ", "来", "。"]
    assert swap_two_words("我喜欢你的朋友。", ["喜欢", "朋友"]) == "我朋友你的喜欢。"
    assert swap_two_words("The dog bites the man.") == "The man bites the dog."
    assert swap_two_words("1 2 3 4 5") == "1 4 3 2 5"
    shown = sentence_html("", "我的朋友。", {"朋友": "friend"}, against="你的朋友。")
    assert shown.count("<mark") == 1
    assert ">我</mark>的" in shown
    assert "朋友</span><i>friend" in shown
