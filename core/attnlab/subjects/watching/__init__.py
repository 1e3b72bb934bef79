"""Looking inside any PyTorch model, by watching the functions that it calls."""
