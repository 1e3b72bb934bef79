"""Views as plain data for `renderer.js`, which draws them in the site and in notebooks."""
