"""The same study in a browser. Python lays out every screen and order, and `page/` shows them."""
