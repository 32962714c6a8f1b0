"""Words, numbers, conclusions and matching: strings in, strings out."""
