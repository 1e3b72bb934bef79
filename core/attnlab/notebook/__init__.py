"""The lab inside Jupyter, VS Code and Colab: views, training and races."""
