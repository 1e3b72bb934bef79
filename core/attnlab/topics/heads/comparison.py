"""The open head beside that of another sentence, or a head of another model."""

from attnlab.analysis.maps import AttentionMaps, Head, entropy
from attnlab.figures import style
from attnlab.figures.heads import head_figure
from attnlab.i18n import _
from attnlab.subjects.abilities import Ability
from attnlab.topics.heads.controls import SAME
from attnlab.trace import Array, Trace
from attnlab.views.blocks import Caption, Chart, Columns, Finding, Notice, Sidebar, View, Widget
from attnlab.views.heads import choose_attention, choose_head
from attnlab.views.link import Link
from attnlab.views.models import OpenModel, require
from attnlab.views.sentence import changed_line, notes, output_caption, traced


def difference(maps: AttentionMaps, here: Array, other_maps: AttentionMaps, there: Array, same_model: bool) -> str:
    if same_model and here.shape == there.shape:
        return _("Place by place, the weights in these two attention maps differ by at most {gap:.0%}.").format(
            gap=abs(here - there).max()
        )
    spread = _(
        "A query's attention has a mean entropy of {left:.2f} bits in map 1, and {right:.2f} in map 2. Higher means "
        "more spread out."
    )
    return spread.format(left=entropy(here).mean(), right=entropy(there).mean())


def _chart(number: int, opened: OpenModel, maps: AttentionMaps, head: tuple[int, Head], key: str) -> Chart:
    name = style.plotly_text(opened.subject.name.rpartition("/")[2])
    title = f"{number}: {name} · {style.head_title(*head, maps.kind)}"
    return Chart(head_figure(maps, *head, title, 310), key)


def comparison(
    link: Link, first: OpenModel, one: Trace, maps: AttentionMaps, head: tuple[int, Head], words: bool
) -> View:
    same = (name := link.get("other_model")) == SAME
    second = first if same else link.models.open(name)
    require(second.subject, Ability.ATTENTION)
    usual = first.reordered(one.source) if same else one.source  # an empty box follows the first sentence
    other_text = link.get("other_text", hint=usual).strip() or usual
    hint = _("Map 1 is the sentence above. Map 2 is this one: type any other.")
    yield Columns([[Caption(hint)], [Widget("other_text")]], align="center")
    two, output = traced(link, second, other_text, slot="other")
    if not same:
        yield Sidebar(
            [Caption(_("These settings choose map 2. Heads with the same number in two models are unrelated."))]
        )
    other_maps = AttentionMaps.of(
        two, maps.kind if same else choose_attention(link, two, "other_attention", maps.kind), words
    )
    if other_maps.kind != maps.kind:
        kinds = {"left": style.attention_title(maps.kind), "right": style.attention_title(other_maps.kind)}
        yield Notice(_("These are two kinds of attention. Map 1: {left}. Map 2: {right}.").format(**kinds))
    other_head = head if same else choose_head(link, other_maps, "other_")
    finding = Finding(difference(maps, maps.head(*head), other_maps, other_maps.head(*other_head), same))
    written = [changed_line(f"{output_caption(second.subject)} 2", output, one.target or output)] if output else []
    yield Columns([[finding], [*written, *notes(link, second, two.source, two.notes, "right")]], align="center")
    yield Columns(
        [[_chart(1, first, maps, head, "left_head")], [_chart(2, second, other_maps, other_head, "right_head")]]
    )
