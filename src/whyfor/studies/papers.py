"""The figures that the two papers report."""

#: TREU's Table 3, by family and in its order: BB, IB and II.
ACCURACIES = {
    "t5": {
        "ecqa": (0.572, 0.746, 0.989),
        "cose-v1.11": (0.608, 0.610, 0.803),
        "cose-v1.0": (0.695, 0.645, 0.878),
        "esnli": (0.907, 0.676, 0.981),
        "comve": (0.880, 0.527, 0.949),
    },
    "bart": {
        "ecqa": (0.428, 0.438, 0.901),
        "cose-v1.11": (0.443, 0.449, 0.700),
        "cose-v1.0": (0.512, 0.486, 0.790),
        "esnli": (0.888, 0.658, 0.978),
        "comve": (0.812, 0.596, 0.864),
    },
}
#: As printed. T5's average -.086, where the table's total is -.157.
ESNLI_CLASSES = {
    "t5": {"entailment": 0.130, "neutral": -0.483, "contradiction": 0.094},
    "bart": {"entailment": 0.115, "neutral": -0.277, "contradiction": -0.271},
}
#: TREU's Table 2, with T5-base: Baseline, Self-rationalization and Infusion.
SETTINGS = {"cose-v1.0": (0.695, 0.646, 0.878), "ecqa": (0.572, 0.513, 0.989)}

#: TREU's Table 4, with T5-base: the averages as printed, from 10 to 100% of the rows.
FRACTIONS = {
    "cose-v1.0": {
        "BB": (0.572, 0.647, 0.647, 0.655, 0.665, 0.671, 0.673, 0.673, 0.680, 0.679),
        "IB": (0.545, 0.592, 0.632, 0.621, 0.628, 0.622, 0.647, 0.634, 0.645, 0.664),
        "BI": (0.594, 0.615, 0.602, 0.614, 0.639, 0.612, 0.629, 0.633, 0.638, 0.634),
        "II": (0.873, 0.882, 0.884, 0.889, 0.901, 0.901, 0.896, 0.899, 0.900, 0.902),
    },
    "ecqa": {
        "BB": (0.478, 0.513, 0.529, 0.542, 0.551, 0.552, 0.560, 0.568, 0.566, 0.566),
        "IB": (0.675, 0.690, 0.692, 0.687, 0.693, 0.699, 0.696, 0.695, 0.690, 0.684),
        "BI": (0.393, 0.385, 0.371, 0.367, 0.373, 0.385, 0.370, 0.362, 0.376, 0.360),
        "II": (0.980, 0.983, 0.983, 0.984, 0.988, 0.988, 0.989, 0.986, 0.990, 0.988),
    },
}
#: The lowest and the highest of the three runs in its first column.
FIRST_TENTH = {
    "cose-v1.0": {
        "BB": (0.550, 0.584),
        "IB": (0.525, 0.586),
        "BI": (0.588, 0.601),
        "II": (0.867, 0.877),
    },
    "ecqa": {
        "BB": (0.469, 0.495),
        "IB": (0.664, 0.685),
        "BI": (0.381, 0.417),
        "II": (0.974, 0.984),
    },
}

#: REVELIO's Table 5, with T5-base on ELI5. We have no ROUGE-L for the extractors.
ABLATIONS = {
    "1 layer": {"rouge1": 20.65, "rouge2": 2.81, "rougeL": 10.32},
    "2 layers": {"rouge1": 21.83, "rouge2": 3.45, "rougeL": 12.71},
    "3 layers": {"rouge1": 21.81, "rouge2": 3.59, "rougeL": 12.78},
    "4 layers": {"rouge1": 20.93, "rouge2": 3.06, "rougeL": 12.21},
    "RAKE": {"rouge1": 21.64, "rouge2": 3.71},
    "YAKE": {"rouge1": 21.67, "rouge2": 3.44},
    "KeyBERT": {"rouge1": 20.79, "rouge2": 3.02},
}
