"""Server middleware and startup. This package loads before the first page shows, so keep its imports fast."""
