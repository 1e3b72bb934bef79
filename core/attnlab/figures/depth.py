"""Tokens through untrained layers, with and without residual connections."""

from attnlab.analysis.depth import LAYERS, Depth
from attnlab.figures import style
from attnlab.figures.panels import Panel, Spec, axis, bold, colour_bar, dots, heatmap, line, place_panels, swept
from attnlab.i18n import _


def depth_figure(with_sum: Depth, without: Depth, layers: int) -> Spec:
    depths, fixed = list(range(LAYERS + 1)), []
    sides = [(with_sum, style.SERIES_COLOURS[0], _("With residuals")), (without, style.SERIES_COLOURS[1], _("Without"))]
    for side, colour, name in sides:
        fixed += [
            line(3, depths, side.difference(), colour, name),
            line(4, depths, side.to_own_input, colour, name),
        ]
    tokens = axis(_("Token"), zeroline=False), axis(_("Token"), autorange="reversed", zeroline=False)
    cosine = {"range": [-0.15, 1.08], "dtick": 0.5}
    panels = [
        *(Panel(f'<span style="color:{colour}">■</span> {bold(name)}', *tokens) for _side, colour, name in sides),
        Panel(
            bold(_("Difference between tokens")), {"dtick": 1}, {"type": "log", "exponentformat": "power", "dtick": 5}
        ),
        Panel(bold(_("Likeness to its own input")), axis(_("Layers passed"), dtick=1), cosine),
    ]
    layout = place_panels(
        panels, [(0, 0.29, 0.1, 1), (0.35, 0.64, 0.1, 1), (0.77, 1, 0.62, 1), (0.77, 1, 0, 0.38)], 400
    )

    def at(depth: int) -> tuple[list[Spec], Spec]:
        traces = []
        for panel, (side, colour, _name) in enumerate(sides, 1):
            bar = colour_bar(_("Cosine"), x=0.64) if panel == 2 else {}
            traces.append(heatmap(panel, side.between_tokens[depth], 1, **bar))
            traces += [
                dots(3, [depth], side.difference()[[depth]], colour),
                dots(4, [depth], side.to_own_input[[depth]], colour),
            ]
        return traces, layout

    return swept(fixed, at, depths, layers)
