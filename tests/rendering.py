"""A page in Streamlit's own test runner, with no browser."""

import html

from streamlit.testing.v1 import AppTest

from support import ROOT


def opened(page, **query):
    app = AppTest.from_file(ROOT / "app/page.py", default_timeout=60)
    if page != "play":
        app.switch_page(f"../pages/{page}.py")
    app.query_params.update({key: str(value) for key, value in query.items()})
    app.run()
    assert not app.exception, (page, query, app.exception)
    return app


def answers(app):
    return [html.unescape(each.proto.body) for each in app.get("html") if 'class="answer"' in each.proto.body]
