"""What stands between the network and the pages. It imports nothing slow, since it loads before the first picture."""
