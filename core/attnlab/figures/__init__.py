"""Arrays in; Plotly figures, HTML or files out."""
