"""Streamlit widgets and caching that pages share."""
