"""The figures that the saturation paper reports in its Tables 2 to 4."""

NOISY = (
    "breast-cancer-lj",
    "breast-cancer-wi",
    "bupa",
    "credit-a",
    "heart-disease",
    "monks-3",
    "sa-heart",
    "voting",
)
DATA_SETS = (*NOISY, "monks-1", "monks-2", "promoters", "tic-tac-toe")

# Accuracy in percent on DATA_SETS: with no filter, the basic filter, and the best tolerance.
# Where Table 3 does not list a data set, its best is the basic filter's.
ACCURACY = {
    "unpruned tree": (
        (61.9, 94.3, 60.5, 83.8, 65.4, 96.6, 58.6, 83.9, 98.4, 76.0, 81.3, 86.5),
        (67.1, 93.8, 63.4, 85.1, 70.0, 97.8, 60.4, 96.1, 100.0, 66.2, 83.7, 85.7),
        (67.1, 95.2, 63.4, 85.1, 70.0, 97.8, 60.4, 96.1, 100.0, 66.2, 88.5, 85.7),
    ),
    "pruned tree": (
        (67.2, 94.3, 60.5, 85.4, 65.7, 98.9, 58.6, 96.1, 98.4, 73.2, 83.1, 86.4),
        (67.1, 93.7, 63.4, 85.5, 69.3, 98.9, 60.4, 96.3, 100.0, 66.0, 82.7, 85.7),
        (68.9, 95.2, 63.4, 85.5, 69.3, 98.9, 60.4, 96.3, 100.0, 66.0, 86.6, 85.7),
    ),
    "naive Bayes": (
        (72.7, 96.8, 67.0, 85.7, 82.8, 96.4, 69.2, 90.1, 74.6, 62.4, 85.9, 70.3),
        (73.1, 96.5, 67.3, 85.8, 83.2, 96.4, 69.5, 93.3, 74.6, 61.9, 85.8, 71.1),
        (73.1, 96.5, 67.3, 85.8, 83.2, 96.4, 69.7, 93.3, 74.6, 61.9, 85.8, 71.1),
    ),
    "CN2": (
        (67.9, 94.7, 60.5, 75.2, 68.6, 88.6, 56.7, 93.6, 90.5, 92.0, 71.7, 86.5),
        (67.2, 95.9, 66.1, 73.8, 69.3, 91.0, 60.0, 95.4, 86.3, 86.3, 72.0, 84.5),
        (68.9, 96.1, 66.1, 73.8, 69.3, 91.0, 60.8, 95.4, 86.3, 86.3, 72.8, 84.5),
    ),
}

# The basic filter on all 12 and on the noisy 8, and the best tolerance on the noisy 8.
P_VALUES = {
    "unpruned tree": (0.0499, 0.0173, 0.0117),
    "pruned tree": (0.6101, 0.1415, 0.0117),
    "naive Bayes": (0.1579, 0.0499, 0.0423),
    "CN2": (0.8753, 0.0929, 0.0423),
}
