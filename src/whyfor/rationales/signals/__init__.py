"""Numbers by which rationales are ranked. `listing.py` lists them."""
