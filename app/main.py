"""The laboratory. Start it with `streamlit run app/main.py`, or with `attnlab app`."""

import streamlit as st
from starlette.middleware import Middleware

from attnlab.ui.server.gate import Gate
from attnlab.ui.server.welcome import welcome

app = st.App("page.py", lifespan=welcome, middleware=[Middleware(Gate)])
