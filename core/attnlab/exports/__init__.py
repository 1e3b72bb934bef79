"""Files for people to keep: SVG, PDF, PNG, CSV and HTML. Matplotlib is imported only when a picture is made."""
