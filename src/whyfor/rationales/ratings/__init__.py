"""People's ratings of rationales: reading them, holding scores against them, learning from them."""
