"""How and why: the path that joins the things which a question names."""
