"""Table 4's model at work: the tree that it writes, beside its cross attention."""

from attnlab.analysis.maps import AttentionMaps
from attnlab.data.treebank import own_trees
from attnlab.data.trees import Tree, spaced, tree_of
from attnlab.errors import LabError
from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, bold, heatmap, label_axis, line, place_panels
from attnlab.i18n import _
from attnlab.recipes import train_command
from attnlab.saved.registry import recorded_run
from attnlab.trace import Trace
from attnlab.views.blocks import Caption, Chart, Finding, View, Widget
from attnlab.views.link import Link
from attnlab.views.markdown import plain
from attnlab.views.run_words import state_badge

MOST_WORDS = 16


def _tree_traces(tree: Tree) -> list[Spec]:
    """Each phrase stands over the middle of its words, one row below the phrase that holds it."""
    nodes = [*tree.phrases, *((word, at, at + 1) for at, word in enumerate(tree.words))]
    depths: list[int] = []
    x, y = [], []
    for at, (_label, start, end) in enumerate(nodes):
        holders = [n for n, (_name, a, b) in enumerate(tree.phrases[:at]) if a <= start and end <= b]
        depths.append(len(holders) if at < len(tree.phrases) else max(depths[: len(tree.phrases)]) + 1)
        if holders:
            x += [sum(nodes[holders[-1]][1:]) / 2, (start + end) / 2, (start + end) / 2, None]
            y += [len(holders) - 0.75, len(holders) - 0.25, depths[-1] - 0.25, None]
    names = [bold(style.plotly_text(each[0])) for each in tree.phrases] + list(map(style.plotly_text, tree.words))
    middles = [(start + end) / 2 for _label, start, end in nodes]
    font = {"size": 16 if len(tree.words) <= 8 else 11}
    return [
        line(1, x, y, style.SERIES_COLOURS[0], hoverinfo="skip"),
        line(1, middles, depths, "", mode="text", text=names, textfont=font, hoverinfo="skip", cliponaxis=False),
    ]


def tree_figure(tree: Tree | None, trace: Trace) -> Spec:
    maps = AttentionMaps.of(trace, "cross", words=True)
    hidden = {"visible": False}
    panels = [
        Panel(bold(_("As a tree") if tree else _("No tree to draw")), hidden, hidden | {"autorange": "reversed"}),
        Panel(
            bold(_("Cross attention: the last layer's mean")),
            label_axis([each.partition(" → ")[2] for each in maps.queries], _("Written"), tickangle=-60),
            label_axis(maps.keys, autorange="reversed"),
        ),
    ]
    traces = [*(_tree_traces(tree) if tree else [line(1, [], [], "")]), heatmap(2, maps.weights[-1].mean(axis=0).T)]
    return {"data": traces, "layout": place_panels(panels, [(0, 0.42, 0, 1), (0.51, 1, 0, 1)], 320)}


def a_tree(link: Link) -> View:
    sentence = spaced(link.get("parse_text", default=own_trees()[1][0]))
    yield Widget("parse_text")
    if not 1 <= len(words := sentence.split()) <= MOST_WORDS:
        raise LabError(_("Type 1 to {most} words.").format(most=MOST_WORDS))
    with link.work.computing():
        trace = link.models.open("recorded/parse").subject.trace(sentence)
    if tree := tree_of(trace.target, len(words)):
        finding = _(
            "The same Transformer, trained on trees, writes {count} nested phrases as brackets, one token at a time."
        )
        yield Finding(finding.format(count=len(tree.phrases)))
    else:
        yield Finding(
            _("Here the model fails: its output is not a valid parse tree of these words. Try a shorter sentence.")
        )
    yield Chart(tree_figure(tree, trace), "tree")
    run = recorded_run("parse")
    key = _(
        "S is a sentence. NP, VP and PP are noun, verb and prepositional phrases. The model was trained on business "
        "news."
    )
    yield Caption(f"{plain(trace.target)}  \n{key} {state_badge('recorded')} `{train_command(run.recipe, run.config)}`")
