"""The local web page. It calls the library, and stores what people decide."""
